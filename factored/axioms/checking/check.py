"""One checker for the six axioms, whatever the relation."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from factored.axioms.checking.instances import AllPartitions, GroupScope, ListedScope, Scope
from factored.axioms.checking.named_relations import Source, named_source, source_on_space
from factored.axioms.checking.partition_relations import (
    DistributionSpace,
    FactoredSpace,
    ProductSpace,
    Space,
    random_variables,
    require_tabulable,
)
from factored.axioms.checking.report import AxiomReport, AxiomResult, Violation
from factored.axioms.rules import SYMMETRY, Axiom, Rules, chosen_axioms
from factored.axioms.statements import Independence, statement_count
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.lattice.count import roughly
from factored.lattice.enumeration import count_partitions
from factored.lattice.partition import Partition, partition_on
from factored.sets.factored_set import FactoredSet
from factored.sets.probability.distribution import ProductDistribution

__all__ = ["check_axioms"]

MAX_POINTS = 6
"""The most points whose partitions are all checked."""
MAX_VARIABLES = 10
"""The most variables whose sets are all checked."""
DEFAULT_VARIABLES = 8
"""The most for which that is the default."""
DEFAULT_SAMPLES = 100


def check_axioms(
    subject: Any,
    /,
    *,
    variables: Any = None,
    rules: Rules = "compositional-graphoid",
    exhaustive: bool | None = None,
    samples: int | None = None,
    seed: int = 0,
    symmetric: bool = True,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> AxiomReport:
    """Check symmetry, decomposition, weak union, contraction, composition and intersection.

    The report says what was covered, and gives a violating instance of each axiom that fails. A factored set
    or a distribution is checked on all partitions of up to 6 points, and n variables on all disjoint sets of
    them (4^n queries) for n up to 8. Past that a seeded sample is checked, which can refute but never prove.

    Parameters
    ----------
    subject
        A `FactoredSet` or `Circuit`; a networkx DAG or a `BayesianNetwork`, for d-separation; an exact
        `ProductDistribution`, or a mapping from outcomes to exact probabilities or counts; all the true
        statements, in a list or a `Structure`; or a callable on frozensets of left, right and given names.
    variables
        For a factored set or a distribution, a mapping from names to partitions or functions, or the names
        of factors or of the outcomes' coordinates. Otherwise names; a graph's other nodes are hidden.
    rules
        The axioms to check, as for `closure`. By default all six.
    exhaustive
        True covers everything, for up to 10 variables, or says at once how large that is. False samples.
    samples
        How many draws of four variables, or of four groups of the given ones, to check. By default 100,
        and fewer on more than 4,096 points.
    symmetric
        Whether a listed statement stands for its mirror image too.
    time_limit
        Seconds, after which the axioms that are still open are reported as unknown.

    Examples
    --------
    >>> report = check_axioms(FactoredSet.product([2, 2]))
    >>> report.scope, bool(report.satisfies("compositional-semigraphoid"))
    ('all 15 partitions of 4 points', True)
    >>> print(check_axioms(["A _|_ B", "A _|_ C"])["composition"].violation)
    composition fails: A ⊥ B and A ⊥ C, but not A ⊥ B, C
    """
    check = _Check(chosen_axioms(rules), exhaustive, samples, seed, Deadline(time_limit), progress)
    space: Space
    if isinstance(subject, FactoredSet):
        space = FactoredSpace(subject)
    elif isinstance(subject, ProductDistribution):
        space, subject = ProductSpace(subject), subject.factored_set
    elif isinstance(subject, Mapping):
        space = DistributionSpace(subject)
    else:
        return check.on_variables(named_source(subject, variables, symmetric, check.deadline))
    if variables is None:
        return check.on_partitions(space)
    return check.on_variables(source_on_space(subject, space, variables, check.deadline), space.ground.size)


class _Check:
    """The options of one check: it picks the scopes, and runs the axioms over them."""

    def __init__(
        self,
        axioms: Sequence[Axiom],
        exhaustive: bool | None,
        samples: int | None,
        seed: int,
        deadline: Deadline,
        progress: Progress,
    ) -> None:
        if samples is not None and not (isinstance(samples, int) and samples > 0):
            raise InputError(f"the number of samples is a whole number, 1 or more, not {samples!r}")
        if samples and exhaustive:
            raise InputError("a check is either exhaustive or a sample; give one of the two options")
        self.deadline = deadline
        self._axioms, self._samples, self._seed, self._progress = axioms, samples, seed, progress
        self._exhaustive = False if samples else exhaustive

    def on_partitions(self, space: Space) -> AxiomReport:
        size = space.ground.size
        if self._exhaustive and size > MAX_POINTS:
            raise LimitError(
                f"{size:,} points have {_partitions_and_triples(size)}; all of them are checked for up to "
                f"{MAX_POINTS} points, so give some variables or check a sample"
            )
        points = counted(size, "point")
        if self._exhaustive is not False and size <= MAX_POINTS:
            scope = partial(AllPartitions, space.ground, space.within, self._tabulating)
            return self._run(f"all {counted(count_partitions(size), 'partition')} of {points}", [scope], True)
        require_tabulable(space, 4)

        def draw(rng: random.Random) -> Scope:
            labels = random_variables(space, 4, rng)
            chosen = {name: partition_on(space.ground, row) for name, row in zip("ABCD", labels, strict=True)}
            return GroupScope(list(chosen), space.test(labels, self.deadline), _untold, chosen)

        return self._sample(f"4 partitions of {points}", draw, size)

    def on_variables(self, source: Source, points: int = 0) -> AxiomReport:
        names, size = source.names.names, len(source.names)
        described = ", ".join(filter(None, [counted(size, "variable"), source.remark]))
        feasible = source.listed is not None or size <= MAX_VARIABLES
        if self._exhaustive and not feasible:
            raise LimitError(
                f"{size:,} variables have {roughly(statement_count(size))} statements; all of them are "
                f"checked for up to {MAX_VARIABLES} variables, so give fewer or check a sample"
            )
        by_default = source.listed is not None or size <= DEFAULT_VARIABLES
        # One draw of four groups would hold all that four variables have.
        if size <= 4 or (by_default if self._exhaustive is None else self._exhaustive):
            return self._run(f"all disjoint sets of {described}", [partial(self._whole, source)], True)

        def draw(rng: random.Random) -> Scope:
            picked = rng.sample(names, rng.randint(4, min(size, 8)))
            groups = [picked[start::4] for start in range(4)]
            return GroupScope(groups, source.test(groups), _untold, {})

        return self._sample(f"4 disjoint sets of {described}", draw, points)

    def _whole(self, source: Source) -> Scope:
        if source.listed is not None and len(source.names) > MAX_VARIABLES:
            return ListedScope(source.names, source.listed)
        groups = [[name] for name in source.names.names]
        return GroupScope(groups, source.test(groups), self._tabulating, {})

    def _sample(self, what: str, draw: Callable[[random.Random], Scope], points: int) -> AxiomReport:
        count = self._samples or max(5, DEFAULT_SAMPLES * 4096 // max(points, 4096))
        rng = random.Random(self._seed)

        def draws() -> Iterator[Callable[[], Scope]]:
            for done in range(count):
                self._progress("checking a sample", done, count)
                yield partial(draw, rng)

        return self._run(
            f"a sample (seed {self._seed}) of {counted(count, 'draw')} of {what}", draws(), False
        )

    def _tabulating(self, done: int, total: int | None) -> None:
        self.deadline.check()
        self._progress("deciding statements", done, total)

    def _run(self, described: str, scopes: Iterable[Callable[[], Scope]], exhaustive: bool) -> AxiomReport:
        results = {axiom: AxiomResult(axiom.name, Verdict.UNKNOWN, 0) for axiom in self._axioms}
        try:
            for build in scopes:
                scope = build()
                for done, (axiom, so_far) in enumerate(results.items()):
                    if exhaustive:
                        self._progress("checking the axioms", done, len(results))
                    if so_far.violation is None:
                        count, violation = _search(axiom, scope, self.deadline)
                        held = Verdict.PROVED if exhaustive else Verdict.UNKNOWN
                        verdict = Verdict.REFUTED if violation else held
                        results[axiom] = AxiomResult(axiom.name, verdict, so_far.instances + count, violation)
        except OutOfTimeError:
            described, exhaustive = f"part of {described}, until the time limit passed", False
        return AxiomReport(described, exhaustive, tuple(results.values()))


def _search(axiom: Axiom, scope: Scope, deadline: Deadline) -> tuple[int, Violation | None]:
    """Return how many instances had true premises, and the first whose conclusion is false."""
    count = 0
    for roles in scope.instances(with_w=axiom is not SYMMETRY):
        deadline.check()
        premises, conclusion = axiom.instance(*roles, union=scope.union)
        applies = reduce(np.logical_and, [scope.holds(*premise) for premise in premises])
        count += int(np.count_nonzero(applies))
        if (failing := applies & ~scope.holds(*conclusion)).any():
            first = [int(np.broadcast_to(role, failing.shape).flat[failing.argmax()]) for role in roles]
            return count, _violation(axiom, *scope.naming(first))
    return count, None


def _violation(axiom: Axiom, roles: Sequence[frozenset[Any]], chosen: Mapping[Any, Partition]) -> Violation:
    premises, conclusion = axiom.instance(*roles)
    used = frozenset().union(*conclusion, *premises[0])
    return Violation(
        axiom.name,
        tuple(Independence(*premise) for premise in premises),
        Independence(*conclusion),
        {name: partition for name, partition in chosen.items() if name in used},
    )


def _untold(done: int, total: int | None) -> None:
    """Report nothing: a draw is one step of its sample."""


def _partitions_and_triples(size: int) -> str:
    if size > 500:
        return f"more than 2^{size - 1} partitions"
    count = count_partitions(size)
    return f"{roughly(count)} partitions, and so {roughly(count**3)} triples of them"
