"""The fewest rules that a conclusion needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from factored.base.claim import Claim, Relation
from factored.base.progress import Progress, silent
from factored.databases.language import Language
from factored.inference import costs
from factored.inference.engine import Budget, settle
from factored.inference.knowledge import Knowledge
from factored.inference.prover.proof import Proof

__all__ = ["Needed", "needed_rules"]


@dataclass(frozen=True)
class Needed:
    """A proof from few rules, and whether a model has shown, for each, that it cannot be left out."""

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
    claim = proof.claim

    def attempt(rules: list[Claim], conflicts: int) -> Knowledge:
        knowledge = Knowledge(language, rules, [claim] if claim else [], needs_model=claim is None)
        if not budget.ran_out:
            settle(knowledge, budget, at_most=conflicts)
        return knowledge

    candidates = {*proof.rules, *(among if len(among) <= costs.MAX_RULES_TO_CHOOSE_AMONG else ())}
    order = sorted(candidates, key=partial(_hardest_first, language))
    kept: list[Claim] = []
    doubtful = set()
    for position, rule in enumerate(order):
        progress("dropping rules", position, len(order))
        if rule not in proof.rules:
            continue
        wide, narrow = [*kept, *order[position + 1 :]], [other for other in proof.rules if other != rule]
        knowledge = attempt(wide, costs.CONFLICTS_TO_REPLACE_A_RULE) if len(wide) > len(narrow) else None
        if knowledge is None or not knowledge.settled:
            knowledge = attempt(narrow, costs.CONFLICTS_PER_RULE)
        if shorter := knowledge.contradiction or (claim and knowledge.proof(claim)):
            proof = shorter
        else:
            kept.append(rule)
            if not knowledge.settled:
                doubtful.add(rule)
    used = set(proof.rules)
    in_order = dict.fromkeys(rule for rule in (*among, *proof.rules) if rule in used)
    return Needed(proof, tuple(in_order), doubtful.isdisjoint(proof.rules))


def _hardest_first(language: Language, rule: Claim) -> tuple[int, bool, str]:
    cases = math.prod(len(language.variables[name].values) for name in rule.given)
    return -cases, rule.relation is Relation.ORTHOGONAL, rule.text
