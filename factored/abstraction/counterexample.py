"""Counterexamples, and their replay one case at a time, apart from the batches that found them."""

import math
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.tau import ValueMap, hashable, packed
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import printable
from factored.causal.circuits.nodes import Assignment, reachable

__all__ = ["Case", "Counterexample", "Draw", "alike", "differ", "interchanged", "intervened", "treeified"]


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
    """

    node: Hashable
    reference: Assignment
    other: Assignment | None
    parents: Mapping[Any, "Draw"] = field(repr=False)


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

    def replay(self) -> bool:
        """Run both circuits again from the recorded inputs, and return whether the failure is as stated."""
        for case in self.cases:
            again = _replayed(self.hypothesis, case, self.against_base)
            if not again or not (
                _same(again.low_trace, case.low_trace) and _same(again.high_trace, case.high_trace)
            ):
                return False
        if len(self.cases) == 1:
            return bool(self.distance(*self._found_and_expected()))
        first, second = self.cases
        is_shared = all(map(alike, self._low(first), self._low(second)))
        return is_shared and not alike(first.high_trace[self.node], second.high_trace[self.node], scale=0)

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


def intervened(
    hypothesis: Hypothesis, inputs: Assignment, low: Assignment, high: Assignment, **origin: Any
) -> Case:
    """Return the case in which these low and high nodes are held."""
    low_trace = hypothesis.low.trace({**inputs, **low})
    high_trace = hypothesis.high.trace({**_high_inputs(hypothesis, inputs), **high})
    return Case(inputs, low, high, low_trace, high_trace, **origin)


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
    return intervened(hypothesis, inputs, low, high, sources=sources)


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
        other = low.trace(draw.other) if draw.other is not None else {}
        low_held = {name: other[name] for name in hypothesis.low_parents(draw.node) if name in other}
        for parent in draw.parents.values():
            low_held |= results[parent][0]
        high_held = {name: results[parent][1] for name, parent in draw.parents.items()}
        values = dict(low_held)
        for member in low.in_order(group):
            values[member] = low.apply(member, values)
        results[draw] = {member: values[member] for member in group}, high.apply(draw.node, high_held)
    return intervened(hypothesis, root.reference, low_held, high_held, tree=root)


def differ(first: Any, second: Any, *, scale: float = 1) -> Any:
    """Return, for each row of two arrays, whether they differ by more than floats' rounding. See `alike`."""
    if first.shape != second.shape:
        return np.ones(len(first), np.bool_)
    kinds = first.dtype.kind + second.dtype.kind
    if "f" in kinds and set(kinds) <= set("biuf"):
        is_single = any(array.dtype.kind == "f" and array.itemsize < 8 for array in (first, second))
        rounding = 1e-5 if is_single else 1e-9
        equal = np.isclose(first, second, rtol=rounding, atol=scale * rounding / 1000)
    else:
        equal = first == second
    return ~equal.reshape(len(first), -1).all(axis=1)


def alike(first: Any, second: Any, *, scale: float = 1) -> bool:
    """Return whether two values are equal, up to rounding: at their own size or, near 0, at `scale`."""
    if isinstance(first, np.ndarray | np.generic) or isinstance(second, np.ndarray | np.generic):
        return not differ(np.asarray(first)[None], np.asarray(second)[None], scale=scale)[0]
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        return all(map(partial(alike, scale=scale), first, second))
    if isinstance(first, float) or isinstance(second, float):
        with suppress(TypeError):
            return math.isclose(first, second, rel_tol=1e-9, abs_tol=scale * 1e-12)
    return bool(first == second)


def _replayed(hypothesis: Hypothesis, case: Case, keeps_high: bool) -> Case | None:
    if not case.tree:
        if case.sources:
            return interchanged(hypothesis, case.inputs, case.sources)
        return intervened(hypothesis, case.inputs, case.low_patches, case.high_patches)
    for draw in _parents_first(hypothesis, case.tree) if keeps_high else ():
        here = hypothesis.high.trace(_high_inputs(hypothesis, draw.reference))
        for name, parent in draw.parents.items():
            if not alike(here[name], hypothesis.high.trace(_high_inputs(hypothesis, parent.reference))[name]):
                return None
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


def _same(first: Assignment, second: Assignment) -> bool:
    return first.keys() == second.keys() and all(alike(first[name], second[name]) for name in first)


def _short(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return " ".join(np.array2string(value, precision=3, threshold=6, edgeitems=2).split())
    return str(value) if isinstance(value, Number) else repr(value)


def _assignment(values: Assignment, held: Assignment | tuple[()] = ()) -> str:
    return ", ".join(f"{name}{'*' * (name in held)}={_short(value)}" for name, value in values.items())
