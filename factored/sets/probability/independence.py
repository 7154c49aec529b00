"""Conditional independence of label arrays, in time and memory linear in the points."""

import numpy as np

from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, refine
from factored.sets.probability.probabilities import Weights, agree, totals

__all__ = ["dependent_points", "one_point_each"]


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
    if joint.dtype.kind == "f":
        holds = agree(joint / first, second / whole, tolerance)  # Products of rare events would underflow.
    else:
        wide = object if whole.max(initial=0) >= 2**31 else np.int64
        holds = agree(joint.astype(wide) * whole, first.astype(wide) * second, tolerance)
    if not holds.all():
        return (int(points[holds.argmin()]),) * 2
    # Two rare blocks that never meet move the other floats by less than any tolerance, so count meetings.
    possible = np.bincount(z_at[np.unique(yz_at, return_index=True)[1]])
    for at in np.flatnonzero(np.bincount(xz_at)[xz_at] < possible[z_at])[:1]:
        unmet = (z_at == z_at[at]) & ~np.isin(yz_at, yz_at[xz_at == xz_at[at]])
        return int(points[at]), int(points[unmet.argmax()])
    return None
