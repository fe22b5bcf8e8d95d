import pytest

from tests.support.database import create_external_database
from tests.support.server import free_port


def error_of(result):
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--help"], "backup"),
        (["--version"], "corrigenda 0."),
        (["serve", "--help"], "--workers"),
        (["srve"], "Did you mean serve?"),
        (["serve", "--port", "eighty"], "from 0 to 65535"),
        (["verify", "--file", "absent.jsonl"], "absent.jsonl"),
    ],
    ids=str,
)
def test_what_needs_no_database_creates_nothing(installation, arguments, says):
    result = installation.run(*arguments, check=False)
    assert says in result.stdout + result.stderr
    assert len(result.stderr.splitlines()) <= 1
    assert not installation.home.exists()


def test_djangos_own_commands_work_and_are_not_advertised(installation):
    assert "Django" not in installation.run("--help").stdout
    assert "--plan" in installation.run("migrate", "--help").stdout


def test_a_database_that_is_away_is_one_line(installation):
    url = f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/team"
    line = error_of(installation.run("serve", check=False, DATABASE_URL=url))
    assert "The database is not available" in line
    assert "hunter2" not in line


def test_a_wrong_limit_is_one_line(installation):
    result = installation.run("serve", check=False, CORRIGENDA_LIMIT_TEXT="many")
    assert "CORRIGENDA_LIMIT_TEXT" in error_of(result)


def test_a_database_that_cannot_fold_case_is_refused(installation, test_cluster):
    url = create_external_database(test_cluster, "ascii_only", "TEMPLATE template0 LOCALE 'C'")
    assert "C.UTF-8" in error_of(installation.run("serve", check=False, DATABASE_URL=url))


def test_the_deployment_check_is_clean_with_an_https_address(installation, test_cluster):
    result = installation.run(
        *("check", "--deploy", "--fail-level=WARNING"),
        CORRIGENDA_URL="https://memory.example.com",
        DATABASE_URL=create_external_database(test_cluster, "deployed"),
    )
    assert "no issues (0 silenced)" in result.stdout
