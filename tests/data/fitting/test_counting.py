from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from factored.data.fitting.counting import Counts, mask_of, members


@pytest.mark.parametrize("rows", [5, 3000])
def test_counts_are_those_of_the_rows_however_they_were_reached(rows):
    generator = np.random.default_rng(rows)
    sizes = [2, 3, 1, 4, 2, 5]
    codes = [generator.integers(0, size, rows).astype(np.uint8) for size in sizes]
    weights = generator.integers(1, 10**6, rows).astype(float)
    counts = Counts(codes, sizes, weights)
    for columns in (each for size in (3, 1, 2) for each in combinations(range(6), size)):
        child, *parents = generator.permutation(columns).tolist()
        expected = Counter()
        for *cell, weight in zip(
            *(codes[c].tolist() for c in [*sorted(parents), child]), weights, strict=True
        ):
            expected[tuple(cell)] += weight
        found = counts.family(child, mask_of(parents), generator.permutation(6).tolist())
        assert {cell: count for cell, count in np.ndenumerate(found) if count} == expected


@pytest.mark.parametrize("sizes", [(16, 16), (256, 256), (1, 256), (257, 2)])
def test_keys_do_not_overflow(sizes):
    codes = [np.array([size - 1], dtype=np.min_scalar_type(size)) for size in sizes]
    assert Counts(codes, sizes, np.ones(1)).joint(0b11)[-1, -1] == 1


def test_sets_of_columns():
    assert members(mask_of([130, 0, 7, 7])) == (0, 7, 130)
