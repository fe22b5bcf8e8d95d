"""Pages that between them show every form, and what is typed into those.

A scene yields pages. Each button on them is pressed before the scene goes on.
"""

from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from memory.actions.assistants import add_assistant
from memory.actions.people import create_person, deactivate_person, set_email
from memory.models import Entry, Outbox, Project
from memory.outbox.destinations import add_destination
from memory.permissions import OPERATOR
from memory.reads.exports.ledger import checkpoint
from review.pages.accounts.first_run import setup_path
from review.pages.accounts.links import password_link
from tests.memory.ledger.tampering import fail_a_comparison
from tests.review.pages.accounts import helpers as accounts
from tests.support.acts import PASSWORD
from tests.support.tour import PAGES

ROOT = "/p/orchard/"
SITE_PAGES = (
    "projects",
    "projects/new",
    "p/harbour/start",
    "people",
    "people/invite",
    "queue",
    "proposals",
)

# Typed into whichever field of that name is empty.
TYPED = {
    "statement": "Pears wait.",
    "source": "a.md",
    "ends_value": "things change",
    "reason": "why",
    "note": "why",
    "says": "pears: 3",
    "text": "Plums are picked 24 days after bloom.",
    "name": "Pears",
    "username": "nina",
    "email": "nina@example.com",
    "login": "lena",
    "password": PASSWORD,
    "current_password": PASSWORD,
    "new_password1": accounts.NEW_PASSWORD,
    "new_password2": accounts.NEW_PASSWORD,
}
# Typed or ticked in the forms that go to these routes, whatever they held.
CHOSEN = {
    "member_add": {"invite": "on"},
    "entry_correct": {"statement": "Plums are picked 96 days after bloom."},
    "import": {"name": ""},
    "recheck": {"entries": 2},
    "conflict": {"keep": 4},
    "conflict_new": {"entries": "3, 4"},
}


class Scene:
    """Whose browser is looking, and what only the scene can know to type."""

    def __init__(self):
        self.client, self.typed = Client(), {}

    def visit(self, person=None):
        self.client.cookies.clear()
        if person:
            accounts.sign_in(self.client, person.username)

    def open(self, address, /, **typed):
        self.typed = typed
        page = self.client.get(address, follow=True)
        assert page.status_code == 200, address
        return page


def first_run(scene):
    yield scene.open(setup_path())


def project_pages(scene, lead, member, receipt):
    scene.visit(lead.person)
    add_assistant(lead, "granted-bot", lead.person, may_end=True, reviewed_in_git=True)
    for path in PAGES:
        yield scene.open(ROOT + path.format(receipt=receipt))
    scene.visit(member.person)
    yield scene.open(f"{ROOT}proposals/2/")


def importing(scene, lead):
    def file():
        return SimpleUploadedFile("AGENTS.md", b"- Pears wait.\n")

    scene.visit(lead.person)
    yield scene.open(f"{ROOT}import/", file=file)
    scene.typed = {}
    yield scene.client.post(f"{ROOT}import/", {"file": file()})


def destinations(scene, lead, auditor, receiver):
    set_email(auditor.person, "otto@example.com")
    scene.visit(lead.person)
    hook = add_destination(lead, "webhook", address=f"{receiver.url}/one")
    Outbox.objects.update(failures=1, failing_since=timezone.now())
    yield scene.open(f"{ROOT}settings/notifications/", address=f"{receiver.url}/two")
    yield scene.open(f"{ROOT}settings/notifications/{hook.pk}/")


def ledger(scene, lead):
    scene.visit(lead.person)
    kept = checkpoint(lead).line().encode()
    yield scene.open(f"{ROOT}ledger/", checkpoint=lambda: SimpleUploadedFile("kept.json", kept))
    fail_a_comparison(lead.project)
    yield scene.open(f"{ROOT}ledger/comparisons/{lead.project.failed_comparisons.get().pk}/")
    Entry.objects.filter(number__in=[5, 6]).update(statement="Plums never ship.")
    yield scene.open(f"{ROOT}conflicts/1/")
    yield scene.open(f"{ROOT}proposals/2/")
    yield scene.open(f"{ROOT}ledger/")


def site_admin(scene, outsider, member):
    scene.visit(outsider.person)
    gone = create_person("gil")
    deactivate_person(OPERATOR, gone)
    for path in SITE_PAGES:
        yield scene.open(f"/{path}/")
    for person in (member.person, gone):
        yield scene.open(f"/people/{person.pk}/")


def inviting(scene, lead):
    scene.visit(lead.person)
    scene.client.post(
        f"{ROOT}settings/members/", {"username": "ivy", "role": "member", "invite": "on"}
    )
    yield scene.open(f"{ROOT}settings/")


def archiving(scene, outsider):
    scene.visit(outsider.person)
    scene.client.post("/p/harbour/settings/archive/")
    yield scene.open("/p/harbour/settings/")
    list(scene.open(f"/projects/{outsider.project.pk}/ledger/").streaming_content)
    yield scene.open(f"/projects/{outsider.project.pk}/delete/", slug="harbour")
    scene.client.post("/projects/example/")
    yield scene.open(f"/projects/{Project.objects.latest('pk').pk}/delete/")


def consenting(scene, lead, outsider, app):
    for caller, status in [(lead, 200), (outsider, 404)]:
        scene.visit(caller.person)
        page = scene.client.get(app.consent_page())
        assert page.status_code == status
        yield page


def signing_in(scene, lead):
    for address in ("/accounts/login/", "/accounts/password/reset/", password_link(lead.person)):
        yield scene.open(address)


def own_account(scene, lead):
    set_email(lead.person, "lena@example.com")
    scene.visit(lead.person)
    for path in ("", "logout/", "reauthenticate/", "password/change/", "email/"):
        yield scene.open(f"/accounts/{path}")
    scene.client.post("/accounts/email/", {"email": "l@example.com", "current_password": PASSWORD})
    assert mail.outbox
    code = scene.client.session["pending_email"]["code"]
    yield scene.open("/accounts/email/confirm/", code=code)


def two_step(scene, lead):
    scene.visit(lead.person)
    page = scene.open(accounts.SET_UP)
    scene.typed = {"code": accounts.code_for(page.context["form"].secret)}
    yield page
    _, recovery = accounts.turn_on_totp(scene.client)
    for path in ("recovery-codes", "recovery-codes/generate", "totp/deactivate", "reauthenticate"):
        yield scene.open(f"/accounts/2fa/{path}/", code=recovery[0])
    scene.visit(lead.person)
    yield scene.open(accounts.ENTER_CODE, code=recovery[0])


SCENES = [
    importing,
    destinations,
    ledger,
    site_admin,
    inviting,
    archiving,
    consenting,
    signing_in,
    own_account,
    two_step,
]
# Forms that wait for the scene that has a file or an address for them.
TYPED_BY_A_SCENE = {"import", "destinations"}
