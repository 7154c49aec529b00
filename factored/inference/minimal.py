"""The fewest rules that a conclusion needs."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from factored.base.claim import Claim, Relation
from factored.base.deadline import OutOfTimeError
from factored.base.progress import Progress, silent
from factored.databases.language import Language
from factored.databases.outcomes import Scope
from factored.inference import costs
from factored.inference.engine import Budget, settle
from factored.inference.evidence.tiny_models import TinyModels
from factored.inference.knowledge import Knowledge
from factored.inference.prover.proof import Proof
from factored.sat.shield import shielded

__all__ = ["Needed", "needed_rules"]


@dataclass(frozen=True)
class Needed:
    """A proof from few rules, and whether a model has shown, for each, that it cannot be left out."""

    language: Language
    proof: Proof
    rules: tuple[Claim, ...]
    is_minimal: bool


def needed_rules(
    language: Language,
    proof: Proof,
    budget: Budget,
    progress: Progress = silent,
    among: Sequence[Claim] = (),
) -> Needed:
    """Drop rules from the proof of a claim, or of inconsistency, for as long as it can be proved again.

    The rules that are hardest to read go first. Plainer ones from `among` may replace them, so that the
    result does not hang on which proof was found first.
    """
    dropper, is_minimal = _Dropper(language, proof, budget, progress), False
    with suppress(OutOfTimeError):
        is_minimal = shielded(lambda: dropper.minimise([*proof.rules, *among]), budget.deadline)
    used = set(dropper.proof.rules)
    in_order = dict.fromkeys(rule for rule in (*among, *dropper.proof.rules) if rule in used)
    return Needed(language, dropper.proof, tuple(in_order), is_minimal)


class _Dropper:
    """Replaces `proof` by ones from fewer or plainer rules. A try has only the variables it reads."""

    def __init__(self, language: Language, proof: Proof, budget: Budget, progress: Progress) -> None:
        self._language, self._budget, self._progress = language, budget, progress
        self.proof, self._claim = proof, proof.claim
        self._claims = [proof.claim] if proof.claim else []
        self._languages: dict[Scope, Language] = {tuple(language.space.domains): language}
        self._scope_of = cache(language.scope_of)
        self._tiny: dict[tuple[Language, int], TinyModels] = {}

    def minimise(self, rules: Sequence[Claim]) -> bool:
        """Choose among some rules, and return whether each that stays has a countermodel without it."""
        if len(set(rules)) > costs.MAX_RULES_TO_CHOOSE_AMONG or _is_wide(self._around(rules)):
            nearby = set(self._around(self.proof.rules).space.domains)
            self._drop_in_bulk([rule for rule in rules if nearby.issuperset(self._scope_of(rule))])
            rules = self.proof.rules
        return self._drop_one_by_one(rules)

    def _drop_in_bulk(self, rules: Iterable[Claim]) -> None:
        """Drop runs of rules that grow while that works, using only the facts, which take no search."""
        # A proof has few non-orthogonalities, and a far one brings many rules with it. So they go first.
        waiting = sorted(self._hardest_first(rules), key=lambda rule: rule.relation is Relation.ORTHOGONAL)
        kept, shortest = list[Claim](), self.proof
        total, end = len(waiting), self._budget.spent + costs.CONFLICTS_TO_DROP_IN_BULK
        if not self._is_proved_by_facts(waiting):
            return
        count = total // 2 or 1
        while (waiting := self._from_first_used(waiting)) and self._budget.spent < end:
            self._progress("dropping rules", total - len(waiting), total)
            if self._is_proved_by_facts([*kept, *waiting[count:]]):
                waiting, count = waiting[count:], 2 * count
            elif count > 1:
                count = min(count, len(waiting)) // 2 or 1
            else:
                kept.append(waiting.pop(0))
            shortest = min(self.proof, shortest, key=lambda proof: len(proof.rules))
        self.proof = shortest

    def _drop_one_by_one(self, rules: Iterable[Claim]) -> bool:
        waiting, kept, doubtful = self._hardest_first(rules), list[Claim](), set[Claim]()
        total, around = len(waiting), self._around(waiting)
        effort = costs.CONFLICTS_TO_REPLACE_A_RULE if _is_wide(around) else costs.CONFLICTS_PER_RULE
        while waiting := self._from_first_used(waiting):
            self._progress("dropping rules", total - len(waiting), total)
            rule = waiting.pop(0)
            plainer, fewer = [*kept, *waiting], [other for other in self.proof.rules if other != rule]
            is_settled = len(plainer) > len(fewer) and self._settles(
                plainer, around, costs.CONFLICTS_TO_REPLACE_A_RULE
            )
            if not is_settled and not self._settles(fewer, around, effort):
                if _is_wide(around):
                    return False
                doubtful.add(rule)
            if rule in self.proof.rules:
                kept.append(rule)
        return doubtful.isdisjoint(self.proof.rules)

    def _from_first_used(self, rules: list[Claim]) -> list[Claim]:
        used = set(self.proof.rules)
        return next((rules[position:] for position, rule in enumerate(rules) if rule in used), [])

    def _settles(self, rules: Sequence[Claim], around: Language, conflicts: int) -> bool:
        """Return whether some rules were shown to give the conclusion, or not to."""
        if self._has_tiny_countermodel(rules, around):
            return True
        knowledge = self._knowledge(rules)
        settle(knowledge, self._budget, at_most=conflicts)
        self._take_proof(knowledge)
        return knowledge.settled

    def _has_tiny_countermodel(self, rules: Sequence[Claim], language: Language) -> bool:
        for factors in costs.FACTORS_OF_TINY_MODELS if TinyModels.suits(language) else ():
            if (language, factors) not in self._tiny:
                self._tiny[language, factors] = TinyModels(language, factors, self._budget.deadline)
            models = self._tiny[language, factors]
            before = models.spent
            is_found = models.has_countermodel(rules, self._claim, costs.CONFLICTS_FOR_A_TINY_MODEL)
            self._budget.spend(models.spent - before + 1 + len(rules) // costs.RULES_PER_CONFLICT)
            if is_found:
                return True
        return False

    def _is_proved_by_facts(self, rules: Sequence[Claim]) -> bool:
        knowledge = self._knowledge(rules)
        for cost in knowledge.learn_rules(self._budget.deadline):
            self._budget.spend(cost)
        return self._take_proof(knowledge)

    def _knowledge(self, rules: Sequence[Claim]) -> Knowledge:
        return Knowledge(self._around(rules), rules, self._claims, needs_model=not self._claims)

    def _take_proof(self, knowledge: Knowledge) -> bool:
        """Keep the proof of the conclusion, if one was found."""
        proof = (self._claim and knowledge.proof(self._claim)) or knowledge.contradiction
        self.proof = proof or self.proof
        return proof is not None

    def _around(self, rules: Iterable[Claim]) -> Language:
        """Return the language of the variables that some rules and the conclusion read.

        With them come all that `where` ties to them, so that its models extend to the whole language.
        """
        space = self._language.space
        read = {name for claim in (*self._claims, *rules) for name in self._scope_of(claim)}
        scope = space.linked(read or [next(iter(space.domains))])
        if scope not in self._languages:
            self._languages[scope] = self._language.restricted(scope)
        return self._languages[scope]

    def _hardest_first(self, rules: Iterable[Claim]) -> list[Claim]:
        """Sort rules by how many cases they have, and then by how far they are from the conclusion."""
        language, distances = self._language, _distances(self._language, self._claim)

        def plainness(rule: Claim) -> tuple[int, int, int, bool, int, str]:
            cases = math.prod(len(language.variables[name].values) for name in rule.given)
            # That an outcome occurs is about no variable in particular.
            names = () if rule.relation is Relation.OCCURS else rule.names
            away = [distances.get(name, len(distances)) for name in names] or [0]
            return (
                -cases,
                -min(away),
                -max(away),
                rule.relation is Relation.ORTHOGONAL,
                -len(names),
                rule.text,
            )

        return sorted(set(rules), key=plainness)


def _is_wide(language: Language) -> bool:
    return language.space.count(language.space.domains) > costs.MAX_OUTCOMES_TO_DROP_BY_PROVER


def _distances(language: Language, claim: Claim | None) -> dict[str, int]:
    """Return how many steps lead from a claim to each name, going between variables and those they read."""
    neighbours = {name: list(variable.scope) for name, variable in language.variables.items()}
    for name, variable in language.variables.items():
        for declared in variable.scope:
            neighbours.setdefault(declared, []).append(name)
    distances = dict.fromkeys(claim.names if claim else (), 0)
    for name in (queue := list(distances)):
        for other in neighbours[name]:
            if other not in distances:
                distances[other] = distances[name] + 1
                queue.append(other)
    return distances
