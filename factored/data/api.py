"""Temporal inference from samples and from exact distributions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.base.progress import Progress, silent
from factored.data.all_partitions import stages
from factored.data.findings import Survey
from factored.data.reading.loading import Missing, read_distribution, read_table
from factored.data.reading.table import Table
from factored.data.reasoning import reason
from factored.data.result import Discovery
from factored.data.surveying import survey
from factored.inference.engine import DEFAULT_TIME_LIMIT

__all__ = ["discover", "discover_exact"]


def discover(
    table: Any,
    *,
    counts: str | None = None,
    columns: Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    missing: Missing = "refuse",
    max_values: int | None = None,
    features: Mapping[str, Any] | None = None,
    differences: bool = True,
    subset_size: int = 3,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    progress: Progress = silent,
) -> Discovery:
    """Find which variables of a table of samples are before which.

    Each candidate rule about a few columns becomes orthogonal, not orthogonal or undecided, by a Bayes factor
    that must be above ten times the number of unconditional pairs tried. The decided rules make a database.
    Rows are counted once; after that the cost grows with the distinct rows times the sets of columns.

    Parameters
    ----------
    table, counts, columns, names, missing, max_values
        The samples and how to read them, as for `factored.data.read_table`.
    features
        Further variables by name, each an expression or a function of the columns.
    differences
        Whether to try the XORs of bits, and the modular differences of columns with equally many values.
    subset_size
        The most columns in one candidate rule, from 2 to 4.
    time_limit
        Seconds, or None. What is not decided by then is unknown. The solvers also stop at a count of their
        work, which a limit above the default raises in proportion.
    progress
        Called now and then with the task, how much is done, and the total.

    Examples
    --------
    >>> table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
    >>> result = discover(table, counts="n")
    >>> result.order()
    [('X', 'Y'), ('X^Y', 'Y')]
    >>> rule = result.before("X", "Y").rules[0]
    >>> print(f"{rule}: {rule.evidence}")
    X ⊥ X^Y: Bayes factor 115 for independence; G = 0.00, 1 df, p = 1
    """
    deadline = Deadline(time_limit)
    counted = read_table(
        table, counts=counts, columns=columns, names=names, missing=missing, max_values=max_values
    )
    if len(counted.columns) == 1 and not features:
        raise InputError(f"there is only the column {next(iter(counted.columns))!r}, and time needs two")
    found = _survey(counted, features, differences, subset_size, deadline, progress)
    return Discovery(found, reason(found, deadline, progress))


def discover_exact(
    distribution: Any,
    *,
    names: Sequence[str] | None = None,
    probabilities: str | None = None,
    columns: Iterable[str] | None = None,
    tolerance: float | None = None,
    features: Mapping[str, Any] | None = None,
    differences: bool = True,
    subset_size: int = 3,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    progress: Progress = silent,
) -> Discovery:
    """Find which variables of an exact distribution are before which.

    Independent variables are taken to be orthogonal, and dependent ones not. With up to 8 possible outcomes,
    the independences among all partitions are found. With more, the candidates are those of `discover`.

    Parameters
    ----------
    distribution
        A mapping from outcomes to probabilities, an array with an axis for each variable, or a table with a
        column of `probabilities`. Fractions, decimals and text such as "1/3" or "0.1" are exact.
    names
        The names of the places in an outcome, or of the axes; X1, X2, ... by default.
    probabilities, columns
        A table's column of probabilities, and the other columns to use.
    tolerance
        The relative difference within which floats count as equal: 1e-9 by default. Stating one makes all the
        probabilities floats, as rounded figures need.
    features, differences, subset_size, time_limit, progress
        As for `discover`.

    Examples
    --------
    >>> result = discover_exact([["0.14", "0.06"], ["0.24", "0.56"]], names=["S", "T"])
    >>> result.derived, result.primitive
    (('T',), ('S', 'S^T'))
    """
    deadline = Deadline(time_limit)
    table = read_distribution(
        distribution, probabilities=probabilities, columns=columns, names=names, tolerance=tolerance
    )
    for stage in stages(_survey(table, features, differences, subset_size, deadline, progress)):
        deductions = reason(stage, deadline, progress)
        if deductions.conflict is not None or not stage.is_partial:
            return Discovery(stage, deductions)
        if deadline.expired:
            break
    return Discovery(stage.noting("Not all of the distribution's independences were used."), deductions)


def _survey(
    table: Table,
    features: Mapping[str, Any] | None,
    differences: bool,
    subset_size: int,
    deadline: Deadline,
    progress: Progress,
) -> Survey:
    # Deciding what was tested, and reasoning from it, need the rest of the time.
    for_tests = Deadline(None if deadline.seconds is None else deadline.remaining / 2)
    return survey(table, features, differences, subset_size, for_tests, progress)
