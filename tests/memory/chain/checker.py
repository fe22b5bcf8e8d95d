"""A checker of exports that follows docs/ledger-format.md, and imports nothing of Corrigenda."""

import json
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from rfc8785 import dumps

ROOT_TYPES = {"project.created", "actor.added", "key.added", "key.revoked"}
NEVER_ERASED = {"project.created", "project.changed", "actor.added", "batch.imported"}


def check_signature(key, signature, message):
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), message)


def check_checkpoint(line, first, hashes):
    point = json.loads(line)
    assert (point.get("format"), point.get("v")) == ("corrigenda-checkpoint", 1)
    signature = point.pop("signature")
    check_signature(point["root"], signature, b"corrigenda-checkpoint\n" + dumps(point))
    assert (point["ledger"], point["root"]) == (first["ledger"], first["data"]["root"])
    assert hashes.get(point["seq"]) == point["hash"]
    return point["seq"]


def check(lines, checkpoint=None):
    """Gives the number of events, or raises."""
    header, *events, closing = lines
    assert json.loads(header) == {"format": "corrigenda-ledger", "v": 1}
    first = json.loads(json.loads(events[0])["envelope"])
    hashes, actor_of, textless = {0: "0" * 64}, {}, set()
    for seq, line in enumerate(map(json.loads, events), start=1):
        signed = line["envelope"].encode()
        event = json.loads(signed)
        kind, data = event["type"], event["data"]
        assert dumps(event) == signed
        assert (event["v"], event["ledger"], event["seq"]) == (1, first["ledger"], seq)
        assert event["prev"] == hashes[seq - 1]
        assert (seq == 1) == (kind == "project.created")
        check_signature(event["key"], line["signature"], signed)
        if kind in ROOT_TYPES:
            assert (event["key"], event["actor"]) == (first["data"]["root"], 1)
        else:
            assert actor_of.get(event["key"]) == event["actor"]
        if line["text"] is not None:
            salt = bytes.fromhex(line["salt"])
            assert len(salt) == 16
            assert sha256(salt + line["text"].encode()).hexdigest() == event["commitment"]
        elif event["commitment"] is not None:
            assert kind not in NEVER_ERASED
            textless.add(seq)
        if kind == "key.added":
            actor_of[data["public"]] = data["actor"]
        elif kind == "key.revoked":
            del actor_of[data["public"]]
        elif kind.endswith(".erased"):
            textless -= set(data["events"])
        hashes[seq] = sha256(signed).hexdigest()
    assert not textless
    assert check_checkpoint(closing, first, hashes) == len(events)
    if checkpoint:
        check_checkpoint(checkpoint, first, hashes)
    return len(events)
