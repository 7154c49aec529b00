"""The network that fits a table best."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from factored.base.html import Displayable, Parts
from factored.base.statement import quoted
from factored.data import noise
from factored.data.fitting.counting import members
from factored.data.fitting.kinds import PLAIN, NodeKind, function_values
from factored.data.fitting.scores import Scores
from factored.data.fitting.search import Found
from factored.data.reading.table import Table
from factored.data.variables import Role, TableVariable, unused_name
from factored.databases.column import spelled
from factored.databases.networks.equations import equation
from factored.databases.networks.model import NetworkModel
from factored.databases.networks.node import NetworkNode
from factored.lattice.ground import Indices, Mask
from factored.lattice.labels import canonical

if TYPE_CHECKING:
    import networkx as nx

    from factored.causal.networks.network import BayesianNetwork
from factored.lattice.ground import Floats

__all__ = ["CAVEAT", "Fit", "FittedNode", "fitted_nodes"]

CAVEAT = "It is one model among many, and its arrows are not findings."

_KIND_NAMES = {kind: kind.name.lower() for kind in NodeKind} | dict.fromkeys(PLAIN, "table")
_MOST_CHANCES_SHOWN = 6
_LONGEST_FORMULA = 70


@dataclass(frozen=True, eq=False)
class FittedNode:
    """A column, with how the fit explains it.

    Attributes
    ----------
    counts
        With an axis for each parent, and a last one for the column.
    noise
        The variable that is independent of the parents, if the kind has one.
    summary
        The function of the parents on which the rows hang, if the kind has one.
    """

    name: str
    parents: tuple[str, ...]
    kind: NodeKind
    counts: Floats = field(repr=False)
    noise: TableVariable | None = None
    summary: TableVariable | None = None

    def laid_out(self, variable: TableVariable) -> Indices:
        """Return the codes of a function of the family, with the axes of `counts`."""
        return np.moveaxis(variable.codes, variable.columns.index(self.name), -1)

    def noise_counts(self, variable: TableVariable) -> Floats:
        """Return how often each value of a function of the family was seen."""
        codes = self.laid_out(variable).ravel()
        return np.bincount(codes, self.counts.ravel(), len(variable.values)).astype(np.float64)

    def possible(self, variable: TableVariable) -> Mask:
        """Return which of the column's values go with each setting of the parents and of `variable`."""
        possible: Mask = self.laid_out(variable)[..., None, :] == np.arange(len(variable.values))[:, None]
        return possible

    def chances(self) -> Floats:
        """Return the likeliest table of the node's kind. Where no row tells, values are equally likely."""
        weights = np.ones_like(self.counts) if self.kind is NodeKind.UNIFORM else self.counts
        if self.kind is NodeKind.FUNCTION:
            weights = np.eye(self.counts.shape[-1])[function_values(self.counts)]
        elif self.summary is not None:
            pooled = np.zeros((len(self.summary.values), self.counts.shape[-1]))
            np.add.at(pooled, self.summary.codes, self.counts)
            weights = pooled[self.summary.codes]
        elif self.noise is not None:
            possible = self.possible(self.noise)
            weights = self.noise_counts(self.noise) @ _shares(self.counts[..., None, :] * possible, possible)
        return _shares(weights, np.ones_like(weights))

    def is_noise(self, feature: TableVariable, codes: Indices) -> bool:
        """Return whether a feature splits the rows as `codes` do, and can be drawn apart from the parents."""
        if set(feature.columns) != {*self.parents, self.name}:
            return False
        is_seen = self.counts > 0
        is_alike = np.array_equal(canonical(self.laid_out(feature)[is_seen]), canonical(codes[is_seen]))
        return is_alike and bool(self.possible(feature)[..., self.noise_counts(feature) > 0, :].any(-1).all())


def _shares(counts: Floats, fallback: Any) -> Floats:
    """Scale each row to sum to 1. An empty one gives way to its `fallback`."""
    rows = np.where(counts.any(axis=-1, keepdims=True), counts, fallback)
    totals = rows.sum(axis=-1, keepdims=True)
    shares: Floats = rows / np.where(totals > 0, totals, 1)
    return shares


