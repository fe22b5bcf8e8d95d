"""The tool with which a model asks what it must follow."""

from memory.permissions import Caller
from review.mcp.tool import Tool
from review.operations import briefs

# The line with the head and the receipt.
FRAME = 70


def _brief(caller: Caller, asked: briefs.BriefQuery) -> briefs.Brief:
    budget = asked.budget and max(asked.budget - FRAME, 1)
    return briefs.get_brief(caller, asked.model_copy(update={"budget": budget}))


def _tell(reply: briefs.Brief, _: briefs.BriefQuery) -> str:
    nothing = f"{reply.omitted} left out." if reply.omitted else "No rule applies here."
    return f"Head {reply.head.seq}, receipt {reply.receipt}.\n{reply.text or nothing}"


TOOL = Tool(
    "brief",
    "Get the rules for a task",
    "What must I follow here? Call it before you change files, with them as `path` and your task "
    "as `q`. It gives the pins, the project-wide rules, the rules of those folders, and the "
    "entries that cite or name those files.",
    briefs.BriefQuery,
    briefs.Brief,
    _brief,
    _tell,
    read_only=True,
)
