"""Searching for the low nodes that high nodes stand for."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from factored.abstraction.experiments.options import Distance, Options
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.methods.interventions import interchange
from factored.abstraction.report import Outcome, Report
from factored.base.errors import InputError, LimitError, located, unknown_name
from factored.base.html import Cells, Displayable, Parts
from factored.base.progress import Progress, silent
from factored.lattice.ground import listed_elements

__all__ = ["MAX_ALIGNMENTS", "Candidate", "Ranking", "search_alignments"]

MAX_ALIGNMENTS = 100_000
"""The most alignments that one search tries."""
_SHOWN = 20


@dataclass(frozen=True)
class Candidate:
    """The low nodes tried for each high node searched, the hypothesis that results, and its report."""

    alignment: Mapping[Any, tuple[Any, ...]]
    hypothesis: Hypothesis
    report: Report


@dataclass(frozen=True)
class Ranking(Displayable):
    """Every alignment that the method applies to, by rising error. A vacuous pass comes after a real one."""

    candidates: tuple[Candidate, ...]

    @property
    def best(self) -> tuple[Candidate, ...]:
        """The first candidate and all that tie with it."""
        return tuple(each for each in self.candidates if _rank(each) == _rank(self.candidates[0]))

    def _parts(self) -> Parts:
        rows = [
            (
                *(", ".join(map(str, group)) for group in each.alignment.values()),
                each.report.shown_error,
                each.report.outcome,
            )
            for each in self.candidates[:_SHOWN]
        ]
        yield Cells([*self.candidates[0].alignment, "error", "outcome"], rows)
        if len(self.candidates) > _SHOWN:
            yield f"... and {len(self.candidates) - _SHOWN:,} more"


def search_alignments(
    hypothesis: Hypothesis,
    candidates: Mapping[Any, Iterable[Any]] | None = None,
    *,
    method: Callable[..., Report] | None = None,
    distance: Distance = None,
    tolerance: float | Fraction = 0,
    samples: int | None = None,
    seed: int = 0,
    confidence: float = 0.99,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Ranking:
    """Test every way of aligning some high nodes with disjoint groups of low ones, and rank them.

    Parameters
    ----------
    hypothesis
        Gives the circuits, the inputs and the rest of the alignment.
    candidates
        For each high node to place, the low nodes or lists of low nodes to try. By default each high node
        that is not aligned is tried at each low node that is free.
    method
        Takes a hypothesis and the options below. By default `interchange`, on each non-empty set of middle
        nodes.
    distance, tolerance, samples, seed, confidence, time_limit, progress
        See `Options`. The time limit is for the whole search.

    Returns
    -------
    Ranking
        Every alignment with its report, best first.

    Raises
    ------
    InputError
        If the candidates give no alignment that the method applies to, or more than 100,000.
    UndecidedError
        Past `time_limit`.

    Examples
    --------
    >>> from factored.gallery.hypotheses import hierarchical_equality
    >>> places = ["left", "right"]
    >>> print(search_alignments(hierarchical_equality(2), {"left": places, "right": places}))
    left   right  error  outcome
    left   right  0      accepted
    right  left   1/2    rejected
    """
    options = Options(distance, tolerance, samples, seed, confidence, time_limit, progress)
    low, high = hypothesis.low, hypothesis.high
    if candidates is None:
        candidates = dict.fromkeys(
            (name for name in high.nodes if name not in hypothesis.alignment), low.nodes
        )
    if not candidates:
        raise InputError("every high node is aligned already; say which to move with candidates=")
    taken = {
        member for name, group in hypothesis.alignment.items() if name not in candidates for member in group
    }
    groups = {}
    for name, places in candidates.items():
        if name not in high:
            raise unknown_name("high node", name, high.names)
        with located(f"the candidates for {name!r}"):
            tried = map(low.variable, [places] if isinstance(places, str) else listed_elements(places))
            groups[name] = [group for group in dict.fromkeys(tried) if taken.isdisjoint(group)]
    if (count := math.prod(map(len, groups.values()))) > MAX_ALIGNMENTS:
        raise LimitError(
            f"{count:,} alignments are past the limit of {MAX_ALIGNMENTS:,}; give fewer candidates"
        )
    found = []
    for done, chosen in enumerate(itertools.product(*groups.values())):
        options.advance("trying alignments", done, count)
        if len(set().union(*chosen)) == sum(map(len, chosen)):
            alignment = dict(zip(groups, chosen, strict=True))
            moved = hypothesis.with_alignment({name: list(group) for name, group in alignment.items()})
            test = method or partial(
                interchange, patch="middle", size=range(1, len(moved.middle) + 1) or None
            )
            report = test(moved, **options.keywords() | {"progress": silent})
            if report.outcome is not Outcome.NOT_APPLICABLE:
                found.append(Candidate(alignment, moved, report))
    if not found:
        raise InputError("the candidates give no alignment of disjoint low nodes that the method applies to")
    return Ranking(tuple(sorted(found, key=_rank)))


def _rank(candidate: Candidate) -> tuple[Any, bool]:
    return candidate.report.error, candidate.report.outcome is Outcome.VACUOUS
