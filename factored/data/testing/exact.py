"""Deciding independence in an exact distribution."""

from factored.data.testing.evidence import Decision
from factored.lattice.ground import Indices
from factored.sets.probability.independence import dependent_points
from factored.sets.probability.probabilities import Weights, ratio

__all__ = ["decide_exactly"]


def decide_exactly(
    weights: Weights, x: Indices, y: Indices, z: Indices, tolerance: float
) -> tuple[Decision, str]:
    """Return whether x and y are independent given z, and the probabilities that show it if they are not."""
    points = dependent_points(weights, x, y, z, tolerance)
    if points is None:
        return (
            Decision.ORTHOGONAL,
            f"independent, within {tolerance:g}" if tolerance else "exactly independent",
        )
    first, second = points
    inside = z == z[first]
    in_x, in_y = inside & (x == x[first]), inside & (y == y[second])
    shares = [ratio(weights[event].sum(), weights[inside].sum()) for event in (in_x & in_y, in_x, in_y)]
    both, one, other = (
        f"{float(s):.12g}" if isinstance(s, float) or s.denominator > 10**9 else str(s) for s in shares
    )
    if (in_x == in_y).all():
        return Decision.NOT_ORTHOGONAL, f"it varies: one value has probability {both}"
    return Decision.NOT_ORTHOGONAL, f"two values have probabilities {one} and {other}, yet together {both}"
