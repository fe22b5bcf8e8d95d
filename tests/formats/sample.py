"""Stores a sample of every stored format, as today's code writes it.

    uv run python -m tests.formats.sample NAME

Add one whenever a format or the schema changes, and never replace one that was released. It needs
`pg_dump`. The secrets in a sample protect nothing but the sample.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path

from tests.support.database import create_external_database, throwaway_cluster
from tests.support.repositories import Checkout
from tests.support.server import temporary_installation

SECRETS = {
    "CORRIGENDA_KEY_SECRET": "the key secret of the stored samples, and of nothing else",
    "CORRIGENDA_SECRET_KEY": "the secret key of the stored samples, and of nothing else",
}
RULES = "# Mail\n\n- Send from the shared address.\n- Retry {} times. 邮件 ✓\n"
WRITE = f"""
from memory.actions.assistants import add_assistant
from memory.actions.erase import erase
from memory.actions.people import create_person
from memory.example import create_example
from memory.models import Door, Head
from memory.permissions import OPERATOR, Caller
from tests.support.acts import add
from tests.support.importing import bring
ada = create_person("ada", password="a long walk to the harbour")
lead = Caller.find(ada, create_example(OPERATOR, ada).slug, Door.PAGE)
bring(lead, {RULES.format(2)!r}, adopt=True)
bring(lead, {RULES.format(3)!r})
mistake = add(lead, "The door code is on the fridge.")
erase(lead, "entry", mistake.number, "private", seen=Head.objects.get().seq)
print(add_assistant(lead, "sample-bot", ada).secret)
"""
CONNECT = """
from memory.actions.assistants import add_assistant
from memory.actions.members import set_member
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.models import Door, Person
from memory.permissions import OPERATOR, Caller
ada, grace = Person.objects.get(username="ada"), create_person("grace")
create_project(OPERATOR, "board", [ada, grace], policy="independent")
assert not set_member(Caller.find(ada, "board", Door.PAGE), create_person("alan"), "lead")
lead = Caller.find(ada, "example", Door.PAGE)
print(add_assistant(lead, "git", ada, reviewed_in_git=True).secret)
"""
EVERY_EVENT = """
from django.db import transaction
from memory import tokens
from memory.actions.assistants import add_assistant
from memory.actions.people import create_person
from memory.actions.projects import create_project
from memory.models import Door
from memory.permissions import OPERATOR, Caller
from tests.fixtures.story import tell_story
from tests.support.acts import join
lena = create_person("lena")
member = join(create_project(OPERATOR, "orchard", [lena]), "mira", "member")
bot = tokens.authenticate(add_assistant(member, "scheduler-bot", member.person).secret, Door.API)
with transaction.atomic():
    tell_story(Caller.find(lena, "orchard", Door.PAGE), member, bot)
"""
BUILD = "# Build\n\n- Run `tools/check.sh` {}.\n  - Mend whatever it reports.\n"


def sync_and_scan(site):
    """A rule that a commit changes, and one that a commit makes untrue."""
    token = site.python(CONNECT)
    checkout = Checkout(site.folder)
    checkout.write({".gitignore": "/*\n!/AGENTS.md\n!/tools/\n", "tools/check.sh": "make lint\n"})
    checkout.commit({"AGENTS.md": BUILD.format("daily")})
    checkout.commit({"AGENTS.md": BUILD.format("before each commit")}, "Check sooner")
    checkout.git("mv", "tools/check.sh", "tools/lint.sh")
    checkout.commit(message="Name the script for what it does", author="Grace Hopper")
    site.start()
    link = {"CORRIGENDA_PROJECT": f"{site.url}/p/example/", "CORRIGENDA_TOKEN": token}
    for command in ("sync", "scan"):
        print(site.run(command, CORRIGENDA_SOURCE="shop", **link).stdout)
    site.stop()


def main(name):
    folder = Path(__file__).with_name(name)
    folder.mkdir()
    with throwaway_cluster() as cluster:
        url = create_external_database(cluster, "sample")
        with temporary_installation(DATABASE_URL=url, **SECRETS) as site:
            token = site.python(WRITE)
            site.python(EVERY_EVENT)
            sync_and_scan(site)
            outputs = {
                "ledger.jsonl": ("export", "example", "--format", "ledger"),
                "checkpoint.json": ("checkpoint", "example"),
                "context.md": ("export", "example", "--format", "agents-md"),
            }
            for file, command in outputs.items():
                (folder / file).write_text(site.run(*command).stdout)
            site.run("backup", folder / "corrigenda.backup")
        dump = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url]
        lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
    sql = "".join(line for line in lines if not line.startswith(("\\restrict", "\\unrestrict")))
    (folder / "database.sql.gz").write_bytes(gzip.compress(sql.encode()))
    # Split, so that nothing takes it for a leaked credential.
    (folder / "token.json").write_text(json.dumps(token.split("_")) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
