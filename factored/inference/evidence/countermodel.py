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
from factored.databases.listed_claim import Operand
from factored.databases.model import GridModel
from factored.databases.networks.equations import equation
from factored.databases.networks.judge import Failure
from factored.databases.networks.model import BoundNetwork
from factored.databases.networks.node import NetworkNode, with_ancestors
from factored.databases.networks.reasons import reason
from factored.lattice.bitsets import members, union
from factored.lattice.ground import Indices

__all__ = ["Excerpt", "describe_countermodel", "describe_model"]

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


class Excerpt:
    """The part of a network that shows a claim to be false.

    Attributes
    ----------
    reason
        A sentence on why, with one factor as the example if it takes one.
    blamed
        The node that holds that factor: of all that would do, the nearest to the claim.
    equations, parents
        For each node that is shown, parents first, and then for the claim's derived variables.
    left_out, ancestors_left_out
        How many nodes are not shown, and how many of those the claim depends on.
    """

    def __init__(self, model: BoundNetwork, claim: Claim, most_nodes: int) -> None:
        network, read = model.network, model.language.scope_of(claim)
        ancestors = {node.name: node for node in with_ancestors(network.nodes, read)}
        nearest_first = list(read)
        for name in nearest_first:
            nearest_first += [parent for parent in ancestors[name].parents if parent not in nearest_first]
        self.blamed, self.reason = _blame(model, claim, nearest_first)

        blamed = list(filter(None, [self.blamed]))
        on_the_way = set(blamed)
        for node in ancestors.values():
            if not on_the_way.isdisjoint(node.parents):
                on_the_way.add(node.name)
        ranked = dict.fromkeys(
            [*read, *blamed, *filter(on_the_way.__contains__, nearest_first), *nearest_first]
        )
        shown = set(list(ranked)[: max(most_nodes, len(read) + 1)])
        self.left_out, self.ancestors_left_out = len(network.nodes) - len(shown), len(ancestors) - len(shown)
        self.parents = {name: node.parents for name, node in ancestors.items() if name in shown}
        written = dict(zip(ancestors, network.equations(read), strict=True))
        self.equations = {name: written[name] for name in self.parents}
        for name in (name for name in claim.names if name not in ancestors):
            variable = model.language.variables[name]
            domains = {parent: model.language.space.domains[parent] for parent in variable.scope}
            self.parents[name] = variable.scope
            self.equations[name] = _function(name, variable.values, domains, variable.table)


def _blame(model: BoundNetwork, claim: Claim, nearest_first: Sequence[str]) -> tuple[str | None, str]:
    failure, factor_names = model.failure(claim), model.network.factor_names
    if failure is None or claim.relation is Relation.NOT_ORTHOGONAL:
        return None, reason(claim, failure, factor_names)
    event, left, right = failure
    culprits = left & right if claim.relation is Relation.ORTHOGONAL else left & ~right or right & ~left
    if not culprits:
        return None, reason(claim, failure, factor_names)
    owners = [node.name for node in model.network.nodes for _ in node.factors]
    factor = min(members(culprits), key=lambda factor: nearest_first.index(owners[factor]))
    return owners[factor], reason(
        claim, Failure(event, left & 1 << factor, right & 1 << factor), factor_names
    )


def _network_countermodel(model: BoundNetwork, claim: Claim) -> Iterator[str]:
    excerpt = Excerpt(model, claim, _MAX_EQUATIONS)
    yield "It is false in this model of the rules, where random(A) is one factor for each value of A:"
    yield from _indented(list(excerpt.equations.values()))
    if excerpt.ancestors_left_out:
        more = counted(excerpt.left_out, "more equation")
        yield f"  (and {more}, {excerpt.ancestors_left_out:,} of them for ancestors of these)"
    elif excerpt.left_out:
        yield f"  (and {counted(excerpt.left_out, 'more equation')}, which these do not read)"
    yield excerpt.reason


def _function(
    name: str, values: Sequence[object], parents: Mapping[str, Sequence[object]], table: Indices
) -> str:
    """Return the equation of a variable whose codes are a table with one axis for each parent."""
    rows = tuple((code,) for code in table.ravel().tolist())
    return equation(NetworkNode(name, len(values), tuple(parents), rows), {**parents, name: values})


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
