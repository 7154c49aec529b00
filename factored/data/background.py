"""What the user knows beforehand, and a fit that respects it."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from factored.base.claim import Claim, Relation, parse_claim
from factored.base.errors import InputError, located, unknown_name
from factored.base.progress import Progress
from factored.data.findings import subject
from factored.data.fitting.counting import mask_of, members
from factored.data.fitting.kinds import NodeKind
from factored.data.fitting.orders import ancestors, parents_first
from factored.data.fitting.rivals import Graphs
from factored.data.fitting.scores import Families, Family, Scores
from factored.data.fitting.search import Found, search
from factored.data.variables import Role, TableVariable

__all__ = ["Background", "read_background", "search_within"]


@dataclass(frozen=True)
class Background:
    """Rules that are taken as true.

    Attributes
    ----------
    randomised
        The set of the columns that nothing in the table can have influenced.
    places
        For each name, the set of the columns that it reads.
    """

    randomised: int
    rules: tuple[Claim, ...]
    places: Mapping[str, int]

    def _sides(self, rule: Claim) -> list[tuple[int, ...]]:
        sides = rule.left, rule.right, (*rule.given, *dict(rule.conditions))
        return [members(mask_of(c for name in side for c in members(self.places[name]))) for side in sides]

    def breaking(self, graphs: Graphs, rule: Claim) -> int:
        """Return the set of graphs that break a rule, or none if its sides share a column."""
        left, right, given = self._sides(rule)
        if len({*left, *right, *given}) < len(left + right + given):
            return 0
        connecting = 0
        for source, target in itertools.product(left, right):
            connecting |= graphs.connecting(source, target, given)
        return connecting if rule.relation is Relation.ORTHOGONAL else graphs.everyone & ~connecting

    def broken(self, network: Families, relation: Relation) -> list[Claim]:
        """Return the rules of one relation that a network breaks."""
        rules = [rule for rule in self.rules if rule.relation is relation]
        graphs = Graphs(network if rules else ())
        return [rule for rule in rules if self.breaking(graphs, rule)]

    def bridges(self, rule: Claim) -> Iterator[tuple[int, int]]:
        """Yield each edge from one side of a rule to the other."""
        left, right, _ = self._sides(rule)
        return itertools.chain(itertools.product(left, right), itertools.product(right, left))


def read_background(
    variables: Sequence[TableVariable], randomised: Iterable[str] | str, rules: Iterable[str | Claim] | str
) -> Background:
    """Check the user's names and rules. Randomised columns are orthogonal to each other."""
    columns = [variable.name for variable in variables if variable.role is Role.COLUMN]
    places = {variable.name: mask_of(map(columns.index, variable.columns)) for variable in variables}
    in_table = [variable.name for variable in variables if variable.role is not Role.FEATURE]
    roots = 0
    with located("randomised"):
        for name in _one_or_several(randomised):
            if name not in in_table:
                raise unknown_name("column", name, in_table)
            roots |= places[name]
    stated = [
        Claim((columns[one],), Relation.ORTHOGONAL, (columns[other],), note="both were randomised")
        for one, other in itertools.combinations(members(roots), 2)
    ]
    for rule in _one_or_several(rules):
        with located(f"rule {str(rule)!r:.200}"):
            claim = rule if isinstance(rule, Claim) else parse_claim(rule)
            if not claim.relation.is_orthogonality:
                raise InputError("a rule says that variables are orthogonal, or that they are not")
            for name in claim.names:
                if name not in places:
                    raise unknown_name("variable", name, places)
        stated.append(replace(claim, note=claim.note or "given as background"))
    relations: dict[Claim, Relation] = {}
    for claim in stated:
        if relations.setdefault(subject(claim), claim.relation) is not claim.relation:
            raise InputError(f"the background rules say both {claim} and its opposite")
    return Background(roots, tuple(dict.fromkeys(stated)), places)


def _one_or_several(items: object) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def search_within(scores: Scores, background: Background, progress: Progress) -> Found:
    """Return the best network that was found among those that meet the background rules."""
    found = search(scores, progress)
    while broken := background.broken(found.network, Relation.ORTHOGONAL):
        for parent, child in _cheapest_cut(scores, found.network, background, broken[0]):
            scores.forbid(parent, child)
        found = search(scores, progress)
    for rule in background.rules:
        if rule in background.broken(found.network, Relation.NOT_ORTHOGONAL):
            _add_bridge(scores, found, background, rule)
    return found


def _cheapest_cut(
    scores: Scores, network: Families, background: Background, rule: Claim
) -> list[tuple[int, int]]:
    """Return edges without which an orthogonality holds, by keeping the strongest for as long as it does."""

    def loss(edge: tuple[int, int]) -> float:
        parent, child = edge
        scores.weigh(child, [rest := network[child].parents ^ 1 << parent])
        return scores.scored(child, network[child].parents)[0] - scores.scored(child, rest)[0]

    edges = [(parent, child) for child, family in enumerate(network) for parent in members(family.parents)]
    kept, cut = [Family(0, NodeKind.TABLE)] * len(network), []
    for parent, child in sorted(edges, key=loss, reverse=True):
        before = kept[child]
        kept[child] = Family(before.parents | 1 << parent, NodeKind.TABLE)
        if background.breaking(Graphs(tuple(kept)), rule):
            kept[child] = before
            cut.append((parent, child))
    return cut


def _add_bridge(scores: Scores, found: Found, background: Background, rule: Claim) -> None:
    """Add the best edge that makes the two sides of a rule dependent, if any is allowed."""
    above, options = ancestors(found.network, found.order), {}
    for parent, child in background.bridges(rule):
        scores.weigh(child, [parents := found.network[child].parents | 1 << parent])
        if parents in scores.known(child) and not above[parent] >> child & 1:
            network = (*found.network[:child], Family(parents, NodeKind.TABLE), *found.network[child + 1 :])
            options[network] = scores.of_network(network)
    found.met |= options
    found.network = max(options, key=options.__getitem__, default=found.network)
    found.order = parents_first(found.network, found.order)
