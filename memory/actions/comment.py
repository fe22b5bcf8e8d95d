"""Writing in the thread of a proposal or of a divergence."""

from typing import NamedTuple

from memory.errors import Forbidden, Invalid, WrongState
from memory.gate import talking
from memory.ledger import events
from memory.limits import LIMITS
from memory.models import Answer, Check, Comment, Outcome
from memory.models.numbered import number_of
from memory.models.threads import TOPICS, Topic
from memory.permissions import Caller, Right
from memory.steps.acting import acting
from memory.steps.handing_over import close_questions
from memory.text.cleaning import clean


class Posted(NamedTuple):
    comment: Comment
    # False when the thread already ended with the same words from the same author.
    is_new: bool
    # Whether it answered a question, and so sent the item back.
    answered: bool = False


def comment(caller: Caller, noun: str, number: int, text: str, *, asks: bool = False) -> Posted:
    """With `asks` it is a question: the item is its author's until they answer or revise."""
    text = clean(text, "text", required=True)
    with acting(caller, Right.WRITE) as act:
        topic = TOPICS[noun].objects.find(act.project, number)
        if isinstance(topic, Check) and topic.outcome == Outcome.MATCHES:
            raise WrongState(f"Check {number} found no divergence, so it has no thread.")
        if asks:
            _require_askable(act.caller, topic)
        thread, asked = talking.comments_on(topic), topic.author_id if asks else None
        last = thread.last()
        is_repeated = last and (last.author_id, last.text) == (act.caller.actor.pk, text)
        if last and is_repeated and (last.is_open or not asks):
            return Posted(last, is_new=False)
        if thread.count() >= LIMITS.comments:
            raise Invalid(
                f"A thread is limited to {LIMITS.comments:,} comments.", code="too_many_comments"
            )
        questions = [q for q in talking.questions_on(topic) if talking.is_asked(act.caller, q)]
        posted = act.next_number(Comment)
        act.emit(posted, events.CommentPosted(**{noun: number}, asks=number_of(asked), text=text))
        close_questions(act, questions, Answer.COMMENT)
        return Posted(Comment.objects.find(act.project, posted), True, bool(questions))


def take_back(caller: Caller, noun: str, number: int) -> None:
    """Stop waiting for an answer. The questions stay in the thread."""
    with acting(caller, Right.WRITE) as act:
        questions = list(talking.questions_on(TOPICS[noun].objects.find(act.project, number)))
        if not all(talking.may_take_back(act.caller, question) for question in questions):
            raise Forbidden("Only whoever asked, or a lead, may take a question back.")
        close_questions(act, questions, Answer.WITHDRAWN)


def _require_askable(caller: Caller, topic: Topic) -> None:
    if not talking.is_waiting(topic):
        raise WrongState(
            "It no longer waits, so there is nothing to change. You can still comment.",
            code="decided",
        )
    if objection := talking.objection_to_asking(caller, topic):
        raise Forbidden(objection, field="text")
