"""The coarsest exact abstraction of a circuit, node for node."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.tau import RealTau, Tau
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.batch import Evaluator, grid
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import NodeColumn, row_labels
from factored.causal.circuits.nodes import MAX_TABLE, Node
from factored.causal.circuits.prompts import hashable
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions
from factored.lattice.partition import Partition

__all__ = ["coarsest_abstraction"]


@dataclass(frozen=True)
class _NodeTable:
    """A node's values and, unless it is an input, its function with an axis for each distinct parent."""

    values: Sequence[Any]
    column: NodeColumn
    parents: Sequence[Any]
    table: Indices


def coarsest_abstraction(circuit: Circuit) -> Hypothesis:
    """Return the exact abstraction, node for node, that keeps the least: every other one refines its tau.

    From the output down, two values of a node stay apart only if some child can tell them apart. Nodes and
    edges that then carry nothing are dropped. Each block is named by its first value or, at a real-valued
    node, by its number. The cost is a few passes over each node's table.

    Parameters
    ----------
    circuit
        Its inputs are finite. A real-valued node then has finitely many values too.

    Returns
    -------
    Hypothesis
        With `circuit` as the low circuit, and a tau for each high node but the output.

    Raises
    ------
    InputError
        If an input is real-valued, or a node's parents have more than 2^22 joint values.

    Examples
    --------
    >>> C = Circuit({"x": 4, "y": 2}, {"sum": lambda x, y: x + 2 * y, "odd": lambda sum: sum % 2})
    >>> found = coarsest_abstraction(C)
    >>> print(found.high.names, found.tau["sum"].partition)
    ('x', 'sum', 'odd') {{0, 2, 4}, {1, 3, 5}}
    """
    if not isinstance(circuit, Circuit):
        raise InputError(f"expected a Circuit, not {type(circuit).__name__}")
    output, listed = circuit.output, _listed(circuit)
    blocks = {output: Partition.discrete(len(listed[output].values))}
    inputs: dict[Any, Any] = {}
    nodes: dict[Any, Node] = {}
    tau: dict[Any, Tau] = {}
    # For each node, the position of the first low value that each high value stands for.
    positions: dict[Any, dict[Any, int]] = {}
    for name, node in reversed(listed.items()):
        if name not in blocks:
            continue
        labels, is_real = blocks[name].labels, circuit.is_real(name) and name != output
        firsts = first_positions(labels).tolist()
        kept = list(range(len(firsts))) if is_real else [node.values[first] for first in firsts]
        positions[name] = dict(zip(kept, firsts, strict=True))
        if name != output:
            entries = {value: kept[label] for value, label in zip(node.values, labels, strict=True)}
            tau[name] = (RealTau if is_real else Tau).from_mapping(entries)
        if name in circuit.inputs:
            inputs[name] = kept
            continue
        table, read = labels[node.table], []
        for axis, parent in enumerate(node.parents):
            slices = np.moveaxis(table, axis, 0).reshape(table.shape[axis], -1)
            if len(needed := Partition.from_labels(row_labels([slices], len(slices)))) > 1:
                blocks[parent] = blocks.get(parent, needed).common_refinement(needed)
                read.append(parent)
        on_read = table[tuple(slice(None) if parent in read else 0 for parent in node.parents)]
        nodes[name] = Node(partial(_coarse_value, kept, on_read, read, positions), read, kept)
    high = Circuit(dict(reversed(inputs.items())), dict(reversed(nodes.items())), output=output)
    return Hypothesis(circuit, high, tau=tau)


def _listed(circuit: Circuit) -> dict[Any, _NodeTable]:
    """List the output and all that it reads, parents first."""
    evaluator = Evaluator(circuit.inputs, circuit.nodes)
    listed: dict[Any, _NodeTable] = {}
    after_real: set[Hashable] = set()
    for name in circuit.cone([circuit.output]):
        codec, parents = evaluator.codecs[name], list(dict.fromkeys(circuit.parents(name)))
        shape = [len(listed[parent].values) for parent in parents]
        if name in circuit.inputs or not (codec.real or after_real.intersection(parents)):
            values: Sequence[Any] = circuit.domain(name)
            axes = dict(zip(parents, np.indices(shape, sparse=True), strict=True))
            table = (
                circuit.table(name)[tuple(map(axes.get, circuit.parents(name)))]
                if name in circuit.nodes
                else 0
            )
            listed[name] = _NodeTable(values, codec.encode(values), parents, np.asarray(table))
            continue
        after_real.add(name)
        if (size := math.prod(shape)) > MAX_TABLE:
            raise LimitError(
                f"node {name!r}: its parents have {size:,} joint values, past the limit of {MAX_TABLE:,}"
            )
        cells = {
            parent: listed[parent].column[axis] for parent, axis in zip(parents, grid(shape), strict=True)
        }
        column = evaluator.apply(name, cells, size)
        labels = row_labels([codec.labels(column)], size)
        distinct = column[first_positions(labels)]
        listed[name] = _NodeTable(
            list(map(hashable, codec.decode(distinct))), distinct, parents, labels.reshape(shape)
        )
    return listed


def _coarse_value(
    kept: Sequence[Any], table: Indices, read: Sequence[Any], positions: Mapping[Any, Any], *values: Any
) -> Any:
    return kept[table[tuple(positions[parent][value] for parent, value in zip(read, values, strict=True))]]
