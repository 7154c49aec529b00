"""Causal Bayesian networks over finite domains, with exact queries."""

import copy
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located
from factored.base.html import Cells, Displayable, Parts, abridged
from factored.base.text import counted
from factored.causal.graphs import Nodes, check_acyclic, listed_nodes
from factored.causal.networks.conversion import read_circuit, read_pgmpy
from factored.causal.networks.marginal import Marginal, shown
from factored.causal.networks.tables import Domain, domain_of, position_of, read_table
from factored.sets.probability.elimination import Factor, sum_product
from factored.sets.probability.probabilities import Probability
from factored.sets.probability.tables import WeightTable

if TYPE_CHECKING:
    import networkx as nx

    from factored.causal.circuits.circuit import Circuit

__all__ = ["BayesianNetwork", "NodeSetting", "kernel_table", "node_domains"]

NodeSetting: TypeAlias = Mapping[Any, Hashable]

_UNDERFLOW = 1e-250


class BayesianNetwork(Displayable):
    """A directed acyclic graph with, for each node, a distribution of its value given its parents'.

    Parameters
    ----------
    variables
        Each node's values: a list, or a number n for 0..n-1.
    parents
        The parents of each node that has any.
    tables
        Each node's table. A *row* is a list of probabilities in the order of the node's values, or a
        mapping from values, where a missing one has probability 0. A node without parents takes one row.
        Any other takes a mapping from its parents' values to rows, a function of its parents that returns
        a row, or an array with an axis for each parent and the node's own last. A pandas series or frame
        goes by its labels.
    normalize
        Scale each row to sum to 1, so that counts may be given. Otherwise a row must sum to 1: exactly,
        or within 1e-6 if it has floats.

    Raises
    ------
    InputError
        With the node, if a name or a value is unknown, the graph has a cycle, or a row is no distribution.

    Notes
    -----
    Integers, fractions, decimals and text such as ``"0.2"`` or ``"1/3"`` are exact, and so are the answers
    of a network that has only those. One float makes it a network of floats. A network never changes.

    Examples
    --------
    >>> lawn = BayesianNetwork(
    ...     {"rain": ["no", "yes"], "grass": ["dry", "wet"]},
    ...     parents={"grass": ["rain"]},
    ...     tables={"rain": ["0.8", "0.2"], "grass": {"no": ["0.9", "0.1"], "yes": {"wet": 1}}},
    ... )
    >>> lawn.query("rain", given={"grass": "wet"})
    {'no': 2/7, 'yes': 5/7}
    >>> lawn.query("rain", do={"grass": "wet"})
    {'no': 4/5, 'yes': 1/5}
    """

    def __init__(
        self,
        variables: Mapping[Any, int | Iterable[Hashable]],
        *,
        tables: Mapping[Any, Any],
        parents: Mapping[Any, Nodes] | None = None,
        normalize: bool = False,
    ) -> None:
        parents = {} if parents is None else parents
        for label, argument in (("variables", variables), ("tables", tables), ("parents", parents)):
            if not isinstance(argument, Mapping):
                raise InputError(f"{label} must be a mapping from nodes, not {type(argument).__name__}")
        self._nodes = tuple(variables)
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._domains: list[Domain] = []
        self._parents: list[tuple[int, ...]] = []
        for label, keyed in (("tables", tables), ("parents", parents)):
            with located(label):
                self._numbered(list(keyed))
        for node, values in variables.items():
            with located(f"node {node!r}"):
                self._domains.append(domain_of(values))
                if isinstance(given := parents.get(node, []), set | frozenset) and len(given) > 1:
                    raise InputError("give the parents as a list, since their order is that of the table")
                self._parents.append(self._numbered(given))
        check_acyclic(self.parents)
        read = []
        for number, node in enumerate(self._nodes):
            with located(f"node {node!r}"):
                if node not in tables:
                    raise InputError("it has no table")
                family = self._named_domains([*self._parents[number], number])
                read.append(read_table(tables[node], node, family, normalize=normalize))
        self._exact = all(table.exact for table in read)
        self._tables = read if self._exact else [table.as_floats() for table in read]

    @staticmethod
    def from_pgmpy(model: Any) -> "BayesianNetwork":
        """Return the network of a pgmpy ``DiscreteBayesianNetwork``, with its state names, in floats.

        pgmpy lets a row miss 1 by 0.01, so each row is scaled to sum to 1. A parent's values are matched by
        name, or by their order where a table does not name them.

        Raises
        ------
        InputError
            If a node has no table, or one that does not fit the graph or its parents' values.
        """
        variables, parents, tables = read_pgmpy(model)
        return BayesianNetwork(variables, parents=parents, tables=tables, normalize=True)

    @staticmethod
    def from_circuit(
        circuit: "Circuit", *, noise: Mapping[Any, Any] | None = None, inputs: Mapping[Any, Any] | None = None
    ) -> "BayesianNetwork":
        """Return the network of a circuit whose inputs are independent, each with a row as its distribution.

        Those in `inputs` become nodes. Those in `noise` are summed into the table of the node that reads
        them, except that noise which several nodes read stays a node, since it confounds them.

        Examples
        --------
        >>> from factored import Circuit
        >>> channel = Circuit({"x": 2, "flip": 2}, {"y": lambda x, flip: x ^ flip})
        >>> network = BayesianNetwork.from_circuit(
        ...     channel, inputs={"x": ["1/2", "1/2"]}, noise={"flip": ["0.9", "0.1"]}
        ... )
        >>> network.nodes, network.query("y", do={"x": 1})
        (('x', 'y'), {0: 1/10, 1: 9/10})
        """
        variables, parents, tables = read_circuit(circuit, noise or {}, inputs or {})
        return BayesianNetwork(variables, parents=parents, tables=tables, normalize=True)

    @property
    def nodes(self) -> tuple[Any, ...]:
        """The nodes, in the order given."""
        return self._nodes

    @property
    def domains(self) -> dict[Any, tuple[Any, ...]]:
        """The values of each node."""
        return dict(zip(self._nodes, map(tuple, self._domains), strict=True))

    @property
    def parents(self) -> dict[Any, tuple[Any, ...]]:
        """The parents of each node, in the order of its table's axes."""
        return {
            node: tuple(self._nodes[parent] for parent in parents)
            for node, parents in zip(self._nodes, self._parents, strict=True)
        }

    @property
    def exact(self) -> bool:
        """Whether probabilities are fractions, and not floats."""
        return self._exact

    def table(self, node: Hashable) -> NDArray[Any]:
        """Return a copy of the table of `node`, with an axis for each parent and its own last."""
        (number,) = self._numbered([node])
        return self._tables[number].cells()

    def to_networkx(self) -> "nx.DiGraph":
        """Return the graph. Each node has its values as the attribute ``values``."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((node, {"values": values}) for node, values in self.domains.items())
        graph.add_edges_from((parent, node) for node, parents in self.parents.items() for parent in parents)
        return graph

    def as_floats(self) -> "BayesianNetwork":
        """Return the network with its tables rounded to floats, which is faster when it is large."""
        rounded = copy.copy(self)
        rounded._exact, rounded._tables = False, [table.as_floats() for table in self._tables]
        return rounded

    def do(self, assignment: NodeSetting, /) -> "BayesianNetwork":
        """Return the network after surgery: each assigned node loses its parents and takes its value.

        The value may be one of probability zero.
        """
        after = copy.copy(self)
        after._parents, after._tables = self._parents.copy(), self._tables.copy()
        for number, position in self._positions(assignment).items():
            weights = np.zeros(len(self._domains[number]), dtype=np.int64 if self._exact else float)
            weights[position] = 1
            after._parents[number], after._tables[number] = (), WeightTable(weights)
        return after

    def query(
        self, nodes: Nodes, /, *, given: NodeSetting | None = None, do: NodeSetting | None = None
    ) -> Marginal:
        """Return the joint distribution of `nodes` after the intervention `do`, given the evidence.

        It is computed by variable elimination on the ancestors of the nodes and of the evidence. The cost
        is linear in their number, and exponential only in the width of the graph that they span.

        Returns
        -------
        Marginal
            A mapping from values, or tuples of them, to probabilities.

        Raises
        ------
        InputError
            If the evidence has probability zero.
        LimitError
            If a table on the way would have more than 2^26 cells.
        """
        network = self if do is None else self.do(do)
        targets, evidence = self._numbered(nodes), self._positions({} if given is None else given)
        joint = network._joint(targets, evidence)
        if evidence and not self._exact and joint.weights.sum() < _UNDERFLOW:
            joint = network._joint(targets, evidence, exactly=True)
        if not (total := joint.weights.sum()):
            raise _impossible(given)
        table = (
            WeightTable(joint.weights, int(total))
            if joint.exact
            else WeightTable(np.asarray(joint.weights / total))
        )
        return Marginal(self._named_domains(targets), (table if self._exact else table.as_floats()).cells())

    def probability(
        self, event: NodeSetting, /, *, given: NodeSetting | None = None, do: NodeSetting | None = None
    ) -> Probability:
        """Return the probability that nodes have the values in `event`. See `query`.

        No table over the event's nodes is built, so there may be any number of them.
        """
        network = self if do is None else self.do(do)
        wanted, evidence = self._positions(event), self._positions({} if given is None else given)
        exactly = self._exact
        if (total := network._chance(evidence, exactly)) < _UNDERFLOW and not exactly:
            total = network._chance(evidence, exactly := True)
        if not total:
            raise _impossible(given)
        agree = all(evidence.get(number, position) == position for number, position in wanted.items())
        ratio = network._chance(evidence | wanted, exactly) / total if agree else Fraction(0)
        return ratio if self._exact else min(float(ratio), 1.0)

    def kernel(self, effects: Nodes, /, *, do: Nodes = ()) -> NDArray[Any]:
        """Return P(effects | do(nodes)) for every joint value of the nodes `do`, in one elimination.

        Returns
        -------
        numpy.ndarray
            With an axis for each node of `do`, and then one for each effect.
        """
        return kernel_table(self, effects, do=do).cells()

    def __eq__(self, other: object) -> bool:
        """Networks are equal when each node has the same list of values, list of parents and table."""
        if not isinstance(other, BayesianNetwork):
            return NotImplemented
        if self is other:
            return True
        same_graph = self.domains == other.domains and self.parents == other.parents
        return same_graph and all(np.array_equal(self.table(n), other.table(n)) for n in self._nodes)

    def __hash__(self) -> int:
        return hash(frozenset(self.parents.items()))

    def __repr__(self) -> str:
        size = f"{counted(len(self._nodes), 'node')} and {counted(sum(map(len, self._parents)), 'edge')}"
        return f"<BayesianNetwork of {size}, {'exact' if self._exact else 'in floats'}>"

    def _parts(self) -> Parts:
        rows = [
            (node, ", ".join(map(str, parents)), abridged(values, shown))
            for (node, parents), values in zip(self.parents.items(), self.domains.values(), strict=True)
        ]
        yield Cells(["node", "parents", "values"], rows)

    def _numbered(self, nodes: Nodes) -> tuple[int, ...]:
        return tuple(map(self._numbers.__getitem__, listed_nodes(nodes, self._numbers)))

    def _positions(self, assignment: NodeSetting) -> dict[int, int]:
        if not isinstance(assignment, Mapping):
            raise InputError(f"expected a mapping from nodes to their values, not {assignment!r}")
        pairs = zip(self._numbered(list(assignment)), assignment.items(), strict=True)
        return {number: position_of(node, value, self._domains[number]) for number, (node, value) in pairs}

    def _named_domains(self, numbers: Iterable[int]) -> dict[Any, Domain]:
        return {self._nodes[number]: self._domains[number] for number in numbers}

    def _chance(self, event: Mapping[int, int], exactly: bool) -> Probability:
        cell: Probability = self._joint((), event, exactly=exactly).cells().item() if event else Fraction(1)
        return cell

    def _joint(
        self,
        kept: Sequence[int],
        evidence: Mapping[int, int],
        *,
        cut: Sequence[int] = (),
        exactly: bool = False,
    ) -> WeightTable:
        """Return the chance of the evidence with each value of `kept`; nodes in `cut` have no table."""
        reached, pending = {*kept, *evidence}, list({*kept, *evidence}.difference(cut))
        for number in pending:
            new = [parent for parent in self._parents[number] if parent not in reached]
            reached.update(new)
            pending += new
        fixed = {number: position for number, position in evidence.items() if number not in kept}
        factors: list[Factor] = []
        for number in sorted(pending):
            family, table = (*self._parents[number], number), self._tables[number]
            if exactly:
                table = table.as_exact()
            if fixed and not fixed.keys().isdisjoint(family):
                cells = (*(fixed.get(member, slice(None)) for member in family), ...)
                family = tuple(member for member in family if member not in fixed)
                table = WeightTable(table.weights[cells], table.denominator)
            factors.append((family, table))
        for number in sorted(evidence.keys() - fixed):
            observed = np.arange(len(self._domains[number])) == evidence[number]
            factors.append(((number,), WeightTable(observed.astype(np.int64))))
        return sum_product(factors, kept, {n: len(self._domains[n]) for n in reached if n not in fixed})


def node_domains(network: BayesianNetwork, nodes: Nodes) -> dict[Any, Domain]:
    """Return the named nodes, checked, with the position of each value."""
    return network._named_domains(network._numbered(nodes))


def kernel_table(network: BayesianNetwork, effects: Nodes, *, do: Nodes = ()) -> WeightTable:
    """Return `BayesianNetwork.kernel` as weights over one denominator."""
    causes, targets = network._numbered(do), network._numbered(effects)
    if both := [network.nodes[number] for number in targets if number in causes]:
        raise InputError(f"{both[0]!r} cannot be both set and observed")
    table = network._joint([*causes, *targets], {}, cut=causes)
    return table if network.exact else table.as_floats()


def _impossible(evidence: NodeSetting | None) -> InputError:
    return InputError(f"cannot condition on {evidence}, which has probability zero; to set it, use do=")
