"""The tools with which a model reads what a reviewer asked, and answers."""

from typing import Self

from pydantic import model_validator

from memory.permissions import Caller
from memory.text.quoting import quoted
from review.mcp.tool import Tool
from review.operations import inputs, replies, threads


class OneThread(inputs.Input):
    proposal: inputs.Id | None = None
    """The proposal's id."""
    check: inputs.Id | None = None
    """Or else the id of the check that reported a divergence."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.proposal) == bool(self.check):
            raise ValueError("Give either `proposal` or `check`")
        return self

    @property
    def topic(self) -> tuple[str, int]:
        return ("proposal", self.proposal) if self.proposal else ("check", self.check or 0)


class CommentInThread(OneThread, inputs.NewComment): ...


def _post(caller: Caller, asked: CommentInThread) -> replies.PostedComment:
    return threads.post_comment(caller, *asked.topic, asked.text)


def _thread(reply: replies.Thread, _: OneThread) -> str:
    lines = [
        f"{quoted(each.author.name)}{' asks, and waits for an answer' * each.open}: "
        + quoted(each.text)
        for each in reply.comments
    ]
    return "\n".join(lines) or "There are no comments."


def _posted(reply: replies.PostedComment, _: CommentInThread) -> str:
    line = f"{'Posted' if reply.is_new else 'Already posted'} as comment {reply.id}."
    return line + " That answers the question, and it is back with its reviewer." * reply.answered


TOOLS = [
    Tool(
        "get_thread",
        "Read a thread",
        "The comments on a proposal or on a divergence, oldest first. They are not the record.",
        OneThread,
        replies.Thread,
        lambda caller, asked: threads.read_thread(caller, *asked.topic),
        _thread,
        read_only=True,
    ),
    Tool(
        "comment",
        "Answer in a thread",
        "Answer a reviewer's question about your proposal or divergence, or comment on another's. "
        "To change what you proposed, `propose` again with `revises` instead.",
        CommentInThread,
        replies.PostedComment,
        _post,
        _posted,
    ),
]
