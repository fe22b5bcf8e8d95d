import io

import pytest
from django.core.management import CommandError, call_command

from memory.models import Person, Project
from tests.support.acts import PASSWORD, assert_verifies


def run(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def test_people_and_a_project_are_set_up_from_the_shell(db, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
    run("user", "add", "ada", "--admin", "--password-stdin")
    assert "http" in run("user", "add", "bo", "--email", "bo@example.com")
    run("project", "add", "mill", "--lead", "ada", "--name", "The mill")
    run("member", "add", "mill", "bo", "--role", "auditor")

    project = Project.objects.get(name="The mill")
    roles = project.memberships.values_list("person__username", "role")
    assert dict(roles) == {"ada": "lead", "bo": "auditor"}
    assert Person.objects.get(username="ada").check_password(PASSWORD)
    assert_verifies(project)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("user add LENA", "already an account"),
        ("user add a/b", "valid username"),
        ("project add orchard --lead lena", "already a project"),
        ("project add Mill! --lead lena", "lower-case letters"),
        ("project add mill --lead nobody", "no account"),
        ("project add mill --lead lena --policy independent", "two leads"),
        ("project add mill --lead lena --time-zone Mars", "not a time zone"),
        ("member add mill lena --role lead", "no project"),
        ("member add orchard lena --role member", "only lead"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(project, command, cause):
    with pytest.raises(CommandError, match=cause):
        run(*command.split())
    assert (Person.objects.count(), Project.objects.count()) == (1, 1)
