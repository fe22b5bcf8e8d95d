from memory.models import Person, Project
from review.pages.accounts.first_run import setup_path
from tests.support.acts import PASSWORD, assert_verifies

ANSWERS = {"username": "ada", "password": PASSWORD, "name": "Über Team"}


def test_the_link_makes_the_first_admin_and_project_and_then_is_void(client, db):
    page = client.post(setup_path(), ANSWERS, follow=True)

    assert page.redirect_chain == [("/p/uber-team/start/", 302)]
    assert "Import a context file" in page.text
    assert Person.objects.get().is_admin
    client.logout()
    client.post(setup_path(), ANSWERS | {"username": "eve"})
    assert Person.objects.count() == 1


def test_a_guessed_link_makes_nothing(client, db):
    assert client.post("/setup/guess/", ANSWERS).status_code == 404
    assert not Person.objects.exists()


def test_a_bad_project_name_leaves_no_account_behind(client, db):
    page = client.post(setup_path(), ANSWERS | {"name": "x" * 101})
    assert (page.status_code, Person.objects.count()) == (422, 0)
    assert "the limit is 100" in page.text


def test_the_example_has_every_kind_of_work_waiting_and_a_sound_ledger(client, db):
    client.post(setup_path(), ANSWERS)

    queue = client.post("/projects/example/", follow=True)

    assert {item.urgency.name for item, _ in queue.context["rows"]} == {
        "CONTRADICTED",
        "SUSPENDED",
        "CONFLICT",
        "EXPIRING",
        "ADDITION",
    }
    for _, address in queue.context["rows"]:
        assert client.get(address).status_code == 200
    assert_verifies(Project.objects.get(slug="example"))
    assert [person.username for person in Person.objects.filter(is_active=True)] == ["ada"]
