import random

import pytest

from factored.lattice.bitsets import from_mask, members, to_mask, union


@pytest.mark.parametrize("size", [0, 1, 7, 8, 9, 31, 32, 33, 64, 200])
def test_sets_of_every_density_agree_with_their_positions(size):
    generator = random.Random(size)
    for count in range(size + 1):
        positions = sorted(generator.sample(range(size), count))
        bits = sum(2**position for position in positions)
        mask = to_mask(bits, size)
        assert members(bits) == positions
        assert mask.tolist() == [position in positions for position in range(size)]
        assert from_mask(mask) == bits
        assert union([2**position for position in positions] * 2) == bits
