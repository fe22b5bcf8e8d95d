import pytest

from review.installation import environment
from review.installation.errors import SetupError
from review.installation.home import Home
from review.installation.secrets import KEY_SECRET


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.mark.parametrize(
    ("given", "url", "host"),
    [
        ("https://Memory.example.com/", "https://memory.example.com", "memory.example.com"),
        ("https://example.com:443", "https://example.com", "example.com"),
        ("http://[fd00::1]:8080", "http://[fd00::1]:8080", "[fd00::1]"),
    ],
)
def test_the_public_address_is_written_as_a_browser_would(monkeypatch, home, given, url, host):
    monkeypatch.setenv("CORRIGENDA_URL", given)
    assert environment.public_url(home).geturl() == url
    assert host in environment.allowed_hosts(environment.public_url(home))


@pytest.mark.parametrize("given", ["example.com", "https://example.com/memory", "http://a:port"])
def test_a_public_address_that_cannot_work_is_refused(monkeypatch, home, given):
    monkeypatch.setenv("CORRIGENDA_URL", given)
    with pytest.raises(SetupError, match="CORRIGENDA_URL"):
        environment.public_url(home)


def test_a_database_address_keeps_its_options(monkeypatch, home):
    monkeypatch.setenv("DATABASE_URL", "postgres://ann:p%40ss@db:6432/team?sslmode=require")
    parameters = environment.database_parameters(home)
    assert (parameters["password"], parameters["sslmode"]) == ("p@ss", "require")


@pytest.mark.parametrize("given", ["mysql://ann:hunter2@db/team", "postgres://ann:hunter2@db"])
def test_a_wrong_database_address_is_refused_without_quoting_it(monkeypatch, home, given):
    monkeypatch.setenv("DATABASE_URL", given)
    with pytest.raises(SetupError, match="DATABASE_URL") as refusal:
        environment.database_parameters(home)
    assert "hunter2" not in refusal.value.message


def test_a_mail_server_has_the_usual_port_of_its_scheme(monkeypatch):
    monkeypatch.setenv("CORRIGENDA_SMTP_URL", "smtp+tls://ann%40example.com:pw@mail.example.com")
    server = environment.mail_server()
    assert (server["user"], server["port"]) == ("ann@example.com", 587)


def test_a_secret_is_made_once_and_only_its_owner_can_read_it(home):
    assert KEY_SECRET.read_or_make(home) == KEY_SECRET.read_or_make(home) != ""
    assert (home.path / KEY_SECRET.file).stat().st_mode & 0o777 == 0o600


def test_a_secret_from_the_environment_is_not_written_down(monkeypatch, home):
    monkeypatch.setenv(KEY_SECRET.variable, "s" * 32)
    assert KEY_SECRET.read_or_make(home) == "s" * 32
    assert not list(home.path.iterdir())


def test_a_short_secret_is_refused(monkeypatch, home):
    monkeypatch.setenv(KEY_SECRET.variable, "changeme")
    with pytest.raises(SetupError, match="at least 32"):
        KEY_SECRET.read(home)
