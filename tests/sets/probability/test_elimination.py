import itertools
import math
import random

import numpy as np
import pytest

from factored import LimitError
from factored.sets.probability.elimination import sum_product
from factored.sets.probability.tables import Table

PRIME = 2**31 - 1


@pytest.mark.parametrize("seed", range(30))
def test_sums_modulo_a_prime_agree_with_summing_every_term(seed):
    rng = random.Random(seed)
    sizes = {node: rng.randint(1, 3) for node in range(5)}
    factors = []
    for node in sizes:
        axes = [*rng.sample(range(node), rng.randint(0, node)), node]
        weights = np.random.default_rng(seed + node).integers(PRIME, size=[sizes[axis] for axis in axes])
        factors.append((axes, Table(weights)))
    kept = rng.sample(list(sizes), rng.randint(0, 3))
    expected = np.zeros([sizes[node] for node in kept], dtype=object)
    for values in itertools.product(*map(range, sizes.values())):
        term = math.prod(int(table.weights[tuple(values[axis] for axis in axes)]) for axes, table in factors)
        expected[tuple(values[node] for node in kept)] += term
    assert np.array_equal(sum_product(factors, kept, sizes, modulus=PRIME).weights, expected % PRIME)


def test_a_table_past_the_limit_is_refused():
    factors = [(pair, Table(np.ones((2, 2)))) for pair in itertools.combinations(range(6), 2)]
    with pytest.raises(LimitError, match="the limit is 32 cells"):
        sum_product(factors, [], dict.fromkeys(range(6), 2), max_cells=32)
