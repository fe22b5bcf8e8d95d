"""How one row of postings is stored.

Slots are grouped in blocks, with one row for each term and block. A write therefore changes a few
small rows whatever the size of the project, and a read gets whole sets in one round trip.
"""

import struct
from collections.abc import Iterable

# A row's members are a bitmap of the whole block or, while they are
# few, a list of two-byte offsets. The length tells which.
BLOCK_SLOTS = 8192
BLOCK_BYTES = BLOCK_SLOTS // 8
LONGEST_LIST = 24

_LISTS = [struct.Struct(f"<{length}H") for length in range(LONGEST_LIST + 1)]


def bits_at(offsets: Iterable[int]) -> int:
    bits = 0
    for offset in offsets:
        bits |= 1 << offset
    return bits


def pack(bits: int) -> bytes:
    if bits.bit_count() > LONGEST_LIST:
        return bits.to_bytes(BLOCK_BYTES, "little")
    offsets = []
    while bits:
        offsets.append(bits.bit_length() - 1)
        bits ^= 1 << offsets[-1]
    return _LISTS[len(offsets)].pack(*offsets)


def unpack(packed: bytes) -> int:
    if len(packed) == BLOCK_BYTES:
        return int.from_bytes(packed, "little")
    return bits_at(_LISTS[len(packed) // 2].unpack(packed))


def unpack_into(bitmap: bytearray, start: int, packed: bytes) -> None:
    if len(packed) == BLOCK_BYTES:
        bitmap[start : start + BLOCK_BYTES] = packed
    else:
        for offset in _LISTS[len(packed) // 2].unpack(packed):
            bitmap[start + (offset >> 3)] |= 1 << (offset & 7)
