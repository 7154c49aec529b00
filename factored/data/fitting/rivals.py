"""The networks that fit nearly as well as the best, and which of them break an orthogonality."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from factored.data.fitting.counting import mask_of, members
from factored.data.fitting.kinds import NodeKind
from factored.data.fitting.orders import ancestors
from factored.data.fitting.scores import Families, Family, Scores
from factored.data.fitting.search import Found
from factored.lattice.ground import Indices
from factored.lattice.labels import is_function_of

__all__ = ["BEST", "Graphs", "Rival", "Rivals"]

BEST = 1
"""The set that holds only the best network. Sets of networks are bit masks."""
_MOST_RIVALS = 4000


class Rival(NamedTuple):
    """The log odds of the best network against another, and the families in which that one differs."""

    odds: float
    changes: Mapping[int, Family]


class Graphs:
    """Many graphs on the same nodes. Each edge holds the set of graphs that have it."""

    def __init__(self, network: Families, changes: Iterable[Mapping[int, Family]] = ()) -> None:
        self._parents: list[dict[int, int]] = [defaultdict(int) for _ in network]
        self._children: list[dict[int, int]] = [defaultdict(int) for _ in network]
        self._connected: dict[tuple[int, frozenset[int]], list[int]] = {}
        self.everyone = BEST
        self.changing = [0] * len(network)
        for number, changed in enumerate(changes, 1):
            self.everyone |= 1 << number
            for child, family in changed.items():
                self.changing[child] |= 1 << number
                self._add_edges(members(family.parents), child, 1 << number)
        for child, family in enumerate(network):
            self._add_edges(members(family.parents), child, self.everyone & ~self.changing[child])

    def _add_edges(self, parents: Iterable[int], child: int, graphs: int) -> None:
        for parent in parents if graphs else ():
            self._parents[child][parent] |= graphs
            self._children[parent][child] |= graphs

    def add_node(self, reads: Iterable[int], noise_of: int | None = None, within: int = 0) -> int:
        """Add a function of some nodes, and return it. `within` some graphs it is instead a node's noise."""
        node = len(self._parents)
        self._parents.append(defaultdict(int))
        self._children.append(defaultdict(int))
        self._connected.clear()
        self._add_edges(reads, node, self.everyone & ~within)
        if noise_of is not None:
            self._add_edges([node], noise_of, within)
        return node

    def route(self, child: int, through: int, within: int) -> None:
        """`within` some graphs, make a node the only parent of a child."""
        self._connected.clear()
        for parent in self._parents[child]:
            self._parents[child][parent] &= ~within
            self._children[parent][child] &= ~within
        self._add_edges([through], child, within)

    def connecting(self, source: int, target: int, given: Iterable[int] = ()) -> int:
        """Return the set of graphs in which two nodes are d-connected."""
        key = source, frozenset(given)
        if key not in self._connected:
            self._connected[key] = self._bayes_ball(*key)
        return self._connected[key][target]

    def _bayes_ball(self, source: int, given: frozenset[int]) -> list[int]:
        """Roll one ball for all graphs at once. Return, for each node, the graphs in which it is reached."""
        rising, falling = [0] * len(self._parents), [0] * len(self._parents)
        rising[source] = self.everyone
        fresh = {(source, True): self.everyone}
        queue = deque(fresh)

        def send(graphs: int, edges: Mapping[int, int], upwards: bool) -> None:
            reached = rising if upwards else falling
            for node, having in edges.items():
                if (arriving := graphs & having) and (new := arriving & ~reached[node]):
                    reached[node] |= new
                    if (node, upwards) not in fresh:
                        queue.append((node, upwards))
                    fresh[node, upwards] = fresh.get((node, upwards), 0) | new

        while queue:
            node, is_rising = queue.popleft()
            graphs = fresh.pop((node, is_rising))
            if node not in given:
                send(graphs, self._children[node], upwards=False)
            if is_rising != (node in given):
                send(graphs, self._parents[node], upwards=True)
        return [up | down for up, down in zip(rising, falling, strict=True)]


