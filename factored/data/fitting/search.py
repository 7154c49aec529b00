"""The search for the best network, which also meets its rivals."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np

from factored.base.progress import Progress
from factored.data.fitting.counting import mask_of, members
from factored.data.fitting.kinds import PLAIN, NodeKind, channel_noise
from factored.data.fitting.orders import Order, parents_first, reversals
from factored.data.fitting.proposals import determining_sets, hidden_triples
from factored.data.fitting.scores import Families, Family, Scores
from factored.lattice.labels import canonical

__all__ = ["Found", "search"]

_FIRST_NEIGHBOURS = 4
"""How many of the columns that best predict it each column starts with."""
_COLUMNS_PER_BATCH = 40
_MOST_WEIGHED_AHEAD = 15
_NEAR = 30.0
"""A change of kinds does not make up more than this."""
_TELLING = {NodeKind.CHANNEL, NodeKind.COPY, NodeKind.FEATURE, NodeKind.SUMMARY}
_WORK_PER_COLUMN = 700
"""About a tenth of a second. Sparse networks need less than half of it."""
_MANY_PARENTS = 3
_MOST_ROUNDS = 12
_LEAST_GAIN = 0.1


@dataclass
class Found:
    """The best network, its columns with parents first, and the score of each network that was met."""

    network: Families
    order: list[int]
    met: dict[Families, float]
    is_final: bool = False

    @property
    def score(self) -> float:
        """The score of the best network."""
        return self.met[self.network]


def search(scores: Scores, progress: Progress) -> Found:
    """Improve an order until turning no edge round gains, and no column gains by any further parent.

    Where all columns depend on many others that takes long, so the work is bounded. It is counted and not
    timed, and the last pass changes nothing, so that all rivals are those of the network that is returned.
    """
    _link_first_neighbours(scores, progress)
    found = Found((), list(scores.columns), {(): -math.inf})
    for round_ in count(1):
        _weigh_likely_families(scores)
        order = Order(scores, found.order)
        order.improve(mask_of(scores.columns))
        _offer(found, scores, order.network(), order.columns)
        scores.expect_kinds_of(found.network)
        is_widened = _try_every_further_parent(scores, found.network, progress)
        is_last = round_ == _MOST_ROUNDS or _is_overworked(scores)
        if is_last or not is_widened:
            before = found.network
            _offer(found, scores, Order(scores, found.order).network(), found.order)
            found.is_final = is_last
            _turn_edges_round(found, scores, progress)
            if is_last or found.network == before:
                break
    del found.met[()]
    _offer_other_kinds(found, scores)
    return found


def _is_overworked(scores: Scores) -> bool:
    return scores.work > _WORK_PER_COLUMN * len(scores.columns)


def _offer(found: Found, scores: Scores, network: Families, order: Sequence[int]) -> None:
    network = _with_noise_columns_first(network, scores)
    if network not in found.met:
        found.met[network] = scores.of_network(network)
    if found.met[network] > found.score + _LEAST_GAIN and not found.is_final:
        found.network, found.order = network, parents_first(network, order)


def _with_noise_columns_first(network: Families, scores: Scores) -> Families:
    """Restate a column that is a function of a family, and equals its noise, as a root and one more parent.

    Both say the same. Were both kept, each would stand as a rival against the other.
    """
    for column, (read, kind) in enumerate(network):
        for child in members(read) if kind is NodeKind.FUNCTION else ():
            parents = network[child].parents
            if network[child].kind is not NodeKind.CHANNEL or parents | 1 << child != read:
                continue
            scores.weigh(child, [widened := parents | 1 << column])
            restated = list(network)
            restated[column], restated[child] = (
                scores.scored(column, 0)[1],
                Family(widened, NodeKind.FUNCTION),
            )
            if widened in scores.known(child) and _is_noise(column, child, network[child], scores):
                network = tuple(restated)
                break
    return network


def _is_noise(column: int, child: int, family: Family, scores: Scores) -> bool:
    read = family.parents | 1 << child
    counts = scores.counts.family(column, read)
    noise = np.moveaxis(
        channel_noise(scores.counts.family(child, family.parents)), -1, members(read).index(child)
    )
    is_seen = counts.any(axis=-1)
    return np.array_equal(canonical(noise[is_seen]), canonical(counts.argmax(axis=-1)[is_seen]))


def _link_first_neighbours(scores: Scores, progress: Progress) -> None:
    for children in _batches(scores, "weighing pairs of columns", progress):
        others = [*scores.columns[children[0] :], *scores.columns[: children[0]]]
        scores.weigh_all((child, 1 << other) for child in children for other in others)
    for child in scores.columns:
        ranked = sorted(scores.known(child), key=lambda parents: -scores.scored(child, parents)[0])
        for parents in ranked[: min(_FIRST_NEIGHBOURS, ranked.index(0))]:
            scores.link(parents | 1 << child)
    for child, parents in determining_sets(scores.counts):
        scores.weigh(child, [parents])
        if _is_better(scores, child, parents, 0):
            scores.link(parents | 1 << child)
    proposed = dict.fromkeys([*hidden_triples(scores.counts), *scores.allowed.features])
    families = [(child, columns ^ 1 << child) for columns in proposed for child in members(columns)]
    scores.weigh_all((child, each) for child, parents in families for each in [parents, *_one_fewer(parents)])
    for child, parents in families:
        if all(_is_better(scores, child, parents, each) for each in [0, *_one_fewer(parents)]):
            scores.link(parents | 1 << child)


def _one_fewer(parents: int) -> list[int]:
    return [parents ^ 1 << parent for parent in members(parents)]


def _batches(scores: Scores, task: str, progress: Progress) -> Iterator[range]:
    for start in scores.columns[::_COLUMNS_PER_BATCH]:
        progress(task, start, len(scores.columns))
        yield scores.columns[start : start + _COLUMNS_PER_BATCH]


def _weigh_likely_families(scores: Scores) -> None:
    """Weigh together the families that the orders would ask for one by one, which is several times slower."""
    scores.weigh_all(
        (child, mask_of(parents))
        for child, neighbours in enumerate(scores.neighbours)
        for size in range(2, 5)
        if math.comb(neighbours.bit_count(), size) <= _MOST_WEIGHED_AHEAD
        for parents in combinations(members(neighbours), size)
    )


def _is_better(scores: Scores, child: int, parents: int, than: int) -> bool:
    return parents in scores.known(child) and scores.scored(child, parents)[0] > scores.scored(child, than)[0]


def _try_every_further_parent(scores: Scores, network: Families, progress: Progress) -> bool:
    """Link the columns of each family, and each column that would improve one. Return whether any is new."""
    before = list(scores.neighbours)
    for children in _batches(scores, "trying further parents", progress):
        scores.weigh_all((c, network[c].parents ^ 1 << other) for c in children for other in scores.columns)
    # In an XOR, any of the columns could be the child.
    families = (family.parents | 1 << child for child, family in enumerate(network))
    scores.weigh_all((column, family ^ 1 << column) for family in families for column in members(family))
    for child, (parents, _) in enumerate(network):
        scores.link(parents | 1 << child)
        changed = [parents | 1 << other for other in scores.columns]
        # A descendant improves a family too, but only as far as the family of one of its children explains.
        gains = [each for each in changed if _is_better(scores, child, each, parents)]
        gains.sort(key=lambda each: -scores.scored(child, each)[0])
        for each in gains[:_FIRST_NEIGHBOURS]:
            scores.link(each & ~parents | 1 << child)
    return scores.neighbours != before


def _turn_edges_round(found: Found, scores: Scores, progress: Progress) -> None:
    """For each edge, seek the best network in which it runs the other way."""
    for child in scores.columns:
        progress("weighing rivals", child, len(scores.columns))
        for parent in members(found.network[child].parents):
            network = found.network
            parents, kind = network[child]
            is_dense = parents.bit_count() >= _MANY_PARENTS and kind in PLAIN
            if not parents >> parent & 1 or (is_dense and _is_overworked(scores)):
                continue
            for columns in reversals(network, found.order, parent, child):
                order = Order(scores, columns)
                _offer(found, scores, order.network(), order.columns)
                changed = mask_of(c for c, family in enumerate(order.network()) if family != network[c])
                order.improve(changed, kept=(child, parent), spreading=not _is_overworked(scores))
                _offer(found, scores, order.network(), order.columns)


def _offer_other_kinds(found: Found, scores: Scores) -> None:
    """Offer the near networks with other kinds. They were met under a prior that favours the best's."""
    for network, score in list(found.met.items()):
        if score < found.score - _NEAR:
            continue
        likeliest = tuple(
            family
            if family == own
            else Family(family.parents, NodeKind(int(np.argmax(scores.known(c)[family.parents]))))
            for c, (family, own) in enumerate(zip(network, found.network, strict=True))
        )
        for variant in (
            likeliest,
            _as_tables(network, _TELLING),
            _as_tables(network, {*_TELLING, NodeKind.WEAK}),
        ):
            _offer(found, scores, variant, found.order)


def _as_tables(network: Families, kinds: Collection[NodeKind]) -> Families:
    return tuple(
        Family(family.parents, NodeKind.TABLE) if family.kind in kinds else family for family in network
    )
