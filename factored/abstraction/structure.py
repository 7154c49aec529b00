"""Circuits and hypotheses, seen as factored sets."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.local import causal_abstraction
from factored.abstraction.report import Outcome
from factored.abstraction.tau import Tau, as_node
from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError
from factored.base.html import Displayable, Parts
from factored.base.text import braced
from factored.causal.circuits.circuit import Circuit

__all__ = ["MAX_TREE", "Preservation", "preserves_structure", "treeify"]

MAX_TREE = 100_000
"""The most nodes that `treeify` builds."""


def treeify(circuit: Circuit) -> Circuit:
    """Return the tree with a copy of each node for each path to the output, named as that path.

    As a factored set it has one factor for each path from an input, and a node's parents are orthogonal.

    Returns
    -------
    Circuit

    Raises
    ------
    LimitError
        If the tree would have more than 100,000 nodes.

    Examples
    --------
    >>> C = Circuit({"a": 2}, {"b": lambda a: a, "c": lambda a, b: a & b, "d": lambda b, c: b ^ c})
    >>> list(treeify(C).factors)
    ['a->b->d', 'a->c->d', 'a->b->c->d']
    """
    copies: dict[Any, int] = {}
    for name in circuit.cone([circuit.output]):
        copies[name] = 1 + sum(copies[parent] for parent in set(circuit.parents(name)))
        if copies[name] > MAX_TREE:
            raise LimitError(f"the tree is past the limit of {MAX_TREE:,} nodes; `scrub` does not build it")
    inputs, nodes = {}, {}
    paths = [(circuit.output, circuit.output)]
    for name, path in paths:  # It grows as it is walked.
        above = {parent: f"{parent}->{path}" for parent in circuit.parents(name)}
        paths += above.items()
        if name in circuit.inputs:
            inputs[path] = circuit.inputs[name]
        else:
            nodes[path] = replace(circuit.nodes[name], parents=[above[p] for p in circuit.parents(name)])
    if len({*inputs, *nodes}) < len(paths):
        raise InputError("two paths would have the same name; rename the nodes that print alike or hold '->'")
    return Circuit(inputs, nodes, output=circuit.output)


@dataclass(frozen=True)
class Preservation(Displayable):
    """Where the factored sets of two circuits differ. It is true if they do not.

    Attributes
    ----------
    low_histories, high_histories
        For each aligned high node, its history in each circuit.
    histories
        The high nodes whose low history is not made of the inputs that their high history stands for.
    orthogonality, time
        The pairs that are orthogonal, or the first before the second, in only one circuit, with its name.
    """

    low_histories: Mapping[Any, frozenset[Any]]
    high_histories: Mapping[Any, frozenset[Any]]
    histories: tuple[Any, ...]
    orthogonality: Mapping[tuple[Any, Any], str]
    time: Mapping[tuple[Any, Any], str]

    def __bool__(self) -> bool:
        return not (self.histories or self.orthogonality or self.time)

    def _parts(self) -> Parts:
        lines = [
            f"the history of {name} is {_in_order(self.low_histories[name])} in the low circuit "
            f"and {_in_order(self.high_histories[name])} in the high one"
            for name in self.histories
        ]
        lines += [
            f"{a} is orthogonal to {b} only in the {one} circuit"
            for (a, b), one in self.orthogonality.items()
        ]
        lines += [f"{a} is before {b} only in the {one} circuit" for (a, b), one in self.time.items()]
        return lines or ["histories, orthogonality and time are kept"]


def preserves_structure(
    hypothesis: Hypothesis, *, through_tau: bool = True, time_limit: float | None = None
) -> Preservation:
    """Return whether aligned nodes have the same histories, orthogonality and time in both circuits.

    Low nodes are seen through tau where it is given, or where `causal_abstraction` finds one. Otherwise, and
    without `through_tau`, they are taken whole. The hypothesis's inputs play no part.

    Returns
    -------
    Preservation
        True if nothing differs, and otherwise what does.

    Raises
    ------
    InputError
        If an input of either circuit is real-valued.
    UndecidedError
        Past `time_limit` seconds.

    Examples
    --------
    >>> from factored.gallery.hypotheses import hallucinated
    >>> print(preserves_structure(hallucinated()))
    the history of a is {} in the low circuit and {x} in the high one
    x is orthogonal to a only in the low circuit
    ...
    """
    deadline, alignment = Deadline(time_limit), hypothesis.alignment
    tau = dict(hypothesis.tau) if through_tau else {}
    if through_tau and any(name not in tau for name in hypothesis.middle):
        report = causal_abstraction(hypothesis, patch="aligned", time_limit=time_limit)
        tau |= report.tau if report.outcome is Outcome.ACCEPTED else {}
    views = {
        ("tau of", name): replace(as_node(_total(each)), parents=alignment[name])
        for name, each in tau.items()
    }
    circuit = hypothesis.low.extended(views)
    low, high = {}, {}
    for name, group in alignment.items():
        low[name] = circuit.history(
            [("tau of", name)] if name in tau else list(group), time_limit=deadline.remaining
        )
        high[name] = hypothesis.high.history([name], time_limit=deadline.remaining)
    above = {member: name for name, group in alignment.items() for member in group}

    def one_sided(pairs: Any, holds: Any) -> dict[tuple[Any, Any], str]:
        truths = {(a, b): (holds(low[a], low[b]), holds(high[a], high[b])) for a, b in pairs}
        return {pair: "low" if below else "high" for pair, (below, upper) in truths.items() if below != upper}

    return Preservation(
        low,
        high,
        tuple(
            name
            for name in alignment
            if not low[name] <= above.keys() or {above[i] for i in low[name]} != high[name]
        ),
        one_sided(itertools.combinations(alignment, 2), frozenset.isdisjoint),
        one_sided(itertools.permutations(alignment, 2), frozenset.__lt__),
    )


def _total(tau: Any) -> Any:
    """Let a table pass over the values that it has no entry for, which an inferred one never meets."""
    return (
        (lambda *low: tau.mapping.get(key := tau.key(*low), ("unmapped", key)))
        if isinstance(tau, Tau)
        else tau
    )


def _in_order(names: frozenset[Any]) -> str:
    return braced(sorted(map(str, names)))
