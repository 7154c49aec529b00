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
from factored.data.rules.adopted import Adopted
from factored.data.rules.jury import Jury
from factored.data.rules.telling import Telling, telling
from factored.data.testing.candidates import CandidateRule
from factored.data.testing.evidence import Decision
from factored.data.variables import Role, TableVariable
from factored.databases.column import spelled
from factored.lattice.ground import Indices, Mask

__all__ = ["state_contexts"]

_MOST_TRACED_CELLS = 2**12
"""Of the columns that one argument reads, if they are more than a family."""


def state_contexts(adopted: Adopted, jury: Jury) -> None:
    """For each source of a column that is orthogonal to its other sources, record which contexts occur."""
    for name, variable in adopted.noises.items():
        column, parents = adopted.variables[name], adopted.named(adopted.nodes[name].parents)
        _state_parents(adopted, jury, column, (*parents, variable))
        for columns, noises in _traced_back(adopted, name):
            if _state_traced(adopted, jury, column, adopted.named(columns), noises):
                break
    noises = list(adopted.noises.values())
    features = [v for v in adopted.variables.values() if v.role is Role.FEATURE and v not in noises]
    for function in [*adopted.functions.values(), *features]:
        if len(function.columns) > 1:
            _state_parents(adopted, jury, function, adopted.named(function.columns))


def _state_parents(
    adopted: Adopted, jury: Jury, reader: TableVariable, sources: Sequence[TableVariable]
) -> None:
    """Record the contexts of each parent, or of the part of it that is read."""
    columns = {name for source in sources for name in source.columns}
    if max(adopted.cells(columns), math.prod(adopted.table.shape(columns))) > MAX_CELLS:
        return
    possible, is_seen = _settings(adopted, jury, reader, sources)
    for axis, parent, rest in _orthogonal_to_rest(adopted, sources):
        found = telling(possible, is_seen, axis) if parent.role is Role.COLUMN else None
        if found is None or (found.is_whole and found.is_always_shown):
            continue
        shown = parent if found.is_whole else _part(adopted, parent, found.classes, reader.name, rest)
        _record(adopted, shown, rest, found)


def _traced_back(adopted: Adopted, name: str) -> Iterator[tuple[list[str], list[TableVariable]]]:
    """Yield a column's sources as ever more of its related parents give way to their own parents and noise.

    Related parents could cancel each other. The noise of one cannot be cancelled by the others, unless they
    descend from it.
    """
    columns, noises, above = set(adopted.nodes[name].parents), [adopted.noises[name]], adopted.above
    for latest in reversed(adopted.nodes):
        others = [above[other] for other in columns - {latest}]
        is_related = any(above[latest] & each for each in others)
        is_last = not any(latest in each for each in others)
        if latest in columns and latest in adopted.noises and is_related and is_last:
            columns = columns - {latest} | set(adopted.nodes[latest].parents)
            noises = [*noises, adopted.noises[latest]]
            if (
                adopted.cells({column for variable in noises for column in variable.columns})
                > _MOST_TRACED_CELLS
            ):
                return
            yield sorted(columns), noises


def _state_traced(
    adopted: Adopted,
    jury: Jury,
    reader: TableVariable,
    columns: Sequence[TableVariable],
    noises: Sequence[TableVariable],
) -> bool:
    """Record the contexts of the sources that are shown whole. Return whether all of the columns are."""
    pairs = [CandidateRule(*pair) for pair in itertools.combinations([*columns, *noises], 2)]
    adopted.record(hearing.finding for hearing in jury.orthogonalities(pairs))
    shown = _record_wholes(adopted, jury, reader, [*columns, *noises])
    if shown.issuperset(columns):
        return True
    if len(columns) == 1 or not all(adopted.orthogonality(c, each) for c in columns for each in noises):
        return False
    joint = noise.joint(adopted.table, [column.name for column in columns], adopted.taken)
    if found := _whole_telling(*_settings(adopted, jury, reader, [joint, *noises]), axis=0):
        adopted.add(joint)
        _record(adopted, joint, noises, found)
    return found is not None


def _record_wholes(
    adopted: Adopted, jury: Jury, reader: TableVariable, sources: Sequence[TableVariable]
) -> set[TableVariable]:
    possible, is_seen = _settings(adopted, jury, reader, sources)
    shown = set()
    for axis, source, rest in _orthogonal_to_rest(adopted, sources):
        if found := _whole_telling(possible, is_seen, axis):
            _record(adopted, source, rest, found)
            shown.add(source)
    return shown


def _whole_telling(possible: Mask, is_seen: Mask, axis: int) -> Telling | None:
    """Each step was seen by itself, so a context need only occur, with two of the source's values."""
    occurs = np.broadcast_to(is_seen.sum(axis=axis, keepdims=True) > 1, is_seen.shape)
    found = telling(possible, occurs, axis)
    return found if found and found.is_whole else None


def _settings(
    adopted: Adopted, jury: Jury, reader: TableVariable, sources: Sequence[TableVariable]
) -> tuple[Mask, Mask]:
    """Return the two arrays that `telling` takes."""
    columns = sorted({column for source in sources for column in source.columns})
    shape = adopted.table.shape(columns)
    settings = tuple(source.on_grid(columns, shape) for source in sources)
    is_seen = np.zeros([len(source.values) for source in sources], dtype=np.bool_)
    np.logical_or.at(is_seen, settings, jury.tester.seen(columns).ravel())
    possible = np.zeros((*is_seen.shape, len(reader.values)), dtype=np.bool_)
    possible[(*settings, reader.on_grid(columns, shape))] = True
    return possible, is_seen


def _record(adopted: Adopted, source: TableVariable, rest: Sequence[TableVariable], found: Telling) -> None:
    for context in found.contexts:
        values = tuple((v.name, spelled(v.values[code])) for v, code in zip(rest, context, strict=True))
        claim = Claim((source.name,), Relation.NOT_ORTHOGONAL, (source.name,), conditions=values)
        adopted.record([Finding(claim, Decision.NOT_ORTHOGONAL, "it differs between such rows")])


def _orthogonal_to_rest(
    adopted: Adopted, sources: Sequence[TableVariable]
) -> Iterator[tuple[int, TableVariable, list[TableVariable]]]:
    for axis, source in enumerate(sources):
        rest = [other for other in sources if other is not source]
        if all(adopted.orthogonality(source, other) for other in rest):
            yield axis, source, rest


def _part(
    adopted: Adopted, column: TableVariable, classes: Indices, reader: str, rest: Sequence[TableVariable]
) -> TableVariable:
    """Return the part of a column that is read, and record the orthogonalities that it inherits."""
    alike = (
        known
        for known in adopted.variables.values()
        if known.role is Role.FOUND
        and known.columns == column.columns
        and np.array_equal(known.codes, classes)
    )
    part = next(alike, None) or noise.part(column, classes, reader, adopted.taken)
    adopted.add(part)
    for other in rest:
        if whole := adopted.orthogonality(column, other):
            adopted.record([replace(whole, claim=CandidateRule(part, other).claim)])
    return part
