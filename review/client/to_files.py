"""`corrigenda sync --write` and `--check`: from the record to the files."""

import json
from argparse import Namespace
from typing import Any

from memory.checkout import Repository
from memory.formats.words import shorten
from memory.syncing.corrections import Correction, Decision, commit_message
from memory.syncing.writing import Attempt, rewriting
from memory.text.plurals import counted
from review.client.server import Server
from review.client.sources import source_of
from review.client.terminal import say, warn

QUOTED = 200


def run(repository: Repository, server: Server, options: Namespace) -> int:
    """Only the commit message goes to standard output, so that `git commit -F` can take it."""
    source = source_of(repository, server)
    owed = [_correction(fields) for fields in server.get("corrections", name=source.name)["items"]]
    if not (source.trail or owed):
        warn(f"{source.name} has not been synced yet. Run `corrigenda sync` on its main branch.")
    result = rewriting(repository, owed, source.choices)
    made = result.made
    message = commit_message([o.correction for o in made], server.link.address) if made else ""
    writes = options.write and not options.dry_run
    if writes:
        if dirty := repository.uncommitted({o.correction.file for o in made}) if made else []:
            warn(f"{', '.join(dirty)} had changes that are not committed. They are kept.")
        result.save()
    if options.json:
        print(json.dumps({"changes": list(map(_as_json, result.outcomes)), "message": message}))
    else:
        for outcome in result.outcomes:
            (say if options.check else warn)(_sentence(outcome, is_written=writes))
        if message and options.write:
            say(message)
        elif made:
            say(f"Run `corrigenda sync --write` to make {counted(len(made), 'change')}.")
        elif not result.outcomes:
            warn("The files say what the record says.")
    return int(options.check and bool(made))


def _correction(fields: dict[str, Any]) -> Correction:
    known = {name: fields[name] for name in Correction.__annotations__}
    known["decisions"] = [
        Decision(*(decision[name] for name in Decision.__annotations__))
        for decision in fields["decisions"]
    ]
    return Correction(**known)


def _sentence(outcome: Attempt, *, is_written: bool) -> str:
    correction = outcome.correction
    place = f"{correction.file}:{outcome.line}"
    if outcome.hindrance:
        return f"{place}: entry {correction.entry} is left as it is: {outcome.hindrance}"
    new = shorten(" ".join(correction.new_words.split()), QUOTED)
    if not new:
        old = shorten(" ".join(correction.says.split()), QUOTED)
        return f"{place}: {'no longer says' if is_written else 'should no longer say'}: {old}"
    return f"{place}: {'now says' if is_written else 'should say'}: {new}"


def _as_json(outcome: Attempt) -> dict[str, Any]:
    correction = outcome.correction
    return {
        "file": correction.file,
        "line": outcome.line,
        "entry": correction.entry,
        "says": correction.says or None,
        "should_say": correction.should_say,
        "hindrance": outcome.hindrance or None,
    }
