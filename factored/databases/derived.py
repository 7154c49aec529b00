"""Derived variables: the forms in which they are given, and the forms in which they are saved."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.databases.column import Column, checked_value
from factored.databases.expression import Expression
from factored.databases.outcomes import Outcomes, Variable
from factored.databases.space import SampleSpace, checked_name, listed
from factored.lattice.partition import Partition
from factored.sets.construction import argument_axes

__all__ = ["MAX_CELLS", "derive", "saved_form"]


MAX_CELLS = 2**30
"""The most cells in the tables of all derived variables together."""


def derive(space: SampleSpace, definitions: Mapping[str, Any]) -> dict[str, Variable]:
    """Return each derived variable. They may refer to each other in any order."""
    variables = {name: space.coordinate(name) for name in space.domains}
    expressions = _expressions(space, definitions)
    needs = {
        name: [used for used in expression.names if used in definitions and used not in space.domains]
        for name, expression in expressions.items()
    }
    try:
        order = list(TopologicalSorter(dict.fromkeys(definitions, ()) | needs).static_order())
    except CycleError as error:
        cycle = error.args[1]
        raise InputError(
            f"[derived] {cycle[0]}: it is defined by itself: {' <- '.join(cycle[::-1])}"
        ) from None
    derived: dict[str, Variable] = {}
    cells = 0
    for name in order:
        with located(f"[derived] {name}"):
            if name in expressions:
                found = space.evaluate(expressions[name], variables)
            else:
                found = _variable(space, definitions[name])
            derived[name] = replace(found, values=tuple(map(_checked, found.values)))
            variables.setdefault(name, derived[name])
            if (cells := cells + found.table.size) > MAX_CELLS:
                raise LimitError(f"the tables of the variables are past the limit of {MAX_CELLS:,} cells")
    return {name: derived[name] for name in definitions}


def _expressions(space: SampleSpace, definitions: Mapping[str, Any]) -> dict[str, Expression]:
    expressions, known = {}, {**space.domains, **definitions}
    for name, definition in definitions.items():
        with located(f"[derived] {name}"):
            if checked_name(name) in space.domains and not space.is_bare:
                raise InputError("the name is already taken under [variables]")
            if isinstance(definition, str):
                expressions[name] = Expression(definition)
                expressions[name].check_names(known)
    return expressions


def _checked(value: Any) -> Any:
    return tuple(map(_checked, value)) if isinstance(value, tuple | list) else checked_value(value)


def _variable(space: SampleSpace, definition: Any) -> Variable:
    if isinstance(definition, Partition):
        return _variable(space, {"blocks": definition.block_lists()})
    if isinstance(definition, Mapping):
        for key in definition:
            if key not in {"blocks", "values"}:
                raise unknown_name("key", key, ["blocks", "values"])
        blocks = [
            listed(block, "a block, which is a list of outcomes")
            for block in listed(definition.get("blocks"), "blocks = [[outcome, ...], ...]")
        ]
        return space.tabulate(_read_by(space, blocks), partial(_from_blocks, blocks, definition))
    if callable(definition):
        declared = list(space.domains)
        used = [declared[axis] for axis in argument_axes(definition, declared)]
        return space.tabulate(used, partial(_from_function, definition, used))
    labels = listed(definition, "an expression, a list of labels or {blocks = [...]}")
    return space.tabulate(space.domains, partial(_from_labels, labels))


def _from_function(function: Callable[..., Any], used: list[str], outcomes: Outcomes) -> Column:
    arguments = [outcomes.columns[name] for name in used]
    return Column.combine(lambda *values: _checked(function(*values)), arguments, outcomes.size)


def _from_labels(labels: list[Any], outcomes: Outcomes) -> Column:
    if len(labels) != outcomes.size:
        raise InputError(f"there are {len(labels):,} labels for {outcomes.size:,} outcomes")
    return Column.of(map(_checked, labels))


def _read_by(space: SampleSpace, blocks: list[list[Any]]) -> Iterable[str]:
    """Return the declared variables that blocks speak of: all, if they list a whole outcome."""
    members = [member for block in blocks for member in block]
    if not all(isinstance(member, Mapping) for member in members):
        return space.domains
    names = dict.fromkeys(name for member in members for name in member)
    for name in names:
        if name not in space.domains:
            raise unknown_name("variable", name, space.domains)
    return names


def _from_blocks(blocks: list[list[Any]], definition: Mapping[str, Any], space: Outcomes) -> Column:
    values = tuple(map(_checked, listed(definition.get("values", range(len(blocks))), "a list of values")))
    if len(set(values)) != len(values) or len(values) != len(blocks):
        raise InputError(f"the {len(blocks)} blocks need as many distinct values")
    codes = np.full(space.size, -1)
    for code, members in enumerate(blocks):
        if not members:
            raise InputError(f"block {code + 1} is empty")
        for member in members:
            numbers = (
                space.matching(member) if isinstance(member, Mapping) else np.array([space.number(member)])
            )
            if len(taken := numbers[(codes[numbers] >= 0) & (codes[numbers] != code)]):
                raise InputError(f"the outcome {space.describe(taken[0])} is in two blocks")
            codes[numbers] = code
    if codes.min() < 0:
        raise InputError(f"the outcome {space.describe(int(codes.argmin()))} is in no block")
    return Column(values, codes)


def saved_form(space: SampleSpace, definition: Any, variable: Variable) -> Any:
    """Return a definition as plain data whose meaning does not hang on the order of keys."""
    if isinstance(definition, str):
        return definition
    values = [_as_lists(value) for value in variable.values]
    outcomes = space.outcomes(tuple(space.domains) if space.is_bare else variable.scope)
    codes = outcomes.column(variable).codes.tolist()
    if space.is_bare:
        return [values[code] for code in codes]
    blocks: list[list[dict[str, Any]]] = [[] for _ in values]
    for number, code in enumerate(codes):
        blocks[code].append({name: column.at(number) for name, column in outcomes.columns.items()})
    kept = [code for code, block in enumerate(blocks) if block]
    return {"values": [values[code] for code in kept], "blocks": [blocks[code] for code in kept]}


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple) else value
