"""Tables of probabilities, exact or in floats, and the limits on their size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import LimitError

__all__ = ["MAX_CELLS", "WeightTable", "check_size", "integer_type"]

MAX_CELLS = 2**26
"""The most cells in any table, whether given or computed on the way to an answer."""
MAX_AXES = 52

_to_fraction = np.frompyfunc(Fraction, 2, 1)


@dataclass(frozen=True, eq=False)
class WeightTable:
    """The numbers ``weights / denominator``. The table is exact when the weights are integers."""

    weights: NDArray[Any]
    denominator: int = 1

    @staticmethod
    def of_fractions(cells: Sequence[Fraction], shape: Sequence[int]) -> "WeightTable":
        """Return the exact table with these cells, last axis fastest."""
        denominator = math.lcm(*{cell.denominator for cell in cells})
        weights = [cell.numerator * (denominator // cell.denominator) for cell in cells]
        return WeightTable(np.array(weights, dtype=integer_type(denominator)).reshape(shape), denominator)

    @property
    def exact(self) -> bool:
        """Whether the cells are fractions."""
        return self.weights.dtype.kind != "f"

    def cells(self) -> NDArray[Any]:
        """Return a new array of the numbers: fractions if exact, else floats."""
        if self.exact:
            return np.asarray(_to_fraction(self.weights.astype(object), self.denominator), dtype=object)
        return self.weights.copy()

    def as_floats(self) -> "WeightTable":
        """Return the table rounded to floats."""
        return WeightTable(np.asarray(self.weights / self.denominator, dtype=float)) if self.exact else self

    def as_exact(self) -> "WeightTable":
        """Return the table with each float read as the binary fraction that it is."""
        if self.exact:
            return self
        return WeightTable.of_fractions(
            list(map(Fraction, self.weights.ravel().tolist())), self.weights.shape
        )


def integer_type(bound: int) -> type:
    """Return the type of array that holds integers up to `bound` without overflow."""
    return np.int64 if bound < 2**63 else object


def check_size(what: str, shape: Sequence[int]) -> None:
    """Refuse a table that is past the limits."""
    if len(shape) > MAX_AXES or math.prod(shape) > MAX_CELLS:
        size = f"about 2^{math.log2(math.prod(shape)):.0f} cells over {len(shape)} nodes"
        raise LimitError(f"{what} needs {size}; the limit is {MAX_CELLS:,} cells over {MAX_AXES} nodes")
