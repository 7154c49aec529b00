"""Relations on named variables, from whatever a user brings."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from factored.axioms.checking.instances import BatchTest, union_of
from factored.axioms.checking.partition_relations import PartitionRelation, require_tabulable
from factored.axioms.checking.separation import connections
from factored.axioms.rules import ThreeSets
from factored.axioms.statements import VariableOrder, Variables, read_premises
from factored.axioms.structure import Structure, holds_masks
from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.errors import InputError, located, unknown_name
from factored.lattice.ground import Indices
from factored.lattice.labels import encode, joint_labels
from factored.lattice.partition import Partition, partition_on
from factored.sets.factored_set import FactoredSet
from factored.sets.protocol import Factored

__all__ = ["NamedRelation", "named_relation", "relation_on_variables"]

Groups = Sequence[Collection[Any]]


@dataclass(frozen=True)
class NamedRelation:
    """Variables, and the relation on sets of them.

    `test` takes disjoint groups of names, and returns the relation on unions of these. `listed` holds every
    true statement, if they came as a list.
    """

    names: VariableOrder
    test: Callable[[Groups], BatchTest]
    remark: str = ""
    listed: Collection[ThreeSets] | None = None


def named_relation(subject: Any, variables: Any, symmetric: bool, deadline: Deadline) -> NamedRelation:
    """Return the relation for a graph, a network, a circuit, a callable or some statements."""
    if isinstance(subject, Structure):
        return _from_structure(subject, variables)
    if isinstance(subject, Factored):
        return _from_factored(subject, variables, deadline)
    if hasattr(subject, "to_networkx"):
        subject = subject.to_networkx()
    if hasattr(subject, "is_directed"):
        return _from_graph(subject, variables)
    if callable(subject):
        if variables is None:
            raise InputError("a callable needs its variables: give variables=[...]")
        return _from_callable(subject, VariableOrder(variables), deadline)
    if hasattr(subject, "rules"):
        raise InputError(
            "a database leaves most statements open, and this check needs them all; closure(db).contradicted "
            "gives the rules that the axioms contradict"
        )
    if isinstance(subject, Iterable | Claim):
        return _from_statements(subject, variables, symmetric, deadline)
    raise InputError(
        f"cannot check {subject!r}: give a factored set, a DAG, a distribution, statements or a callable"
    )


def _pairwise(holds: Callable[[int, int, int], object]) -> BatchTest:
    return lambda lefts, rights, z: [
        bool(holds(x, y, z)) for x, y in zip(lefts.tolist(), rights.tolist(), strict=True)
    ]


def _on_masks(
    holds: Callable[[int, int, int], object], order: Sequence[Any]
) -> Callable[[Groups], BatchTest]:
    """Lift a relation on masks over the names `order` to unions of groups."""
    single = {name: 1 << place for place, name in enumerate(order)}

    def test(groups: Groups) -> BatchTest:
        masks = [sum(single[name] for name in union_of(groups, mask)) for mask in range(1 << len(groups))]
        return _pairwise(lambda x, y, z: holds(masks[x], masks[y], masks[z]))

    return test


def _from_callable(function: Callable[..., Any], names: VariableOrder, deadline: Deadline) -> NamedRelation:
    def holds(x: int, y: int, z: int) -> object:
        deadline.check()
        answer = function(names.named(x), names.named(y), names.named(z))
        if answer is None or isinstance(answer, float):
            raise InputError(
                f"the callable returned {answer} for {names.statement((x, y, z))}, not True or False"
            )
        return answer

    return NamedRelation(names, _on_masks(holds, names.names))


def _from_factored(model: Factored, variables: Variables | None, deadline: Deadline) -> NamedRelation:
    names = VariableOrder(getattr(model, "names", model.factors) if variables is None else variables)

    def orthogonal(*sets: frozenset[Any]) -> bool:
        x, y, z = (tuple(name for name in names.names if name in chosen) for chosen in sets)
        return model.orthogonal(x, y, given=z or None)

    return _from_callable(orthogonal, names, deadline)


def _some_of(known: Sequence[Any], variables: Variables | None) -> VariableOrder:
    names = VariableOrder(known if variables is None else variables)
    present = set(known)
    for name in names.names:
        if name not in present:
            raise unknown_name("variable", name, known)
    return names


def _from_structure(structure: Structure, variables: Variables | None) -> NamedRelation:
    names = _some_of(structure.variables, variables)
    return NamedRelation(names, _on_masks(partial(holds_masks, structure), structure.variables))


def _from_graph(graph: Any, variables: Variables | None) -> NamedRelation:
    import networkx as nx

    if not graph.is_directed():
        raise InputError("the graph is undirected; d-separation needs a DAG")
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [edge[0] for edge in nx.find_cycle(graph)]
        raise InputError(f"the graph is no DAG: it has the cycle {' -> '.join(map(repr, cycle + cycle[:1]))}")
    nodes = VariableOrder(frozenset(graph)).names
    edges = list(graph.edges(list(nx.topological_sort(graph))))

    def test(groups: Groups) -> BatchTest:
        table = connections(nodes, edges, groups)

        @cache
        def connecting(x: int, y: int) -> int:
            if rest := x & (x - 1):
                return connecting(rest, y) | connecting(x ^ rest, y)
            if rest := y & (y - 1):
                return connecting(x, rest) | connecting(x, y ^ rest)
            return table[x.bit_length() - 1][y.bit_length() - 1]

        return _pairwise(lambda x, y, z: not connecting(x, y) >> z & 1)

    return NamedRelation(_some_of(nodes, variables), test)


def _from_statements(
    statements: Any, variables: Variables | None, symmetric: bool, deadline: Deadline
) -> NamedRelation:
    read = read_premises(statements, deadline).sets
    names = VariableOrder.used_by(read, variables)
    listed = set(map(names.triple, read))
    if symmetric:
        listed |= {(y, x, z) for x, y, z in listed}
    remark = "each statement standing for its mirror image too" if symmetric else ""
    return NamedRelation(names, _on_masks(lambda *triple: triple in listed, names.names), remark, listed)


def relation_on_variables(
    subject: Any, space: PartitionRelation, variables: Any, deadline: Deadline
) -> NamedRelation:
    """Return the relation for given variables of a factored set or of a distribution."""
    labels = _labels_by_name(subject, space, variables)

    def test(groups: Groups) -> BatchTest:
        require_tabulable(space, len(groups))
        return space.test(
            [joint_labels(map(labels.__getitem__, group), space.ground.size) for group in groups], deadline
        )

    return NamedRelation(VariableOrder(list(labels)), test)


def _labels_by_name(subject: Any, space: PartitionRelation, variables: Any) -> dict[Any, Indices]:
    if not isinstance(variables, Mapping):
        listed = list(variables) if isinstance(variables, list | tuple) else VariableOrder(variables).names
        if any(isinstance(item, Partition) or callable(item) for item in listed):
            variables = dict(zip(VariableOrder(len(listed)).names, listed, strict=True))
        elif isinstance(subject, FactoredSet):
            variables = {name: subject.factors[name] for name in VariableOrder(listed).names}
        elif len(listed) == space.dimension:
            return {name: space.coordinate(axis) for axis, name in enumerate(VariableOrder(listed).names)}
        else:
            raise InputError(f"{len(listed)} names need outcomes that are tuples of {len(listed)} values")
    labels = {}
    for name, variable in variables.items():
        with located(f"variable {name!r}"):
            labels[name] = _labels(subject, space, variable)
    return labels


def _labels(subject: Any, space: PartitionRelation, variable: Any) -> Indices:
    if isinstance(subject, FactoredSet):
        labels = subject.labels(subject.variable(variable) if callable(variable) else variable)
        variable = partition_on(subject.ground, labels)
    if isinstance(variable, Partition):
        return variable.labels_on(space.ground)
    if callable(variable):
        return encode([variable(outcome) for outcome in space.ground.elements])
    raise InputError(f"a variable is a Partition or a function of the outcome, not {variable!r}")
