"""Reading conditional probability tables from what users write."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located, unknown_name
from factored.lattice.ground import read_domain
from factored.sets.construction import argument_axes
from factored.sets.probability.probabilities import read_probability
from factored.sets.probability.tables import WeightTable, check_size

__all__ = ["Domain", "domain_of", "position_of", "read_table"]

Domain: TypeAlias = dict[Any, int]
"""The values of a node, in order, each with its position."""

MAX_VALUES = 2**22
ROW_TOLERANCE = 1e-6


def domain_of(values: Any) -> Domain:
    """Return the domain given as a size or as a list of distinct values."""
    if isinstance(values, set | frozenset):
        raise InputError("give the values as a list and not as a set, since their order is that of the table")
    return {value: position for position, value in enumerate(read_domain(values, limit=MAX_VALUES))}


def position_of(node: object, value: object, domain: Domain) -> int:
    """Return where `value` stands among the values of `node`."""
    try:
        return domain[value]
    except (KeyError, TypeError):
        raise unknown_name(f"value of {node!r}:", value, domain) from None


def read_table(given: Any, node: object, domains: Mapping[Any, Domain], *, normalize: bool) -> WeightTable:
    """Return the table of `node`. `domains` holds its parents, in order, and then the node itself."""
    shape = tuple(map(len, domains.values()))
    check_size("the table", shape)
    parents = {name: domain for name, domain in domains.items() if name != node}
    given = _by_label(given)
    if callable(given) or isinstance(given, Mapping):
        rows = []
        for setting, row in zip(_settings(parents), _given_rows(given, parents), strict=True):
            with located(_row_name(parents, setting)):
                rows.append(_listed_row(row, node, domains[node]))
        cells = np.array(rows, dtype=object)
    else:
        cells = given if isinstance(given, np.ndarray) else np.array(given, dtype=object)
        if cells.shape not in (shape, (math.prod(shape[:-1]), shape[-1])):
            axes = ", ".join(map(str, domains))
            raise InputError(f"the table has shape {cells.shape}; it needs {shape}, with axes ({axes})")
    numbers = _numbers(cells).reshape(-1, shape[-1])
    with np.errstate(invalid="ignore", over="ignore"):
        totals = numbers.sum(axis=1)
    slack = ROW_TOLERANCE if numbers.dtype.kind == "f" else 0
    sums_well = (totals > 0) & (totals < math.inf) if normalize else abs(totals - 1) <= slack
    if not (good := sums_well & (numbers >= 0).all(axis=1)).all():
        bad = int(good.argmin())
        row_name = _row_name(parents, next(itertools.islice(_settings(parents), bad, None)))
        if (least := numbers[bad].min()) < 0:
            raise InputError(f"{row_name} has the negative entry {least}")
        raise InputError(f"{row_name} sums to {totals[bad]}" + ("" if normalize else ", not 1"))
    if numbers.dtype.kind == "f":
        return WeightTable((numbers / totals[:, None]).reshape(shape))
    return WeightTable.of_fractions(
        (numbers / totals[:, None] if normalize else numbers).ravel().tolist(), shape
    )


def _by_label(given: Any) -> Any:
    """Return a pandas series or frame as a mapping, since its labels and not its order give its meaning."""
    if not hasattr(given, "iloc"):
        return given
    if not all(labels.is_unique for labels in given.axes):
        raise InputError("a label of the series or frame is given more than once")
    return given.to_dict() if given.ndim == 1 else given.to_dict("index")


def _settings(parents: Mapping[Any, Domain]) -> "itertools.product[tuple[Any, ...]]":
    return itertools.product(*parents.values())


def _row_name(parents: Mapping[Any, Domain], setting: Sequence[Any]) -> str:
    values = ", ".join(f"{name}={value!r}" for name, value in zip(parents, setting, strict=True))
    return f"the row for {values}" if parents else "the distribution"


def _given_rows(given: Any, parents: Mapping[Any, Domain]) -> list[Any]:
    if callable(given):
        axes = argument_axes(given, list(parents))
        return [given(*(setting[axis] for axis in axes)) for setting in _settings(parents)]
    if not parents:
        return [given]
    rows = {}
    for key, row in given.items():
        is_bare = len(parents) == 1 and (not isinstance(key, tuple) or key in next(iter(parents.values())))
        setting = (key,) if is_bare else key
        if not isinstance(setting, tuple) or len(setting) != len(parents):
            raise InputError(f"the key {key!r} must hold one value for each of the parents {tuple(parents)}")
        for (name, domain), value in zip(parents.items(), setting, strict=True):
            position_of(name, value, domain)
        if setting in rows:
            raise InputError(f"{_row_name(parents, setting)} is given more than once")
        rows[setting] = row
    try:
        return [rows[setting] for setting in _settings(parents)]
    except KeyError as error:
        raise InputError(f"{_row_name(parents, error.args[0])} is missing") from None


def _listed_row(row: Any, node: object, domain: Domain) -> list[Any]:
    if isinstance(row := _by_label(row), Mapping):
        for value in row:
            position_of(node, value, domain)
        row = [row.get(value, 0) for value in domain]
    cells = np.array(row, dtype=object)
    if cells.shape != (len(domain),):
        raise InputError(f"expected a probability for each of {len(domain)} values, not {row!r}")
    return list(cells)


def _numbers(cells: NDArray[Any]) -> NDArray[Any]:
    """Return the cells as floats if any is one, and otherwise as fractions."""
    if cells.dtype.kind == "f":
        return np.asarray(cells, dtype=float)
    numbers = [cell if type(cell) is float else read_probability(cell) for cell in cells.ravel().tolist()]
    try:
        return np.array(numbers, dtype=float if any(type(number) is float for number in numbers) else object)
    except OverflowError:
        raise InputError("an entry is too large for a table of floats") from None
