from hypothesis import given
from hypothesis import strategies as st

from memory.search.bitsets import Tally, members
from memory.search.blocks import BLOCK_SLOTS, pack, unpack

positions = st.sets(st.integers(0, 40))


def bits(positions):
    return sum(1 << position for position in positions)


@given(st.lists(st.tuples(positions, st.integers(1, 15))), positions, st.integers(0, 45))
def test_a_tally_agrees_with_adding_up_each_position_alone(awards, among, number):
    tally = Tally()
    for holders, points in awards:
        tally.add(bits(holders), points)
    scores = {at: sum(points for holders, points in awards if at in holders) for at in among}
    ranked = sorted(among, key=lambda at: (scores[at], at), reverse=True)

    assert tally.highest(bits(among)) == max(scores.values(), default=0)
    assert tally.at_least(number, bits(among)) == bits(at for at in among if scores[at] >= number)
    assert sorted(tally.best(number, bits(among))) == sorted(ranked[:number])


@given(st.sets(st.integers(0, BLOCK_SLOTS - 1)) | st.sets(st.integers(0, 99), min_size=23))
def test_a_block_survives_storage_as_a_list_or_as_a_bitmap(offsets):
    assert list(members(unpack(pack(bits(offsets))))) == sorted(offsets, reverse=True)
