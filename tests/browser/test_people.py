"""Settings, People and the end of a project, with names and addresses as long as real ones get."""

from memory.actions.archive import archive_project
from memory.actions.invitations import bring_in
from memory.actions.people import set_admin
from memory.actions.projects import change_project
from memory.permissions import OPERATOR
from tests.support.acts import join
from tests.support.looks import fits, violations

PHONE, DESK = {"width": 375, "height": 700}, {"width": 1440, "height": 900}
ADDRESS = "siobhan.o'callaghan-fitzgerald@research.engineering.longcompanyname.example.com"
NARROWEST_NAME = (
    "Math.min(...[...document.querySelectorAll('.team > li > div')].map(e => e.offsetWidth))"
)


def test_long_names_can_be_read_on_a_phone(served, browse, lead, outsider):
    change_project(lead, name="Plattformentwicklungsabteilung Zahlungsverkehr und Rechnungswesen")
    set_admin(OPERATOR, lead.person, True)
    long = join(lead.project, "maximiliane.wolfeschlegelsteinhausenbergerdorff", "member")
    bring_in(lead, ADDRESS, "lead", invite=True)
    archive_project(outsider)
    page, faults = browse(served, "lena"), []

    def look(name):
        for viewport, scheme in [(DESK, "light"), (PHONE, "dark")]:
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            faults.extend((name, scheme, violation) for violation in violations(page))
            faults.extend([(name, "wider than the screen")] * (not fits(page)))

    deletion = f"/projects/{outsider.project.pk}/delete/"
    for path in ("/people/", f"/people/{long.person.pk}/", "/projects/", deletion):
        assert page.goto(path).ok
        look(path)
    page.goto("/p/orchard/settings/")
    assert page.evaluate(NARROWEST_NAME) > 150
    with page.expect_navigation():
        page.get_by_role("button", name="New link").click()
    page.get_by_text("Remove…").last.click()
    look("settings")
    assert faults == []
