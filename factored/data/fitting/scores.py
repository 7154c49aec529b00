"""The score of each family: the logarithm of its marginal likelihood times its prior."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from factored.base.deadline import Deadline
from factored.data.fitting.counting import Counts, members
from factored.data.fitting.kinds import (
    NodeKind,
    channel_noise,
    copy_event,
    likelihoods,
    parity,
    with_noise,
    with_summary,
)
from factored.lattice.ground import Floats, Indices

__all__ = ["MAX_CELLS", "Allowed", "Families", "Family", "Scores"]

MAX_CELLS = 2**14
"""The most combinations of values of a column and its parents."""
_PSEUDO_COUNT = 0.5
"""Jeffreys's prior on the share of nodes that have each kind."""
_KINDS = list(NodeKind)
_KINDS_OF_CHILD = [kind for kind in NodeKind if kind is not NodeKind.UNIFORM]
_MOST_STACKED_CELLS = 2**16
_GROUP = 3
"""Pairs are counted for so many children at a time."""
_CELLS_PER_WORK = 1500
_ROWS_PER_WORK = 70_000


class Family(NamedTuple):
    """A column's parents, as a bit mask, and how it depends on them."""

    parents: int
    kind: NodeKind


Families: TypeAlias = tuple[Family, ...]
"""A family for each column."""


class Allowed(NamedTuple):
    """The families that may be used.

    Attributes
    ----------
    parents
        For each column, the set of those that may be its parents.
    most_parents, kinds
        How many it may have, and the kinds of node.
    features
        For a set of columns, the user's features that read just those: codes with an axis for each.
    """

    parents: list[int]
    most_parents: int
    kinds: Collection[NodeKind]
    features: Mapping[int, Sequence[Indices]]


