"""The sentences in which a model is told what has changed, and what is wanted of it."""

from collections.abc import Mapping, Sequence

from memory.text.quoting import ASIDE, quoted

# Enough of a retired rule to find it in its file.
OPENING_WORDS = 160
CHECKS_NAMED = 10


def opening(project: str, *, files: bool) -> str:
    what = "What your context files lack or have wrong" if files else "What to follow"
    return f"Corrigenda, the team's record of {quoted(project, 60)}. {what}:"


def stop(number: int, how: str, now: Sequence[int], reason: str, file: str, said: str) -> str:
    """A model knows an entry from a `file` by its words, and any other by its number."""
    words = f", which {quoted(file)} has as {quoted(said, OPENING_WORDS)}" if file else ""
    by = f" by {', '.join(map(str, now))}" if now else ""
    why = f" Reason: {quoted(reason, ASIDE)}" if reason else ""
    return f"Stop using {number}{words}: {how}{by}.{why}"


def more_stops(count: int) -> str:
    return f"{count} more that you hold have stopped. They follow, or `brief` has what holds now."


def question(proposal: int | None, check: int | None, author: str, text: str | None) -> str:
    topic = f"proposal {proposal}" if proposal else f"check {check}"
    return (
        f"A question waits on your {topic}. {quoted(author)} asks: {quoted(text, 2 * ASIDE)} "
        f"Answer with `comment`, or `propose` with `{'revises' if proposal else 'check'}`."
    )


def check_request(cited: Mapping[int, str]) -> str:
    if not cited:
        return ""
    named = list(cited.items())[:CHECKS_NAMED]
    pairs = "; ".join(f"{number} cites {quoted(path, 100)}" for number, path in named)
    return f"Entry {pairs}. Compare, and record what you see with `check_source`."


def lost_excerpt(number: int, path: str, excerpt: str, *, by_edit: bool) -> str:
    lost = f"This edit removed from {quoted(path)}" if by_edit else f"{quoted(path)} does not have"
    return (
        f"Corrigenda: {lost} the words that entry {number} cites: {quoted(excerpt, ASIDE)}. "
        "If the entry is no longer true, say so with `check_source` and `propose` its correction."
    )
