"""From Pearl's graphs to factored sets and databases (Factored space models, arXiv 2412.02579, section 5)."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.statement import ORTHOGONAL, quoted
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.nodes import Node
from factored.causal.graphs import Nodes, check_acyclic, listed_nodes
from factored.causal.networks.network import BayesianNetwork
from factored.causal.networks.tables import domain_of
from factored.causal.separations import all_triples, count_of_triples, separated, telling_triples
from factored.databases.database import Database
from factored.databases.model import Model
from factored.lattice.count import whole_number
from factored.sets.probability.probabilities import Probability

if TYPE_CHECKING:
    import networkx as nx

__all__ = [
    "Response",
    "d_separation_database",
    "d_separations",
    "induced_circuit",
    "induced_model",
    "response_distributions",
]

Graph: TypeAlias = "nx.DiGraph | BayesianNetwork"
Values: TypeAlias = Mapping[Any, int | Sequence[Hashable]]

MAX_FACTORS = 100_000
MAX_LISTED_POINTS = 2**20
MAX_STATEMENTS = 50_000
MAX_OBSERVED = 1000


@dataclass(frozen=True)
class Response:
    """A factor of a graph's factored set: the value that `node` takes if its parents have these values."""

    node: Hashable
    parents: tuple[tuple[Hashable, Hashable], ...] = ()

    def __repr__(self) -> str:
        return f"{self.node}({', '.join(f'{name}={value!r}' for name, value in self.parents)})"


@dataclass(frozen=True)
class _Switch:
    """The name of one step in picking a node's response, so that no table has more than three axes."""

    node: Hashable
    number: int

    def __repr__(self) -> str:
        return f"{self.node}#{self.number}"


class _Dag(NamedTuple):
    domains: Mapping[Any, tuple[Any, ...]]
    parents: Mapping[Any, tuple[Any, ...]]
    latents: frozenset[Any] = frozenset()

    def responses(self, node: Hashable) -> list[Response]:
        parents = self.parents[node]
        settings = itertools.product(*(self.domains[parent] for parent in parents))
        return [Response(node, tuple(zip(parents, setting, strict=True))) for setting in settings]

    def observed(self, latent: Nodes) -> list[Any]:
        with located("latent"):
            hidden = self.latents.union(listed_nodes(latent, self.domains))
        if len(hidden) == len(self.domains):
            raise InputError("no node is observed")
        return [node for node in self.domains if node not in hidden]


def induced_circuit(graph: Graph, /, *, values: Values | None = None) -> Circuit:
    """Return the factored set of a DAG or a network, as a `Circuit` in which each node is a variable.

    There is one factor, a `Response`, for each node and each joint value of its parents. In this set,
    d-separation is conditional orthogonality and "is an ancestor of" is "before". A network's tables play no
    part. The circuit's size is linear in the number of factors; nodes named like ``C#1`` are its wiring.

    Parameters
    ----------
    graph
        A networkx ``DiGraph``, a `BayesianNetwork` or a pgmpy model.
    values
        For a ``DiGraph``, the values of nodes. By default those in a pgmpy model's tables, a node's
        attribute ``values``, or else 0 and 1.

    Examples
    --------
    >>> import networkx as nx
    >>> F = induced_circuit(nx.DiGraph([("A", "B"), ("B", "C")]))
    >>> list(F.factors)
    [A(), B(A=0), B(A=1), C(B=0), C(B=1)]
    >>> F.before("A", "C"), F.orthogonal("A", "C"), F.orthogonal("A", "C", given="B")
    (True, False, True)
    """
    dag = _read(graph, values)
    count = sum(math.prod(len(dag.domains[p]) for p in parents) for parents in dag.parents.values())
    if count > MAX_FACTORS:
        raise LimitError(f"the graph's factored set is past the limit of {MAX_FACTORS:,} factors")
    inputs: dict[Any, tuple[Any, ...]] = {}
    nodes: dict[Any, Node] = {}
    for node, domain in dag.domains.items():
        responses = dag.responses(node)
        inputs |= dict.fromkeys(responses, domain)
        nodes |= _wiring(node, responses, dag)
    return Circuit(inputs, nodes)