class Scores:
    """Families, each counted and weighed once.

    In the prior, each number of parents is as likely as any other, and a kind is as likely as it is common
    among the other columns. So a coincidence in one of thirty plain tables is taken for what it is.

    Attributes
    ----------
    neighbours
        For each column, the set among which `best` looks for new families. It is symmetric, and only grows.
    work
        What `weigh` has cost so far, in units of about a sixth of a millisecond.
    """

    def __init__(self, counts: Counts, allowed: Allowed, deadline: Deadline) -> None:
        self.counts, self.allowed, self._deadline = counts, allowed, deadline
        self.columns = range(len(counts.sizes))
        self.work = 0.0
        self.neighbours = [0 for _ in self.columns]
        self._likelihoods: list[dict[int, list[float]]] = [{} for _ in self.columns]
        self._parent_priors = [-math.log(math.comb(len(self.columns) - 1, size)) for size in self.columns]
        self._barred_kinds = [kind for kind in NodeKind if kind not in allowed.kinds]
        self._tally = Counter[NodeKind]()
        self.expect_kinds_of(())
        self.weigh_all((child, 0) for child in self.columns)

    def expect_kinds_of(self, network: Families) -> None:
        """Take the prior of the kinds from a network, until the next call. `of_network` needs none."""
        tally = Counter(family.kind for family in network if family.parents)
        if tally == self._tally and network:
            return
        self._tally = tally
        self._kind_priors = np.array([self.kind_prior(tally[kind], tally.total()) for kind in NodeKind])
        self._scored: list[dict[int, tuple[float, Family]]] = [{} for _ in self.columns]
        self._ranked: list[list[tuple[float, Family]]] = [[] for _ in self.columns]
        self._best: list[dict[int, tuple[float, Family]]] = [{} for _ in self.columns]
        families = [(child, parents) for child, known in enumerate(self._likelihoods) for parents in known]
        figures = [row for known in self._likelihoods for row in known.values()]
        self._rank(families, np.array(figures).reshape(-1, len(NodeKind)))

    @staticmethod
    def kind_prior(alike: int, others: int) -> float:
        """Return the log prior of a kind, if so many of the other columns with parents have it."""
        return math.log((alike + _PSEUDO_COUNT) / (others + _PSEUDO_COUNT * len(_KINDS_OF_CHILD)))

    def without_kind_prior(self, child: int, family: Family) -> float:
        """Return a known family's log likelihood, with the prior of its parents."""
        likelihood = self._likelihoods[child][family.parents][family.kind]
        return likelihood + self._parent_priors[family.parents.bit_count()]

    def of_network(self, network: Families) -> float:
        """Return the score of a network whose families are known."""
        score = sum(self.without_kind_prior(child, family) for child, family in enumerate(network))
        tally = [0] * len(NodeKind)
        for others, kind in enumerate(family.kind for family in network if family.parents):
            score += self.kind_prior(tally[kind], others)
            tally[kind] += 1
        return score

    def known(self, child: int) -> Mapping[int, Sequence[float]]:
        """Return, for each set of parents that was weighed, the log likelihood of each kind."""
        return self._likelihoods[child]

    def scored(self, child: int, parents: int) -> tuple[float, Family]:
        """Return the best kind for a known set of parents, after its score."""
        return self._scored[child][parents]

    def _rank(self, families: Sequence[tuple[int, int]], figures: Floats) -> None:
        """Score some families, and list by score those that no family with a parent fewer beats."""
        figures = figures + np.array([parents > 0 for _, parents in families])[:, None] * self._kind_priors
        bests, kinds = figures.max(axis=1).tolist(), figures.argmax(axis=1).tolist()
        for (child, parents), best, kind in zip(families, bests, kinds, strict=True):
            scored, score = self._scored[child], best + self._parent_priors[parents.bit_count()]
            scored[parents] = score, Family(parents, _KINDS[kind])
            for parent in members(parents):
                if (fewer := scored.get(parents ^ 1 << parent)) and fewer[0] >= score:
                    break
            else:
                bisect.insort(self._ranked[child], (-score, scored[parents][1]))

    def forbid(self, one: int, other: int) -> None:
        """Allow no edge between two columns from now on."""
        for parent, child in (one, other), (other, one):
            self.allowed.parents[child] &= ~(1 << parent)
            known = self._likelihoods[child]
            self._likelihoods[child] = {each: known[each] for each in known if not each >> parent & 1}
        self.expect_kinds_of(())

    def link(self, columns: int) -> None:
        """Make the columns of a set each other's neighbours."""
        for column in members(columns):
            if added := columns & ~self.neighbours[column] & ~(1 << column):
                self.neighbours[column] |= added
                self._best[column] = {}

    def best(self, child: int, earlier: int) -> tuple[float, Family]:
        """Return the best family among the earlier neighbours that adding and removing parents reaches."""
        allowed = earlier & self.neighbours[child]
        if allowed not in self._best[child]:
            found, last = self._best_known(child, allowed), None
            while found != last:
                self.weigh(child, [found[1].parents ^ 1 << column for column in members(allowed)])
                found, last = self._best_known(child, allowed), found
            self._best[child][allowed] = found
        return self._best[child][allowed]

    def _best_known(self, child: int, allowed: int) -> tuple[float, Family]:
        return next((-cost, family) for cost, family in self._ranked[child] if not family.parents & ~allowed)

    def weigh(self, child: int, parent_sets: Iterable[int]) -> None:
        """Make some sets of parents known for a column, as far as they are allowed."""
        known = self._likelihoods[child]
        if wanted := [(child, parents) for parents in parent_sets if parents not in known]:
            rows_read = self.counts.rows_read
            self.weigh_all(wanted)
            cells = sum(self.counts.cells(parents | 1 << child) for _, parents in wanted if parents in known)
            self.work += 1 + cells / _CELLS_PER_WORK + (self.counts.rows_read - rows_read) / _ROWS_PER_WORK

    def weigh_all(self, families: Iterable[tuple[int, int]]) -> None:
        """Do so for pairs of a column and its parents. Those that share columns should follow each other."""
        wanted = [pair for pair in dict.fromkeys(families) if self._is_new_and_allowed(*pair)]
        stacks: dict[tuple[int, ...], list[tuple[int, int, Floats]]] = defaultdict(list)
        for position, (child, parents) in enumerate(wanted):
            self._deadline.check()
            counts = self.counts.family(child, parents, self._likely_next(child, wanted, position))
            # No kind minds the order of the parents, and fewer shapes make larger stacks.
            counts = counts.transpose(*sorted(range(counts.ndim - 1), key=counts.shape.__getitem__), -1)
            stacks[counts.shape].append((child, parents, counts))
            if len(stacks[counts.shape]) * counts.size >= _MOST_STACKED_CELLS:
                self._weigh_stack(stacks.pop(counts.shape))
        for shape in sorted(stacks, key=len):
            self._weigh_stack(stacks[shape])

    def _likely_next(self, child: int, wanted: Sequence[tuple[int, int]], start: int) -> Iterator[int]:
        if wanted[start][1].bit_count() == 1:  # Pairs are best counted between two groups of columns.
            yield from self.columns[child : child + _GROUP]
        for position in range(start, len(wanted)):
            if wanted[position][0] != child:
                break
            yield from members(wanted[position][1])
        yield from members(self.neighbours[child])

    def _is_new_and_allowed(self, child: int, parents: int) -> bool:
        return parents not in self._likelihoods[child] and (
            not parents
            or (
                not parents & ~self.allowed.parents[child]
                and parents.bit_count() <= self.allowed.most_parents
                and self.counts.cells(parents | 1 << child) <= MAX_CELLS
            )
        )

    def _weigh_stack(self, stack: Sequence[tuple[int, int, Floats]]) -> None:
        figures = likelihoods(np.array([counts for _, _, counts in stack]))
        figures[:, self._barred_kinds] = -np.inf
        families = [(child, parents) for child, parents, _ in stack]
        for row, (child, parents) in zip(figures, families, strict=True) if self.allowed.features else ():
            for codes in self._features(child, parents):
                row[NodeKind.FEATURE] = max(
                    row[NodeKind.FEATURE], with_noise(self.counts.family(child, parents), codes)
                )
            for codes in self.allowed.features.get(parents, ()):
                [figure] = with_summary(self.counts.family(child, parents)[None], codes)
                is_coarser = codes.max() + 1 < codes.size
                row[NodeKind.SUMMARY] = max(row[NodeKind.SUMMARY], figure if is_coarser else -np.inf)
        for (child, parents), row in zip(families, figures.tolist(), strict=True):
            self._likelihoods[child][parents] = row
        self._rank(families, figures)

    def _features(self, child: int, parents: int) -> list[Indices]:
        place = (parents & (1 << child) - 1).bit_count()
        features = self.allowed.features.get(parents | 1 << child, ()) if parents else ()
        return [np.moveaxis(codes, place, -1) for codes in features]

    def noise(self, child: int, family: Family) -> Indices | None:
        """Return the variable that a family makes independent of its parents, as a code for each cell."""
        if family.kind not in {NodeKind.CHANNEL, NodeKind.COPY, NodeKind.FEATURE}:
            return None
        counts = self.counts.family(child, family.parents)
        if family.kind is NodeKind.FEATURE:
            return max(self._features(child, family.parents), key=lambda codes: with_noise(counts, codes))
        return channel_noise(counts) if family.kind is NodeKind.CHANNEL else copy_event(counts)

    def summary(self, child: int, family: Family) -> Indices | None:
        """Return the function of its parents on which a family's rows hang, as a code for each row."""
        if family.kind is not NodeKind.SUMMARY:
            return None
        counts = self.counts.family(child, family.parents)
        options = [*self.allowed.features.get(family.parents, ()), parity(counts.shape[:-1])]
        possible = (codes for codes in options if codes is not None and codes.max() + 1 < codes.size)
        return max(possible, key=lambda codes: float(with_summary(counts[None], codes)[0]))