class Rivals(Graphs):
    """The best network and, strongest first, those against which its log odds are below a `horizon`.

    They are the networks that the search met, and all that differ from the best in one weighed family. If
    they are very many, as with few rows of many columns, the horizon is drawn in.
    """

    def __init__(self, scores: Scores, found: Found, horizon: float) -> None:
        self._scores, self._network, self.horizon = scores, found.network, horizon
        near = [rival for rival in self._met(found) if rival.odds < horizon]
        near += self._with_one_change(found)
        near.sort(key=lambda rival: rival.odds)
        if len(near) > _MOST_RIVALS:
            self.horizon = near[_MOST_RIVALS].odds
        self._rivals = [Rival(0.0, {}), *near[:_MOST_RIVALS]]
        self._ruled_out = BEST
        super().__init__(found.network, [rival.changes for rival in self._rivals[1:]])

    def _met(self, found: Found) -> Iterator[Rival]:
        for network, score in found.met.items():
            changes = {child: f for child, f in enumerate(network) if f != self._network[child]}
            if len(changes) > 1:
                yield Rival(found.score - score, changes)

    def _with_one_change(self, found: Found) -> Iterator[Rival]:
        scores, above = self._scores, ancestors(found.network, found.order)
        tally = Counter(family.kind for family in found.network if family.parents)
        for child, own in enumerate(found.network):
            others = tally - Counter([own.kind] if own.parents else [])
            priors = [scores.kind_prior(others[kind], others.total()) for kind in NodeKind]
            own_score = scores.without_kind_prior(child, own) + (priors[own.kind] if own.parents else 0)
            below = sum(1 << column for column in scores.columns if above[column] >> child & 1)
            for parents, likelihoods in scores.known(child).items():
                if parents & below or own_score - max(likelihoods) >= self.horizon:
                    continue
                for family in (Family(parents, kind) for kind in NodeKind):
                    score = scores.without_kind_prior(child, family) + (priors[family.kind] if parents else 0)
                    if own_score - score < self.horizon and family != own:
                        yield Rival(own_score - score, {child: family})

    def rule_out(self, networks: int) -> None:
        """Let a set of networks compete no longer."""
        self._ruled_out |= networks

    def strongest(self, networks: int) -> Rival | None:
        """Return the strongest rival in a set."""
        networks &= ~self._ruled_out
        return self._rivals[(networks & -networks).bit_length() - 1] if networks else None

    def with_noise(self, child: int, noise: Indices) -> int:
        """Return the set of networks that give `child` the same parents, and this `noise`."""
        own, having = self._network[child], self.everyone & ~self.changing[child]
        for number in members(self.changing[child]):
            family = self._rivals[number].changes[child]
            theirs = self._scores.noise(child, family) if family.parents == own.parents else None
            if theirs is not None and is_function_of(np.ravel(noise), np.ravel(theirs)):
                having |= 1 << number
        return having

    def without_function(self, child: int) -> int:
        """Return the set of networks in which no functions tie `child` to its parents in the best."""
        parents, lacking = self._network[child].parents, 0
        for number in members(self.changing[child]):
            families = dict(enumerate(self._network)) | dict(self._rivals[number].changes)
            functions = {column: f.parents for column, f in families.items() if f.kind is NodeKind.FUNCTION}
            is_solved_otherwise = any(read | 1 << c == parents | 1 << child for c, read in functions.items())
            if not (is_solved_otherwise or _determined(parents, functions) >> child & 1):
                lacking |= 1 << number
        return lacking

    def within(self, odds: float) -> list[Rival]:
        """Return the rivals against which the best has lower log odds than these."""
        competing = members(self.everyone & ~self._ruled_out)
        return [self._rivals[number] for number in competing if self._rivals[number].odds < odds]

    def extra_parameters(self, rival: Rival) -> int:
        """Return how many more free parameters a rival has. More rows weaken it only if that is above 0."""
        changes = rival.changes.items()
        return sum(self._parameters(c, f) - self._parameters(c, self._network[c]) for c, f in changes)

    def _parameters(self, child: int, family: Family) -> int:
        counts = self._scores.counts
        rows, free = counts.cells(family.parents), counts.sizes[child] - 1
        if family.kind in {NodeKind.UNIFORM, NodeKind.FUNCTION}:
            return 0
        if (summary := self._scores.summary(child, family)) is not None:
            return (int(summary.max()) + 1) * free
        if family.kind is NodeKind.MIRRORED:
            return rows * free // 2
        if family.kind is NodeKind.COPY:
            return 1 + rows * (free - 1)
        return rows * free if family.kind in {NodeKind.TABLE, NodeKind.WEAK} else free


def _determined(known: int, functions: Mapping[int, int]) -> int:
    """Return the set of columns that a set determines, given the set that each function reads."""
    while more := mask_of(column for column, read in functions.items() if not read & ~known) & ~known:
        known |= more
    return known