def fitted_nodes(
    table: Table, variables: Sequence[TableVariable], scores: Scores, found: Found
) -> list[FittedNode]:
    """Return a node for each column, parents first. Noise that a feature equals goes by that name."""
    names = [variable.name for variable in variables if variable.role is Role.COLUMN]
    features = [variable for variable in variables if variable.role is Role.FEATURE]
    taken, nodes = {*table.columns, *(variable.name for variable in variables)}, []
    summaries = list(features)
    for child in found.order:
        family = found.network[child]
        parents = tuple(names[parent] for parent in members(family.parents))
        node = FittedNode(names[child], parents, family.kind, scores.counts.family(child, family.parents))
        if (codes := scores.noise(child, family)) is not None:
            variable = _named_noise(table, node, codes, features, taken)
            node = replace(node, noise=variable)
            summaries.append(variable)
            taken.add(variable.name)
        if (codes := scores.summary(child, family)) is not None:
            alike = (v for v in summaries if v.columns == parents and np.array_equal(v.codes, codes))
            variable = next(alike, None) or noise.modular_sum(table, parents, [1] * len(parents), taken)
            node = replace(node, summary=variable)
            summaries.append(variable)
            taken.add(variable.name)
        nodes.append(node)
    return nodes


def _named_noise(
    table: Table, node: FittedNode, codes: Indices, features: Sequence[TableVariable], taken: Collection[str]
) -> TableVariable:
    for feature in features:
        if node.is_noise(feature, codes):
            return feature
    if node.kind is NodeKind.COPY:
        return noise.copied(table, node.name, node.parents, codes, taken)
    return noise.noise(table, node.name, node.parents, node.counts, codes, taken)


