import pytest
from oidc_provider_mock import User, run_server_in_thread

from memory.actions.people import create_person, set_admin
from memory.actions.projects import change_project
from memory.permissions import OPERATOR
from tests.review.pages.accounts.helpers import NEW_PASSWORD, code_for, use_provider
from tests.support.acts import PASSWORD
from tests.support.looks import fits, violations

PHONE = {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}


def arrive(page, heading):
    """Waits for the page, which must be accessible and fit the screen."""
    page.get_by_role("heading", name=heading, level=1).wait_for()
    page.wait_for_load_state()
    assert violations(page) == []
    assert fits(page)


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).last.click()


def sign_in(page, name, password):
    page.get_by_label("Username or email").fill(name)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def test_an_admin_invites_someone_who_signs_in_and_is_later_deactivated(served, browse, lead):
    set_admin(OPERATOR, lead.person, True)
    admin = browse(served, "lena")
    admin.goto("/people/")
    arrive(admin, "People")
    press(admin, "Invite someone")
    arrive(admin, "Invite someone")
    admin.get_by_label("Username").fill("ben")
    press(admin, "Create account")
    arrive(admin, "Send this link to ben")

    ben = browse(served, **PHONE)
    ben.goto(link := admin.locator("#link").inner_text())
    arrive(ben, "Choose a password")
    assert link.split("/")[-2] not in ben.url + ben.evaluate("document.referrer")
    for field in ben.get_by_label("New password").all():
        field.fill(NEW_PASSWORD)
    press(ben, "Save password")
    arrive(ben, "Sign in")
    sign_in(ben, "ben", NEW_PASSWORD)
    ben.get_by_role("heading", name="No project yet").wait_for()

    press(admin, "ben")
    admin.get_by_text("Deactivate this account").click()
    arrive(admin, "ben")
    press(admin, "Deactivate ben")
    admin.get_by_text("ben is deactivated").wait_for()
    ben.reload()
    assert "/accounts/login/" in ben.url


def test_a_lead_is_led_through_two_step_sign_in(served, browse, lead):
    change_project(lead, require_totp=True)
    page = browse(served, "lena", **PHONE)
    arrive(page, "Set up two-step sign-in")
    assert page.locator(".qr").evaluate("image => image.naturalWidth")
    page.get_by_label("Code").fill(code_for(page.locator("#key").inner_text()))
    press(page, "Turn on")
    arrive(page, "Recovery codes")
    recovery = page.locator("#codes").inner_text().split()
    press(page, "I have kept them")
    page.wait_for_url("/queue/")

    page.goto("/accounts/logout/")
    press(page, "Sign out")
    sign_in(page, "lena", PASSWORD)
    arrive(page, "Enter your code")
    page.get_by_label("Code").fill(recovery[0])
    press(page, "Sign in")
    page.wait_for_url("/queue/")
    page.goto("/accounts/")
    arrive(page, "My account")
    assert "9 recovery codes left" in page.inner_text("main")


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    ben = User(sub="ben", claims={"email": "ben@example.com", "email_verified": True})
    with run_server_in_thread(user_claims=[ben]) as server:
        use_provider(settings, f"http://localhost:{server.server_port}")
        yield


def test_single_sign_on_gets_past_the_content_security_policy(provider, served, browse):
    create_person("ben", email="ben@example.com")
    page = browse(served)
    # The provider's own page would fetch its styles from the internet.
    page.route(lambda url: url.startswith("https:"), lambda route: route.abort())
    page.goto("/accounts/")
    arrive(page, "Sign in")
    press(page, "Continue with Acme ID")
    page.get_by_role("button", name="ben", exact=True).click()
    arrive(page, "My account")
