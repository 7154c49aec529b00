"""One checker for the six axioms, whatever the relation."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from factored.axioms.checking.instances import AllPartitions, GroupInstances, Instances, ListedInstances
from factored.axioms.checking.named_relations import NamedRelation, named_relation, relation_on_variables
from factored.axioms.checking.partition_relations import (
    ExactIndependence,
    Orthogonality,
    PartitionRelation,
    ProductIndependence,
    random_variables,
    require_tabulable,
)
from factored.axioms.checking.report import AxiomReport, AxiomResult, Violation
from factored.axioms.rules import SYMMETRY, Axiom, AxiomNames, chosen_axioms
from factored.axioms.statements import claim_of, statement_count
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.base.verdict import Verdict
from factored.lattice.count import roughly, whole_number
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
    rules: AxiomNames = "compositional-graphoid",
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
        statements, as claims, texts or a `Structure`; or a callable on frozensets of left, right and given
        names.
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

    Returns
    -------
    AxiomReport
        For each axiom: proved on all that was covered, refuted with a violation, or unknown.

    Raises
    ------
    InputError
        If the subject is of none of these kinds, or a probability is not exact.
    LimitError
        If `exhaustive` asks for more than 10 variables, or all the partitions of more than 6 points.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, shows that orthogonality is
    a compositional semigraphoid.

    Examples
    --------
    >>> report = check_axioms(FactoredSet.product([2, 2]))
    >>> report.scope, bool(report.satisfies("compositional-semigraphoid"))
    ('all 15 partitions of 4 points', True)
    >>> print(check_axioms(["A _|_ B", "A _|_ C"])["composition"].violation)
    composition fails: A ⊥ B and A ⊥ C, but not A ⊥ B, C
    """
    check = _Check(chosen_axioms(rules), exhaustive, samples, seed, Deadline(time_limit), progress)
    space: PartitionRelation
    if isinstance(subject, FactoredSet):
        space = Orthogonality(subject)
    elif isinstance(subject, ProductDistribution):
        space, subject = ProductIndependence(subject), subject.factored_set
    elif isinstance(subject, Mapping):
        space = ExactIndependence(subject)
    else:
        return check.on_variables(named_relation(subject, variables, symmetric, check.deadline))
    if variables is None:
        return check.on_partitions(space)
    return check.on_variables(
        relation_on_variables(subject, space, variables, check.deadline), space.ground.size
    )


