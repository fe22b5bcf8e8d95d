"""What a caller has been asked, and has yet to answer."""

from memory.gate.talking import open_questions
from memory.models import Comment
from memory.reads.reading import Read

MOST = 20


def questions_for(read: Read) -> list[Comment]:
    """The oldest open questions on the caller's own proposals and divergences."""
    if not read.is_asked:
        return []
    asked = open_questions().filter(asks=read.caller.actor)
    return read.intact(asked.select_related("author", "proposal", "divergence")[:MOST])
