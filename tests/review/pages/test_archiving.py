import io

from memory.actions.archive import archive_project
from memory.chain.files import verify_file
from memory.models import Person, Project
from tests.support.acts import add, correct
from tests.support.pages import buttons, submit, unwrapped

SETTINGS = "/p/orchard/settings/"


def test_an_archived_project_leaves_the_queue_and_the_menu_and_comes_back(signed_in, lead, member):
    correct(member, add(member, "Tea is at four."), "Tea is at five.")
    lena = signed_in(lead)

    page = submit(lena, SETTINGS, "Archive project")

    assert "This project is read-only" in unwrapped(page)
    assert "Save settings" not in buttons(page)
    assert "orchard" not in lena.get("/queue/").text.lower()
    assert "/p/orchard/" in lena.get("/", follow=True).text
    assert "Accept" not in str(list(buttons(lena.get("/p/orchard/proposals/1/"))))

    submit(lena, SETTINGS, "Unarchive")
    assert "/p/orchard/proposals/1/" in lena.get("/queue/").text


def test_an_admin_takes_an_archived_projects_ledger_and_deletes_it(signed_in, lead, outsider):
    delete, ledger = (f"/projects/{lead.project.pk}/{page}/" for page in ("delete", "ledger"))
    hal = signed_in(outsider)
    assert "Orchard" not in hal.get("/projects/").text
    assert hal.get(delete).status_code == hal.get(ledger).status_code == 404
    archive_project(lead)
    assert signed_in(lead).get(delete).status_code == hal.get(ledger).status_code == 403

    assert delete in signed_in(outsider).get("/projects/").text
    assert (
        "Take the whole ledger first" in submit(hal, delete, "Delete for good", slug="orchard").text
    )
    assert verify_file(io.BytesIO(hal.get(ledger).getvalue())).ledger == str(lead.project.ledger)
    assert "for the site admin hal" in unwrapped(signed_in(lead).get("/p/orchard/receipts/"))
    assert submit(signed_in(outsider), delete, "Delete for good", slug="harbour").status_code == 422

    page = submit(hal, delete, "Delete for good", slug="orchard")

    assert "Orchard is deleted" in page.text
    assert "By hal on" in unwrapped(page)
    assert signed_in(lead).get("/p/orchard/").status_code == 404


def test_the_example_is_deleted_with_one_press(signed_in, outsider):
    hal = signed_in(outsider)
    hal.post("/projects/example/")
    delete = f"/projects/{Project.objects.get(slug='example').pk}/delete/"
    assert delete in hal.get("/p/example/settings/").text

    submit(hal, delete, "Delete the example")

    assert (Project.objects.get().slug, Person.objects.get().username) == ("harbour", "hal")


def test_an_assistant_reads_and_is_told_why_it_cannot_write(api, lead):
    add(lead, "Tea is at four.")
    archive_project(lead)

    assert api.post("entries/1/checks", {"outcome": "matches"}, 409)["code"] == "archived"
    assert api.recalled("tea") == ["Tea is at four."]
