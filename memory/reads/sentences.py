"""Events as sentences, made from the signed envelope alone so that erasure leaves them whole."""

from typing import NamedTuple

from memory.chain.envelope import Envelope
from memory.ledger import events

# Each row is a noun and a number.
Rows = list[tuple[str, int]]


class Narration(NamedTuple):
    # Each of its `{fields}` is a plain word, or the rows that it names.
    wording: str
    fields: dict[str, str | Rows]


def sentence(envelope: Envelope) -> Narration:
    payload = events.TYPES[envelope.type](**envelope.data)
    fields: dict[str, str | Rows] = {"who": [("actor", envelope.actor)]}
    fields["it"] = [_row(envelope.subject)]
    for name, value in envelope.data.items():
        noun, values = payload.HOLDS.get(name), value if isinstance(value, list) else [value]
        fields[name] = (
            [_row(v if noun == "subject" else f"{noun}:{v}") for v in values] if noun else value
        )
    return Narration(payload.sentence(), fields)


def _row(subject: str) -> tuple[str, int]:
    noun, number = subject.split(":")
    return noun, int(number)
