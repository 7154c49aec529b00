"""Conditional independence of label arrays, in time and memory linear in the points."""

import numpy as np

from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import block_count, refine
from factored.sets.probability.probabilities import Weights, agree, totals

__all__ = ["dependent_points", "in_proportion", "one_point_each"]


def in_proportion(a: Weights, b: Weights, c: Weights, d: Weights, tolerance: float = 0) -> Mask:
    """Return where a : b = c : d. Every exact test of independence is this one.

    Events x and y are independent given z when P(x, y, z) : P(x, z) = P(y, z) : P(z), and a 2x2 table is
    independent when its rows are in proportion. The arrays broadcast. Integers of any length are compared
    exactly. Floats are compared within the relative `tolerance`, and then `b` and `d` must be above 0.

    Examples
    --------
    >>> in_proportion(np.array([1, 1]), np.array([2, 2]), np.array([3, 3]), np.array([6, 7])).tolist()
    [True, False]
    """
    if a.dtype.kind == "f":
        return agree(a / b, c / d, tolerance)  # Products of rare events would underflow.
    may_overflow = a.dtype != object and max(part.max(initial=0) for part in (a, b, c, d)) >= 2**31
    if may_overflow:
        a, b = a.astype(object), b.astype(object)
    return agree(a * d, b * c, tolerance)


def one_point_each(labels: Indices) -> Indices:
    """Return, for each label, the position of a point that has it."""
    points = np.zeros(block_count(labels), dtype=np.intp)
    points[labels] = np.arange(len(labels))
    return points


def dependent_points(
    weights: Weights, x: Indices, y: Indices, z: Indices, tolerance: float
) -> tuple[int, int] | None:
    """Return a point of a block of `x` and one of a block of `y` that are dependent in their block of `z`."""
    xz, yz = refine(x, z), refine(y, z)
    xyz = refine(xz, y)
    joint = totals(weights, xyz)
    points, joint = one_point_each(xyz)[joint > 0], joint[joint > 0]
    xz_at, yz_at, z_at = xz[points], yz[points], z[points]
    first, second, whole = totals(joint, xz_at)[xz_at], totals(joint, yz_at)[yz_at], totals(joint, z_at)[z_at]
    holds = in_proportion(joint, first, second, whole, tolerance)
    if not holds.all():
        return (int(points[holds.argmin()]),) * 2
    # Two rare blocks that never meet move the other floats by less than any tolerance, so count meetings.
    possible = np.bincount(z_at[np.unique(yz_at, return_index=True)[1]])
    meets_all = np.bincount(xz_at)[xz_at] == possible[z_at]
    if meets_all.all():
        return None
    at = meets_all.argmin()
    unmet = (z_at == z_at[at]) & ~np.isin(yz_at, yz_at[xz_at == xz_at[at]])
    return int(points[at]), int(points[unmet.argmax()])
