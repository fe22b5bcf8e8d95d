"""Reading and answering the threads of proposals and divergences."""

from memory.actions.comment import comment
from memory.permissions import Caller
from memory.reads.threads import get_comments
from review.operations import presenting, replies


def read_thread(caller: Caller, noun: str, number: int) -> replies.Thread:
    comments = get_comments(caller, noun, number)
    return replies.Thread(comments=[presenting.comment(row) for row in comments])


def post_comment(caller: Caller, noun: str, number: int, text: str) -> replies.PostedComment:
    posted = comment(caller, noun, number, text)
    shown = dict(presenting.comment(posted.comment))
    return replies.PostedComment(**shown, is_new=posted.is_new, answered=posted.answered)