class Fit(Displayable):
    """The network that explains a table best. It prints as equations.

    It is one model among many: others, with arrows turned round, may fit as well. What holds in all of them
    is what `factored.discover` reports.

    Attributes
    ----------
    parents
        The parents of each column. Each column comes after its parents.
    kinds
        How each column depends on them: ``"table"``, ``"channel"``, ``"copy"``, ``"function"``,
        ``"feature"``, ``"summary"`` or ``"uniform"``.

    Examples
    --------
    >>> from factored.data import fit_network
    >>> table = {"X": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [56_000, 14_000, 6_000, 24_000]}
    >>> fit = fit_network(table, counts="n")
    >>> fit.equations()
    ['X ~ {0: 0.7, 1: 0.3}', 'Y = X xor noise, with noise ~ {0: 0.8, 1: 0.2}']
    >>> fit.to_bayesian_network().query("Y", do={"X": 1})
    {0: 0.2, 1: 0.8}
    """

    def __init__(self, table: Table, nodes: Sequence[FittedNode], copies: Sequence[TableVariable]) -> None:
        self._table = table
        self._nodes = [*nodes, *map(self._copy_node, copies)]
        self.parents = {node.name: node.parents for node in self._nodes}
        self.kinds = {node.name: _KIND_NAMES[node.kind] for node in self._nodes}
        self._values = {name: table.columns[name].values for name in self.parents}

    @staticmethod
    def _copy_node(copy: TableVariable) -> FittedNode:
        return FittedNode(copy.name, copy.columns, NodeKind.FUNCTION, np.eye(len(copy.values))[copy.codes])

    @cached_property
    def model(self) -> NetworkModel:
        """The fit without its chances: a factored set, with a hidden node for each noise."""
        nodes: list[NetworkNode] = []
        for node in self._nodes:
            role = "noise" if node.summary is None else "summary"
            nodes += _model_nodes(node, unused_name(f"{role} of {node.name}", self._values))
        return NetworkModel(nodes, variables=self._values)

    @cached_property
    def through_noise(self) -> dict[str, set[str]]:
        """For each column, those from which arrows lead to it by way of a column with noise."""
        above: dict[str, set[str]] = {}
        found: dict[str, set[str]] = {}
        for node in self._nodes:
            above[node.name] = set(node.parents).union(*(above[parent] for parent in node.parents))
            inherited = set[str]().union(*(found[parent] for parent in node.parents))
            found[node.name] = inherited if node.noise is None else above[node.name]
        return found

    def equations(self) -> list[str]:
        """Return a line for each column, parents first. ``table(A)`` is any distribution for each A."""
        return list(map(self._equation, self._nodes))

    def _equation(self, node: FittedNode) -> str:
        name, values = quoted(node.name), self._values[node.name]
        free = f"table({', '.join(map(quoted, node.parents))})"
        if node.kind is NodeKind.UNIFORM:
            return f"{name} ~ uniform"
        if not node.parents:
            return f"{name} ~ {_distribution(values, node.counts)}"
        if node.kind is NodeKind.FUNCTION:
            return equation(_model_nodes(node, "")[0], self._values)
        if node.summary is not None:
            return f"{name} ~ table({quoted(node.summary.name)})"
        if node.noise is None:
            return f"{name} ~ {free}"
        counts = node.noise_counts(node.noise)
        if node.noise.role is Role.FEATURE:
            shares = _distribution(node.noise.values, counts)
            return f"{name} ~ {free}, such that {quoted(node.noise.name)} ~ {shares} in every row"
        if node.kind is NodeKind.COPY:
            copied = noise.copying(self._table, node.name, node.parents, node.laid_out(node.noise))
            return f"{copied} with chance {counts[1] / counts.sum():.3g}, and is otherwise another by {free}"
        word = unused_name("noise", self._values)
        hidden, own = _model_nodes(node, word)
        formula = equation(own, self._values | {word: range(hidden.size)})
        if len(formula) > _LONGEST_FORMULA:
            formula = f"{name} = a function of {', '.join(map(quoted, own.parents))}"
        return f"{formula}, with {word} ~ {_distribution(range(hidden.size), counts[counts > 0])}"

    def to_networkx(self) -> "nx.DiGraph[str]":
        """Return the graph. Each node has its ``kind``, and a ``note`` says that it is one of many."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph(note=CAVEAT)
        graph.add_nodes_from((name, {"kind": kind}) for name, kind in self.kinds.items())
        graph.add_edges_from((parent, name) for name, parents in self.parents.items() for parent in parents)
        return graph

    def to_bayesian_network(self) -> "BayesianNetwork":
        """Return the network with the likeliest table of each node's kind."""
        from factored.causal.networks.network import BayesianNetwork

        return BayesianNetwork(
            self._values,
            parents={name: list(parents) for name, parents in self.parents.items()},
            tables={node.name: node.chances() for node in self._nodes},
            normalize=True,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the fit as plain data."""
        nodes = [
            {"name": name, "parents": list(self.parents[name]), "kind": self.kinds[name], "equation": line}
            for name, line in zip(self.parents, self.equations(), strict=True)
        ]
        return {"note": CAVEAT, "nodes": nodes}

    def _parts(self) -> Parts:
        return [f"The fitted model. {CAVEAT}", *(f"  {line}" for line in self.equations())]

    def __repr__(self) -> str:
        return f"<Fit of {len(self.parents)} columns and {sum(map(len, self.parents.values()))} arrows>"


def _model_nodes(node: FittedNode, hidden_name: str) -> list[NetworkNode]:
    """Return a column's node in a network model, after that of its noise or summary."""
    size = node.counts.shape[-1]
    if node.kind is NodeKind.FUNCTION:
        return [
            NetworkNode(
                node.name, size, node.parents, tuple(zip(function_values(node.counts).ravel().tolist()))
            )
        ]
    if node.summary is not None:
        codes, count = tuple(zip(node.summary.codes.ravel().tolist())), len(node.summary.values)
        own = NetworkNode(node.name, size, (hidden_name,), (tuple(range(size)),) * count)
        return [NetworkNode(hidden_name, count, node.parents, codes), own]
    if node.noise is None:
        return [
            NetworkNode(node.name, size, node.parents, (tuple(range(size)),) * (node.counts.size // size))
        ]
    possible = node.possible(node.noise)[..., node.noise_counts(node.noise) > 0, :]
    rows = tuple(tuple(np.flatnonzero(row).tolist()) for row in possible.reshape(-1, size))
    hidden = NetworkNode(hidden_name, possible.shape[-2], (), (tuple(range(possible.shape[-2])),))
    return [hidden, NetworkNode(node.name, size, (*node.parents, hidden_name), rows)]


def _distribution(values: Sequence[Any], counts: Floats) -> str:
    chances = zip(values, (counts / counts.sum()).tolist(), strict=True)
    entries = [f"{spelled(value)}: {chance:.3g}" for value, chance in chances if chance]
    shown = entries if len(entries) <= _MOST_CHANCES_SHOWN else [*entries[:_MOST_CHANCES_SHOWN], "..."]
    return "{" + ", ".join(shown) + "}"
