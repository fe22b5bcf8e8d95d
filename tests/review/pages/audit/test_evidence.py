import csv
import io
import json
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from memory.actions.record_check import record_check
from memory.models import Entry, Receipt
from tests.memory.ledger.tampering import fail_a_comparison
from tests.memory.reads.history.stories import change, words
from tests.support.acts import add, approve, join, retraction, served

DECISION, PERIOD = "/p/orchard/entries/2/evidence.zip", "/p/orchard/history/evidence.zip"


@pytest.fixture(autouse=True)
def past(lead, member, assistant):
    entry = add(member, "=Use <b>room</b> 4")
    record_check(member, entry.number, "differs", says="room 5")
    served(assistant, "room")
    change(lead, member, entry, "Use room 5")
    approve(lead, retraction(member, add(member, "Tea is at four")))
    served(assistant, "tea")


def opened(response):
    return zipfile.ZipFile(io.BytesIO(response.getvalue()))


def rows(pack, name):
    return list(csv.DictReader(io.StringIO(pack.read(name).decode("utf-8-sig"))))


def report(pack):
    return words(pack.read("report.html").decode().partition("<main")[2])


def test_a_decisions_pack_has_its_story_and_its_reads_alone(auditor, signed_in):
    pack = opened(signed_in(auditor).get(DECISION))

    assert "=Use <b>room</b> 4" in report(pack)
    assert "served 1 time to 1 reader" in report(pack)
    assert "Tea" not in report(pack)
    assert [row["stopped_saying"] for row in rows(pack, "history.csv")] == ["'=Use <b>room</b> 4"]
    [read] = rows(pack, "receipts.csv")
    assert (read["reader"], read["owner"], read["served"]) == ("scheduler-bot", "mira", "1")
    assert (read["marks"], json.loads(read["asked"])["q"]) == ("1: contradicted", "room")
    assert Receipt.objects.get(kind="export").served == [1, 2]


def test_a_periods_pack_keeps_to_its_days(auditor, signed_in):
    client = signed_in(auditor)
    now, then = opened(client.get(PERIOD)), opened(client.get(PERIOD, {"to": "2020-01-01"}))

    assert [len(rows(now, name)) for name in ("history.csv", "receipts.csv")] == [2, 2]
    assert rows(then, "history.csv") == rows(then, "receipts.csv") == []
    assert "Tea is at four" in report(now)
    assert client.get(PERIOD, {"from": "soon"}).status_code == 422
    assert client.get("/p/orchard/entries/99/evidence.zip").status_code == 404


def test_it_says_what_it_cannot_vouch_for(project, signed_in):
    fail_a_comparison(project)
    Entry.objects.filter(number=1).update(statement="Forged")
    pack = opened(signed_in(join(project, "ben", "member")).get(DECISION))

    assert "Forged" not in report(pack) + str(rows(pack, "history.csv"))
    for told in ("entry 1, which does not match", "checkpoint failed", "only your own"):
        assert told in report(pack)
    assert rows(pack, "receipts.csv") == []


def test_its_own_instructions_verify_it(auditor, signed_in, tmp_path):
    pack = opened(signed_in(auditor).get(DECISION))
    pack.extractall(tmp_path)
    readme, ledger = (tmp_path / "README.txt").read_text(), tmp_path / "ledger.jsonl"
    command, *expected = re.findall(r"^ {4}(\S.*)", readme, re.MULTILINE)

    def follow():
        bare = {"PATH": str(Path(sys.executable).parent), "CORRIGENDA_HOME": str(tmp_path / "none")}
        return subprocess.run(
            shlex.split(command), cwd=tmp_path, env=bare, capture_output=True, text=True
        )

    assert {*re.findall(r"^  (\w+\.\w+) ", readme, re.MULTILINE), "README.txt"} == {
        *pack.namelist()
    }
    printed = follow().stdout
    assert all(line in printed for line in ["intact", *expected])
    event = int(re.search(r"Said in signed event (\d+)", report(pack))[1])
    assert "room</b> 4" in ledger.read_text().splitlines()[event]

    ledger.write_text(ledger.read_text().replace("room 5", "room 6"))
    assert "not the one it committed to" in follow().stderr
