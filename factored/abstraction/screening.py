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
from factored.causal.circuits.prompts import hashable
from factored.causal.dags import induced_circuit
from factored.causal.networks.network import BayesianNetwork
from factored.lattice.ground import Indices
from factored.lattice.labels import block_count, first_positions, is_function_of
from factored.lattice.partition import Partition, partition_on
from factored.sets.factored_set import FactoredSet

__all__ = ["MAX_VALUES", "coarsest_screen", "screens_off"]

MAX_VALUES = 1000
"""The most values that a variable may have in `coarsest_screen`."""

_VIEW = ("the coarsening",)


def screens_off(
    model: FactoredSet | Circuit | BayesianNetwork,
    x: Any,
    coarsening: Any,
    others: Any,
    *,
    time_limit: float | None = None,
) -> bool:
    """Return whether `x` is orthogonal to `others`, given a coarsening of `x`.

    Parameters
    ----------
    model, x, others
        As for `coarsest_screen`.
    coarsening
        In a factored set, a partition of the points. In a circuit, a partition of the values that `x` takes
        (of the points, if those are real), or a mapping or a function of the values.

    Returns
    -------
    bool

    Raises
    ------
    InputError
        If the coarsening is not a function of `x`.
    UndecidedError
        Past `time_limit` seconds.

    Examples
    --------
    >>> C = Circuit({"a": 2, "b": 2, "noise": 2}, {"y": lambda a, noise: a ^ noise})
    >>> screens_off(C, ["a", "b"], lambda a, b: a, "y"), screens_off(C, ["a", "b"], lambda a, b: b, "y")
    (True, False)
    """
    model = _as_factored(model)
    if isinstance(model, Circuit) and _is_real(model, x) and isinstance(coarsening, Partition):
        return screens_off(model.factored_set(), model.partition(x), coarsening, model.partition(others))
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
    model: FactoredSet | Circuit | BayesianNetwork,
    x: Any,
    others: Any,
    *,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Partition:
    """Return the coarsest coarsening of `x` that screens it off from `others`. So do just the finer ones.

    There is only one: by the fundamental theorem, a block screens exactly when its values all predict
    `others` alike under every product distribution, and that is an equivalence. The cost is a test for each
    value and block.

    Parameters
    ----------
    model
        A Bayesian network stands for its `induced_circuit`, in which its tables play no part.
    x, others
        Variables of the model.

    Returns
    -------
    Partition
        Of the values that `x` takes in a circuit. In a factored set, or if they are real, of the points.

    Raises
    ------
    LimitError
        If `x` takes more than 1,000 values.
    UndecidedError
        Past `time_limit` seconds.

    References
    ----------
    Garrabrant, "Finite factored sets" (talk, 2021).

    Examples
    --------
    >>> C = Circuit({"a": 2, "b": 2, "noise": 2}, {"y": lambda a, noise: a ^ noise})
    >>> coarsest_screen(C, ["a", "b"], "y")
    {{(0, 0), (0, 1)}, {(1, 0), (1, 1)}}
    """
    deadline, subject = Deadline(time_limit), _as_factored(model)
    if isinstance(subject, FactoredSet):
        return _screen_of_points(subject, x, others, deadline, progress)
    if _is_real(subject, x):
        variables = subject.partition(x), subject.partition(others)
        return _screen_of_points(subject.factored_set(), *variables, deadline, progress)

    def screens(pair: set[Any]) -> bool:
        marked = _marked(subject, x, pair.__contains__)
        return marked.orthogonal(x, others, given={_VIEW: True}, time_limit=deadline.remaining)

    subject.variable(others)
    values = _values(subject, x, deadline)
    return Partition.from_labels(_classes(values, screens, deadline, progress), values)


def _as_factored(model: object) -> FactoredSet | Circuit:
    if isinstance(model, BayesianNetwork):
        return induced_circuit(model)
    if not isinstance(model, FactoredSet | Circuit):
        raise InputError(
            f"expected a FactoredSet, a Circuit or a BayesianNetwork, not {type(model).__name__}; "
            "from_torch and induced_circuit make circuits of torch models and of graphs"
        )
    return model


def _is_real(circuit: Circuit, x: Any) -> bool:
    return any(map(circuit.is_real, circuit.variable(x)))


def _screen_of_points(
    model: FactoredSet, x: Any, others: Any, deadline: Deadline, progress: Progress
) -> Partition:
    labels = model.labels(x)

    def screens(pair: set[Any]) -> bool:
        return model.orthogonal(x, others, given=model.event(mask=np.isin(labels, list(pair))))

    return partition_on(
        model.ground, _classes(range(block_count(labels)), screens, deadline, progress)[labels]
    )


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
    if any(map(circuit.is_real, circuit.cone(x))):
        # A node that reads real values has no table, so its values come from a run on every point.
        firsts = first_positions(circuit.partition(x).labels)
        domains = {name: circuit.domain(name) for name in circuit.inputs}
        places = np.unravel_index(firsts, [len(domain) for domain in domains.values()])
        run = circuit.evaluate_batch(
            {
                name: [domain[i] for i in place]
                for (name, domain), place in zip(domains.items(), places, strict=True)
            }
        )
        return list(map(packed, *(hashable(run[name]) for name in circuit.variable(x))))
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
