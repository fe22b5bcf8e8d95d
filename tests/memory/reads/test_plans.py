"""Statements that a connection prepares keep their plans, however the tables grow."""

import pytest

from memory.actions.record_check import record_check
from memory.reads.recall import Question, recall
from memory.sql import fetch
from tests.support.acts import add, approve, correct
from tests.support.importing import bring

ROWS_READ = "SELECT relname, seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables"
PREPARED = "SELECT sum(generic_plans) FROM pg_prepared_statements"


@pytest.mark.parametrize("is_analysed", [False, True])
def test_plans_made_for_a_small_record_read_little_of_a_large_one(assistant, lead, is_analysed):
    approve(lead, correct(assistant, add(lead, "Use room 4."), "Use room 5."))
    record_check(assistant, 2, "gone")
    if is_analysed:
        fetch("ANALYZE")
    for _ in range(4):
        recall(assistant, Question("room 4"))
    trees = (f"Tree {number} is pruned." for number in range(600))
    bring(lead, "\n".join(["statement", *trees]), "trees.csv", adopt=True)

    before, [(uses,)] = dict(fetch(ROWS_READ)), fetch(PREPARED)
    assert [entry.number for entry in recall(assistant, Question("room 4")).entries][:1] == [2]
    assert {table for table, rows in fetch(ROWS_READ) if rows - before[table] > 100} == set()
    assert fetch(PREPARED)[0][0] >= uses + 10
