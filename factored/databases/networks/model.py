"""Network models: a factored set and its map to outcomes, given node by node."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError, unknown_name
from factored.base.html import Displayable, Parts
from factored.base.statement import quoted
from factored.base.text import counted
from factored.databases.column import spelled
from factored.databases.language import Language
from factored.databases.model import Model
from factored.databases.networks.equations import equation
from factored.databases.networks.judge import Judge
from factored.databases.networks.node import NetworkNode, read_nodes, with_ancestors
from factored.databases.networks.reasons import reason
from factored.databases.space import OUTCOME
from factored.lattice.ground import Indices
from factored.sets.factored_set import FactoredSet

__all__ = ["MAX_LISTED_POINTS", "BoundNetwork", "NetworkModel"]

MAX_LISTED_POINTS = 2**20
"""The most points that a network model lists."""
_FEW_POINTS = 256


class NetworkModel(Displayable):
    """A model given as a list of nodes, parents first, whose points need never be listed.

    A node has one *row* for each joint value of its parents, last parent fastest. A row lists the values
    that the node may take there, and each row with several values is a factor. A point picks one value from
    every row, which fixes each node in turn.

    Each declared variable of a database must be a node, whose values are positions in the declared list.
    All other nodes are hidden. The model prints as equations, in which ``random(A, B)`` is a free choice
    that is made apart for each joint value of A and B.

    Parameters
    ----------
    nodes
        For each node its name, size, parents and rows: as a mapping with those keys, or in that order.
    variables
        The values of the nodes that are declared variables. They serve for printing and for `outcomes`.
        By default each node is a variable, with its positions as values.

    Raises
    ------
    InputError
        Naming the node whose parents or rows do not fit.
    LimitError
        If the rows of a node, times its values, come to more than 2^24.

    Examples
    --------
    >>> roots = [("X", 2, [], [[0, 1]]), ("noise", 2, [], [[0, 1]])]
    >>> xor = ("Y", 2, ["X", "noise"], [[0], [1], [1], [0]])
    >>> model = NetworkModel([*roots, xor], variables={"X": [0, 1], "Y": [0, 1]})
    >>> print(model)
    X = random()
    noise = random()
    Y = X xor noise
    >>> model.outcomes
    ((0, 0), (0, 1), (1, 1), (1, 0))
    """

    def __init__(
        self,
        nodes: Iterable[NetworkNode | Mapping[str, Any] | Sequence[Any]],
        *,
        variables: Mapping[str, Iterable[Any]] | None = None,
    ) -> None:
        self.nodes: tuple[NetworkNode, ...] = read_nodes(nodes)
        positions = {node.name: range(node.size) for node in self.nodes}
        if not isinstance(variables, Mapping | None):
            raise InputError(f"variables must map names to lists of values, not {variables!r:.80}")
        self.variables: dict[str, Sequence[Any]] = {}
        for name, values in (positions if variables is None else variables).items():
            if name not in positions:
                raise InputError(f"the model has no node for the variable {name!r}")
            if not isinstance(values, Iterable):
                raise InputError(f"the values of {name!r} are a list, not {values!r:.80}")
            self.variables[name] = tuple(values)
            if (count := len(self.variables[name])) != (size := len(positions[name])):
                raise InputError(f"the variable {name!r} has {counted(count, 'value')}, its node {size:,}")
        self._values: dict[str, Sequence[Any]] = {**positions, **self.variables}

    @staticmethod
    def from_dict(document: Mapping[str, Any]) -> "NetworkModel":
        """Return the model that `to_dict` gave."""
        if not isinstance(document, Mapping) or list(document) != ["nodes"]:
            raise InputError(f"a network model is a mapping with the one key 'nodes', not {document!r:.80}")
        return NetworkModel(document["nodes"])

    def to_dict(self) -> dict[str, Any]:
        """Return the model as results and certificates store it."""
        return {"nodes": [node.to_dict() for node in self.nodes]}

    def bound(
        self, language: Language, *, seed: int = 0, error_bits: int = 64, deadline: Deadline | None = None
    ) -> "BoundNetwork":
        """Return the model matched with the variables of a database, so that claims can be checked in it.

        Parameters
        ----------
        language
            The database's ``language``.
        seed, error_bits
            Claims that the graph and the equations do not settle are checked at random weights modulo a
            prime. For a model that was chosen without knowledge of the seed, each answer is wrong with chance
            below 2 to the minus `error_bits`.
        deadline
            Past it, a check raises `OutOfTimeError`.

        Raises
        ------
        InputError
            If a declared variable is no node of its size, or an outcome occurs that ``where`` excludes.
        LimitError
            Here or in a check, if elimination would need a table of more than 2^20 cells.
        """
        labelled = NetworkModel(self.nodes, variables=language.space.domains)
        return BoundNetwork(labelled, language, seed, error_bits, deadline or Deadline())

    def equations(self, names: Iterable[str] | str | None = None) -> list[str]:
        """Return the equations of the named nodes and their ancestors, parents first; by default, of all."""
        wanted = list(self._values if names is None else [names] if isinstance(names, str) else names)
        for name in wanted:
            if name not in self._values:
                raise unknown_name("node", name, self._values)
        return [equation(node, self._values) for node in with_ancestors(self.nodes, wanted)]

    @cached_property
    def factor_names(self) -> tuple[str, ...]:
        """The factors in order, each named by its node and its parents' values, as in ``Y[X=0]``."""
        names = []
        for node in self.nodes:
            settings = itertools.product(*(self._values[parent] for parent in node.parents))
            for setting, row in zip(settings, node.rows, strict=True):
                if len(row) > 1:
                    pairs = zip(map(quoted, node.parents), map(spelled, setting), strict=True)
                    where = ", ".join(map("=".join, pairs))
                    names.append(quoted(node.name) + (f"[{where}]" if where else ""))
        return tuple(names)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The sizes of the factors, in order."""
        return tuple(len(node.rows[number]) for node in self.nodes for number in node.factors)

    def to_model(self) -> Model:
        """Return the same model with its points listed.

        Raises
        ------
        LimitError
            If there are more than 2^20 points.
        """
        return self._listed

    @property
    def factored_set(self) -> FactoredSet:
        """The product of the factors. See `to_model`."""
        return self._listed.factored_set

    @property
    def outcomes(self) -> tuple[Any, ...]:
        """The values of the variables at each point. See `to_model`."""
        return self._listed.outcomes

    @cached_property
    def _listed(self) -> Model:
        if (count := math.prod(self.sizes)) > MAX_LISTED_POINTS:
            raise LimitError(
                f"the model has about 2^{math.log2(count):.0f} points, and at most {MAX_LISTED_POINTS:,} "
                "can be listed; read its nodes or its equations"
            )
        codes = self._codes_at_points(count)
        columns = [[values[c] for c in codes[name].tolist()] for name, values in self.variables.items()]
        outcomes = list(zip(*columns, strict=True)) if columns else [()] * count
        factored_set = FactoredSet.product(dict(zip(self.factor_names, self.sizes, strict=True)))
        return Model(factored_set, columns[0] if list(self.variables) == [OUTCOME] else outcomes)

    def _codes_at_points(self, count: int) -> dict[str, Indices]:
        codes: dict[str, Indices] = {}
        points, stride = np.arange(count), count
        for node in self.nodes:
            row_at = np.zeros(count, dtype=np.intp)
            for parent in node.parents:
                row_at = row_at * len(self._values[parent]) + codes[parent]
            codes[node.name] = np.array([row[0] for row in node.rows])[row_at]
            for number in node.factors:
                row, inside = np.array(node.rows[number]), row_at == number
                stride //= len(row)
                codes[node.name][inside] = row[points[inside] // stride % len(row)]
        return codes

    def __eq__(self, other: object) -> bool:
        return self.nodes == other.nodes if isinstance(other, NetworkModel) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.nodes)

    def __repr__(self) -> str:
        return (
            f"<NetworkModel of {counted(len(self.nodes), 'node')} and {counted(len(self.sizes), 'factor')}>"
        )

    def _parts(self) -> Parts:
        return self.equations()


class BoundNetwork(Judge):
    """A network model whose nodes have been matched with a database's variables. See `NetworkModel.bound`.

    Attributes
    ----------
    network
        The model, with the database's values.
    """

    def __init__(
        self, model: NetworkModel, language: Language, seed: int, error_bits: int, deadline: Deadline
    ) -> None:
        super().__init__(model.nodes, language, seed, error_bits, deadline)
        self.network = model

    def to_model(self) -> Model | NetworkModel:
        """Return the public form: with its points listed if they and the outcomes are few."""
        is_small = self.language.is_listable and math.prod(self.network.sizes) <= _FEW_POINTS
        return self.network.to_model() if is_small else self.network

    def to_dict(self) -> dict[str, Any]:
        """Return the model as results and certificates store it."""
        return self.network.to_dict()

    def why_not(self, claim: Claim) -> str:
        """Return a sentence on why a false claim is false."""
        return reason(claim, self.failure(claim), self.network.factor_names)
