"""Cutting an argument on a window into lemmas, each of which needs no case distinction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from factored.base.deadline import Deadline
from factored.inference.evidence.arguments.deduction import Deducer, Deduction, Trail, used_first
from factored.inference.evidence.trimming import Trimmer
from factored.inference.prover.proof import WindowArgument
from factored.inference.prover.theory import TheoryStep
from factored.sat.refutation import refutation

__all__ = ["Entry", "Lemma", "LemmaFinder"]

_CASES_TO_TRY = 12
_PLAIN_LAWS = {"closure", "cover", "invariance", "separation", "spread", "support", "witness"}
_WEIGHTS = {"given": 0, "rule": 0, "lemma": 4}


@dataclass(eq=False)
class Lemma:
    """That under some hypotheses one of some literals holds. A step of the law ``lemma`` cites one.

    Attributes
    ----------
    hypotheses
        Literals about the model as a whole.
    conclusion
        A clause. If it speaks of the factor, it holds of every factor.
    supposed
        What the trail takes as given, other than `facts`: hypotheses, where the factor is, and in an argument
        by contradiction the opposite of the conclusion.
    facts
        The literals, established outright before, that it uses.
    witness
        The literal which says that there is a factor as supposed, if the lemma rests on that.
    """

    hypotheses: tuple[int, ...]
    conclusion: tuple[int, ...]
    supposed: tuple[int, ...]
    facts: frozenset[int]
    trail: Trail
    witness: int | None = None

    @property
    def step(self) -> TheoryStep:
        """The lemma as a clause."""
        return TheoryStep((*(-literal for literal in self.hypotheses), *self.conclusion), "lemma", (self,))


Entry: TypeAlias = Deduction | Lemma
"""A fact that is established outright, or a lemma."""


class LemmaFinder:
    """Proves some clauses from a theory, by lemmas: one for each discharge, and one for each case.

    Whatever follows outright is established at once, so that no lemma derives it again.

    Attributes
    ----------
    atoms
        Those that the argument speaks of.
    """

    def __init__(self, argument: WindowArgument, goals: Sequence[Sequence[int]], deadline: Deadline) -> None:
        self._theory, self._deadline = argument.theory, deadline
        trimmer = Trimmer(self._theory, deadline)
        self._goals = [(goal, trimmer.conclusion(goal, argument.premises).steps) for goal in goals]
        steps = dict.fromkeys(step for _, core in self._goals for step in core)
        self._discharges = {step: trimmer.discharge(step).steps for step in steps if step.law == "discharge"}
        steps |= dict.fromkeys(step for core in self._discharges.values() for step in core)
        self.atoms = {abs(literal) for step in steps for literal in step.clause}
        # Other instances of plain laws give short cuts. The prover's own arguments often go by cases instead.
        steps |= dict.fromkeys(
            step
            for step in (*self._theory.global_steps, *self._theory.local_steps)
            if step.law in _PLAIN_LAWS and self.atoms.issuperset(map(abs, step.clause))
        )
        self._deducer = Deducer(step for step in steps if step.law != "discharge")
        self._established: dict[int, Deduction] = {}
        self._is_contradictory = False

    def prove(self, known: Iterable[TheoryStep]) -> list[Lemma]:
        """Return a lemma for each goal, given steps that state what has been shown elsewhere."""
        for step in known:
            self._deducer.add(step)
        self._establish()
        waiting = list(self._discharges)
        while (waiting := [step for step in waiting if self._is_open(step)]) and not self._is_contradictory:
            waiting.remove(step := min(waiting, key=lambda step: len(self._unrefuted(step.clause))))
            self._learn(self._discharged(step))
        lemmas = []
        for goal, core in self._goals:
            lemmas.append(lemma := self._proved(goal, core))
            self._learn(lemma)
        return lemmas

    def needed_for(self, last: Sequence[Entry]) -> list[Entry]:
        """Return the lemmas and established facts on which some last lemmas rest, each after what it uses."""
        for entry in used_first(last, self._used_by):
            if isinstance(entry, Lemma):
                self._cite_later_facts(entry)
        in_order: list[Entry] = [*self._established.values(), *last]
        needed = used_first(last, self._used_by)
        return [entry for entry in used_first(in_order, self._used_by) if entry in needed]

    def _used_by(self, entry: Entry) -> list[Entry]:
        facts, steps = (
            (sorted(entry.facts), entry.trail.steps)
            if isinstance(entry, Lemma)
            else (entry.premises, [entry.step])
        )
        lemmas = (step.arguments[0] for step in steps if step.law == "lemma")
        return [*map(self._established.__getitem__, facts), *lemmas]

    def _cite_later_facts(self, lemma: Lemma) -> None:
        """Let a lemma use, and not derive, the facts that have since been established without its help."""
        self._deadline.check()
        later = {
            literal
            for literal in lemma.trail.literals & self._established.keys()
            if lemma not in used_first(list[Entry]([self._established[literal]]), self._used_by)
        }
        if later:
            deductions, clash = lemma.trail
            aims = set() if clash else {deductions[-1].literal}
            lemma.trail = Trail(tuple(d for d in deductions if d.literal not in later), clash).pruned(aims)
            lemma.facts = (lemma.facts | later) & {*lemma.trail.uses, *aims, lemma.witness}

    def _is_open(self, step: TheoryStep) -> bool:
        return self._established.keys().isdisjoint(step.clause)

    def _unrefuted(self, clause: Iterable[int]) -> list[int]:
        return [literal for literal in clause if -literal not in self._established]

    def _is_local(self, literal: int) -> bool:
        return abs(literal) in self._theory.local

    def _learn(self, lemma: Lemma) -> None:
        self._deducer.add(lemma.step)
        if len(lemma.step.clause) < 2:
            self._establish()

    def _establish(self) -> None:
        trail = self._deduce([])
        self._is_contradictory = trail.clash is not None
        for deduction in trail.deductions:
            if not self._is_local(deduction.literal):
                self._established[deduction.literal] = deduction

    def _deduce(self, supposed: Sequence[int]) -> Trail:
        self._deadline.check()
        return self._deducer.deduce([*self._established, *supposed], weight=_weight)

    def _proved(self, goal: Sequence[int], core: Sequence[TheoryStep]) -> Lemma:
        denial = [-literal for literal in goal]
        trail = self._refuted(denial, core)
        if holding := [literal for literal in goal if literal in self._established]:
            return Lemma((), tuple(holding[:1]), (), frozenset(holding[:1]), Trail((), None))
        return self._lemma(denial, trail, tuple(goal))

    def _discharged(self, step: TheoryStep) -> Lemma:
        """Return the lemma that looking at a factor which meets the step's demand gives."""
        demand, core = step.arguments[0], self._discharges[step]
        pattern = sorted(self._theory.meanings[demand], reverse=True)
        others = [literal for literal in self._unrefuted(step.clause) if literal != -demand]
        if demand not in self._established:
            supposed, conclusion = [*(-literal for literal in others), *pattern], (-demand,)
            trail = self._argued(supposed, core, is_last_optional=len(pattern) > 1)
            return self._lemma(supposed, trail, conclusion)
        others.sort(key=lambda literal: literal > 0)
        supposed = [*pattern, *(-literal for literal in others)]
        trail = self._argued(supposed, core, is_last_optional=bool(others))
        return self._lemma(supposed, trail, tuple(others[-1:]), witness=demand)

    def _argued(
        self, supposed: Sequence[int], core: Sequence[TheoryStep], *, is_last_optional: bool
    ) -> Trail:
        """Refute some literals: if possible directly, by deducing from the others that the last is false."""
        others = [*self._established, *supposed[:-1]]
        if is_last_optional and (direct := self._deducer.argue(others, [-supposed[-1]], _weight)):
            return direct
        return self._refuted(supposed, core)

    def _refuted(self, supposed: Sequence[int], core: Sequence[TheoryStep]) -> Trail:
        """Deduce a contradiction, after settling as lemmas the cases that it takes."""
        solver_cases: Iterator[list[int]] | None = None
        while (trail := self._deduce(supposed)).clash is None:
            given = [*supposed, *(deduction.literal for deduction in trail.deductions)]
            case = None if solver_cases else self._easiest_case(given, core)
            if case is None:
                solver_cases = solver_cases or self._solver_cases(given, core)
                true = {*self._established, *given}
                case = next(c for c in solver_cases if true.isdisjoint(-literal for literal in c))
            self._learn(self._case_lemma([*given, *case]))
        return trail.pruned()

    def _easiest_case(self, given: Sequence[int], core: Sequence[TheoryStep]) -> list[int] | None:
        """Return a literal that is refuted at once; if possible, one whose opposite is too."""
        true = {*self._established, *given}
        clauses = [[x for x in s.clause if -x not in true] for s in core if true.isdisjoint(s.clause)]
        atoms = dict.fromkeys(abs(literal) for clause in sorted(clauses, key=len) for literal in clause)
        ranked = []
        for atom in list(atoms)[:_CASES_TO_TRY]:
            trails = {literal: self._deduce([*given, literal]) for literal in (atom, -atom)}
            lengths = {x: len(trail.pruned().deductions) for x, trail in trails.items() if trail.clash}
            if lengths:
                ranked.append((-len(lengths), sum(lengths.values()), min(lengths, key=lengths.__getitem__)))
        return [min(ranked)[-1]] if ranked else None

    def _solver_cases(self, given: Sequence[int], core: Sequence[TheoryStep]) -> Iterator[list[int]]:
        """Return the cases of a solver's refutation. Each is refuted at once, when those before it are."""
        clauses = [*(step.clause for step in core), *zip([*self._established, *given])]
        return ([-literal for literal in clause] for clause in refutation(clauses, self._deadline))

    def _case_lemma(self, supposed: Sequence[int]) -> Lemma:
        trail = self._deduce(supposed).pruned()
        assert trail.clash is not None
        uses = trail.uses - self._established.keys()
        used = [literal for literal in dict.fromkeys(supposed) if literal in uses]
        denied = list(filter(self._is_local, used)) or used[-1:]
        return self._lemma(used, trail, tuple(-literal for literal in denied))

    def _lemma(
        self, supposed: Sequence[int], trail: Trail, conclusion: tuple[int, ...], witness: int | None = None
    ) -> Lemma:
        uses = trail.uses.union(filter(None, [witness]))
        facts = frozenset(uses & self._established.keys())
        used = tuple(literal for literal in supposed if literal in uses - facts)
        hypotheses = (x for x in used if not self._is_local(x) and -x not in conclusion)
        return Lemma(tuple(hypotheses), conclusion, used, facts, trail, witness)


def _weight(step: TheoryStep) -> int:
    return _WEIGHTS.get(step.law, 2 if step.law == "spread" or len(step.clause) > 2 else 1)
