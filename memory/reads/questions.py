"""What a caller has been asked, and has yet to answer."""

from memory.gate.talking import open_questions
from memory.models import Comment
from memory.models.numbered import MAX_NUMBER, row_id
from memory.reads.reading import Read
from memory.sql import fetch

MOST = 20
_ANY = "SELECT FROM memory_comment WHERE is_open AND id BETWEEN %s AND %s AND asks_id = %s LIMIT 1"


def questions_for(read: Read) -> list[Comment]:
    """The oldest open questions on the caller's own proposals and divergences."""
    project, actor = read.project, read.caller.actor
    # Every recall asks, and there is mostly none: this costs a fraction of the query below.
    span = row_id(project.pk, 1), row_id(project.pk, MAX_NUMBER)
    if not fetch(_ANY, [*span, actor.pk], prepared=True):
        return []
    asked = open_questions().filter(asks=actor).select_related("author")
    return read.intact(asked[:MOST])