def response_distributions(network: BayesianNetwork, /) -> dict[Response, dict[Any, Probability]]:
    """Return a distribution for each factor of `induced_circuit`, under which its nodes follow the network.

    Examples
    --------
    >>> coin = BayesianNetwork({"A": 2}, tables={"A": [0.25, 0.75]})
    >>> response_distributions(coin)
    {A(): {0: 0.25, 1: 0.75}}
    """
    if not isinstance(network, BayesianNetwork):
        raise InputError(f"expected a BayesianNetwork, not {type(network).__name__}")
    dag = _read(network, None)
    return {
        response: dict(zip(domain, row, strict=True))
        for node, domain in dag.domains.items()
        for response, row in zip(
            dag.responses(node), network.table(node).reshape(-1, len(domain)).tolist(), strict=True
        )
    }


def induced_model(graph: Graph, /, *, latent: Nodes = (), values: Values | None = None) -> Model:
    """Return the set of `induced_circuit` with its points listed, as a model of `d_separation_database`.

    Examples
    --------
    >>> import networkx as nx
    >>> chain = nx.DiGraph([("A", "B"), ("B", "C")])
    >>> d_separation_database(chain).violations(induced_model(chain))
    []
    """
    observed, circuit = _read(graph, values).observed(latent), induced_circuit(graph, values=values)
    if math.prod(map(len, circuit.factors.values())) > MAX_LISTED_POINTS:
        raise LimitError(f"the set is past the limit of {MAX_LISTED_POINTS:,} points; use induced_circuit")
    points, labels = circuit.factored_set(), circuit.partition(observed).labels
    worlds = (
        circuit.trace(points.values(first)) for first in np.unique(labels, return_index=True)[1].tolist()
    )
    outcomes = [tuple(world[node] for node in observed) for world in worlds]
    return Model(points, [outcomes[label] for label in labels.tolist()])


def d_separation_database(
    graph: Graph,
    /,
    *,
    latent: Nodes = (),
    values: Values | None = None,
    max_given: int | None = None,
    complete: bool | None = None,
) -> Database:
    """Return what a DAG or a network says about its observed nodes, as an orthogonality database.

    For each two observed nodes and each set of others, there is a rule: orthogonal if the set d-separates
    them, and not orthogonal otherwise. Each node is also not orthogonal to itself given any others.
    Statements about sets of nodes follow from these. With n observed nodes, that is n(n+3) 2^(n-3) rules.

    Past 50,000 of them, which is past 11 nodes, there are instead about n^2: each pair outright and given one
    minimal separating set, and a few more sets for neighbours and for pairs that have a neighbour in common.
    Those fix the adjacencies and the colliders. ``meta["complete"]`` is then False.

    Parameters
    ----------
    graph, values
        As in `induced_circuit`. Nodes are named by their `str`.
    latent
        Nodes to leave out of the database. Paths through them still count. A pgmpy model's own
        latent nodes are left out too.
    max_given
        Condition on at most this many nodes.
    complete
        Whether to state every such rule. By default, yes if they are few enough or `max_given` is given.

    Raises
    ------
    LimitError
        Past 50,000 rules if `complete`, past 1,000 observed nodes, or if the nodes of one rule have more than
        2^20 joint values.

    Examples
    --------
    >>> import networkx as nx
    >>> db = d_separation_database(nx.DiGraph([("A", "B"), ("U", "B"), ("U", "C")]), latent="U")
    >>> db.to_dict()["rules"]["orthogonal"]
    ['A _|_ C']
    """
    dag = _read(graph, values)
    observed = dag.observed(latent)
    names = {str(node): node for node in observed}
    if clashing := [node for node in observed if names[str(node)] != node]:
        raise InputError(
            f"the nodes {clashing[0]!r} and {names[str(clashing[0])]!r} would have the same name"
        )
    if complete is None:
        complete = max_given is not None or count_of_triples(len(observed), len(observed)) <= MAX_STATEMENTS
    written = {node: quoted(node) for node in observed}
    rules: dict[bool, list[str]] = {True: [], False: []}
    for x, y, given, is_separated in _statements(dag, observed, max_given, complete):
        condition = f" | {', '.join(map(written.__getitem__, given))}" if given else ""
        rules[is_separated].append(f"{written[x]} {ORTHOGONAL} {written[y]}{condition}")
    variables = {name: dag.domains[node] for name, node in names.items()}
    return Database(
        variables,
        orthogonal=rules[True],
        not_orthogonal=rules[False],
        meta=None if complete else {"complete": False},
    )


