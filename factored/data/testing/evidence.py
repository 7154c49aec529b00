"""What samples say about independence: Bayes factors and G statistics, for many tests at once."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, gammaln

from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions, refine

__all__ = ["LEAST_EXPECTED", "LEAST_P", "ODDS_PER_PAIR", "Crossings", "Decision", "Evidence", "Weighings"]

ODDS_PER_PAIR = 10
"""A decision needs a Bayes factor above this many times the number of unconditional pairs tried."""
LEAST_EXPECTED = 5
"""Where a cell expects fewer rows, a large Bayes factor for independence comes from the prior alone."""
LEAST_P = 0.01
"""With many cells the Bayes factor overlooks weak dependence, so the G test must not reject either."""

Floats: TypeAlias = NDArray[np.float64]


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
        """Return the decision, where a Bayes factor either way must be above `threshold`."""
        if self.log_bayes_factor < -math.log(threshold):
            return Decision.NOT_ORTHOGONAL
        is_supported = self.log_bayes_factor > math.log(threshold) and self.least_expected >= LEAST_EXPECTED
        return Decision.ORTHOGONAL if is_supported and self.p_value >= LEAST_P else Decision.UNDECIDED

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
        sparse = "; too sparse to show independence" * (
            side == "for" and self.least_expected < LEAST_EXPECTED
        )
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


@dataclass(frozen=True)
class Weighings:
    """The figures of many tests: a row for each, in the order of the fields of `Evidence`."""

    figures: Floats
    constancy: Floats
    """The log Bayes factor that the left side is a function of the condition; -inf where rows refute it."""

    def __getitem__(self, test: int) -> Evidence:
        log_bayes_factor, statistic, freedom, least_expected = self.figures[test].tolist()
        return Evidence(log_bayes_factor, statistic, int(freedom), least_expected)


class Crossings:
    """Tests of x against y given z, each a row of labels over the same cells, ready for any counts."""

    def __init__(self, x: Indices, y: Indices, z: Indices) -> None:
        self._tests, self._cells = x.shape
        test = np.arange(self._tests).repeat(self._cells)
        strata = refine(test, z.ravel())
        rows, columns = refine(strata, x.ravel()), refine(strata, y.ravel())
        self._entry_of_cell = refine(rows, y.ravel())
        entries = first_positions(self._entry_of_cell)
        self._row, self._column, self._stratum = rows[entries], columns[entries], strata[entries]
        self._stratum_of_row = strata[first_positions(rows)]
        self._stratum_of_column = strata[first_positions(columns)]
        self._test_of_stratum = test[first_positions(strata)]

    def weigh(self, counts: NDArray[Any]) -> Weighings:
        """Return the evidence in the counts of the cells."""
        entries = np.bincount(self._entry_of_cell, np.tile(counts, self._tests))
        rows, columns, strata = (np.bincount(of, entries) for of in (self._row, self._column, self._stratum))
        height, row_chance, least_row = _margin(rows, self._stratum_of_row, strata)
        width, column_chance, least_column = _margin(columns, self._stratum_of_column, strata)
        freedom = (height - 1) * (width - 1)
        joint_chance = _log_chance(entries, self._stratum, strata, height * width)
        ratios = np.ones(len(entries))
        products = rows[self._row] * columns[self._column]
        np.divide(entries * strata[self._stratum], products, out=ratios, where=entries > 0)
        statistics = 2 * np.bincount(self._stratum, entries * np.log(ratios))
        is_open = freedom > 0
        least_expected = np.full(self._tests, np.inf)
        expected = least_row[is_open] * least_column[is_open] / strata[is_open]
        np.minimum.at(least_expected, self._test_of_stratum[is_open], expected)
        figures = [
            self._by_test((row_chance + column_chance - joint_chance) * is_open),
            np.maximum(self._by_test(statistics * is_open), 0),
            self._by_test(freedom),
            least_expected,
        ]
        # A function picks each of k values with chance 1/k; a uniform prior repeats one with far less.
        possible = np.bincount(self._stratum_of_row)
        repeating = _log_chance(rows, self._stratum_of_row, strata, possible)
        constancy = np.where(height > 1, -np.inf, (-np.log(possible) - repeating) * (strata > 0))
        return Weighings(np.array(figures).T, self._by_test(constancy))

    def _by_test(self, figures: NDArray[Any]) -> Any:
        return np.bincount(self._test_of_stratum, figures)


def _margin(counts: Any, stratum: Indices, strata: Any) -> tuple[Floats, Floats, Floats]:
    """Return each stratum's number of values shown (at least 1), their log chance, and the least count."""
    shown = np.maximum(np.bincount(stratum, counts > 0), 1.0)
    least = np.full(len(strata), np.inf)
    np.minimum.at(least, stratum, np.where(counts > 0, counts, np.inf))
    return shown, _log_chance(counts, stratum, strata, shown), least


def _log_chance(counts: Any, stratum: Indices, strata: Any, values: Any) -> Any:
    """Return the log chance of each stratum's rows, under a uniform prior on so many values."""
    return gammaln(values) - gammaln(values + strata) + np.bincount(stratum, gammaln(counts + 1))
