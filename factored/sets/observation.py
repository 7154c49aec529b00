"""Observation and counterfactuals in a factored set (Garrabrant, arXiv 2109.11513, section 7.3)."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.base.html import Displayable, Parts
from factored.base.text import braced, counted, printable
from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import canonical, coarsen, encode, first_positions, joint_labels
from factored.lattice.partition import Partition, partition_on
from factored.sets.event import Event
from factored.sets.factored_set import FactoredSet, Partitions, Points

__all__ = [
    "Counterfactability",
    "Observation",
    "counterfactable",
    "counterfactual",
    "observes",
    "possible_counterfactuals",
]

MAX_SUBAGENT_LABELS = 2**27


@dataclass(frozen=True)
class Observation(Displayable):
    """Whether an agent observes an event or a partition, and why. True in an ``if`` when it does.

    Attributes
    ----------
    orthogonal
        The first condition: the agent is orthogonal to what it would observe.
    separable
        The second. For an event: the agent is orthogonal to the world where the event fails. For a partition:
        the `subagents` together are the whole agent.
    subagents
        For each block of a partition, in order, the finest coarsening of the agent that is orthogonal to the
        world outside that block. Empty for an event.
    reasons
        Why each failing condition fails.
    """

    orthogonal: bool
    separable: bool
    subagents: tuple[Partition, ...]
    reasons: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.orthogonal and self.separable

    def _parts(self) -> Parts:
        if not self:
            yield "not observed: " + "; ".join(self.reasons)
        elif self.subagents:
            yield f"observed, by {counted(len(self.subagents), 'subagent')}"
        else:
            yield "observed"


@dataclass(frozen=True)
class Counterfactability(Displayable):
    """Whether setting a variable to a value has one meaning. True in an ``if`` when it has.

    Attributes
    ----------
    history
        The factors that a counterfactual replaces.
    witness
        If it has not: two points that agree on the variable and on every factor outside its history, and yet
        differ (in the world, if the question is relative to one). Both result from one counterfactual.
    """

    history: frozenset[Any]
    witness: tuple[Any, Any] | None
    reason: str

    def __bool__(self) -> bool:
        return self.witness is None

    def _parts(self) -> Parts:
        yield f"{'' if self else 'not '}counterfactable: {self.reason}"


def observes(
    factored_set: FactoredSet, agent: Partitions, observed: Partitions | Points, /, *, world: Partitions
) -> Observation:
    """Return whether `agent` observes an event or a partition, with respect to `world`.

    A observes the event E if A is orthogonal to {E, not E}, and to W given not E: it may act as if E held.
    A observes the partition X if it is orthogonal to X, and is the common refinement of one subagent for
    each block x, which is orthogonal to W given not x. No search is needed: by composition each block has a
    finest such subagent, and these serve if any do. The cost is one history for each block.

    Returns
    -------
    Observation
        True in an ``if`` when it does, with the subagents or the reasons.

    Raises
    ------
    LimitError
        If the blocks of the partition, times the points, are past 2^27.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, section 7.3.

    Examples
    --------
    >>> F = FactoredSet.product({"coin": 2, "if_tails": 2, "if_heads": 2})
    >>> policy = [F.factors["if_tails"], F.factors["if_heads"]]
    >>> act = F.variable(lambda coin, if_tails, if_heads: if_heads if coin else if_tails)
    >>> print(observes(F, policy, F.factors["coin"], world=act))
    observed, by 2 subagents
    >>> print(observes(F, policy, F.event(lambda coin: coin == 1), world=act))
    not observed: where the event fails, the agent and the world both depend on {if_tails}
    """
    is_list = isinstance(observed, list | tuple) and any(isinstance(part, Partition) for part in observed[:1])
    if isinstance(observed, Partition) or is_list:
        return _observes_partition(factored_set, agent, _partition(factored_set, observed), world)
    outside = ~Event(factored_set.ground, factored_set.mask(observed))
    before = _overlap(factored_set, agent, partition_on(factored_set.ground, encode(outside.mask)))
    after = _overlap(factored_set, agent, world, outside)
    reasons = []
    if before:
        reasons.append(f"the agent and the event both depend on {before}")
    if after:
        reasons.append(f"where the event fails, the agent and the world both depend on {after}")
    return Observation(not before, not after, (), tuple(reasons))


def _observes_partition(
    space: FactoredSet, agent: Partitions, observed: Partition, world: Partitions
) -> Observation:
    if len(observed) * len(space) > MAX_SUBAGENT_LABELS:
        raise LimitError(
            f"{len(observed):,} subagents on {len(space):,} points are past the limit of "
            f"{MAX_SUBAGENT_LABELS:,} labels"
        )
    whole, world = _partition(space, agent), _partition(space, world)
    subagents = []
    for block in range(len(observed)):
        outside = observed.labels != block
        relevant = space.history(world, given=Event(space.ground, outside))
        # The subagent must not tell apart two points outside the block that differ in relevant factors alone.
        alike = np.where(outside, _cells_without(space, relevant), len(space) + np.arange(len(space)))
        subagents.append(partition_on(space.ground, coarsen(whole.labels, canonical(alike))))
    shared = _overlap(space, whole, observed)
    reasons = [f"the agent and the partition both depend on {shared}"] if shared else []
    lost = _told_apart(space.labels(subagents), whole.labels)
    if lost:
        first, second = (_described(space, space.ground.elements[position]) for position in lost)
        reasons.append(f"the agent tells {first} from {second}, and no subagent can")
    return Observation(not shared, not lost, tuple(subagents), tuple(reasons))


def counterfactable(
    factored_set: FactoredSet, x: Partitions, /, *, relative_to: Partitions | None = None
) -> Counterfactability:
    """Return whether `x` is the common refinement of its history, or screens that off from `relative_to`.

    The second holds exactly when the world W is a function of `x` and the factors outside its history, and
    the first is the case in which W tells all points apart. The cost is that of one history.

    Returns
    -------
    Counterfactability
        True in an ``if`` when it is, and otherwise with two points that show it is not.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, section 7.3.

    Examples
    --------
    >>> F = FactoredSet.product({"a": 2, "b": 2, "c": 2})
    >>> either = F.variable(lambda a, b: a or b)
    >>> print(counterfactable(F, either))
    not counterfactable: one value of the variable leaves (a=0, b=1, c=0) and (a=1, b=0, c=0) open
    >>> bool(counterfactable(F, either, relative_to=F.variable(lambda a, b, c: (a or b) and c)))
    True
    """
    history, size = factored_set.history(x), len(factored_set)
    world = np.arange(size) if relative_to is None else factored_set.labels(relative_to)
    fixed = joint_labels([factored_set.labels(x), _cells_without(factored_set, history)], size)
    positions = _told_apart(fixed, world)
    if positions is None:
        extent = "" if relative_to is None else ", as far as the world can tell"
        return Counterfactability(
            history, None, f"its value fixes {_in_order(factored_set, history)}{extent}"
        )
    first, second = (factored_set.ground.elements[position] for position in positions)
    pair = f"{_described(factored_set, first)} and {_described(factored_set, second)}"
    extent = "" if relative_to is None else ", and the world differs between them"
    return Counterfactability(
        history, (first, second), f"one value of the variable leaves {pair} open{extent}"
    )


def counterfactual(
    factored_set: FactoredSet,
    x: Partitions,
    /,
    *,
    at: Hashable,
    like: Hashable,
    relative_to: Partitions | None = None,
) -> Any:
    """Return the point that `at` would be, had `x` the value that it has at the point `like`.

    It is the chimera of `like` on the history of `x`, and `at` on the other factors. With `relative_to`, only
    the result's block of that variable is independent of the choice of `like`.

    Returns
    -------
    Hashable
        A point of the factored set.

    Raises
    ------
    InputError
        If the result depends on more of `like` than its value of `x`, with two points that show it.

    Examples
    --------
    >>> F = FactoredSet.product({"rain": 2, "sprinkler": 2})
    >>> at, like = F.point({"rain": 1, "sprinkler": 1}), F.point({"rain": 0, "sprinkler": 0})
    >>> F.values(counterfactual(F, F.factors["rain"], at=at, like=like))
    {'rain': 0, 'sprinkler': 1}
    """
    answer = counterfactable(factored_set, x, relative_to=relative_to)
    if not answer:
        raise InputError(f"{answer}; possible_counterfactuals gives every result")
    return factored_set.chimera(answer.history, like, at)


def possible_counterfactuals(
    factored_set: FactoredSet, x: Partitions, /, *, at: Hashable, like: Hashable
) -> Event:
    """Return the result of `counterfactual` for every point that has the same value of `x` as `like`.

    `x` need not be counterfactable. If it is, there is one result.

    Returns
    -------
    Event
        The points that can result.

    Examples
    --------
    >>> F = FactoredSet.product({"a": 2, "b": 2, "c": 2})
    >>> possible_counterfactuals(F, F.variable(lambda a, b: a or b), at=1, like=6)
    {3, 5, 7}
    """
    start, donor = factored_set.ground.positions([at, like])
    labels, rest = factored_set.labels(x), _cells_without(factored_set, factored_set.history(x))
    results: Mask = (labels == labels[donor]) & (rest == rest[start])
    return Event(factored_set.ground, results)


def _partition(space: FactoredSet, variable: Any) -> Partition:
    return partition_on(space.ground, space.labels(variable))


def _cells_without(space: FactoredSet, factors: frozenset[Any]) -> Indices:
    """Return each point's cell once the named factors are reset to their first value."""
    corner = tuple(slice(1 if name in factors else None) for name in space.names)
    grid = np.arange(len(space)).reshape(space.sizes)
    return np.broadcast_to(grid[corner], space.sizes).ravel()[space.cells]


def _told_apart(coarse: Indices, fine: Indices) -> tuple[int, int] | None:
    """Return two positions with the same canonical label in `coarse` and different ones in `fine`, if any."""
    first = first_positions(coarse)[coarse]
    differing = np.flatnonzero(fine != fine[first])
    return (int(first[differing[0]]), int(differing[0])) if len(differing) else None


def _overlap(space: FactoredSet, x: Partitions, y: Partitions, event: Event | None = None) -> str:
    """Return the factors in both histories, in braces, or nothing."""
    shared = space.history(x, given=event) & space.history(y, given=event)
    return _in_order(space, shared) if shared else ""


def _in_order(space: FactoredSet, factors: frozenset[Any]) -> str:
    return printable(braced(name for name in space.names if name in factors))


def _described(space: FactoredSet, point: Hashable) -> str:
    return printable("(" + ", ".join(f"{name}={value}" for name, value in space.values(point).items()) + ")")