def d_separations(
    graph: Graph, /, *, latent: Nodes = (), max_given: int | None = None, complete: bool = True
) -> list[tuple[Any, Any, tuple[Any, ...]]]:
    """Return each (x, y, given) such that the observed nodes `given` d-separate the observed nodes x and y.

    Each pair comes once, in the graph's order. The options are those of `d_separation_database`, but that
    the list is complete unless you say otherwise.

    Examples
    --------
    >>> import networkx as nx
    >>> d_separations(nx.DiGraph([("A", "B"), ("B", "C")]))
    [('A', 'C', ('B',))]
    """
    dag = _read_any(graph, None)
    statements = _statements(dag, dag.observed(latent), max_given, complete)
    return [(x, y, given) for x, y, given, is_separated in statements if is_separated]


def _statements(
    dag: _Dag, observed: Sequence[Any], max_given: int | None, complete: bool
) -> Iterator[tuple[Any, Any, tuple[Any, ...], bool]]:
    """Yield two nodes, which may be the same, a set of others, and whether it separates them."""
    most = len(observed) if max_given is None else whole_number(max_given, "max_given")
    is_few = count_of_triples(len(observed), most) <= MAX_STATEMENTS
    nodes = list(dag.parents)
    numbers = {node: number for number, node in enumerate(nodes)}
    parents = [[numbers[parent] for parent in dag.parents[node]] for node in nodes]
    seen = [numbers[node] for node in observed]
    if complete and not is_few:
        raise LimitError(
            f"there are more than {MAX_STATEMENTS:,} statements; use latent=, max_given= or complete=False"
        )
    if len(observed) > MAX_OBSERVED:
        raise LimitError(f"{len(observed):,} observed nodes are past the limit of {MAX_OBSERVED:,}")
    triples = all_triples(seen, most) if complete else telling_triples(parents, seen)
    triples = [triple for triple in triples if len(triple.given) <= most]
    for (x, y, given), is_separated in zip(triples, separated(parents, triples), strict=True):
        yield nodes[x], nodes[y], tuple(nodes[member] for member in given), is_separated


def _wiring(node: Hashable, responses: Sequence[Response], dag: _Dag) -> dict[Any, Node]:
    """Return switches that pick, one parent at a time, the response to the parents' actual values."""
    domain, switches = dag.domains[node], dict[Any, Node]()
    options: Sequence[Hashable] = responses
    for parent in reversed(dag.parents[node]):
        values, picked = dag.domains[parent], []
        for start in range(0, len(options), len(values)):
            so_far = options[start]
            for value, option in zip(values[1:], options[start + 1 : start + len(values)], strict=True):
                name = node if len(switches) == len(responses) - 2 else _Switch(node, len(switches) + 1)
                switches[name], so_far = Node(_switch_on(value), (parent, option, so_far), domain), name
            picked.append(so_far)
        options = picked
    return switches or {node: Node(lambda response: response, responses, domain)}


def _switch_on(value: Hashable) -> Callable[[Any, Any, Any], Any]:
    return lambda actual, then, otherwise: then if actual == value else otherwise


def _read(graph: Graph, values: Values | None) -> _Dag:
    """Return a graph whose every node can be a factor."""
    dag = _read_any(graph, values)
    for node, domain in dag.domains.items():
        if len(domain) < 2:
            raise InputError(f"node {node!r} has one value, and a factor needs at least two")
    return dag


def _read_any(graph: Graph, values: Values | None) -> _Dag:
    if not isinstance(graph, BayesianNetwork):
        return _read_networkx(graph, {} if values is None else values)
    if values is not None:
        raise InputError("a network has its own values; values= is for a networkx graph")
    return _Dag(graph.domains, graph.parents)


def _read_networkx(graph: Any, values: Values) -> _Dag:
    if not hasattr(graph, "predecessors"):
        raise InputError(f"expected a networkx DiGraph or a BayesianNetwork, not {type(graph).__name__}")
    if not isinstance(values, Mapping):
        raise InputError(f"values must be a mapping from nodes, not {type(values).__name__}")
    for node in values:
        if node not in graph:
            raise unknown_name("node in values:", node, graph)
    # A pgmpy model is a networkx graph that keeps its values in its tables, and marks its latent nodes.
    tables = graph.get_cpds() if hasattr(graph, "get_cpds") else ()
    states = {table.variable: getattr(table, "state_names", {}).get(table.variable) for table in tables}
    domains = {}
    for node, default in graph.nodes(data="values", default=2):
        with located(f"node {node!r}"):
            domains[node] = tuple(domain_of(values.get(node, states.get(node) or default)))
    parents = {node: tuple(graph.predecessors(node)) for node in graph}
    check_acyclic(parents)
    return _Dag(domains, parents, frozenset(getattr(graph, "latents", ())))
