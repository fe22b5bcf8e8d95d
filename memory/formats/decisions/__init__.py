"""Decision records: one entry for each, with the whole document as its episode."""

from memory.formats.decisions.reader import TEMPLATE, decision_in, is_decision_record, read

__all__ = ["TEMPLATE", "decision_in", "is_decision_record", "read"]