class _Check:
    """The options of one check: it picks the instances, and runs the axioms over them."""

    def __init__(
        self,
        axioms: Sequence[Axiom],
        exhaustive: bool | None,
        samples: int | None,
        seed: int,
        deadline: Deadline,
        progress: Progress,
    ) -> None:
        samples = None if samples is None else whole_number(samples, "samples", least=1)
        seed = whole_number(seed, "seed")
        if samples and exhaustive:
            raise InputError("a check is either exhaustive or a sample; give one of the two options")
        self.deadline = deadline
        self._axioms, self._samples, self._seed, self._progress = axioms, samples, seed, progress
        self._exhaustive = False if samples else exhaustive

    def on_partitions(self, space: PartitionRelation) -> AxiomReport:
        size = space.ground.size
        if self._exhaustive and size > MAX_POINTS:
            raise LimitError(
                f"{size:,} points have {_partitions_and_triples(size)}; all of them are checked for up to "
                f"{MAX_POINTS} points, so give some variables or check a sample"
            )
        points = counted(size, "point")
        if self._exhaustive is not False and size <= MAX_POINTS:
            cases = partial(AllPartitions, space.ground, space.within, self._tabulating)
            return self._run(f"all {counted(count_partitions(size), 'partition')} of {points}", [cases], True)
        require_tabulable(space, 4)

        def draw(rng: random.Random) -> Instances:
            labels = random_variables(space, 4, rng)
            chosen = {name: partition_on(space.ground, row) for name, row in zip("ABCD", labels, strict=True)}
            return GroupInstances(list(chosen), space.test(labels, self.deadline), _untold, chosen)

        return self._sample(f"4 partitions of {points}", draw, size)

    def on_variables(self, relation: NamedRelation, points: int = 0) -> AxiomReport:
        names, size = relation.names.names, len(relation.names.names)
        described = ", ".join(filter(None, [counted(size, "variable"), relation.remark]))
        feasible = relation.listed is not None or size <= MAX_VARIABLES
        if self._exhaustive and not feasible:
            raise LimitError(
                f"{size:,} variables have {roughly(statement_count(size))} statements; all of them are "
                f"checked for up to {MAX_VARIABLES} variables, so give fewer or check a sample"
            )
        by_default = relation.listed is not None or size <= DEFAULT_VARIABLES
        fits_one_draw = size <= 4
        if fits_one_draw or (by_default if self._exhaustive is None else self._exhaustive):
            return self._run(f"all disjoint sets of {described}", [partial(self._whole, relation)], True)

        def draw(rng: random.Random) -> Instances:
            picked = rng.sample(names, rng.randint(4, min(size, 8)))
            groups = [picked[start::4] for start in range(4)]
            return GroupInstances(groups, relation.test(groups), _untold, {})

        return self._sample(f"4 disjoint sets of {described}", draw, points)

    def _whole(self, relation: NamedRelation) -> Instances:
        # Groups are of variables alone, so they cannot hold a condition on one value.
        has_given_values = len(relation.names) > len(relation.names.names)
        if relation.listed is not None and (has_given_values or len(relation.names) > MAX_VARIABLES):
            return ListedInstances(relation.names, relation.listed)
        groups = [[name] for name in relation.names.names]
        return GroupInstances(groups, relation.test(groups), self._tabulating, {})

    def _sample(self, what: str, draw: Callable[[random.Random], Instances], points: int) -> AxiomReport:
        count = self._samples or max(5, DEFAULT_SAMPLES * 4096 // max(points, 4096))
        rng = random.Random(self._seed)

        def draws() -> Iterator[Callable[[], Instances]]:
            for done in range(count):
                self._progress("checking a sample", done, count)
                yield partial(draw, rng)

        return self._run(
            f"a sample (seed {self._seed}) of {counted(count, 'draw')} of {what}", draws(), False
        )

    def _tabulating(self, done: int, total: int | None) -> None:
        self.deadline.check()
        self._progress("deciding statements", done, total)

    def _run(
        self, described: str, builders: Iterable[Callable[[], Instances]], exhaustive: bool
    ) -> AxiomReport:
        results = {axiom: AxiomResult(axiom.name, Verdict.UNKNOWN, 0) for axiom in self._axioms}
        try:
            for build in builders:
                cases = build()
                for done, (axiom, so_far) in enumerate(results.items()):
                    if exhaustive:
                        self._progress("checking the axioms", done, len(results))
                    if so_far.violation is None:
                        count, violation = _search(axiom, cases, self.deadline)
                        held = Verdict.PROVED if exhaustive else Verdict.UNKNOWN
                        verdict = Verdict.REFUTED if violation else held
                        results[axiom] = AxiomResult(axiom.name, verdict, so_far.instances + count, violation)
        except OutOfTimeError:
            described, exhaustive = f"part of {described}, until the time limit passed", False
        return AxiomReport(described, exhaustive, tuple(results.values()))


def _search(axiom: Axiom, cases: Instances, deadline: Deadline) -> tuple[int, Violation | None]:
    """Return how many instances had true premises, and the first whose conclusion is false."""
    count = 0
    for roles in cases.instances(with_w=axiom is not SYMMETRY):
        deadline.check()
        premises, conclusion = axiom.instance(*roles, union=cases.union)
        applies = reduce(np.logical_and, [cases.holds(*premise) for premise in premises])
        count += int(np.count_nonzero(applies))
        if (failing := applies & ~cases.holds(*conclusion)).any():
            first = [int(np.broadcast_to(role, failing.shape).flat[failing.argmax()]) for role in roles]
            return count, _violation(axiom, *cases.naming(first))
    return count, None


def _violation(axiom: Axiom, roles: Sequence[frozenset[Any]], chosen: Mapping[Any, Partition]) -> Violation:
    premises, conclusion = axiom.instance(*roles)
    used = frozenset().union(*conclusion, *premises[0])
    return Violation(
        axiom.name,
        tuple(map(claim_of, premises)),
        claim_of(conclusion),
        {name: partition for name, partition in chosen.items() if name in used},
    )


def _untold(done: int, total: int | None) -> None:
    """Report nothing: a draw is one step of its sample."""


def _partitions_and_triples(size: int) -> str:
    if size > 500:
        return f"more than 2^{size - 1} partitions"
    count = count_partitions(size)
    return f"{roughly(count)} partitions, and so {roughly(count**3)} triples of them"
