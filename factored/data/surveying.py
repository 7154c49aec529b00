"""Deciding each candidate rule once for the whole table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.base.progress import Progress
from factored.base.text import counted
from factored.data.candidates import MAX_SUBSET_SIZE, Agenda, Plan, pattern
from factored.data.findings import Finding, Survey
from factored.data.reading.table import Table
from factored.data.testing.evidence import ODDS_PER_PAIR, Decision, Evidence, Weighings, odds
from factored.data.testing.exact import decide_exactly
from factored.data.variables import Kind, Variable, difference, named_variables
from factored.sets.probability.probabilities import Weights

__all__ = ["MAX_CELLS", "MAX_SCOPES", "Scope", "subsets", "survey"]

MAX_CELLS = 2**14
"""The most combinations of values in a set of columns that is examined."""
MAX_SCOPES = 10_000
"""The most sets of three or more variables that are examined; a wider table gets smaller sets."""
_MOST_PLANNED = 2**22  # Tests times cells, in the plans that are kept for later sets.

Scope = tuple[str, ...]
_Ruling = tuple[Decision, Evidence | str]


class _Examined(NamedTuple):
    """One set of columns: its variables, their candidates, and the figures or rulings of their tests."""

    columns: Scope
    variables: list[Variable]
    agenda: Agenda
    results: Weighings | list[_Ruling]


def subsets(columns: Scope) -> Iterator[Scope]:
    """Yield the non-empty subsets, smallest first."""
    for size in range(1, len(columns) + 1):
        yield from combinations(columns, size)


def survey(
    table: Table,
    features: Mapping[str, Any] | None,
    differences: bool,
    subset_size: int,
    deadline: Deadline,
    progress: Progress,
) -> Survey:
    """Test the candidates of every small set of columns, and decide them once their number is known."""
    if subset_size not in range(2, MAX_SUBSET_SIZE + 1):
        raise InputError(f"the size of a subset is from 2 to {MAX_SUBSET_SIZE}, not {subset_size!r}")
    named, constant = named_variables(table, features)
    notes = [f"Left out, as constant: {', '.join(constant)}."] if constant else []
    if table.dropped:
        notes.append(f"Left out, for a missing value: {counted(table.dropped, 'row')}.")
    tested = [variable for variable in named if variable.kind is not Kind.COPY]
    while subset_size > 2 and math.comb(len(tested), subset_size) > MAX_SCOPES:
        notes.append(f"There are too many columns to examine {subset_size} at a time.")
        subset_size -= 1
    every = {
        tuple(sorted({column for variable in group for column in variable.columns}))
        for size in range(1, subset_size + 1)
        for group in combinations(tested, size)
    }
    small = [scope for scope in every if len(scope) == 1 or math.prod(table.shape(scope)) <= MAX_CELLS]
    if skipped := len(every) - len(small):
        notes.append(f"Not examined: {counted(skipped, 'set')} of columns with over {MAX_CELLS:,} cells.")
    family = _Family(table, named, subset_size if differences else 0)
    examined: list[_Examined] = []
    for scope in sorted(small, key=lambda scope: (len(scope), scope)):
        if len(scope) > 1 and deadline.expired:
            notes.append(
                f"Time ran out after {len(examined):,} of {len(small):,} sets of columns were tested."
            )
            break
        progress("testing sets of columns", len(examined), len(small))
        examined.append(family.examine(scope))
    pairs = sum(item.agenda.pairs for item in examined)
    threshold = ODDS_PER_PAIR * max(pairs, 1)
    variables = _with_telling_differences(table, named, examined, threshold)
    kept = set(variables)
    return Survey(
        table,
        tuple(variables),
        tuple(finding for item in examined for finding in _findings(item, kept, threshold)),
        tuple(item.columns for item in examined),
        sum(len(item.agenda.controls) for item in examined),
        threshold if table.tolerance is None else None,
        tuple(notes),
        is_partial=len(examined) < len(small),
    )


class _Family:
    """The variables on each set of columns. Sets are examined smallest first."""

    def __init__(self, table: Table, named: Sequence[Variable], longest_difference: int) -> None:
        self._table, self._longest_difference = table, longest_difference
        self._columns = {variable.name: variable for variable in named if variable.kind is Kind.COLUMN}
        self._features = [variable for variable in named if variable.kind is Kind.FEATURE]
        self._differences: dict[Scope, Variable] = {}
        self._taken = {*table.columns, *(variable.name for variable in named)}
        self._plans: dict[tuple[object, ...], Plan] = {}
        self._planned = 0

    def examine(self, columns: Scope) -> _Examined:
        """Run the tests of one set of columns."""
        table = self._table
        variables = [self._columns[name] for name in columns]
        variables += [feature for feature in self._features if set(feature.columns) <= set(columns)]
        if len(columns) <= self._longest_difference:
            if new := difference(table, columns, self._taken):
                self._differences[columns] = new
                self._taken.add(new.name)
            variables += [self._differences[part] for part in subsets(columns) if part in self._differences]
        plan = self._plan(columns, variables)
        return _Examined(columns, variables, plan.agenda, self._run(plan, table.marginal(columns)))

    def _plan(self, columns: Scope, variables: list[Variable]) -> Plan:
        key = pattern(columns, variables)
        if key not in self._plans:
            if self._planned > _MOST_PLANNED:
                self._plans, self._planned = {}, 0
            shape = self._table.shape(columns)
            self._plans[key] = Plan(columns, shape, variables)
            self._planned += math.prod(shape) * len(self._plans[key].agenda.tests)
        return self._plans[key]

    def _run(self, plan: Plan, weights: Weights) -> Weighings | list[_Ruling]:
        tolerance = self._table.tolerance
        if tolerance is None:
            return plan.crossings.weigh(weights) if plan.agenda.tests else []
        labelled = (map(plan.labels, test) for test in plan.agenda.tests)
        return [decide_exactly(weights, x, y, z, tolerance) for x, y, z in labelled]


def _ruling(item: _Examined, number: int, threshold: float) -> _Ruling:
    """Return what one test says by itself."""
    if isinstance(item.results, list):
        return item.results[number]
    left, right, given = item.agenda.tests[number]
    if left != right:
        evidence = item.results[number]
        return evidence.decision(threshold), evidence
    constancy = float(item.results.constancy[number])
    if constancy == -math.inf:
        return Decision.NOT_ORTHOGONAL, "it differs between rows" + " that agree on the condition" * bool(
            given
        )
    decision = Decision.ORTHOGONAL if constancy > math.log(threshold) else Decision.UNDECIDED
    return decision, f"Bayes factor {odds(constancy)} for its being fixed; no row is an exception"


def _controlled(item: _Examined, number: int, threshold: float) -> tuple[Decision, Evidence | str, bool]:
    """Return the ruling on a candidate, and whether each difference in it tells more than its columns.

    A fair coin Y that is independent of X makes X independent of X ^ Y too. Accepting the second while the
    first stays undecided would put X before Y, so a difference waits until its controls are decided.
    """
    decision, evidence = _ruling(item, number, threshold)
    if decision is not Decision.ORTHOGONAL:
        return decision, evidence, False
    controls = [
        {_ruling(item, test, threshold)[0] for test in tests} for tests in item.agenda.controls[number]
    ]
    if any(Decision.UNDECIDED in decisions for decisions in controls):
        return Decision.UNDECIDED, evidence, False
    return decision, evidence, bool(controls) and all(Decision.NOT_ORTHOGONAL in each for each in controls)


def _with_telling_differences(
    table: Table, named: Sequence[Variable], examined: Sequence[_Examined], threshold: float
) -> list[Variable]:
    """Return the named variables, and the differences that are orthogonal to more than their columns are."""
    telling = dict.fromkeys(
        item.variables[position]
        for item in examined
        for number in range(len(item.agenda.controls))
        if item.agenda.controls[number] and _controlled(item, number, threshold)[2]
        for side in item.agenda.tests[number]
        for position in side
    )
    differences = sorted(
        (v for v in telling if v.kind is Kind.DIFFERENCE), key=lambda v: (len(v.columns), v.columns)
    )
    # On the rows, a difference may be a column over again. The rules that fix that column then say it all.
    seen = {variable.on_rows(table).tobytes() for variable in named} if differences else set()
    rows = ((variable, variable.on_rows(table)) for variable in differences)
    return [*named, *(variable for variable, labels in rows if labels.any() and labels.tobytes() not in seen)]


def _findings(item: _Examined, kept: set[Variable], threshold: float) -> Iterator[Finding]:
    positions = {position for position, variable in enumerate(item.variables) if variable in kept}
    for number, candidate in enumerate(item.agenda.candidates):
        if positions.issuperset(candidate.left + candidate.right + candidate.given):
            left, right, given = (
                tuple(item.variables[position].name for position in side) for side in candidate
            )
            yield Finding(left, right, given, *_controlled(item, number, threshold)[:2])
