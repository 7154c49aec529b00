"""Abstraction as screening off: what one cares about is orthogonal to X, given the abstraction of X."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from factored.abstraction.tau import Tau, as_node, packed
from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.nodes import Node
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, is_function_of
from factored.lattice.partition import Partition, partition_on
from factored.sets.factored_set import FactoredSet

__all__ = ["MAX_VALUES", "coarsest_screen", "screens_off"]

MAX_VALUES = 1000
"""The most values that a variable may have in `coarsest_screen`."""

_VIEW = ("the coarsening",)


def screens_off(
    model: FactoredSet | Circuit, x: Any, coarsening: Any, others: Any, *, time_limit: float | None = None
) -> bool:
    """Return whether `x` is orthogonal to `others`, given a coarsening of `x`.

    In a factored set the coarsening is a partition of the points. In a circuit it is a partition of the
    values that `x` takes, or a mapping or a function of them.

    Examples
    --------
    >>> C = Circuit({"a": 2, "b": 2, "noise": 2}, {"y": lambda a, noise: a ^ noise})
    >>> screens_off(C, ["a", "b"], lambda a, b: a, "y"), screens_off(C, ["a", "b"], lambda a, b: b, "y")
    (True, False)
    """
    if isinstance(model, FactoredSet):
        if not is_function_of(model.labels(coarsening), model.labels(x)):
            raise InputError("the coarsening is not a function of the variable")
        return model.orthogonal(x, others, given=coarsening)
    if isinstance(coarsening, Partition):
        coarsening = Tau(coarsening, range(len(coarsening)))
    elif isinstance(coarsening, Mapping):
        coarsening = Tau.from_mapping(coarsening)
    elif not callable(coarsening):
        raise InputError(
            f"a coarsening is a Partition of values, a mapping or a function, not {coarsening!r}"
        )
    if isinstance(coarsening, Tau):
        entries, deadline = coarsening.mapping, Deadline(time_limit)
        if _can_hold(model, x, lambda value: value not in entries, deadline):
            raise InputError("the coarsening leaves out a value that the variable takes")
        coarsening, time_limit = lambda *values: entries.get(packed(*values)), deadline.remaining
    view = replace(as_node(coarsening), parents=model.variable(x))
    return model.extended({_VIEW: view}).orthogonal(x, others, given=[_VIEW], time_limit=time_limit)


def coarsest_screen(
    model: FactoredSet | Circuit,
    x: Any,
    others: Any,
    *,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Partition:
    """Return the coarsest coarsening of `x` that screens it off from `others`. So do just the finer ones.

    It is a partition of a factored set's points, or of the values that `x` takes in a circuit. There is only
    one: by the fundamental theorem, a block screens exactly when its values all predict `others` alike under
    every product distribution, and that is an equivalence. The cost is a test for each value and block.

    Examples
    --------
    >>> C = Circuit({"a": 2, "b": 2, "noise": 2}, {"y": lambda a, noise: a ^ noise})
    >>> coarsest_screen(C, ["a", "b"], "y")
    {{(0, 0), (0, 1)}, {(1, 0), (1, 1)}}
    """
    deadline = Deadline(time_limit)
    if isinstance(model, FactoredSet):
        labels = model.labels(x)

        def screens_points(pair: set[Any]) -> bool:
            return model.orthogonal(x, others, given=model.event(mask=np.isin(labels, list(pair))))

        classes = _classes(range(block_count(labels)), screens_points, deadline, progress)
        return partition_on(model.ground, classes[labels])

    def screens(pair: set[Any]) -> bool:
        marked = _marked(model, x, pair.__contains__)
        return marked.orthogonal(x, others, given={_VIEW: True}, time_limit=deadline.remaining)

    model.variable(others)
    values = _values(model, x, deadline)
    return Partition.from_labels(_classes(values, screens, deadline, progress), values)


def _classes(
    values: Sequence[Any], equivalent: Callable[[set[Any]], bool], deadline: Deadline, progress: Progress
) -> Indices:
    """Return the canonical labels of an equivalence."""
    if len(values) > MAX_VALUES:
        raise LimitError(
            f"the variable has more than {MAX_VALUES:,} values, which is the limit for this search"
        )
    leaders: list[Any] = []
    labels = []
    for done, value in enumerate(values):
        deadline.check()
        progress("comparing values", done, len(values))
        labels.append(
            next((i for i, leader in enumerate(leaders) if equivalent({leader, value})), len(leaders))
        )
        if labels[-1] == len(leaders):
            leaders.append(value)
    return np.array(labels, np.intp)


def _values(circuit: Circuit, x: Any, deadline: Deadline) -> list[Any]:
    """Return the values that a variable takes, stopping once they are too many."""
    joint = itertools.starmap(packed, itertools.product(*map(circuit.domain, circuit.variable(x))))
    taken = (value for value in joint if _can_hold(circuit, x, {value}.__contains__, deadline))
    return list(itertools.islice(taken, MAX_VALUES + 1))


def _can_hold(circuit: Circuit, x: Any, test: Callable[[Any], bool], deadline: Deadline) -> bool:
    marked = _marked(circuit, x, test)
    somewhere = marked.trace({name: circuit.domain(name)[0] for name in circuit.inputs})
    return bool(somewhere[_VIEW] or marked.history([_VIEW], time_limit=deadline.remaining))


def _marked(circuit: Circuit, x: Any, test: Callable[[Any], bool]) -> Circuit:
    return circuit.extended(
        {_VIEW: Node(lambda *values: test(packed(*values)), circuit.variable(x), [False, True])}
    )
