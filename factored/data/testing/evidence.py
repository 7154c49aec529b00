"""What samples say about independence: Bayes factors and G statistics, for many tests at once."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, gammaln

from factored.lattice.ground import Floats, Indices
from factored.lattice.labels import first_positions, refine

__all__ = ["LEAST_EXPECTED", "LEAST_P", "Decision", "Evidence", "odds", "weigh"]

LEAST_EXPECTED = 5
"""Where a cell expects fewer rows, a large Bayes factor for independence comes from the prior alone."""
LEAST_P = 0.01
"""With many cells the Bayes factor overlooks weak dependence, so the G test must not reject either."""


class Decision(StrEnum):
    """What becomes of a candidate rule."""

    ORTHOGONAL = "orthogonal"
    NOT_ORTHOGONAL = "not orthogonal"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class Evidence:
    """One test of independence on samples.

    Attributes
    ----------
    log_bayes_factor
        The natural logarithm of how much likelier the rows are under independence than under dependence,
        with uniform priors in each stratum.
    statistic, degrees_of_freedom
        Of the G test. Values and strata that no row shows add nothing to either.
    least_expected
        The fewest rows that independence expects in a cell, among strata where both sides vary.
    """

    log_bayes_factor: float
    statistic: float
    degrees_of_freedom: int
    least_expected: float

    @property
    def p_value(self) -> float:
        """The chance of a G statistic so large under independence, by the chi-squared approximation."""
        return float(chdtrc(self.degrees_of_freedom, self.statistic)) if self.degrees_of_freedom else 1.0

    def decision(self, threshold: float) -> Decision:
        """Return what this test says by itself, where a Bayes factor either way must be above `threshold`."""
        if self.log_bayes_factor < -math.log(threshold):
            return Decision.NOT_ORTHOGONAL
        is_shown = self.log_bayes_factor > math.log(threshold) and self.allows_independence(LEAST_P)
        return Decision.ORTHOGONAL if is_shown else Decision.UNDECIDED

    def allows_independence(self, least_p: float) -> bool:
        """Return whether the test favours independence, on enough rows, with p of `least_p` or more."""
        return (
            self.log_bayes_factor >= 0 and self.least_expected >= LEAST_EXPECTED and self.p_value >= least_p
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as plain data."""
        return {
            "log_bayes_factor": self.log_bayes_factor,
            "statistic": self.statistic,
            "degrees_of_freedom": self.degrees_of_freedom,
            "p_value": self.p_value,
        }

    def __str__(self) -> str:
        side = "for" if self.log_bayes_factor >= 0 else "against"
        p_value = f"p = {self.p_value:.2g}" if self.p_value > 1e-300 else "p < 1e-300"
        is_sparse = side == "for" and self.least_expected < LEAST_EXPECTED
        sparse = "; too sparse to show independence" if is_sparse else ""
        return (
            f"Bayes factor {odds(abs(self.log_bayes_factor))} {side} independence; "
            f"G = {self.statistic:,.2f}, {self.degrees_of_freedom:,} df, {p_value}{sparse}"
        )


def odds(logarithm: float) -> str:
    """Return a Bayes factor of any size as text, from its logarithm."""
    if logarithm > 200:
        return f"1e+{logarithm / math.log(10):.0f}"
    factor = math.exp(logarithm)
    return f"{factor:.1e}" if factor >= 1e5 else f"{factor:,.0f}" if factor >= 10 else f"{factor:.1f}"


def weigh(x: Indices, y: Indices, z: Indices, counts: NDArray[Any], tests: Indices) -> list[Evidence]:
    """Return the evidence for each of many tests of x against y given z, in time linear in the cells.

    Each array has an entry for each cell. `tests` says to which test it belongs, counting up from 0.
    """
    stratum_of_cell = refine(tests, z)
    row_of_cell, column_of_cell = refine(stratum_of_cell, x), refine(stratum_of_cell, y)
    entry_of_cell = refine(row_of_cell, y)
    firsts = first_positions(entry_of_cell)
    row, column, stratum = row_of_cell[firsts], column_of_cell[firsts], stratum_of_cell[firsts]
    test = tests[first_positions(stratum_of_cell)]

    entries = np.bincount(entry_of_cell, counts)
    rows, columns, strata = (np.bincount(of, entries) for of in (row, column, stratum))
    height, row_chance, least_row = _margin(rows, stratum[first_positions(row)], strata)
    width, column_chance, least_column = _margin(columns, stratum[first_positions(column)], strata)
    freedom = (height - 1) * (width - 1)
    is_open = freedom > 0
    joint_chance = _log_chance(entries, stratum, strata, height * width)
    ratios = np.ones(len(entries))
    np.divide(entries * strata[stratum], rows[row] * columns[column], out=ratios, where=entries > 0)
    statistics = 2 * np.bincount(stratum, entries * np.log(ratios))
    least_expected = np.full(test.max() + 1, np.inf)
    np.minimum.at(least_expected, test[is_open], least_row[is_open] * least_column[is_open] / strata[is_open])
    figures = [
        np.bincount(test, (row_chance + column_chance - joint_chance) * is_open),
        np.maximum(np.bincount(test, statistics * is_open), 0),
        np.bincount(test, freedom).astype(int),
        least_expected,
    ]
    return [Evidence(*each) for each in zip(*(figure.tolist() for figure in figures), strict=True)]


def _margin(counts: Any, stratum: Indices, strata: Any) -> tuple[Floats, Floats, Floats]:
    """Return each stratum's number of values shown (at least 1), their log chance, and the least count."""
    shown = np.maximum(np.bincount(stratum, counts > 0), 1.0)
    least = np.full(len(strata), np.inf)
    np.minimum.at(least, stratum, np.where(counts > 0, counts, np.inf))
    return shown, _log_chance(counts, stratum, strata, shown), least


def _log_chance(counts: Any, stratum: Indices, strata: Any, values: Any) -> Any:
    """Return the log chance of each stratum's rows, under a uniform prior on so many values."""
    return gammaln(values) - gammaln(values + strata) + np.bincount(stratum, gammaln(counts + 1))
