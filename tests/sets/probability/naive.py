"""Probability on a factored set from the definitions, and random cases to compare it on."""

import math
from itertools import product

from hypothesis import strategies as st

import factored as ff
from factored.sets import FactorizationFamily


@st.composite
def factored_sets(draw):
    """Small factored sets, on points that are not in the order of the grid."""
    shape = draw(st.sampled_from([(2, 2), (2, 3), (2, 2, 2), (2, 2, 3), (3, 3), (2, 2, 2, 2), (3,), ()]))
    family = FactorizationFamily("abcdefghijklmnop"[: math.prod(shape)], shape=shape)
    return family.unrank(draw(st.integers(0, family.count - 1)))


@st.composite
def variables(draw, F):
    """Functions of a few factors, so that orthogonality is common, with their points in any order."""
    names = [name for name in F.names if draw(st.booleans())]
    table = {key: draw(st.integers(0, 2)) for key in product(*(F.domains[name] for name in names))}
    points = draw(st.permutations(F.elements))
    return ff.Partition.from_key(points, lambda point: table[tuple(F.values(point)[name] for name in names)])


def point_probabilities(F, factors):
    return {
        s: math.prod(p[value] for p, value in zip(factors, F.values(s).values(), strict=True))
        for s in F.elements
    }


def probability(table, event):
    return sum(table[point] for point in event)


def independent(table, xs, ys, zs):
    return all(
        probability(table, x & z) * probability(table, y & z)
        == probability(table, x & y & z) * probability(table, z)
        for x, y, z in product(xs, ys, zs)
    )


def assert_dependence(found, xs, ys, zs):
    table = point_probabilities(found.distribution.factored_set, found.distribution.factors.values())
    x, y, z = map(frozenset, (found.x, found.y, found.z))
    assert x in xs and y in ys and z in zs
    shares = [probability(table, event & z) / probability(table, z) for event in (x & y, x, y)]
    assert shares == [found.joint, found.first, found.second]
    assert found.joint != found.first * found.second
