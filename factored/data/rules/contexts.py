"""Contexts in which a column shows the value of one of its parents.

Say that X is orthogonal to all else that Y reads, and that for each two values of X some setting of the rest,
a *context*, occurs in which Y tells them apart. Then any factor that can change X can change Y, so that X's
history lies within Y's. The prover draws that conclusion; this module finds the contexts.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factored.base.claim import Claim, Relation
from factored.data import noise
from factored.data.findings import Finding
from factored.data.rules.jury import Jury
from factored.data.rules.ledger import Ledger
from factored.data.testing.candidates import Candidate
from factored.data.testing.evidence import Decision
from factored.data.variables import Role, Variable
from factored.databases.column import spelled
from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import encode

__all__ = ["Reading", "reading", "state_contexts"]

_MOST_CELLS = 2**12
"""Of the columns that one argument reads."""
_MOST_COMPARISONS = 2**24


def state_contexts(ledger: Ledger, jury: Jury) -> None:
    """For each source of a column that is orthogonal to its other sources, record which contexts occur."""
    for name, variable in ledger.noises.items():
        parents = ledger.nodes[name].parents
        _state(ledger, jury, ledger.variables[name], (*ledger.named(parents), variable), is_direct=True)
        if sources := _orthogonal_sources(ledger, name):
            pairs = [Candidate(*pair) for pair in itertools.combinations(sources, 2)]
            ledger.record(hearing.finding for hearing in jury.orthogonalities(pairs))
            _state(ledger, jury, ledger.variables[name], sources, is_direct=False)
    features = (
        v for v in ledger.variables.values() if v.role is Role.FEATURE and v not in ledger.noises.values()
    )
    for function in [*ledger.functions.values(), *features]:
        if len(function.columns) > 1:
            _state(ledger, jury, function, ledger.named(function.columns), is_direct=True)


def _orthogonal_sources(ledger: Ledger, name: str) -> tuple[Variable, ...]:
    """Trace a column's related parents back, through their noise, to columns that share no ancestor."""
    columns, noises = set(ledger.nodes[name].parents), [ledger.noises[name]]
    for latest in reversed(ledger.nodes):
        if latest in columns and any(
            ledger.above[latest] & ledger.above[other] for other in columns - {latest}
        ):
            if latest not in ledger.noises:
                return ()
            columns = columns - {latest} | set(ledger.nodes[latest].parents)
            noises.append(ledger.noises[latest])
    is_small = ledger.cells({column for variable in noises for column in variable.columns}) <= _MOST_CELLS
    return (*ledger.named(sorted(columns)), *noises) if len(noises) > 1 and is_small else ()


def _state(
    ledger: Ledger, jury: Jury, reader: Variable, sources: Sequence[Variable], *, is_direct: bool
) -> None:
    """Record the contexts of each source. `is_direct` says that they are the reader's parents and noise."""
    columns = sorted({column for source in sources for column in source.columns})
    shape = ledger.table.shape(columns)
    if math.prod(shape) > _MOST_CELLS:
        return
    settings = tuple(source.on_grid(columns, shape) for source in sources)
    is_seen = np.zeros([len(source.values) for source in sources], dtype=np.bool_)
    np.logical_or.at(is_seen, settings, jury.tester.seen(columns).ravel())
    possible = np.zeros((*is_seen.shape, len(reader.values)), dtype=np.bool_)
    possible[(*settings, reader.on_grid(columns, shape))] = True
    for axis, source, rest in _orthogonal_to_rest(ledger, sources):
        if is_direct and source.role is not Role.COLUMN:
            continue
        found = reading(possible, is_seen, axis)
        is_whole = found is not None and found.classes.max() + 1 == len(found.classes)
        if found is None or (is_direct and is_whole and found.is_always_shown) or not (is_direct or is_whole):
            continue
        shown = source if is_whole else _part(ledger, source, found.classes, reader.name, rest)
        for context in found.contexts:
            values = tuple((v.name, spelled(v.values[code])) for v, code in zip(rest, context, strict=True))
            claim = Claim((shown.name,), Relation.NOT_ORTHOGONAL, (shown.name,), conditions=values)
            ledger.record([Finding(claim, Decision.NOT_ORTHOGONAL, "it differs between such rows")])


def _orthogonal_to_rest(
    ledger: Ledger, sources: Sequence[Variable]
) -> Iterator[tuple[int, Variable, list[Variable]]]:
    for axis, source in enumerate(sources):
        rest = [other for other in sources if other is not source]
        if all(ledger.orthogonality(source, other) for other in rest):
            yield axis, source, rest


def _part(
    ledger: Ledger, column: Variable, classes: Indices, reader: str, rest: Sequence[Variable]
) -> Variable:
    """Return the part of a column that is read, and record the orthogonalities that it inherits."""
    alike = (
        known
        for known in ledger.variables.values()
        if known.role is Role.FOUND
        and known.columns == column.columns
        and np.array_equal(known.codes, classes)
    )
    part = next(alike, None) or noise.part(column, classes, reader, ledger.taken)
    ledger.add(part)
    for other in rest:
        if whole := ledger.orthogonality(column, other):
            ledger.record([replace(whole, claim=Candidate(part, other).claim)])
    return part


class Reading(NamedTuple):
    """How a column reads one of its sources.

    Attributes
    ----------
    classes
        A label for each of the source's values. Values that no context tells apart share one.
    contexts
        Few contexts that tell all classes apart, each a position along the other axes.
    is_always_shown
        Whether every context does. The source is then a function of the column and the context.
    """

    classes: Indices
    contexts: list[tuple[int, ...]]
    is_always_shown: bool


def reading(possible: Mask, is_seen: Mask, axis: int) -> Reading | None:
    """Return how a column reads the source along `axis`, or None if the rows do not show it.

    `is_seen` says which settings of the sources some row has. `possible` has one more axis,
    and says which of the column's values go with each setting.
    """
    size, others = possible.shape[axis], is_seen.shape[:axis] + is_seen.shape[axis + 1 :]
    if possible.size * size > _MOST_COMPARISONS:
        return None
    values = np.moveaxis(possible, axis, -2).reshape(-1, size, possible.shape[-1])
    seen = np.moveaxis(is_seen, axis, -1).reshape(-1, size)
    apart = ~(values @ values.transpose(0, 2, 1))
    classes = encode(values[:, value].tobytes() for value in range(size))
    left = classes[:, None] != classes
    if not left.any():
        return None
    is_always_shown = bool(apart[:, left].all())
    shown, contexts = apart & seen[:, :, None] & seen[:, None, :], []
    while left.any():
        gains = shown[:, left].sum(axis=1)
        if not gains.any():
            return None
        left &= ~shown[gains.argmax()]
        contexts.append(tuple(map(int, np.unravel_index(gains.argmax(), others))))
    return Reading(classes, contexts, is_always_shown)
