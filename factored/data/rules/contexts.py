"""Contexts in which a column shows the value of one of its parents.

Say that X is orthogonal to all else that Y reads, and that for each two values of X some setting of the rest,
a *context*, occurs in which Y tells them apart. Then any factor that can change X can change Y, so that X's
history lies within Y's. The prover draws that conclusion; this module finds the contexts.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from factored.base.claim import Claim, Relation
from factored.data import noise
from factored.data.findings import Finding
from factored.data.fitting.scores import MAX_CELLS
from factored.data.rules.jury import Jury
from factored.data.rules.ledger import Ledger
from factored.data.rules.telling import Reading, reading
from factored.data.testing.candidates import Candidate
from factored.data.testing.evidence import Decision
from factored.data.variables import Role, Variable
from factored.databases.column import spelled
from factored.lattice.ground import Indices, Mask

__all__ = ["state_contexts"]

_MOST_TRACED_CELLS = 2**12
"""Of the columns that one argument reads, if they are more than a family."""


def state_contexts(ledger: Ledger, jury: Jury) -> None:
    """For each source of a column that is orthogonal to its other sources, record which contexts occur."""
    for name, variable in ledger.noises.items():
        column, parents = ledger.variables[name], ledger.named(ledger.nodes[name].parents)
        _state_parents(ledger, jury, column, (*parents, variable))
        for columns, noises in _traced_back(ledger, name):
            if _state_traced(ledger, jury, column, ledger.named(columns), noises):
                break
    noises = list(ledger.noises.values())
    features = [v for v in ledger.variables.values() if v.role is Role.FEATURE and v not in noises]
    for function in [*ledger.functions.values(), *features]:
        if len(function.columns) > 1:
            _state_parents(ledger, jury, function, ledger.named(function.columns))


def _state_parents(ledger: Ledger, jury: Jury, reader: Variable, sources: Sequence[Variable]) -> None:
    """Record the contexts of each parent, or of the part of it that is read."""
    columns = {name for source in sources for name in source.columns}
    if max(ledger.cells(columns), math.prod(ledger.table.shape(columns))) > MAX_CELLS:
        return
    possible, is_seen = _settings(ledger, jury, reader, sources)
    for axis, parent, rest in _orthogonal_to_rest(ledger, sources):
        found = reading(possible, is_seen, axis) if parent.role is Role.COLUMN else None
        if found is None or (found.is_whole and found.is_always_shown):
            continue
        shown = parent if found.is_whole else _part(ledger, parent, found.classes, reader.name, rest)
        _record(ledger, shown, rest, found)


def _traced_back(ledger: Ledger, name: str) -> Iterator[tuple[list[str], list[Variable]]]:
    """Yield a column's sources as ever more of its related parents give way to their own parents and noise.

    Related parents could cancel each other. The noise of one cannot be cancelled by the others, unless they
    descend from it.
    """
    columns, noises, above = set(ledger.nodes[name].parents), [ledger.noises[name]], ledger.above
    for latest in reversed(ledger.nodes):
        others = [above[other] for other in columns - {latest}]
        is_related = any(above[latest] & each for each in others)
        is_last = not any(latest in each for each in others)
        if latest in columns and latest in ledger.noises and is_related and is_last:
            columns = columns - {latest} | set(ledger.nodes[latest].parents)
            noises = [*noises, ledger.noises[latest]]
            if (
                ledger.cells({column for variable in noises for column in variable.columns})
                > _MOST_TRACED_CELLS
            ):
                return
            yield sorted(columns), noises


def _state_traced(
    ledger: Ledger, jury: Jury, reader: Variable, columns: Sequence[Variable], noises: Sequence[Variable]
) -> bool:
    """Record the contexts of the sources that are shown whole. Return whether all of the columns are."""
    pairs = [Candidate(*pair) for pair in itertools.combinations([*columns, *noises], 2)]
    ledger.record(hearing.finding for hearing in jury.orthogonalities(pairs))
    shown = _record_wholes(ledger, jury, reader, [*columns, *noises])
    if shown.issuperset(columns):
        return True
    if len(columns) == 1 or not all(ledger.orthogonality(c, each) for c in columns for each in noises):
        return False
    joint = noise.joint(ledger.table, [column.name for column in columns], ledger.taken)
    if found := _whole_reading(*_settings(ledger, jury, reader, [joint, *noises]), axis=0):
        ledger.add(joint)
        _record(ledger, joint, noises, found)
    return found is not None


def _record_wholes(
    ledger: Ledger, jury: Jury, reader: Variable, sources: Sequence[Variable]
) -> set[Variable]:
    possible, is_seen = _settings(ledger, jury, reader, sources)
    shown = set()
    for axis, source, rest in _orthogonal_to_rest(ledger, sources):
        if found := _whole_reading(possible, is_seen, axis):
            _record(ledger, source, rest, found)
            shown.add(source)
    return shown


def _whole_reading(possible: Mask, is_seen: Mask, axis: int) -> Reading | None:
    """Each step was seen by itself, so a context need only occur, with two of the source's values."""
    occurs = np.broadcast_to(is_seen.sum(axis=axis, keepdims=True) > 1, is_seen.shape)
    found = reading(possible, occurs, axis)
    return found if found and found.is_whole else None


def _settings(ledger: Ledger, jury: Jury, reader: Variable, sources: Sequence[Variable]) -> tuple[Mask, Mask]:
    """Return the two arrays that `reading` takes."""
    columns = sorted({column for source in sources for column in source.columns})
    shape = ledger.table.shape(columns)
    settings = tuple(source.on_grid(columns, shape) for source in sources)
    is_seen = np.zeros([len(source.values) for source in sources], dtype=np.bool_)
    np.logical_or.at(is_seen, settings, jury.tester.seen(columns).ravel())
    possible = np.zeros((*is_seen.shape, len(reader.values)), dtype=np.bool_)
    possible[(*settings, reader.on_grid(columns, shape))] = True
    return possible, is_seen


def _record(ledger: Ledger, source: Variable, rest: Sequence[Variable], found: Reading) -> None:
    for context in found.contexts:
        values = tuple((v.name, spelled(v.values[code])) for v, code in zip(rest, context, strict=True))
        claim = Claim((source.name,), Relation.NOT_ORTHOGONAL, (source.name,), conditions=values)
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
