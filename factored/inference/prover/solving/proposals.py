"""Proving claims for all models, with one solver for the model as a whole and one for a single factor.

Factors meet only in the global atoms. The outer solver proposes their values. Each ``some`` atom that it
makes true is a demand, for which the inner solver looks for one factor. Where there is none, the outer
solver learns why: a *discharge*. If it runs out of proposals, the claim is proved.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.databases.events import split_of
from factored.databases.window import Window
from factored.inference import costs
from factored.inference.knowledge import Knowledge, Work
from factored.inference.prover.laws import Laws
from factored.inference.prover.proof import Proof, WindowArgument, WindowProof
from factored.inference.prover.solving.broken_laws import Audit
from factored.inference.prover.solving.broken_tables import History
from factored.inference.prover.solving.one_factor import FactorFinder, Proposal, metered_solve
from factored.inference.prover.solving.stages import Stages
from factored.inference.prover.theory import Theory
from factored.lattice.ground import Mask
from factored.sat.solver import Solver

__all__ = ["Prover"]


class Prover:
    """Proves claims on one window, or that its premises have no model.

    What it learns holds whatever is assumed, and goes back into `theory`, so it serves every claim.

    Parameters
    ----------
    premises
        The rules and lemmas inside the window.

    Attributes
    ----------
    stages_done, stages
        How many stages have been tried to the end, and how many there are.
    """

    def __init__(
        self, knowledge: Knowledge, window: Window, premises: Iterable[Proof], deadline: Deadline
    ) -> None:
        self._knowledge, self._window = knowledge, window
        self._premises = {window.listed(proof.claim): proof for proof in premises if proof.claim}
        self.theory = Theory(deadline)
        self._laws = Laws(self.theory, window.everything)
        self._stages = Stages(self._laws, window, list(self._premises))
        self.stages_done, self.stages = 0, len(self._stages.in_order)
        self._outer = Solver(deadline, engine="cadical")
        self._factors = FactorFinder(self.theory, window.space.size)
        self._loaded = self._covers = self._turn = 0
        # Most of these hold in any model that is not degenerate, so each waits until a proposal breaks it.
        waiting = (rule for rule in self._premises if rule.relation is Relation.NOT_ORTHOGONAL)
        self._waiting = dict.fromkeys(
            sorted(waiting, key=lambda rule: (len(rule.events), rule.left != rule.right))
        )
        self._goals: dict[Claim, list[list[int]]] = {}

    def run(self, claims: Iterable[Claim]) -> Work:
        """Try each claim that is still undecided with each stage in turn.

        A further run, on other claims, goes on from the stage that this one reached.
        """
        theory, self._goals = self.theory, {}
        for claim in filter(self._knowledge.is_undecided, claims):
            theory.deadline.check()
            with suppress(LimitError):  # A claim with too many blocks to list stays open.
                self._goals[claim] = theory.clauses_of(self._window.listed(claim))
        yield len(self._goals) // costs.GOALS_PER_CONFLICT
        for premise in self._premises:
            if not premise.relation.is_orthogonality:
                self._laws.rule(premise)
        tried = 0
        if self.stages_done:
            yield from self._try_claims()
        for stage in self._stages.in_order[self.stages_done :]:
            counted = len(theory)
            for _ in stage():
                yield (len(theory) - counted) // costs.STEPS_PER_CONFLICT
                if self._is_full():
                    yield from self._try_claims()
                    return
                has_doubled = len(theory) > 2 * tried + costs.SMALL_THEORY
                if has_doubled:
                    yield from self._try_claims()
                    tried = len(theory)
                counted = len(theory)
            self.stages_done += 1
            if len(theory) > tried or self._stages.states_on_need:
                yield from self._try_claims()
                tried = len(theory)
            if self._knowledge.models and not any(map(self._knowledge.is_undecided, self._goals)):
                return

    def _is_full(self) -> bool:
        bits = 2 * len(self.theory.meanings) * self._window.space.size
        return len(self.theory) > costs.MAX_STEPS or bits > costs.MAX_EVENT_BITS

    def _try_claims(self) -> Work:
        knowledge, proposal = self._knowledge, None
        if not knowledge.models and (proposal := (yield from self._satisfy([]))) is None:
            self._record(None, set(self._outer.core()))
            return
        pending = list(self._goals)
        # A proposal that the laws allow shows, for every claim false in it, that this stage has no proof.
        while pending := [
            claim
            for claim in filter(knowledge.is_undecided, pending)
            if proposal is None or proposal.satisfies(self._goals[claim])
        ]:
            claim, core = pending.pop(0), set()
            for clause in self._goals[claim]:
                if (proposal := (yield from self._satisfy([-literal for literal in clause]))) is not None:
                    break
                core.update(self._outer.core())
            else:
                self._record(claim, core)

    def _record(self, claim: Claim | None, core: set[int]) -> None:
        used = tuple(premise for premise, switch in self.theory.rules.items() if switch in core)
        argument = WindowArgument(self._window, self.theory, used)
        self._knowledge.record_proof(WindowProof(claim, argument, [self._premises[p] for p in used]))

    def _satisfy(self, assumptions: Sequence[int]) -> Generator[int, None, Proposal | None]:
        """Return values of the global atoms under which the laws find no fault, or None if there are none."""
        theory, outer = self.theory, self._outer
        while True:
            outer.variables(len(theory.meanings) - 1 - outer.variable_count)
            for clauses in theory.batches(theory.global_steps, self._loaded):
                outer.add_all(clauses)
            self._loaded = len(theory.global_steps)
            # The fuller a model, the fewer its constraints: start from everything, and learn what cannot be.
            outer.prefer([*theory.events.values(), *theory.patterns.values()])
            if not (yield from metered_solve(outer, [*theory.rules.values(), *assumptions])):
                return None
            proposal = Proposal(theory, outer.model())
            if (
                (yield from self._respects_covers(proposal))
                and (yield from self._meets_demands(proposal))
                and (yield from self._passes_audit(proposal))
            ):
                return proposal

    def _passes_audit(self, proposal: Proposal) -> Generator[int, None, bool]:
        """Hold a proposal against what the theory has left out, cheapest first, and add what it breaks."""
        theory, factors, stated = self.theory, self._factors, len(self.theory) + len(self.theory.rules)
        history = yield from factors.widest_histories()
        audits = [self._audit_rules(history)]
        if factors.uses_rings:
            audits.append(self._stages.audit(history))
        if self._stages.states_on_need:
            audits.append(Audit(self._laws, proposal, factors.histories()).run(len(factors.found)))
        for audit in audits:
            for count, _ in enumerate(audit):
                yield count % 2
            if len(theory) + len(theory.rules) > stated:
                return False
        return True

    def _audit_rules(self, history: History) -> Iterator[None]:
        """State a few of the waiting non-orthogonalities that are false of these histories."""
        wanted = costs.RULES_AT_A_TIME
        for rule in list(self._waiting):
            if not any(
                history(split_of(rule.left.blocks, event)) & history(split_of(rule.right.blocks, event))
                for event in rule.events
            ):
                del self._waiting[rule]
                self._laws.rule(rule)
                if not (wanted := wanted - 1):
                    return
            yield

    def _respects_covers(self, proposal: Proposal) -> Generator[int, None, bool]:
        """Return whether no event occurs that lies within absent ones. If some do, state that they cannot."""
        theory, size, present = self.theory, self._window.space.size, ~proposal.missing
        covered = [event for event in proposal.occurring if not event & present][: costs.COVERS_PER_ROUND]
        self._covers += len(covered)
        # Past a point, naming every outcome is cheaper than learning covers one by one.
        has_many_covers = self._covers > costs.COVERS_PER_ROUND + size
        if has_many_covers and size <= costs.MAX_OUTCOMES_TO_NAME and not theory.outcomes:
            theory.name_outcomes(size)
            return False
        for event in covered:
            cover, left = [], event
            for _, part in sorted((-(part & event).bit_count(), part) for part in proposal.absent):
                if part & left:
                    cover.append(part)
                    left &= ~part
            theory.state([-theory.occurs(event), *map(theory.occurs, cover)], "cover")
            yield costs.of_covering(len(proposal.absent), size)
        return not covered

    def _meets_demands(self, proposal: Proposal) -> Generator[int, None, bool]:
        """Return whether there is a factor for each true ``some`` atom. Where there is none, state why."""
        theory, factors = self.theory, self._factors
        yield from factors.begin(proposal)
        demands = factors.demands
        unmet = np.array(proposal.literals)[demands - 1] > 0
        for factor in factors.found:
            unmet &= ~factors.meets(factor)
        failures = 0
        while failures < costs.FAILURES_PER_ROUND and unmet.any():
            position = self._next_demand(unmet, by_turns=failures >= costs.FAILURES_AMONG_OLDEST)
            demand = int(demands[position])
            if (reasons := (yield from factors.find(theory.meanings[demand]))) is None:
                unmet &= ~factors.meets(factors.found[-1])
            else:
                theory.state([-demand, *(-literal for literal in reasons)], "discharge", demand)
                unmet[position] = False
                failures += 1
        return not failures

    def _next_demand(self, unmet: Mask, *, by_turns: bool) -> int:
        """The oldest demands are the claims and rules. The rest take turns, so that all are tried."""
        if by_turns and not unmet[self._turn :].any():
            self._turn = 0
        start = self._turn if by_turns else 0
        position = start + int(unmet[start:].argmax())
        self._turn = max(self._turn, position)
        return position
