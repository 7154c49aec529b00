"""Reading the inputs of a hypothesis and their weights, in every form that users give them."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located, unknown_name
from factored.causal.circuits.batch import Evaluator
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import NodeColumn
from factored.causal.circuits.prompts import as_array, is_tokenized
from factored.lattice.ground import listed_elements
from factored.sets.probability.probabilities import read_probability

__all__ = ["decoded", "input_columns", "input_values", "joined", "whole_weights"]


def input_columns(circuit: Circuit, inputs: Any) -> dict[Any, NodeColumn]:
    """Encode inputs given as rows, as a mapping of columns, as a data frame or as a tokenizer's output."""
    with located("inputs"):
        if hasattr(inputs, "columns"):
            inputs = {name: inputs[name].to_numpy() for name in inputs.columns}
        elif hasattr(inputs, "__array__") and len(circuit.inputs) == 1:
            inputs = dict.fromkeys(circuit.inputs, inputs)
        elif not isinstance(inputs, Mapping):
            inputs = _transposed(circuit, inputs)
        columns, size = Evaluator(circuit.inputs, circuit.nodes).encode(inputs)
        if not size:
            raise InputError("there are none")
    return {name: columns[name].copy() for name in circuit.inputs}


def input_values(circuit: Circuit, inputs: Any) -> dict[Any, NDArray[Any]]:
    """Return inputs in any form as one array of values for each of the circuit's inputs."""
    return decoded(circuit, input_columns(circuit, inputs))


def decoded(circuit: Circuit, columns: Mapping[Any, NodeColumn]) -> dict[Any, NDArray[Any]]:
    """Return the values that columns of inputs stand for."""
    codecs = Evaluator(circuit.inputs, {}).codecs
    return {name: codecs[name].array(column) for name, column in columns.items()}


def joined(batches: Sequence[Mapping[Any, NDArray[Any]]]) -> dict[Any, NDArray[Any]]:
    """Return batches of inputs, one after the other."""
    for name in batches[0]:
        if len(shapes := {batch[name].shape[1:] for batch in batches}) > 1:
            raise InputError(
                f"input {name!r} has the shape {min(shapes)} in one batch and {max(shapes)} in another"
            )
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _transposed(circuit: Circuit, rows: Any) -> dict[Any, list[Any]]:
    columns: dict[Any, list[Any]] = {name: [] for name in circuit.inputs}
    for number, row in enumerate(listed_elements(as_array(rows) if hasattr(rows, "detach") else rows)):
        if not isinstance(row, Mapping) or (is_tokenized(row) and "input_ids" not in columns):
            values = [row] if len(columns) == 1 else row
            if not isinstance(values, list | tuple | np.ndarray) or len(values) != len(columns):
                raise InputError(f"row {number} is {row!r}, but needs a value for each of {list(columns)}")
            row = dict(zip(columns, values, strict=True))
        if row.keys() != columns.keys():
            for name in row:
                if name not in columns:
                    raise unknown_name(f"input in row {number}:", name, columns)
            raise InputError(f"row {number} has no value for {next(n for n in columns if n not in row)!r}")
        for name, column in columns.items():
            column.append(row[name])
    return columns


def whole_weights(given: Iterable[Any], size: int) -> list[int]:
    """Return whole numbers in the ratio of the weights."""
    if isinstance(given, Mapping | Set | str):
        raise InputError("weights are a list with one number for each input, in the inputs' order")
    weights = list(given) if isinstance(given, np.ndarray) else listed_elements(given)
    if len(weights) != size:
        raise InputError(f"there are {len(weights):,} weights for {size:,} inputs")
    if all(type(weight) is int and weight >= 0 for weight in weights) and any(weights):
        return weights
    shares = []
    for number, weight in enumerate(weights):
        try:
            shares.append(
                Fraction(read_probability(str(weight) if isinstance(weight, float | np.floating) else weight))
            )
        except InputError:
            raise InputError(f"weight {number} is {weight!r}, which is no finite number") from None
        if shares[-1] < 0:
            raise InputError(f"weight {number} is {weight!r}, which is negative")
    if not any(shares):
        raise InputError("every weight is zero")
    denominator = math.lcm(*(int(share.denominator) for share in shares))
    return [int(share.numerator) * (denominator // int(share.denominator)) for share in shares]
