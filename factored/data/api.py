"""Temporal inference from samples and from exact distributions."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from factored.base.claim import Claim
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError
from factored.base.progress import Progress, silent
from factored.data.findings import Survey
from factored.data.fit import Fit
from factored.data.reading.loading import Missing, read_distribution, read_table
from factored.data.result import Discovery
from factored.data.rules.all_partitions import has_few_outcomes, stages
from factored.data.rules.jury import Jury
from factored.data.rules.survey import survey
from factored.data.study import Study
from factored.data.testing.evidence import Decision
from factored.databases.bound import BoundModel
from factored.inference.api import DEFAULT_TIME_LIMIT, Budget, infer_within

__all__ = ["DEFAULT_CONFIDENCE", "DEFAULT_CONFLICTS", "discover", "discover_exact", "fit_network"]

DEFAULT_CONFIDENCE = 0.95
DEFAULT_CONFLICTS = 10_000
"""About half a second. Nearly all claims come at once, and more work mostly buys refutations."""
_CONFLICTS_FOR_EXACT = 200_000
_MOST_CONFIDENCE = 1 - 1e-6


def discover(
    table: Any,
    *,
    counts: str | None = None,
    columns: Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    missing: Missing = "refuse",
    max_values: int | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    randomised: Iterable[str] | str = (),
    rules: Iterable[str | Claim] | str = (),
    features: Mapping[str, Any] | None = None,
    differences: bool = True,
    subset_size: int | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    conflicts: int = DEFAULT_CONFLICTS,
    progress: Progress = silent,
) -> Discovery:
    """Find which variables of a table of samples are before which.

    A network is fitted to the table, with noise variables, copies and functions where the rows show them. An
    orthogonality of that fit becomes a rule if its own test agrees, and if the fit beats every rival network
    in which it is false. The order is what follows from those rules. The fit is a model of them all, so they
    never conflict. The cost is about the distinct rows times the square of the columns.

    Parameters
    ----------
    table, counts, columns, names, missing, max_values
        The samples and how to read them, as for `factored.data.read_table`.
    confidence
        The share of the weight that the fit must have beside each rival: above 0.5, and at most 0.999999.
    randomised
        Columns that nothing else in the table can have influenced, such as the treatment in a trial.
    rules
        Rules that are known beforehand, such as ``"A _|_ B | C"`` or ``"A not _|_ B"``.
    features
        Further variables by name. Each is an expression, a function of the columns, or a pair of some columns
        and a `Partition` of their values.
    differences
        Whether to look for noise variables and copies, of which XORs and modular differences are cases.
    subset_size
        The most columns in one family, which is a column with its parents; 2 or more.
    time_limit
        Seconds, or None. If the fit is not finished by then, nothing is claimed.
    conflicts
        The budget of the prover and of the search for countermodels, as for `factored.infer`.
    progress
        Called now and then with the task, how much is done, and the total.

    Returns
    -------
    Discovery
        An `Inference` on the rules, with the evidence for each, and the fit.

    Raises
    ------
    InputError
        If the table cannot be read in one way, or clearly contradicts `rules` or `randomised`.

    References
    ----------
    Garrabrant, *Temporal Inference with Finite Factored Sets*, arXiv 2109.11513, section 6.

    Examples
    --------
    >>> table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
    >>> result = discover(table, counts="n")
    >>> result.order()
    [('X', 'Y'), ('X^Y', 'Y')]
    >>> round(result.before("X", "Y").confidence, 2)
    0.99
    """
    budget = Budget(time_limit, conflicts)
    if not (isinstance(confidence, Real) and 0.5 < confidence <= _MOST_CONFIDENCE):
        raise InputError(f"confidence is above 0.5 and at most {_MOST_CONFIDENCE:g}, not {confidence!r}")
    counted = read_table(
        table, counts=counts, columns=columns, names=names, missing=missing, max_values=max_values
    )
    if len(counted.columns) == 1 and not features:
        raise InputError(f"there is only the column {next(iter(counted.columns))!r}, and time needs two")
    study = Study(counted, features, randomised, rules, differences, subset_size)
    found, fit = _survey(study, float(confidence), budget.deadline, progress)
    return _infer(*_with_model(found, fit, study), fit, budget, progress)


def discover_exact(
    distribution: Any,
    *,
    names: Sequence[str] | None = None,
    probabilities: str | None = None,
    columns: Iterable[str] | None = None,
    tolerance: float | None = None,
    randomised: Iterable[str] | str = (),
    rules: Iterable[str | Claim] | str = (),
    features: Mapping[str, Any] | None = None,
    differences: bool = True,
    subset_size: int | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    conflicts: int = _CONFLICTS_FOR_EXACT,
    progress: Progress = silent,
) -> Discovery:
    """Find which variables of an exact distribution are before which.

    The variables and rules are found as by `discover`, but each rule is checked exactly. With up to 8
    outcomes, the independences among all partitions are rules too. Those may conflict, as the uniform
    distribution's do.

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
    randomised, rules, features, differences, subset_size, time_limit, conflicts, progress
        As for `discover`.

    Returns
    -------
    Discovery

    Raises
    ------
    InputError
        If the probabilities are no distribution, or contradict `rules` or `randomised`.

    Examples
    --------
    >>> result = discover_exact([["0.14", "0.06"], ["0.24", "0.56"]], names=["S", "T"])
    >>> result.derived, result.primitive
    (('T',), ('S', 'S^T'))
    """
    budget = Budget(time_limit, conflicts)
    table = read_distribution(
        distribution, probabilities=probabilities, columns=columns, names=names, tolerance=tolerance
    )
    study = Study(table, features, randomised, rules, differences, subset_size)
    found, fit = _survey(study, DEFAULT_CONFIDENCE, budget.deadline, progress)
    if fit is None or not has_few_outcomes(found):
        found = found.noting("There are too many outcomes to try all their partitions.") if fit else found
        return _infer(*_with_model(found, fit, study), fit, budget, progress)
    for stage in stages(found, with_sums=differences):
        result = _infer(
            stage, _models(stage, fit), fit, Budget(budget.deadline.remaining, conflicts), progress
        )
        if result.conflict is not None or budget.deadline.expired:
            break
    return result


def fit_network(
    table: Any,
    *,
    counts: str | None = None,
    columns: Iterable[str] | None = None,
    names: Sequence[str] | None = None,
    missing: Missing = "refuse",
    max_values: int | None = None,
    randomised: Iterable[str] | str = (),
    rules: Iterable[str | Claim] | str = (),
    differences: bool = True,
    subset_size: int | None = None,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Fit:
    """Fit a network to a table of samples: the first step of `discover`, whose arguments these are.

    The search is over orders of the columns, for the highest marginal likelihood. It is local, so a better
    network may exist.

    Returns
    -------
    Fit

    Raises
    ------
    OutOfTimeError
        If `time_limit` seconds pass first.

    References
    ----------
    Teyssier and Koller, *Ordering-Based Search*, UAI 2005.

    Examples
    --------
    >>> table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
    >>> fit_network(table, counts="n").parents
    {'X': (), 'Y': ('X',)}
    """
    deadline = Deadline(time_limit)
    counted = read_table(
        table, counts=counts, columns=columns, names=names, missing=missing, max_values=max_values
    )
    return Study(counted, None, randomised, rules, differences, subset_size).fitted(deadline, progress).fit


def _survey(
    study: Study, confidence: float, deadline: Deadline, progress: Progress
) -> tuple[Survey, Fit | None]:
    """Return all the rules or, if time runs out, none. So more time can only add claims."""
    try:
        fitted = study.fitted(deadline, progress)
        progress("testing the fit's rules", 0, None)
        return survey(study, fitted, Jury(study, fitted, confidence), deadline), fitted.fit
    except OutOfTimeError:
        notes = (*study.notes, "Time ran out before the table was fitted, so nothing is claimed.")
        return Survey(study.table, tuple(study.variables), confidence, notes=notes), None


def _with_model(found: Survey, fit: Fit | None, study: Study) -> tuple[Survey, list[BoundModel]]:
    """Leave undecided each dependence that the fit's graph allows but its equations cancel."""
    if fit is None:
        return found, []
    model = fit.model.bound(found.database.language)
    if not (broken := set(model.violations(found.database.rules))):
        return found, [model]
    withdrawn = {found.stated[rule].claim for rule in broken} - set(study.background.rules)
    findings = (
        replace(f, decision=Decision.UNDECIDED) if f.claim in withdrawn else f for f in found.findings
    )
    found = replace(found, findings=tuple(findings))
    return found, _models(found, fit)


def _models(found: Survey, fit: Fit) -> list[BoundModel]:
    """Return the fit as a model of the rules, if it is one."""
    try:
        model = fit.model.bound(found.database.language)
    except InputError:  # It reaches an outcome of probability 0, which the sample space leaves out.
        return []
    return [] if model.violations(found.database.rules) else [model]


def _infer(
    found: Survey, models: list[BoundModel], fit: Fit | None, budget: Budget, progress: Progress
) -> Discovery:
    is_whole = len(found.asked) == len(found.database.names)
    pairs = None if is_whole else itertools.permutations(found.asked, 2)
    return Discovery(infer_within(found.database, budget, pairs, progress, models), found, fit)
