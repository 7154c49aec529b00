"""Reading the models, graphs and Bayesian networks that users give the engine to start from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.databases.language import Language
from factored.databases.model import GridModel, Model
from factored.databases.networks.model import BoundNetwork, NetworkModel
from factored.databases.networks.node import MAX_NODE_CELLS, NetworkNode

__all__ = ["bound_model"]

_KINDS = "a Model, a NetworkModel, a BayesianNetwork, a networkx DiGraph or a list of edges"


def bound_model(model: Any, language: Language) -> GridModel | BoundNetwork:
    """Return what a user gave as a model, matched with a database's variables. No rule is checked.

    A graph stands for the model in which each node has a full row for each joint value of its parents. A
    Bayesian network stands for the one whose rows hold the values of positive probability. In both, a node
    that is no declared variable is hidden. A hidden node of a graph is a bit, and a declared variable that a
    graph lacks has no edges.

    Raises
    ------
    InputError
        If it is none of these, has a cycle, or does not fit the variables.
    """
    if isinstance(model, Model):
        if language.is_listable:
            return model.on_grid(language)
        model = _of_points(model, language.space.domains)
    elif isinstance(model, Mapping):
        model = NetworkModel.from_dict(model)
    elif all(hasattr(model, part) for part in ("domains", "parents", "table")):
        model = _of_tables(model, language.space.domains)
    elif not isinstance(model, NetworkModel):
        model = _of_graph(model, language.space.domains)
    bound: BoundNetwork = model.bound(language)
    return bound


def _of_points(model: Model, domains: Mapping[str, Sequence[Any]]) -> NetworkModel:
    """Return a listed model as a network: the factors are roots, and each variable reads them all."""
    prefix = "factor" + "_" * max(map(len, domains))
    roots = [
        NetworkNode(f"{prefix}{n}", k, (), (tuple(range(k)),))
        for n, k in enumerate(model.factored_set.sizes, 1)
    ]
    outcomes = [model.outcomes[point] for point in np.argsort(model.factored_set.cells)]
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, Mapping) and outcome.keys() >= domains.keys():
            outcomes[number] = [outcome[name] for name in domains]
        elif not isinstance(outcome, tuple | list) or len(outcome) != len(domains):
            raise InputError(f"the outcome {outcome!r:.80} does not give a value to each declared variable")
    nodes = roots.copy()
    for (name, values), column in zip(domains.items(), zip(*outcomes, strict=True), strict=True):
        rows = tuple(zip(_positions(name, column, values)))
        nodes.append(NetworkNode(name, len(values), tuple(root.name for root in roots), rows))
    return NetworkModel(nodes)


def _of_tables(network: Any, domains: Mapping[str, Sequence[Any]]) -> NetworkModel:
    parents, own_values = network.parents, network.domains
    positions = {
        node: _positions(str(node), values, domains[str(node)])
        if str(node) in domains
        else list(range(len(values)))
        for node, values in own_values.items()
    }
    sizes = {node: len(domains.get(str(node), values)) for node, values in own_values.items()}
    nodes = []
    for node in _parents_first(parents):
        family = (*parents[node], node)
        allowed = np.zeros([sizes[member] for member in family], dtype=np.bool_)
        allowed[np.ix_(*map(positions.__getitem__, family))] = network.table(node) != 0
        # A row for a value that the network lacks is never reached.
        rows = tuple(tuple(np.flatnonzero(row).tolist()) or (0,) for row in allowed.reshape(-1, sizes[node]))
        nodes.append(NetworkNode(str(node), sizes[node], tuple(map(str, parents[node])), rows))
    return NetworkModel(nodes)


def _positions(name: str, values: Iterable[Any], declared: Sequence[Any]) -> list[int]:
    """Return where some values stand among the declared ones. The text "1" is taken for the number."""
    places = {str(value): place for place, value in enumerate(declared)}
    places |= {value: place for place, value in enumerate(declared)}
    found = []
    for value in values:
        if (place := places.get(value, places.get(str(value)))) is None:
            with located(f"variable {name!r}"):
                raise unknown_name("value", value, declared)
        found.append(place)
    return found


def _of_graph(graph: Any, domains: Mapping[str, Sequence[Any]]) -> NetworkModel:
    if hasattr(graph, "is_directed"):
        if not graph.is_directed():
            raise InputError("the graph must be directed")
        graph = graph.edges()
    if isinstance(graph, str | bytes) or not isinstance(graph, Iterable):
        raise InputError(f"expected {_KINDS}, not {graph!r:.80}")
    parents: dict[str, set[str]] = {name: set() for name in domains}
    for edge in graph:
        if not isinstance(edge, tuple | list) or len(edge) != 2:
            raise InputError(f"expected {_KINDS}; {edge!r:.80} is no edge (parent, child)")
        parent, child = map(str, edge)
        parents.setdefault(parent, set())
        parents.setdefault(child, set()).add(parent)
    sizes = {name: len(domains[name]) if name in domains else 2 for name in parents}
    nodes = []
    for name in _parents_first(ordered := {name: sorted(parents[name]) for name in sorted(parents)}):
        if (count := math.prod(sizes[parent] for parent in parents[name])) * sizes[name] > MAX_NODE_CELLS:
            raise LimitError(
                f"node {name!r}: its rows times its values are past the limit of {MAX_NODE_CELLS:,}"
            )
        nodes.append(
            NetworkNode(name, sizes[name], tuple(ordered[name]), (tuple(range(sizes[name])),) * count)
        )
    return NetworkModel(nodes)


def _parents_first(parents: Mapping[Any, Iterable[Any]]) -> list[Any]:
    try:
        return list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(f"the graph has a cycle: {' -> '.join(map(repr, error.args[1]))}") from None
