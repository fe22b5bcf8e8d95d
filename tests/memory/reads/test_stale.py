from memory.reads.stale import stale_lines
from tests.support.acts import add, approve, correct, entry_saying, fresh, pending, retraction
from tests.support.importing import bring

FILE = "# Mail\n- Be kind\n- Mail goes out\n  after 24 hours\n"
OLD, NEW = "Mail goes out after 24 hours", "Mail goes out after 2 hours"


def test_a_corrected_entry_has_a_patch_until_the_file_agrees(lead, member, project):
    bring(lead, FILE, adopt=True)
    old = entry_saying(project, OLD)
    assert stale_lines(lead, old) == []
    new = approve(lead, correct(member, old, NEW))
    [stale] = stale_lines(lead, new)
    assert stale.patch.splitlines() == [
        "--- a/AGENTS.md",
        "+++ b/AGENTS.md",
        "@@ -3,2 +3,2 @@",
        "-- Mail goes out",
        "-  after 24 hours",
        "+- Mail goes out",
        "+  after 2 hours",
    ]
    assert stale_lines(lead, fresh(old)) == [stale]
    bring(member, FILE.replace("24", "2"))
    assert stale_lines(lead, new) == stale_lines(lead, fresh(old)) == []


def test_a_correction_that_came_from_the_file_leaves_nothing_stale(lead, member, project):
    bring(lead, FILE, adopt=True)
    bring(member, FILE.replace("24", "2"))
    assert stale_lines(lead, approve(lead, pending(project)[0])) == []


def test_a_retracted_line_is_to_be_deleted(lead, member, project):
    bring(member, FILE)
    entry = approve(lead, pending(project)[0])
    approve(lead, retraction(member, entry))
    assert stale_lines(lead, fresh(entry))[0].patch.endswith("@@ -2,1 +1,0 @@\n-- Be kind\n")


def test_no_patch_is_offered_from_a_successor_that_is_withheld(lead, member, project):
    bring(lead, FILE, adopt=True)
    old, premise = entry_saying(project, OLD), add(member, "The queue is fast")
    approve(lead, correct(member, old, NEW, premises=[premise.number]))
    approve(lead, retraction(member, premise))
    [stale] = stale_lines(lead, fresh(old))
    assert (stale.should_say, stale.patch) == (None, "")
