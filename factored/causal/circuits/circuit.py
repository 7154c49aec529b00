"""Circuits: deterministic graphs of Python functions, and factored sets whose points are never listed."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.text import counted
from factored.causal.circuits.batch import ColumnMechanism, Evaluator, SelfEvaluating, call, grid, only_inputs
from factored.causal.circuits.codecs import Codec
from factored.causal.circuits.histories import explain_histories, orthogonal_given_each
from factored.causal.circuits.nodes import (
    MAX_TABLE,
    DomainLike,
    Node,
    batched,
    checked_domain,
    checked_nodes,
    plain,
    reachable,
)
from factored.lattice.ground import Ground, Indices
from factored.lattice.partition import Partition, partition_on
from factored.sets.explanation import HistoryExplanation
from factored.sets.factored_set import FactoredSet

__all__ = ["Circuit", "Node", "batched"]


class Circuit:
    """An immutable, acyclic graph of deterministic functions.

    Its inputs are the factors of a factored set and its nodes are variables. A variable is a name or a
    list of names, and an event is a mapping from names to values.

    Parameters
    ----------
    inputs
        Each input's domain: a size, the values, or None for real numbers or arrays.
    nodes
        Each node's function, whose parameters name its parents, or a `Node`. In any order.
    output
        The node that hypotheses explain. By default the one node that no other reads.

    Raises
    ------
    InputError
        If a parent is unknown, a domain is malformed or the nodes form a cycle. Every method raises it for an
        unknown name, a value outside its domain, and a node's function that fails.

    References
    ----------
    Garrabrant, "Temporal inference with finite factored sets" (2021), for histories, orthogonality and time.

    Examples
    --------
    >>> C = Circuit({"x": 2, "v": 2}, {"y": lambda x, v: x ^ v, "back": lambda x, y: x ^ y})
    >>> C.evaluate({"x": 1, "v": 0})
    {'x': 1, 'v': 0, 'y': 1, 'back': 0}
    >>> C.history("back"), C.before("x", "y"), C.orthogonal("x", "back"), C.orthogonal("x", "v", given="y")
    (frozenset({'v'}), True, True, False)
    """

    def __init__(
        self,
        inputs: Mapping[Any, DomainLike],
        nodes: Mapping[Any, Node | Callable[..., Any]],
        *,
        output: Hashable | None = None,
    ) -> None:
        if not isinstance(inputs, Mapping) or not isinstance(nodes, Mapping):
            raise InputError("a circuit takes two mappings: inputs to domains, and nodes to functions")
        self._inputs: dict[Any, tuple[Any, ...] | None] = {}
        for name, domain in inputs.items():
            with located(f"input {name!r}"):
                self._inputs[name] = checked_domain(domain)
        self._nodes = checked_nodes(nodes, self._inputs)
        self._places = {name: place for place, name in enumerate([*self._inputs, *self._nodes])}
        read = {parent for name in self._nodes for parent in self.parents(name)}
        self._ends = (
            [name for name in self._nodes if name not in read] if output is None else [self._known(output)]
        )
        codecs = Evaluator(self._inputs, self._nodes).codecs
        self._declared = {name: codec for name, codec in codecs.items() if codec.closed}
        self._domains: dict[Any, Codec] = dict(self._declared)
        self._tables: dict[Any, Indices] = {}
        self._known_histories: dict[tuple[Any, ...], frozenset[Any]] = {}

    @property
    def inputs(self) -> Mapping[Any, tuple[Any, ...] | None]:
        """Each input's values, or None if it is real."""
        return MappingProxyType(self._inputs)

    @property
    def nodes(self) -> Mapping[Any, Node]:
        """The nodes that are not inputs, each after its parents."""
        return MappingProxyType(self._nodes)

    @property
    def names(self) -> tuple[Any, ...]:
        """The inputs, and then the nodes, each after its parents."""
        return tuple(self._places)

    @property
    def output(self) -> Any:
        """The node that hypotheses explain."""
        if len(self._ends) != 1:
            raise InputError(f"the circuit ends in {self._ends[:12]}; choose one with Circuit(..., output=)")
        return self._ends[0]

    @property
    def factors(self) -> Mapping[Any, tuple[Any, ...]]:
        """The values of each input that has more than one."""
        return {name: domain for name in self._inputs if len(domain := self.domain(name)) > 1}

    def parents(self, name: Hashable) -> tuple[Any, ...]:
        """Return what a node reads, in the order of its function's arguments."""
        node = self._nodes.get(self._known(name))
        return tuple(node.parents or ()) if node else ()

    def variable(self, x: Any) -> tuple[Any, ...]:
        """Return the names that a variable stands for: one, or each of a collection."""
        if x in self or isinstance(x, str | Mapping) or not isinstance(x, Iterable):
            return (self._known(x),)
        names = tuple(dict.fromkeys(map(self._known, x)))
        return tuple(self.in_order(names)) if isinstance(x, set | frozenset) else names

    def in_order(self, names: Iterable[Hashable]) -> list[Any]:
        """Return names in the order of `names`."""
        return sorted(names, key=self._places.__getitem__)

    def cone(self, x: Any) -> list[Any]:
        """Return a variable's names and all that they read, however indirectly, each after its parents."""
        return self.in_order(reachable(self.variable(x), self.parents))

    def is_real(self, name: Hashable) -> bool:
        """Return whether this is an input or a batched node that has no domain."""
        node = self._nodes.get(self._known(name))
        return name not in self._declared and (node is None or node.batched)

    def domain(self, name: Hashable) -> tuple[Any, ...]:
        """Return the values declared for a node, or else all that it gives on its parents' domains."""
        return tuple(self._domain(name).values)

    def table(self, name: Hashable) -> Indices:
        """Return a node's function as a read-only array with one axis for each parent.

        Indices and entries are positions in domains. The cost is one call for each entry, paid once.

        Examples
        --------
        >>> C = Circuit({"x": 2, "y": 2}, {"both": lambda x, y: "yes" if x and y else "no"})
        >>> C.domain("both"), C.table("both").tolist()
        (('no', 'yes'), [[0, 0], [0, 1]])
        """
        if self._known(name) in self._inputs:
            raise InputError(f"{name!r} is an input, and has no table")
        if name not in self._tables:
            needed = reachable([name], lambda n: [p for p in self.parents(n) if p not in self._domains])
            for each in self.in_order(needed):
                self._tabulate(each)
        return self._tables[name]

    def checked(self, assignment: Mapping[Any, Any]) -> dict[Any, Any]:
        """Return an assignment to nodes, naming a node that is unknown or a value outside its domain."""
        if not isinstance(assignment, Mapping):
            raise InputError(f"expected a mapping from nodes to values, not {assignment!r}")
        for name in map(self._known, assignment):
            # A domain that is real, or too large to list, rules out nothing.
            with suppress(InputError):
                self._domain(name)
        return {name: _own_value(self._domains.get(name), value) for name, value in assignment.items()}

    def evaluate(self, inputs: Mapping[Any, Any], *, do: Mapping[Any, Any] | None = None) -> dict[Any, Any]:
        """Return the value of every input and node, with the nodes in `do` held at the values given."""
        return self.trace(
            self.checked(only_inputs(inputs, self._inputs, self._nodes)) | self.checked(do or {})
        )

    def trace(self, fixed: Mapping[Any, Any]) -> dict[Any, Any]:
        """Return every value from those of the inputs and of any held nodes, which are not checked."""
        for name in self._inputs:
            if name not in fixed:
                raise InputError(f"no value is given for input {name!r}")
        if any(isinstance(node.function, SelfEvaluating) for node in self._nodes.values()):
            evaluator = Evaluator(self._inputs, self._nodes)
            columns = evaluator.run({n: evaluator.codecs[n].encode([value]) for n, value in fixed.items()}, 1)
            return {name: evaluator.codecs[name].decode(columns[name])[0] for name in self._places}
        values: dict[Any, Any] = {}
        for name in self._places:
            values[name] = fixed[name] if name in fixed else self.apply(name, values)
        return values

    def apply(self, name: Hashable, values: Mapping[Any, Any]) -> Any:
        """Return a node's value from those of its parents."""
        node = self._nodes[name]
        value = call(f"node {name!r}", node, [values[parent] for parent in node.parents or ()])
        return _own_value(self._declared.get(name), value)

    def evaluate_batch(
        self, inputs: Mapping[Any, Any], *, do: Mapping[Any, Any] | None = None
    ) -> dict[Any, NDArray[Any]]:
        """Evaluate many cases: like `evaluate`, with a sequence or an array in place of each value.

        A plain function is called once for each distinct tuple of arguments.

        Returns
        -------
        dict
            For each input and node, an array with one row for each case.

        Examples
        --------
        >>> C = Circuit({"x": 3}, {"square": lambda x: x * x})
        >>> C.evaluate_batch({"x": [2, 0, 2]})["square"]
        array([4, 0, 4])
        """
        evaluator = Evaluator(self._inputs, self._nodes)
        columns, size = evaluator.encode(inputs, do)
        for name in do or ():
            codec = evaluator.codecs[name]
            for value in codec.values if not codec.closed else ():
                self.checked({name: value})
        columns = evaluator.run(columns, size)
        return {name: evaluator.codecs[name].array(columns[name]) for name in self._places}

    def do(self, assignment: Mapping[Any, Any]) -> "Circuit":
        """Return the circuit in which these nodes or inputs are constants, with the same domains."""
        held = self.checked(assignment)
        nodes: dict[Any, Node] = dict(self._nodes)
        for name, value in held.items():
            if self.is_real(name):
                raise InputError(f"{name!r} is real-valued; hold it with evaluate(..., do=)")
            domain = self._domains[name].values if name in self._domains else None
            nodes[name] = Node(_constant(value), (), domain)
        inputs = {name: domain for name, domain in self._inputs.items() if name not in held}
        return Circuit(inputs, nodes, output=self._chosen_output)

    def extended(
        self, nodes: Mapping[Any, Node | Callable[..., Any]], *, output: Hashable | None = None
    ) -> "Circuit":
        """Return the circuit with more nodes, such as a feature to ask about or to condition on."""
        for name in nodes:
            if name in self:
                raise InputError(f"the circuit already has a node {name!r}")
        larger = Circuit(
            self._inputs, {**self._nodes, **nodes}, output=self._chosen_output if output is None else output
        )
        larger._tables |= self._tables
        larger._domains |= self._domains
        return larger

    def history(self, x: Any, /, *, given: Any = None, time_limit: float | None = None) -> frozenset[Any]:
        """Return the least set of inputs that generates the variable `x`, inside the event `given`.

        The answer is exact. It comes from a table over the inputs involved where that is small, and
        otherwise from one SAT call for each of them.

        Returns
        -------
        frozenset
            The names of those inputs.

        Raises
        ------
        UndecidedError
            Past `time_limit` seconds. So do `orthogonal`, `before` and `weakly_before`.
        """
        return self._histories([x], given, time_limit)[0]

    def explain_history(
        self, x: Any, /, *, given: Any = None, time_limit: float | None = None
    ) -> HistoryExplanation:
        """Return the history with its evidence: the event's components, and a witness for each input."""
        event = self.checked({} if given is None else given)
        return explain_histories(self, [self.variable(x)], event, Deadline(time_limit))[0]

    def orthogonal(self, x: Any, y: Any, /, *, given: Any = None, time_limit: float | None = None) -> bool:
        """Return whether the histories of `x` and `y` are disjoint.

        `given` is an event, or a variable, which means: given each of its values.
        """
        if given is None or isinstance(given, Mapping):
            first, second = self._histories([x, y], given, time_limit)
            return not first & second
        return orthogonal_given_each(
            self, self.variable(x), self.variable(y), self.variable(given), Deadline(time_limit)
        )

    def weakly_before(self, x: Any, y: Any, /, *, given: Any = None, time_limit: float | None = None) -> bool:
        """Return whether the history of `x` is a subset of that of `y`, inside the event `given`."""
        earlier, later = self._histories([x, y], given, time_limit)
        return earlier <= later

    def before(self, x: Any, y: Any, /, *, given: Any = None, time_limit: float | None = None) -> bool:
        """Return whether the history of `x` is a proper subset of that of `y`, inside the event `given`."""
        earlier, later = self._histories([x, y], given, time_limit)
        return earlier < later

    def factored_set(self) -> FactoredSet:
        """Return the factored set with its points listed, last input fastest. See `partition`."""
        return FactoredSet.product(self.factors)

    def partition(self, x: Any) -> Partition:
        """Return a variable as a partition of the points of `factored_set`.

        Real values that differ only in their last digits are in one block.
        """
        sizes = [len(self.domain(name)) for name in self._inputs]
        if (size := math.prod(sizes)) > MAX_TABLE:
            raise LimitError(f"the circuit has {size:,} points, past the limit of {MAX_TABLE:,} for listing")
        evaluator = Evaluator(self._inputs, self._nodes)
        columns = evaluator.run(dict(zip(self._inputs, grid(sizes), strict=True)), size, self.cone(x))
        return partition_on(Ground.of_size(size), evaluator.labels(columns, self.variable(x), size))

    def __contains__(self, name: object) -> bool:
        try:
            return name in self._places
        except TypeError:
            return False

    def __repr__(self) -> str:
        return f"<Circuit of {counted(len(self._inputs), 'input')} and {counted(len(self._nodes), 'node')}>"

    @property
    def _chosen_output(self) -> Any:
        return self._ends[0] if len(self._ends) == 1 else None

    def _histories(self, variables: list[Any], given: Any, time_limit: float | None) -> list[frozenset[Any]]:
        deadline, names = Deadline(time_limit), list(map(self.variable, variables))
        if given is not None:
            return [each.history for each in explain_histories(self, names, self.checked(given), deadline)]
        for variable in names:
            if variable not in self._known_histories:
                self._known_histories[variable] = explain_histories(self, [variable], {}, deadline)[0].history
        return [self._known_histories[variable] for variable in names]

    def _known(self, name: Any) -> Any:
        if name not in self:
            raise unknown_name("node", name, self._places)
        return name

    def _domain(self, name: Hashable) -> Codec:
        if self.is_real(name):
            raise InputError(f"{name!r} is real-valued, and has no finite domain")
        if name not in self._domains:
            self.table(name)
        return self._domains[name]

    def _tabulate(self, name: Hashable) -> None:
        if self.is_real(name):
            raise InputError(f"{name!r} is real-valued, and has no finite domain")
        parents = [self._domains[parent] for parent in self.parents(name)]
        shape = [len(parent.values) for parent in parents]
        if (size := math.prod(shape)) > MAX_TABLE:
            raise LimitError(
                f"node {name!r}: its parents have {size:,} joint values, past the limit of {MAX_TABLE:,}; "
                "split it into nodes with fewer parents"
            )
        codec = self._declared.get(name) or Codec(f"node {name!r}")
        table = ColumnMechanism(self._nodes[name], parents, codec)(grid(shape), size).reshape(shape)
        if not codec.closed:
            table, codec = _ascending(table, codec)
        table.flags.writeable = False
        self._tables[name], self._domains[name] = table, codec


def _ascending(table: Indices, found: Codec) -> tuple[Indices, Codec]:
    """Close a domain: in ascending order if its values are numbers or text, otherwise as found."""
    values = found.values
    if all(isinstance(v, int | float) for v in values) or all(isinstance(v, str) for v in values):
        values = sorted(values)
    closed = Codec(found.owner, values)
    return np.asarray(closed.encode(found.values)[table]), closed


def _own_value(domain: Codec | None, value: Any) -> Any:
    """Return the domain's own copy of a value, such as 1 for True."""
    if domain is None:
        return plain(value)
    is_row = isinstance(value, np.ndarray) and value.ndim == 1
    return domain.values[domain.code(tuple(value.tolist()) if is_row else value)]


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value
