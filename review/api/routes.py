"""The routes. Their docstrings are the API reference."""

import uuid

from django.http import HttpResponse
from ninja import File, Form, Query, Router, UploadedFile

from memory.errors import Invalid
from memory.reads.exports.context import agents_md
from review.api import syncing
from review.api.door import Api, Request
from review.operations import briefs, inputs, operations, problems, replies, scans, threads

api = Api()
router = Router()
api.add_router("/projects", router)
api.add_router("/projects", syncing.router)

MARKDOWN = "text/markdown"
READ, CORRECT, PUBLISH = ["Reading"], ["Correcting"], ["Acting on it"]
POSTED = {201: replies.PostedComment, 200: replies.PostedComment}


def answer(reply: replies.Reply, status: int = 200) -> HttpResponse:
    return HttpResponse(reply.model_dump_json(), status=status, content_type="application/json")


@router.get("/{slug}/recall", response=replies.Recall, tags=READ)
def recall(request: Request, slug: str, query: Query[inputs.RecallQuery]) -> HttpResponse:
    """What the project says now about a question or a source.

    Only current, unsuspended entries are served. Where a retired one matches, its successor is
    served and the substitution is reported.
    """
    return answer(operations.recall_entries(request.auth, query))


@router.get("/{slug}/brief", response=briefs.Brief, tags=READ)
def brief(request: Request, slug: str, query: Query[briefs.BriefQuery]) -> HttpResponse:
    """What must be followed at some paths.

    Pins, project-wide rules, the rules of every folder and glob that covers the paths, and the
    entries that cite or name them.
    """
    return answer(briefs.get_brief(request.auth, query))


@router.post("/{slug}/hooks", response=briefs.HookReply, tags=READ)
def answer_hook(request: Request, slug: str, body: briefs.NewHookCall) -> HttpResponse:
    """What `corrigenda hook` tells a model: what it lacks of the brief, and what has stopped."""
    return answer(briefs.answer_hook(request.auth, body))


@router.get("/{slug}/entries", response=replies.Entries, tags=READ)
def list_entries(request: Request, slug: str, query: Query[inputs.EntriesQuery]) -> HttpResponse:
    """Entries in one state, oldest first: now, or as of a time."""
    return answer(operations.list_entries(request.auth, query))


@router.get("/{slug}/entries/{id}", response=replies.Entry, tags=READ)
def get_entry(request: Request, slug: str, id: int) -> HttpResponse:
    """One entry in any state. 409 with the code `integrity` if it does not match the ledger."""
    return answer(operations.get_entry(request.auth, id))


@router.get("/{slug}/history", response=replies.Entries, tags=READ)
def history(request: Request, slug: str, query: Query[inputs.HistoryQuery]) -> HttpResponse:
    """Who stopped saying what, and when: retired entries, the latest retirement first."""
    return answer(operations.history(request.auth, query))


@router.get("/{slug}/episodes/{id}", response=replies.WholeEpisode, tags=READ)
def get_episode(request: Request, slug: str, id: int) -> HttpResponse:
    """Raw evidence that an entry cites. It is not a statement of the record."""
    return answer(operations.get_episode(request.auth, id))


@router.get(
    "/{slug}/agents-md",
    tags=READ,
    openapi_extra={"responses": {200: {"content": {MARKDOWN: {"schema": {"type": "string"}}}}}},
)
def export_agents_md(request: Request, slug: str) -> HttpResponse:
    """The current record as a context file, with its head, marks and entry numbers."""
    return HttpResponse(agents_md(request.auth), content_type=f"{MARKDOWN}; charset=utf-8")


@router.get("/{slug}/head", response=replies.Head, tags=READ)
def get_head(request: Request, slug: str) -> HttpResponse:
    """The end of the ledger. While it stays the same, so does the record."""
    return answer(operations.get_head(request.auth))


@router.post("/{slug}/entries/{id}/checks", response={201: replies.Check}, tags=CORRECT)
def check_source(request: Request, slug: str, id: int, body: inputs.NewCheck) -> HttpResponse:
    """Record what an entry's source says.

    `differs` and `gone` mark the entry at once. The same report again gives the earlier one.
    """
    return answer(operations.check_source(request.auth, id, body), 201)


@router.post(
    "/{slug}/proposals",
    response={201: replies.FiledProposal, 200: replies.FiledProposal},
    tags=CORRECT,
)
def propose(request: Request, slug: str, body: inputs.NewProposal) -> HttpResponse:
    """Propose to add, replace, retract or end an entry. A person decides.

    200 if the same proposal is pending. 409 with the code `already_current` if an entry says this.
    """
    filed = operations.file_proposal(request.auth, body)
    return answer(filed, 201 if filed.is_new else 200)


@router.get("/{slug}/proposals", response=replies.Proposals, tags=CORRECT)
def list_proposals(
    request: Request, slug: str, query: Query[inputs.ProposalsQuery]
) -> HttpResponse:
    """Proposals and what became of them, newest first."""
    return answer(operations.list_proposals(request.auth, query))


