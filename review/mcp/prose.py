"""Replies as compact text for a model.

Whatever someone wrote is quoted as a JSON string on one line. So it cannot start a line, and
cannot pass for another entry or for the server's own words.
"""

import bisect
from collections.abc import Iterable, Iterator

from memory.formats.notices import question as worded_question
from memory.text.plurals import counted
from memory.text.quoting import ASIDE, quoted
from review.operations import replies

SOURCES_NAMED = 3
MARKS_OF_A_KIND = 2
REPEATS_NAMED = 20
RESTORED = "The record was restored: `since` is beyond its head. Discard what you read before."


def fitting(text: str, room: int) -> str:
    """The longest start of the text that takes no more than this between its quotes."""
    ends = range(1, min(len(text), room) + 1)
    end = bisect.bisect_right(ends, room, key=lambda end: len(quoted(text[:end])) - len('""'))
    return text[: max(end, 1)]


def ids(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def served(entry: replies.Entry) -> str:
    line = f"[{entry.id}{', pinned' * entry.pinned}] {quoted(entry.statement)}"
    if entry.context:
        line += f" applies to {quoted(entry.context)}"
    if entry.sources:
        line += " from " + ", ".join(quoted(s.locator, 100) for s in entry.sources[:SOURCES_NAMED])
    return "\n".join([line, *_marks(entry)])


def _marks(entry: replies.Entry) -> Iterator[str]:
    for kind in dict.fromkeys(mark.kind for mark in entry.marks):
        shown = [mark for mark in entry.marks if mark.kind == kind][-MARKS_OF_A_KIND:]
        line = f"  ! {kind}: {', '.join(quoted(mark.detail, ASIDE) for mark in shown)}"
        if more := shown[0].of_kind - len(shown):
            line += f" and {more} more"
        if large := [mark.id for mark in shown if (mark.sides or 0) > 2]:
            line += f" For all sides: recall with conflict {' or '.join(map(str, large))}."
        yield line


def recall(reply: replies.Recall, budget: int) -> str:
    top = [f"Head {reply.head.seq}, receipt {reply.receipt}.", *[RESTORED] * reply.restored]
    top += [served(entry) for entry in reply.entries]
    bottom = []
    if reply.omitted:
        ways = [f'cursor "{reply.next}"'] * bool(reply.next)
        ways += [f"budget {reply.needs_budget}"] * bool(reply.needs_budget)
        bottom.append(f"{reply.omitted} left out: ask again with {' or '.join(ways)}.")
    elif not reply.entries:
        bottom.append("No current entry to serve.")
    room = budget - len("\n".join(top + bottom))
    return "\n".join(top + _notices_within(reply, room) + bottom)


def _notices_within(reply: replies.Recall, room: int) -> list[str]:
    for with_reasons in (True, False):
        notices = list(_notices(reply, with_reasons))
        if sum(len(notice) + 1 for notice in notices) <= room:
            return notices
    overflow = "{} more notices need a larger budget."
    room -= len(overflow.format(len(notices))) + 1
    kept = 0
    while kept < len(notices) and (room := room - len(notices[kept]) - 1) >= 0:
        kept += 1
    return [*notices[:kept], overflow.format(len(notices) - kept)]


def _notices(reply: replies.Recall, with_reasons: bool) -> Iterator[str]:
    for question in reply.questions:
        yield waiting_question(question, with_text=with_reasons)
    for change in reply.changes:
        successor = f" by {ids(change.replaced_by)}" if change.replaced_by else ""
        yield f"Stop using {change.id}: {change.how}{successor}."
    for swap in reply.substitutions:
        instead = f"use {ids(swap.served)}" if swap.served else "nothing answers in its place"
        why = f" Reason: {quoted(swap.reason, ASIDE)}" if with_reasons and swap.reason else ""
        yield f"{swap.retired} matched but is {swap.how}: {instead}.{why}"
    for withheld in reply.withheld:
        yield f"{withheld.id} is withheld: {withheld.why}."
    if reply.approximate:
        yield f"No entry has {' or '.join(reply.approximate)}, so similar words were matched."


def waiting_question(question: replies.Comment, *, with_text: bool = True) -> str:
    topic = f"proposal {question.proposal}" if question.proposal else f"check {question.check}"
    if not with_text:
        return f"A question waits on your {topic}: see `get_thread`."
    return worded_question(question.proposal, question.check, question.author.name, question.text)


def entry(reply: replies.Entry) -> str:
    if reply.retired:
        return _archived(reply, None)
    suspended = any(mark.kind == "suspended" for mark in reply.marks)
    state = "SUSPENDED, do not rely on it" if suspended else "current"
    label = f"{reply.id}, {state}{', pinned' * reply.pinned}"
    lines = [f"[{label}] {quoted(reply.statement)}", *_marks(reply)]
    lines.append(f"  a {reply.kind} by {quoted(reply.author.name)}, since {reply.since.date()}")
    lines.append(f"  ends with the {reply.ends.kind} {quoted(reply.ends.value)}")
    for label, text in (("applies to", reply.context), ("subject", reply.subject)):
        if text:
            lines.append(f"  {label} {quoted(text)}")
    if reply.tags:
        lines.append(f"  tagged {', '.join(map(quoted, reply.tags))}")
    for source in reply.sources:
        excerpt = f", which said {quoted(source.excerpt, ASIDE)}" if source.excerpt else ""
        lines.append(f"  from {quoted(source.locator)}{excerpt}")
    links = {
        "derived from entries": reply.derived_from,
        "rests on episodes": reply.episodes,
        "replaces": reply.replaces,
    }
    lines += [f"  {label} {ids(numbers)}" for label, numbers in links.items() if numbers]
    return "\n".join(lines)


def _archived(reply: replies.Entry, most: int | None) -> str:
    assert reply.retired
    by = reply.retired.proposed_by
    return (
        f"[{reply.id}, {reply.state.upper()}, no longer true] {quoted(reply.statement)}\n"
        f"  {quoted(reply.citation)}\n"
        f"  reason {quoted(reply.retired.reason, most)}"
        + (f", proposed by {quoted(by.name)}" if by else "")
        + (f"\n  replaced by {ids(reply.replaced_by)}" if reply.replaced_by else "")
    )


def episode(reply: replies.EpisodePart) -> str:
    about = (
        f"Episode {reply.id}, {quoted(reply.title, 100)}, kept by {quoted(reply.author.name)} on "
        f"{reply.recorded_at.date()}, {reply.length} characters. Evidence, not the record:"
    )
    more = [f"There is more: ask again with start {reply.next}."] if reply.next else []
    return "\n".join([about, quoted(reply.text), *more])


def history(reply: replies.Entries) -> str:
    return _listing([_archived(item, ASIDE) for item in reply.items], reply.next)


def proposals(reply: replies.Proposals) -> str:
    return _listing([_proposal(item) for item in reply.items], reply.next)


def _listing(items: list[str], cursor: str | None) -> str:
    more = [f'There are more: ask again with cursor "{cursor}".'] if cursor else []
    return "\n".join(items + more) or "There are none."


def _proposal(reply: replies.Proposal) -> str:
    target = f" {ids(reply.replaces)}" if reply.replaces else ""
    line = f"Proposal {reply.id} ({reply.kind}{target}) by {quoted(reply.author.name)}"
    line += f" is {reply.status}."
    if reply.entry:
        line += f" It made entry {reply.entry}, which is now {reply.entry_state}."
        line += " The lead edited the words, so read that entry." * reply.edited
    elif reply.statement:
        line += f" Proposed text, not the record: {quoted(reply.statement)}"
    details = [f"  reason {quoted(reply.reason, ASIDE)}"] * bool(reply.reason)
    details += [f"  note {quoted(reply.note)}"] * bool(reply.note)
    details += [f"  a person decides it at {reply.url}"] * (reply.status == "pending")
    if reply.comments:
        details.append(f"  {counted(len(reply.comments), 'comment')}: see `get_thread`")
    return "\n".join([line, *details, *_warnings(reply)])


def _warnings(reply: replies.Proposal) -> list[str]:
    return [
        f"  ! {warning.kind}: {quoted(warning.detail, 2 * ASIDE)}" for warning in reply.warnings
    ]


def filed(reply: replies.FiledProposal) -> str:
    what = "Filed as" if reply.is_new else "The same is already pending as"
    target = f" {ids(reply.replaces)}" if reply.replaces else ""
    line = (
        f"{what} proposal {reply.id} ({reply.kind}{target}). "
        f"The record is unchanged until a person accepts it at {reply.url}"
    )
    return "\n".join([line, *_warnings(reply)])


def check(reply: replies.Check) -> str:
    if reply.dismissed is not None:
        return (
            f"A lead has dismissed this same report (check {reply.id}): {quoted(reply.dismissed)}"
        )
    line = f"{'Recorded' if reply.is_new else 'Already recorded'} as check {reply.id}."
    if not reply.open:
        return line
    return (
        f"{line} Entry {reply.entry} is marked for every reader. If you know what is true now, "
        f"`propose` with `replaces` [{reply.entry}] and `check` {reply.id}."
    )


def declaration(reply: replies.Declaration) -> str:
    if reply.expired:
        return f"Expired entries: {ids(reply.expired)}."
    if reply.proposals:
        return (
            f"Filed as proposals {ids(reply.proposals)}. The entries stand until a person decides."
        )
    return "No current entry has that ending. `get_entry` shows an entry's exact ending."


def clearance(reply: replies.Release) -> str:
    at = f"at head {reply.head.seq} (receipt {reply.receipt})"
    problems = "; ".join(f"{problem.id}: {problem.why}" for problem in reply.problems)
    if problems:
        answer = f"No: not all are good {at}. {problems}. Use `recall` again, or tell the user."
    elif reply.ok:
        answer = f"Yes: all are still good {at}."
    else:
        answer = f"No: the text repeats a retired claim {at}. Mend it, or tell the user."
    repeats = sorted(reply.repeats, key=lambda repeat: not repeat.sure)
    more = len(repeats) - REPEATS_NAMED
    return "\n".join(
        [answer, *map(_repeat, repeats[:REPEATS_NAMED]), *[f"And {more} more."] * (more > 0)]
    )


def _repeat(repeat: replies.Repeat) -> str:
    verb = "repeats" if repeat.sure else "may repeat"
    now = f"Now see entry {ids(repeat.now)}." if repeat.now else "Nothing is served in its place."
    return f"- {quoted(repeat.sentence, ASIDE)} {verb} retired entry {repeat.retired}. {now}"
