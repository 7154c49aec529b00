"""Counterexamples, and their replay one case at a time, apart from the batches that found them."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any, Literal

import numpy as np

from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.tau import ValueMap, packed
from factored.base.errors import EvidenceError
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import printable
from factored.causal.circuits.nodes import Assignment, reachable
from factored.causal.circuits.prompts import hashable
from factored.causal.circuits.rounding import Rounding

__all__ = ["Case", "Counterexample", "Draw", "interchanged", "intervened", "treeified"]

_USUAL, _STRICT = Rounding(), Rounding(scale=0)


@dataclass(frozen=True, eq=False)
class Draw:
    """One copy of a high node in the treeified circuit. Equal copies are one object, so it stays small.

    Attributes
    ----------
    reference
        The input drawn for this copy. At an input, it gives the value.
    other
        The input that the unimportant parents are read from, if there are any.
    parents
        The copy of each important parent.
    between
        The unaligned low nodes that are run again too, since high edges stand for paths through them.
    is_cut
        The tree ends here, so the node has the value that it has on `reference`.
    """

    node: Hashable
    reference: Assignment
    other: Assignment | None
    parents: Mapping[Any, "Draw"] = field(repr=False)
    between: tuple[Any, ...] = ()
    is_cut: bool = False


@dataclass(frozen=True)
class Case:
    """One run of both circuits.

    Attributes
    ----------
    inputs
        The base input.
    low_patches, high_patches
        The nodes that are held, and their values.
    low_trace, high_trace
        The value of every node.
    sources, tree
        Where the patches come from: an input for each low node, or the draws of a treeified run.
    """

    inputs: Assignment
    low_patches: Assignment
    high_patches: Assignment
    low_trace: Assignment
    high_trace: Assignment
    sources: Mapping[Any, Assignment] = field(default_factory=dict)
    tree: Draw | None = None

    def __str__(self) -> str:
        lines = [f"input {_assignment(self.inputs)}"]
        lines += [f"patch {name} from {_assignment(source)}" for name, source in self.sources.items()]
        if self.tree:
            lines += [f"rerun {n} from {_assignment(d.reference)}" for n, d in self.tree.parents.items()]
            lines += [f"read the unimportant parents from {_assignment(o)}" for o in [self.tree.other] if o]
        lines.append(f"low:  {_assignment(self.low_trace, self.low_patches)}")
        lines.append(f"high: {_assignment(self.high_trace, self.high_patches)}")
        return "\n".join(map(printable, lines))


@dataclass(frozen=True)
class Counterexample(Displayable):
    """Why a hypothesis fails at a high node.

    With one case, the low value there (under `tau`) is not the one expected. With two, the same low value
    meets two high values, so that no tau exists.

    Attributes
    ----------
    against_base
        The value expected is the low circuit's own on the base input, as in scrubbing, not the high one.
    """

    node: Hashable
    cases: tuple[Case, ...]
    hypothesis: Hypothesis = field(repr=False)
    distance: Callable[..., Any] = field(repr=False)
    tau: ValueMap | None = field(default=None, repr=False)
    against_base: bool = False

    @property
    def shows_a_failure(self) -> bool:
        """Whether the recorded traces are at odds with the hypothesis. `replay` checks the traces too."""
        if len(self.cases) == 1:
            return bool(self.distance(*self._found_and_expected()))
        first, second = self.cases
        is_shared = all(map(_USUAL.alike, self._low(first), self._low(second)))
        return is_shared and not _STRICT.alike(first.high_trace[self.node], second.high_trace[self.node])

    def replay(self) -> Literal[True]:
        """Run both circuits again from the recorded inputs, and check that the failure is as stated.

        Returns
        -------
        bool
            Always true, so that it can stand in an ``assert``.

        Raises
        ------
        EvidenceError
            If a case is not one that the method allows, a trace does not come back, or nothing fails.
        """
        for number, case in enumerate(self.cases, 1):
            again = _replayed(self.hypothesis, case, self.against_base)
            for level, recorded, rerun in (
                ("low", case.low_trace, again.low_trace),
                ("high", case.high_trace, again.high_trace),
            ):
                for name, value in rerun.items():
                    if name not in recorded or not _USUAL.alike(recorded[name], value):
                        raise EvidenceError(
                            f"case {number}: the {level} node {name!r} is {_short(value)} when run again, "
                            f"but {_short(recorded.get(name))} in the record"
                        )
        if not self.shows_a_failure:
            raise EvidenceError(f"the cases show no failure at {self.node!r}")
        return True

    def _parts(self) -> Parts:
        if len(self.cases) == 1:
            found, expected = map(_short, self._found_and_expected())
            claim = f"the low circuit gives {found} where {expected} is expected"
        else:
            first, second = (_short(case.high_trace[self.node]) for case in self.cases)
            low = _short(packed(*self._low(self.cases[0])))
            claim = f"no tau can take the low value {low} to both {first} and {second}"
        rows = [
            ("" if i else f"case {number}", line)
            for number, case in enumerate(self.cases, 1)
            for i, line in enumerate(str(case).splitlines())
        ]
        held = " (* marks a held node)" if any(case.low_patches for case in self.cases) else ""
        return f"at {self.node}, {claim}{held}:", Cells([], rows, indent=2)

    def _low(self, case: Case) -> list[Any]:
        return [case.low_trace[member] for member in self.hypothesis.alignment[self.node]]

    def _found_and_expected(self) -> tuple[Any, Any]:
        case, low = self.cases[0], self.hypothesis.low
        found = (self.tau or packed)(*self._low(case))
        return found, low.trace(case.inputs)[low.output] if self.against_base else case.high_trace[self.node]


def intervened(hypothesis: Hypothesis, inputs: Assignment, low: Assignment, high: Assignment) -> Case:
    """Return the case in which these low and high nodes are held."""
    low_trace = hypothesis.low.trace({**inputs, **low})
    high_trace = hypothesis.high.trace({**_high_inputs(hypothesis, inputs), **high})
    return Case(inputs, low, high, low_trace, high_trace)


def interchanged(hypothesis: Hypothesis, inputs: Assignment, sources: Mapping[Any, Assignment]) -> Case:
    """Return the case in which low nodes, and the high nodes above them, have their values on `sources`."""
    distinct = {id(source): source for source in sources.values()}
    runs = {key: intervened(hypothesis, source, {}, {}) for key, source in distinct.items()}
    low = {name: runs[id(source)].low_trace[name] for name, source in sources.items()}
    high = {
        name: runs[id(sources[group[0]])].high_trace[name]
        for name, group in hypothesis.alignment.items()
        if group[0] in sources
    }
    return replace(intervened(hypothesis, inputs, low, high), sources=sources)


def treeified(hypothesis: Hypothesis, root: Draw) -> Case:
    """Return the case in which the parents of a node have the values that their own subtrees give them."""
    low, high = hypothesis.low, hypothesis.high
    results: dict[Draw, tuple[dict[Any, Any], Any]] = {}
    for draw in _parents_first(hypothesis, root):
        group = hypothesis.alignment[draw.node]
        if draw.node in high.inputs:
            high_value = _high_inputs(hypothesis, draw.reference)[draw.node]
            results[draw] = {member: draw.reference[member] for member in group}, high_value
            continue
        if draw.is_cut:
            run = intervened(hypothesis, draw.reference, {}, {})
            results[draw] = {member: run.low_trace[member] for member in group}, run.high_trace[draw.node]
            continue
        computed = low.in_order({*group, *draw.between})
        read = [parent for member in computed for parent in low.parents(member) if parent not in computed]
        other = low.trace(draw.other) if draw.other is not None else {}
        low_held = {name: other[name] for name in read if name in other}
        for parent in draw.parents.values():
            low_held |= results[parent][0]
        high_held = {name: results[parent][1] for name, parent in draw.parents.items()}
        values = dict(low_held)
        for member in computed:
            values[member] = low.apply(member, values)
        results[draw] = {member: values[member] for member in group}, high.apply(draw.node, high_held)
    return replace(intervened(hypothesis, root.reference, low_held, high_held), tree=root)


def _replayed(hypothesis: Hypothesis, case: Case, keeps_high: bool) -> Case:
    if not case.tree:
        if case.sources:
            return interchanged(hypothesis, case.inputs, case.sources)
        return intervened(hypothesis, case.inputs, case.low_patches, case.high_patches)
    for draw in _parents_first(hypothesis, case.tree) if keeps_high else ():
        here = hypothesis.high.trace(_high_inputs(hypothesis, draw.reference))
        for name, parent in draw.parents.items():
            there = hypothesis.high.trace(_high_inputs(hypothesis, parent.reference))
            if not _USUAL.alike(here[name], there[name]):
                raise EvidenceError(f"{name!r} is rerun on an input that gives it another high value")
    return treeified(hypothesis, case.tree)


def _parents_first(hypothesis: Hypothesis, root: Draw) -> list[Draw]:
    places = {name: place for place, name in enumerate(hypothesis.high.names)}
    return sorted(reachable([root], lambda draw: draw.parents.values()), key=lambda draw: places[draw.node])


def _high_inputs(hypothesis: Hypothesis, inputs: Assignment) -> dict[Any, Any]:
    values = {}
    for name, domain in hypothesis.high.inputs.items():
        value = hypothesis.tau.get(name, packed)(*(inputs[member] for member in hypothesis.alignment[name]))
        values[name] = value if domain is None else domain[domain.index(hashable(value))]
    return values


def _short(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return " ".join(np.array2string(value, precision=3, threshold=6, edgeitems=2).split())
    return str(value) if isinstance(value, Number) else repr(value)


def _assignment(values: Assignment, held: Assignment | tuple[()] = ()) -> str:
    return ", ".join(f"{name}{'*' if name in held else ''}={_short(value)}" for name, value in values.items())
