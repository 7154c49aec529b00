"""Models and countermodels as a few equations, or as a small table, that a person can check."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.html import Cells, Parts
from factored.base.statement import quoted
from factored.base.text import braced, counted
from factored.databases.bound import BoundModel
from factored.databases.column import spelled
from factored.databases.events import members, union
from factored.databases.listed_claim import Operand
from factored.databases.model import GridModel
from factored.databases.networks.equations import equation
from factored.databases.networks.judge import Failure
from factored.databases.networks.model import BoundNetwork
from factored.databases.networks.node import Node, with_ancestors
from factored.databases.networks.reasons import reason
from factored.lattice.ground import Indices

__all__ = [
    "blamed_nodes",
    "derived_equations",
    "describe_countermodel",
    "describe_model",
    "nodes_that_matter",
]

_MAX_ROWS = 4
_FEW_VARIABLES = 6
"""A countermodel with no more variables than this shows them all, so that the rules can be checked too."""
_MAX_EQUATIONS = 12
_MAX_CELLS_TO_LIST = 256


def describe_model(model: BoundModel) -> Parts:
    """Yield a whole model: a network's equations, or a listed model's values and histories."""
    if isinstance(model, BoundNetwork):
        yield from _indented(model.network.equations())
        return
    listed = _Listed(model, model.window.names)
    yield from listed.values()
    yield "Histories:"
    for name, history in zip(model.window.names, model.histories(), strict=True):
        remark = "" if history else f"  ({quoted(name)} is constant here)"
        yield f"  h({quoted(name)}) = {listed.braced(history)}{remark}"


def describe_countermodel(model: BoundModel, claim: Claim) -> Parts:
    """Yield the part of a model that bears on a claim which is false in it, and why it is false."""
    if isinstance(model, BoundNetwork):
        yield from _network_countermodel(model, claim)
        return
    everyone = model.window.names
    listed = _Listed(model, everyone if len(everyone) <= _FEW_VARIABLES else claim.names)
    size = f"{counted(len(model.sizes), 'factor')} and {counted(len(model.numbers), 'point')}"
    yield f"It is false in this model of the rules, with {size}:"
    yield from listed.values()
    if left_out := len(everyone) - len(listed.names):
        yield f"  (and {counted(left_out, 'variable')} that the claim does not mention)"
    yield from listed.why_not(claim)


def _network_countermodel(model: BoundNetwork, claim: Claim) -> Iterator[str]:
    network, nodes = model.network, nodes_that_matter(model, claim, _MAX_EQUATIONS)
    equations = dict(zip((node.name for node in network.nodes), network.equations(), strict=True))
    yield "It is false in this model of the rules, where random(A) is one factor for each value of A:"
    yield from _indented([equations[node.name] for node in nodes])
    yield from _indented(list(derived_equations(model, claim).values()))
    if left_out := len(network.nodes) - len(nodes):
        further_back = len(with_ancestors(network.nodes, model.language.scope_of(claim))) - len(nodes)
        which = (
            f"{further_back:,} of them for ancestors of these" if further_back else "which these do not read"
        )
        yield f"  (and {counted(left_out, 'more equation')}, {which})"
    yield model.why_not(claim)


def blamed_nodes(model: BoundNetwork, claim: Claim) -> list[str]:
    """Return the nodes that hold the factors for which a false claim fails."""
    if (failure := model.failure(claim)) is None or claim.relation is Relation.NOT_ORTHOGONAL:
        return []
    _, left, right = failure
    factors = left & right if claim.relation is Relation.ORTHOGONAL else left & ~right or right & ~left
    owners = [node.name for node in model.network.nodes for _ in node.factors]
    return list(dict.fromkeys(owners[factor] for factor in members(factors)))


def nodes_that_matter(model: BoundNetwork, claim: Claim, limit: int) -> list[Node]:
    """Return, parents first, the nodes that a false claim reads and as many of their ancestors as fit.

    Those on the way from a factor for which it fails come first, and then the nearest.
    """
    read = model.language.scope_of(claim)
    ancestors = {node.name: node for node in with_ancestors(model.network.nodes, read)}
    nearest_first = list(read)
    for name in nearest_first:
        nearest_first += [parent for parent in ancestors[name].parents if parent not in nearest_first]
    blamed = set(blamed_nodes(model, claim))
    nearest_blamed = [name for name in nearest_first if name in blamed][:1]
    on_the_way = set(nearest_blamed)
    for node in ancestors.values():
        if not on_the_way.isdisjoint(node.parents):
            on_the_way.add(node.name)
    ranked = dict.fromkeys([*read, *nearest_blamed, *filter(on_the_way.__contains__, nearest_first)])
    chosen = set(list(ranked | dict.fromkeys(nearest_first))[: max(limit, len(read) + 1)])
    return [node for node in ancestors.values() if node.name in chosen]


def derived_equations(model: BoundNetwork, claim: Claim) -> dict[str, str]:
    """Return the equation of each derived variable that a claim mentions, unless it is a node."""
    language = model.language
    nodes = {node.name for node in model.network.nodes}
    equations = {}
    for name in (name for name in claim.names if name not in nodes):
        variable = language.variables[name]
        parents = {parent: language.space.domains[parent] for parent in variable.scope}
        equations[name] = _function(name, variable.values, parents, variable.table)
    return equations


def _function(
    name: str, values: Sequence[object], parents: Mapping[str, Sequence[object]], table: Indices
) -> str:
    """Return the equation of a variable whose codes are a table with one axis for each parent."""
    rows = tuple((code,) for code in table.ravel().tolist())
    return equation(Node(name, len(values), tuple(parents), rows), {**parents, name: values})


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class _Listed:
    """Some variables of a listed model, as functions of the factors in their histories."""

    def __init__(self, model: GridModel, names: Sequence[str]) -> None:
        self._model, self.names = model, names
        stem = "b"
        while any(f"{stem}{axis + 1}" in model.window.variables for axis in range(len(model.sizes))):
            stem += "b"
        self._factors = [f"{stem}{axis + 1}" for axis in range(len(model.sizes))]
        histories = dict(zip(model.window.names, model.histories(), strict=True))
        self._histories = {name: histories[name] for name in names}

    def braced(self, history: int) -> str:
        return braced(self._factors[axis] for axis in members(history))

    def _codes(self, name: str, axes: Sequence[int]) -> Indices:
        """Return a variable's codes, with one axis for each of some factors that include its history."""
        model = self._model
        grid = model.window.columns[name].codes[model.numbers].reshape(model.sizes)
        return np.asarray(grid[tuple(slice(None) if axis in axes else 0 for axis in range(grid.ndim))])

    def values(self) -> Parts:
        axes = members(union(self._histories.values()))
        if math.prod(self._model.sizes[axis] for axis in axes) <= _MAX_ROWS:
            yield self._table(axes)
            return
        ranges = (f"{self._factors[axis]} in {_range(self._model.sizes[axis])}" for axis in axes)
        yield f"  factors: {', '.join(ranges)}"
        yield from _indented(list(map(self._equation, self.names)))

    def _table(self, axes: Sequence[int]) -> Cells:
        variables = self._model.window.variables
        points = itertools.product(*(range(self._model.sizes[axis]) for axis in axes))
        codes = {name: self._codes(name, axes) for name in self.names}
        rows = [
            [*point, "|", *(spelled(variables[name].values[codes[name][point]]) for name in self.names)]
            for point in points
        ]
        return Cells([*(self._factors[axis] for axis in axes), "|", *map(quoted, self.names)], rows, indent=2)

    def _equation(self, name: str) -> str:
        axes, values = members(self._histories[name]), self._model.window.variables[name].values
        parents = {self._factors[a]: range(self._model.sizes[a]) for a in axes}
        text = _function(name, values, parents, codes := self._codes(name, axes))
        looked_up = f"{quoted(name)} = {_nested(codes, values)}{''.join(f'[{factor}]' for factor in parents)}"
        is_vague = text.startswith(f"{quoted(name)} = a function of")
        is_plainer = codes.size <= _MAX_CELLS_TO_LIST if is_vague else len(looked_up) < len(text)
        return looked_up if is_plainer else text

    def why_not(self, question: Claim) -> Iterator[str]:
        """Yield the histories of the claim's sides where it fails, and what is wrong with them."""
        model, window = self._model, self._model.window
        claim, occurring = window.listed(question), union(1 << n for n in set(model.numbers.tolist()))
        if (event := model.failing_event(claim)) is None:
            yield reason(question, None, self._factors)
            return
        outcome = members(event)[0]
        given = tuple(
            (n, window.columns[n].at(outcome)) for n in (*question.given, *dict(question.conditions))
        )
        condition = ", ".join(f"{quoted(name)}={spelled(value)}" for name, value in given)
        if not event & occurring:
            yield f"No point has {condition}, so all histories given that are empty."
            return

        def history(names: Sequence[str], side: Operand) -> str:
            subject = ", ".join(map(quoted, names)) + (f" | {condition}" if given else "")
            return f"h({subject}) = {self.braced(model.history(side, event))}"

        sides = dict.fromkeys([history(question.left, claim.left), history(question.right, claim.right)])
        failure = Failure(given, model.history(claim.left, event), model.history(claim.right, event))
        yield f"Here {' and '.join(sides)}. {reason(question, failure, self._factors)}"


def _range(size: int) -> str:
    return braced(range(size)) if size <= 4 else f"{{0, ..., {size - 1}}}"


def _nested(codes: Indices, values: Sequence[object]) -> str:
    if codes.ndim == 0:
        return spelled(values[int(codes)])
    return f"[{', '.join(_nested(part, values) for part in codes)}]"
