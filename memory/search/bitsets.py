"""Sets of positions held as the bits of an integer.

Python combines two such sets of a million members in some tens of microseconds, so every match
can be weighed and counted, however common the words.
"""

from collections.abc import Iterator
from itertools import islice

# More would be finer, and slower to add up.
TOP_POINTS = 15

_NONZERO = bytes([0] + [1] * 255)


def members(bits: int) -> Iterator[int]:
    """The positions in a set, highest first."""
    packed = bits.to_bytes((bits.bit_length() + 7) // 8, "little")
    occupied = packed.translate(_NONZERO)
    at = len(packed)
    while (at := occupied.rfind(1, 0, at)) >= 0:
        byte = packed[at]
        while byte:
            bit = byte.bit_length() - 1
            yield at * 8 + bit
            byte ^= 1 << bit


def without(bits: int, others: int) -> int:
    # `bits & ~others` would make Python copy a negative number, twice.
    return bits ^ (bits & others)


def _size_up_to(bits: int, enough: int) -> int:
    """A set's size, or `enough`. Counting is slow, and a large set's top part often settles it."""
    top = bits >> (bits.bit_length() * 7 // 8)
    return enough if top.bit_count() >= enough else bits.bit_count()


class Tally:
    """A whole-number score for every position. Digit `n` is the set whose score has bit `n`."""

    def __init__(self) -> None:
        self.digits: list[int] = []

    @classmethod
    def of(cls, weighted: list[tuple[int, float]]) -> "Tally":
        """Each set gives its members points in proportion to its weight, and at least one."""
        tally = cls()
        heaviest = max((weight for _, weight in weighted), default=0)
        for bits, weight in weighted:
            tally.add(bits, max(1, round(TOP_POINTS * weight / heaviest)))
        return tally

    def add(self, bits: int, points: int) -> None:
        """Long addition, for all the positions at once."""
        carry, place = 0, 0
        while points or carry:
            if place == len(self.digits):
                self.digits.append(0)
            digit = self.digits[place]
            if points & 1:
                added = bits ^ carry
                self.digits[place], carry = digit ^ added, carry | (digit & added)
            elif carry:
                self.digits[place], carry = digit ^ carry, digit & carry
            points, place = points >> 1, place + 1

    def highest(self, among: int) -> int:
        score = 0
        for digit in reversed(self.digits):
            score <<= 1
            if better := among & digit:
                among, score = better, score | 1
        return score

    def at_least(self, score: int, among: int) -> int:
        if score >> len(self.digits):
            return 0
        for_low_digits = among
        for place, digit in enumerate(self.digits):
            if score >> place & 1:
                for_low_digits &= digit
            elif for_low_digits is not among:
                for_low_digits |= digit
        return for_low_digits & among

    def best(self, count: int, among: int) -> list[int]:
        """The `count` positions that score most, in no order. Ties go to the higher position."""
        chosen, tied = 0, among
        for digit in reversed(self.digits):
            better = tied & digit
            size = _size_up_to(better, count + 1)
            if size > count:
                tied = better
            elif size:
                chosen, tied, count = chosen | better, tied ^ better, count - size
        return [*members(chosen), *islice(members(tied), count)]
