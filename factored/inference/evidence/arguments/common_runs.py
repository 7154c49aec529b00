"""Making a lemma of each run of deductions about the factor that several lemmas go through."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from factored.base.deadline import Deadline
from factored.inference.evidence.arguments.deduction import Deduction, Trail
from factored.inference.evidence.arguments.window_lemmas import Lemma

__all__ = ["share_common_runs"]

_SHORTEST_RUN = 3
_LINES_OF_A_LEMMA = 4
"""Its statement, its opening and two citations. A run must save as many."""


class _SharedRun(NamedTuple):
    """Deductions that lead from one literal about the factor to another, given some about the model."""

    start: int
    end: int
    deductions: frozenset[Deduction]
    hypotheses: tuple[int, ...]


def share_common_runs(lemmas: Iterable[Lemma], is_local: Callable[[int], bool], deadline: Deadline) -> None:
    """Change the trails of some lemmas to cite new ones, first where that saves the most lines."""
    runs = {lemma: list(_runs(lemma, is_local)) for lemma in lemmas}
    shared: set[_SharedRun] = set()
    while True:
        deadline.check()
        users: dict[_SharedRun, list[Lemma]] = defaultdict(list)
        for lemma, own in runs.items():
            for run in own:
                users[run].append(lemma)
        savings = {run: len(run.deductions) * (len(users[run]) - 1) for run in users if run not in shared}
        if max(savings.values(), default=0) < _LINES_OF_A_LEMMA:
            return
        shared.add(run := max(savings, key=savings.__getitem__))
        new = _as_lemma(run, users[run][0].trail)
        for lemma in users[run]:
            _cite(lemma, Deduction(run.end, new.step))
        runs |= {lemma: list(_runs(lemma, is_local)) for lemma in (*users[run], new)}


def _runs(lemma: Lemma, is_local: Callable[[int], bool]) -> Iterator[_SharedRun]:
    # For each literal about the factor: those through which alone it rests on it, and the way from each.
    ways: dict[int, dict[int, frozenset[Deduction]]] = {x: {x: frozenset()} for x in lemma.supposed}
    for deduction in (each for each in lemma.trail.deductions if is_local(each.literal)):
        end, earlier = deduction.literal, [ways[x] for x in deduction.premises if is_local(x)]
        starts = [start for start in (earlier[0] if earlier else ()) if all(start in way for way in earlier)]
        ways[end] = {
            start: frozenset([deduction]).union(*(way[start] for way in earlier)) for start in starts
        }
        for start, deductions in ways[end].items():
            if len(deductions) >= _SHORTEST_RUN:
                conditions = {x for each in deductions for x in each.premises if not is_local(x)}
                yield _SharedRun(start, end, deductions, tuple(sorted(conditions - lemma.facts)))
        ways[end][end] = frozenset()


def _as_lemma(run: _SharedRun, example: Trail) -> Lemma:
    trail = Trail(tuple(each for each in example.deductions if each in run.deductions), None)
    supposed = (*run.hypotheses, run.start)
    return Lemma(
        run.hypotheses, (-run.start, run.end), supposed, frozenset(trail.uses.difference(supposed)), trail
    )


def _cite(lemma: Lemma, shortcut: Deduction) -> None:
    deductions, clash = lemma.trail
    replaced = (shortcut if each.literal == shortcut.literal else each for each in deductions)
    lemma.trail = Trail(tuple(replaced), clash).pruned([deductions[-1].literal])
