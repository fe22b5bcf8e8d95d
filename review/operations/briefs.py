"""The brief, and what `corrigenda hook` asks for."""

from pydantic import Field

from memory.models.numbered import MAX_NUMBER
from memory.permissions import Caller
from memory.reads.briefing.brief import brief
from memory.reads.briefing.choosing import Errand
from memory.reads.briefing.news import Told, news
from review.operations import presenting
from review.operations.inputs import Id, Input
from review.operations.replies import Head, Reply, Withheld

MOST_FILES = 2_000
MOST_TOLD = 50_000


class BriefQuery(Input):
    path: list[str] = []
    """The files or folders that you will work on, from the top of the repository."""
    q: str = ""
    """Your task. It decides what stays when the budget cuts, and adds its best matches."""
    budget: int | None = Field(None, ge=1, le=MAX_NUMBER)
    """How many characters of text at most. No statement is ever cut."""
    repository: str = ""
    """Where the project has several: this one's source name or address."""

    def errand(self) -> Errand:
        return Errand([p for p in self.path if p.strip()], self.q, self.budget, self.repository)


class Brief(Reply):
    head: Head
    receipt: str
    text: str
    """The entries in document order under their headings, and the sections that were left out."""
    entries: list[int]
    """Their ids, in that order."""
    withheld: list[Withheld]
    omitted: int
    """How many entries the budget left out."""


class Conversation(Input):
    """What one conversation has been told. Send it back as it came."""

    since: int = Field(ge=0, le=MAX_NUMBER)
    newest: int = Field(ge=0, le=MAX_NUMBER)
    served: set[Id] = Field(max_length=MOST_TOLD)
    stopped: set[Id] = Field(max_length=MOST_TOLD)
    doubted: set[Id] = Field(max_length=MOST_TOLD)
    checks: set[Id] = Field(max_length=MOST_TOLD)
    questions: set[Id] = Field(max_length=MOST_TOLD)
    files: set[str] = Field(max_length=MOST_FILES)


class NewHookCall(BriefQuery):
    budget: int = Field(ge=1_000, le=MAX_NUMBER)
    """How many bytes of text at most."""
    loaded: list[str] = Field([], max_length=MOST_FILES)
    """The context files that the client loads by itself."""
    told: Conversation | None = None
    """From the conversation's last reply."""


class Excerpt(Reply):
    entry: int
    path: str
    excerpt: str


class HookReply(Reply):
    text: str
    """Empty if there is nothing new."""
    told: Conversation
    excerpts: list[Excerpt]
    """What entries quote from the paths."""


def get_brief(caller: Caller, query: BriefQuery) -> Brief:
    found = brief(caller, query.errand())
    return presenting.reply(Brief, found, entries=[entry.number for entry in found.entries])


def answer_hook(caller: Caller, call: NewHookCall) -> HookReply:
    found = news(caller, call.errand(), call.loaded, Told(**dict(call.told)) if call.told else None)
    return presenting.reply(HookReply, found, told=vars(found.told))