@router.get("/{slug}/proposals/{id}", response=replies.Proposal, tags=CORRECT)
def get_proposal(request: Request, slug: str, id: int) -> HttpResponse:
    """One proposal, with its thread. If it was refused, `note` says why."""
    return answer(operations.get_proposal(request.auth, id))


@router.post("/{slug}/proposals/{id}/withdraw", response=replies.Proposal, tags=CORRECT)
def withdraw_proposal(request: Request, slug: str, id: int) -> HttpResponse:
    """Take back a pending proposal of your own."""
    return answer(operations.withdraw_proposal(request.auth, id))


@router.post("/{slug}/proposals/{id}/comments", response=POSTED, tags=CORRECT)
def comment_on_proposal(
    request: Request, slug: str, id: int, body: inputs.NewComment
) -> HttpResponse:
    """Write in a proposal's thread. From its author, this answers an open question.

    200 if the thread already ends with this comment of yours.
    """
    posted = threads.post_comment(request.auth, "proposal", id, body.text)
    return answer(posted, 201 if posted.is_new else 200)


@router.get("/{slug}/checks/{id}/comments", response=replies.Thread, tags=CORRECT)
def get_check_thread(request: Request, slug: str, id: int) -> HttpResponse:
    """A divergence's thread, oldest first."""
    return answer(threads.read_thread(request.auth, "check", id))


@router.post("/{slug}/checks/{id}/comments", response=POSTED, tags=CORRECT)
def comment_on_check(request: Request, slug: str, id: int, body: inputs.NewComment) -> HttpResponse:
    """Write in a divergence's thread, as in a proposal's."""
    posted = threads.post_comment(request.auth, "check", id, body.text)
    return answer(posted, 201 if posted.is_new else 200)


@router.post("/{slug}/endings", response=replies.Declaration, tags=CORRECT)
def declare_ending(request: Request, slug: str, body: inputs.NewDeclaration) -> HttpResponse:
    """Say that a trigger fired, or that a piece of work is done.

    Each entry with that ending gets an `end` proposal. If a lead has granted this assistant
    `may_end`, entries that end with a piece of work expire at once.
    """
    return answer(operations.declare(request.auth, body))


@router.post("/{slug}/conflicts", response={201: replies.Conflict}, tags=CORRECT)
def report_conflict(request: Request, slug: str, body: inputs.NewConflict) -> HttpResponse:
    """Say that some entries cannot all be right. They are served together until a lead rules."""
    return answer(operations.open_conflict(request.auth, body), 201)


@router.post("/{slug}/episodes", response={201: replies.Episode}, tags=CORRECT)
def record_episode(request: Request, slug: str, body: inputs.NewEpisode) -> HttpResponse:
    """Keep a transcript, file or log word for word, for proposals to cite."""
    return answer(operations.keep_episode(request.auth, body), 201)


@router.post("/{slug}/imports", response=replies.ImportReport, tags=CORRECT)
def import_file(
    request: Request, slug: str, file: File[UploadedFile], options: Form[inputs.NewImport]
) -> HttpResponse:
    """Import a context file, a table, or a zip of decision records, as proposals.

    A source that was imported before is compared with that import. A token never adopts.
    """
    # Ninja drops what it does not expect. An `adopt`, or a `?dry_run=true`, must not go unheard.
    given: dict[str, object] = {**request.GET.dict(), **request.POST.dict()}
    for name in ("status", "column", "include", "exclude"):
        given[name] = request.GET.getlist(name) + request.POST.getlist(name)
    options = problems.parsed(inputs.NewImport, {n: value for n, value in given.items() if value})
    if len(request.FILES.getlist("file")) > 1:
        raise Invalid("Send one file. Put several in a zip.", field="file")
    return answer(operations.import_file(request.auth, file.name or "", file.read(), options))


@router.get("/{slug}/claims", response=scans.Claims, tags=CORRECT)
def list_claims(request: Request, slug: str, query: Query[inputs.Paged]) -> HttpResponse:
    """The current entries, with what `corrigenda scan` needs to examine them."""
    return answer(scans.list_claims(request.auth, query))


@router.post("/{slug}/scans", response=scans.Scan, tags=CORRECT)
def record_scan(request: Request, slug: str, body: scans.NewScan) -> HttpResponse:
    """Record what a scan of a checkout found.

    Each finding is a divergence, and those with a successor also propose a replacement. The same
    evidence again files nothing, even after a lead has dismissed it.
    """
    return answer(scans.record_scan(request.auth, body))


@router.post("/{slug}/releases", response=replies.Release, tags=PUBLISH)
def confirm_release(request: Request, slug: str, body: inputs.NewRelease) -> HttpResponse:
    """Are these entries all still good at the newest head?

    One is not if it is retired, suspended, contradicted or conflicted, or if its source is gone.
    With `text`, the reply also lists the sentences of a draft that repeat a retired claim.
    """
    return answer(operations.confirm_release(request.auth, body))


@router.post("/{slug}/receipts/{id}/choices", response={201: replies.Choice}, tags=PUBLISH)
def record_choice(
    request: Request, slug: str, id: uuid.UUID, body: inputs.NewChoice
) -> HttpResponse:
    """Log which side of a conflict you acted on, and why."""
    return answer(operations.log_choice(request.auth, id, body), 201)
