"""The parts of a Bayesian network, read from other kinds of model."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located, unknown_name
from factored.causal.networks.tables import domain_of, position_of, read_table
from factored.sets.probability.tables import WeightTable, check_size

if TYPE_CHECKING:
    from factored.causal.circuits.circuit import Circuit

__all__ = ["NetworkParts", "read_circuit", "read_pgmpy"]

PGMPY_TOLERANCE = 0.01


class NetworkParts(NamedTuple):
    """The arguments of `BayesianNetwork`."""

    variables: dict[Any, Any]
    parents: dict[Any, Any]
    tables: dict[Any, Any]


def read_pgmpy(model: Any) -> NetworkParts:
    """Return the parts of a pgmpy model. Values are matched by name, whatever order each table lists."""
    if not all(hasattr(model, name) for name in ("nodes", "predecessors", "get_cpds")):
        raise InputError(f"expected a pgmpy DiscreteBayesianNetwork, not {type(model).__name__}")
    cpds = {cpd.variable: cpd for cpd in model.get_cpds()}
    parts = NetworkParts({}, {}, {})
    for node in model.nodes():
        if not hasattr(cpds.get(node), "state_names"):
            raise InputError(f"node {node!r} has no TabularCPD")
        parts.variables[node] = list(cpds[node].state_names.get(node, range(len(cpds[node].values))))
    for node in parts.variables:
        with located(f"node {node!r}"):
            cpd = cpds[node]
            parents = parts.parents[node] = list(cpd.variables[1:])
            if set(parents) != set(in_graph := list(model.predecessors(node))):
                raise InputError(f"its table is given {parents}, but its parents are {in_graph}")
            table = np.moveaxis(np.asarray(cpd.values, dtype=float), 0, -1)
            for axis, parent in enumerate(parents):
                places = _places(
                    parent, parts.variables[parent], cpd.state_names.get(parent), table.shape[axis]
                )
                table = table.take(places, axis)
            if not np.allclose(table.sum(axis=-1), 1, atol=PGMPY_TOLERANCE):
                raise InputError(f"a distribution in its table misses 1 by more than {PGMPY_TOLERANCE}")
            parts.tables[node] = table
    return parts


def _places(parent: Any, values: Sequence[Any], names: Sequence[Any] | None, size: int) -> Sequence[int]:
    """Return where each of a parent's values stands in a child's table, which calls them `names`."""
    if size != len(values):
        raise InputError(f"its table has {size} values for {parent!r}, not {len(values)}")
    # With no names for the parent, or only the numbers that pgmpy fills in, a table follows its order.
    if names is None or (list(names) == list(range(size)) and set(names).isdisjoint(values)):
        return range(size)
    listed = domain_of(names)
    return [position_of(parent, value, listed) for value in values]


def read_circuit(circuit: "Circuit", noise: Mapping[Any, Any], inputs: Mapping[Any, Any]) -> NetworkParts:
    """Return the parts of a circuit's network. Rows are weights, still to be scaled to sum to 1."""
    chances = _input_tables(circuit, noise, inputs)
    reads = {node: list(dict.fromkeys(circuit.parents(node))) for node in circuit.nodes}
    readers = Counter(parent for parents in reads.values() for parent in parents)
    private = {name for name in noise if readers[name] <= 1}
    parts = NetworkParts(
        {name: circuit.domain(name) for name in circuit.names if name not in private}, {}, {}
    )
    parts.tables.update({name: table.weights for name, table in chances.items() if name not in private})
    for node, read in reads.items():
        parents = parts.parents[node] = [parent for parent in read if parent not in private]
        summed = {name: chances[name] for name in read if name in private}
        parts.tables[node] = _pushed_forward(circuit, node, parents, summed)
    return parts


def _input_tables(
    circuit: "Circuit", noise: Mapping[Any, Any], inputs: Mapping[Any, Any]
) -> dict[Any, WeightTable]:
    from factored.causal.circuits.circuit import Circuit

    if not isinstance(circuit, Circuit):
        raise InputError(f"expected a Circuit, not {type(circuit).__name__}")
    if not (isinstance(noise, Mapping) and isinstance(inputs, Mapping)):
        raise InputError("noise and inputs are mappings from the circuit's inputs to their distributions")
    rows, tables = {**noise, **inputs}, {}
    for name in rows:
        if name not in circuit.inputs:
            raise unknown_name("input", name, circuit.inputs)
    for name in circuit.inputs:
        domain = domain_of(circuit.domain(name))
        with located(f"input {name!r}"):
            if (name in noise) == (name in inputs):
                raise InputError("give it one distribution, either in noise= or in inputs=")
            tables[name] = read_table(rows[name], name, {name: domain}, normalize=False)
    exact = all(table.exact for table in tables.values())
    return tables if exact else {name: table.as_floats() for name, table in tables.items()}


def _pushed_forward(
    circuit: "Circuit", node: Any, parents: Sequence[Any], summed: Mapping[Any, WeightTable]
) -> NDArray[Any]:
    """Return the weight of each value of `node`, with a row for each joint value of `parents`."""
    function, size = circuit.table(node), len(circuit.domain(node))
    shape = [len(circuit.domain(name)) for name in (*parents, *summed)]
    check_size(f"the table of {node!r}", [*shape[: len(parents)], size])
    grids = dict(zip([*parents, *summed], np.indices(shape, sparse=True), strict=True))
    rows = math.prod(shape[: len(parents)])
    images = np.reshape(function[tuple(grids[parent] for parent in circuit.parents(node))], (rows, -1))
    chances = np.ones(1, dtype=object if all(table.exact for table in summed.values()) else float)
    for table in summed.values():
        chances = np.outer(chances, table.weights).ravel()
    weights = np.zeros((rows, size), dtype=chances.dtype)
    np.add.at(weights, (np.arange(rows)[:, None], images), np.broadcast_to(chances, images.shape))
    return weights
