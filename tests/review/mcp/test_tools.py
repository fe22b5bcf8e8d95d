import json
import re

import jsonschema

from memory.models import Event, Receipt
from memory.models.content import Source
from review.mcp.tools import TOOLS
from tests.memory.gate.test_repeats import DAY, POSSIBLE, SOON, SURE
from tests.review.api.calling import addition, replacement, statements
from tests.support.acts import add, approve, correct, retraction

READ_ONLY = {
    "brief",
    "recall",
    "get_entry",
    "get_episode",
    "list_proposals",
    "confirm_release",
    "history",
    "get_thread",
}


def test_every_tool_has_plain_schemas_and_keeps_to_them(tools, member, lead):
    approve(lead, correct(member, add(member, "Use room 4"), "Use room 5"))
    add(member, "Meet in the annexe")
    receipt = tools("recall", q="room")["receipt"]
    calls = {
        "check_source": {"entry": 2, "outcome": "differs", "says": "Room 6"},
        "propose": replacement([2], "Use room 6", check=1),
        "report_conflict": {"entries": [2, 3], "reason": "Which is it?"},
        "recall": {"q": "room 4", "source": ["docs/notes.md"], "since": 0},
        "get_entry": {"id": 1},
        "brief": {"path": ["docs/notes.md"], "q": "room", "budget": 500},
        "list_proposals": {},
        "comment": {"proposal": 2, "text": "The door says so"},
        "get_thread": {"proposal": 2},
        "withdraw_proposal": {"id": 2},
        "declare_ending": {"kind": "trigger", "value": "things change", "reason": "They did"},
        "record_episode": {"title": "Log", "text": "All quiet"},
        "get_episode": {"id": 1},
        "confirm_release": {"entries": [1, 2]},
        "record_choice": {"receipt": receipt, "entry": 2, "reason": "Newer"},
        "history": {"from": "2020-01-01"},
    }
    listed = tools.listed()

    assert listed.keys() == calls.keys()
    assert {name for name, tool in listed.items() if tool.annotations.read_only_hint} == READ_ONLY
    for name, arguments in calls.items():
        takes, gives = listed[name].input_schema, listed[name].output_schema
        assert takes["type"] == "object"
        assert not re.search(r'"(anyOf|oneOf|allOf|\$ref)"', json.dumps(takes))
        formats = jsonschema.Draft202012Validator.FORMAT_CHECKER
        jsonschema.validate(arguments, takes, format_checker=formats)
        jsonschema.validate(tools(name, **arguments), gives, format_checker=formats)
        assert tools.text
    assert Event.objects.latest("pk").door == Receipt.objects.latest("at").door == "mcp"


def test_a_retraction_is_news_on_the_same_connection(tools, member, lead):
    entry = add(member, "Use room 4")
    before = tools("recall", q="room")
    assert statements(before["entries"]) == ["Use room 4"]
    approve(lead, retraction(member, entry))

    after = tools("recall", q="room", since=before["head"]["seq"])

    assert after["entries"] == []
    assert after["head"]["seq"] > before["head"]["seq"]
    assert after["changes"] == [{"id": 1, "how": "retracted", "replaced_by": []}]
    assert "Stop using 1: retracted." in tools.text
    assert "room 4" not in tools.text + json.dumps(after)
    assert tools("recall", since=after["head"]["seq"])["changes"] == []


def test_a_refusal_tells_the_model_what_to_do_instead(tools, member, lead):
    approve(lead, correct(member, add(member, "Use room 4"), "Use room 5"))

    assert "propose to `replace`" in tools.refused("propose", **addition("Use room 5"))
    stale = tools.refused("propose", **replacement([1], "Use room 6"))
    assert "replaced by entry 2" in stale
    assert "`get_entry`" in stale
    assert "`says`" in tools.refused("check_source", entry=2, outcome="differs")
    assert "`approved`: There is no such field" in tools.refused(
        "propose", **addition("Use room 7", approved=True)
    )


def test_the_slips_that_models_make_are_understood(tools, member):
    add(member, "Use room 4")
    answer = tools("recall", q=None, source="docs/notes.md", limit="5", budget=None)
    assert statements(answer["entries"]) == ["Use room 4"]

    add(member, "Pages take an id", sources=[Source("[id].tsx")])
    for source, found in [('["docs/notes.md"]', 1), ("[id].tsx", 2), ('["[id].tsx"]', 2)]:
        assert [entry["id"] for entry in tools("recall", source=source)["entries"]] == [found]
    assert tools("brief", path="docs/notes.md")["entries"] == [1]
    fields = replacement([1], "Use room 5", ends={"kind": "work", "value": "OPS-1"})
    fields["sources"] = [json.dumps({"locator": "a.md", "excerpt": None})]
    strings = {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}
    assert tools("propose", **strings)["replaces"] == [1]
    assert tools("propose", **addition('["a", "b"]'))["statement"] == '["a", "b"]'
    assert "`entries`: Input should be a valid list" in tools.refused(
        "confirm_release", entries="[" * 100_000
    )


def test_a_refusal_names_every_missing_field_and_those_are_enough(assistant, member):
    add(member, "Use room 4")
    known = addition("Use room 5") | {"replaces": [1], "contradicted": "the room", "reason": "Why"}
    known |= {"entry": 1, "says": "Room 5"}
    for name, given, missing in [
        ("propose", {"kind": "add"}, ["statement", "ends", "sources"]),
        ("propose", {"kind": "add", "derived_from": [1], "ends": None}, ["statement", "ends"]),
        ("propose", {"kind": "replace"}, ["replaces", "contradicted", "statement", "reason"]),
        ("propose", {"kind": "retract", "reason": ""}, ["replaces", "reason"]),
        ("propose", {"kind": "end"}, ["replaces", "reason"]),
        ("check_source", {"outcome": "differs"}, ["says", "entry"]),
    ]:
        refusal = TOOLS[name].call(assistant, given).content[0].text
        assert re.findall(r"`(\w+)`: This is required", refusal) == missing
        assert not TOOLS[name].call(assistant, given | {f: known[f] for f in missing}).is_error


def test_a_reworded_claim_is_caught_in_a_proposal_and_in_a_draft(tools, member, lead):
    approve(lead, correct(member, add(member, DAY), SOON))

    assert tools("propose", **addition(SURE))["replaces"] == [2]
    assert "brings back retired entry 1" in tools.text
    tools("propose", **addition(POSSIBLE))
    assert "may repeat retired entry 1" in tools.text
    reply = tools("confirm_release", text=SURE)
    assert reply["repeats"] == [{"sentence": SURE, "retired": 1, "now": [2], "sure": True}]
    assert not reply["ok"]
    assert tools.text.endswith(f'- "{SURE}" repeats retired entry 1. Now see entry 2.')
