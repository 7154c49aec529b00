import itertools
import math
import random

import numpy as np
import pytest

from factored import LimitError
from factored.sets.probability.elimination import derivatives, sum_product
from factored.sets.probability.tables import WeightTable


def random_product(seed, prime):
    rng = random.Random(seed)
    sizes = {node: rng.randint(1, 3) for node in range(5)}
    factors = []
    for node in [*sizes, 2, 3]:
        axes = [*rng.sample(range(node), rng.randint(0, node)), node]
        weights = np.random.default_rng(seed + node).integers(prime, size=[sizes[axis] for axis in axes])
        factors.append((axes, WeightTable(weights)))
    return factors, rng.sample(list(sizes), rng.randint(0, 3)), sizes


def term_by_term(factors, kept, sizes):
    total = np.zeros([sizes[node] for node in kept], dtype=object)
    for values in itertools.product(*map(range, sizes.values())):
        term = math.prod(int(table.weights[tuple(values[axis] for axis in axes)]) for axes, table in factors)
        total[tuple(values[node] for node in kept)] += term
    return total


@pytest.mark.parametrize("prime", [2**31 - 1, 2**30 - 35])
@pytest.mark.parametrize("seed", range(20))
def test_sums_and_derivatives_modulo_a_prime_agree_with_summing_every_term(seed, prime):
    factors, kept, sizes = random_product(seed, prime)
    expected = term_by_term(factors, kept, sizes) % prime
    assert np.array_equal(sum_product(factors, kept, sizes, modulus=prime).weights, expected)
    order = [node for node in sizes if node not in kept]
    total, slopes = derivatives(factors, 5, kept, sizes, modulus=prime, order=order)
    assert np.array_equal(total, expected)
    for number, slope in enumerate(slopes):
        axes = [node for node in factors[number][0] if node not in kept] + kept
        assert np.array_equal(
            slope, term_by_term(factors[:number] + factors[number + 1 :], axes, sizes) % prime
        )


def test_a_table_past_the_limit_is_refused():
    factors = [(pair, WeightTable(np.ones((2, 2)))) for pair in itertools.combinations(range(30), 2)]
    with pytest.raises(LimitError, match=r"summing out the other nodes needs about 2\^30 cells"):
        sum_product(factors, [], dict.fromkeys(range(30), 2))
