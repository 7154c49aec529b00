"""The fewest rules that a conclusion needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from factored.base.progress import Progress, silent
from factored.databases.claim import Claim, Relation
from factored.databases.language import Language
from factored.inference.engine import Budget, settle
from factored.inference.knowledge import Knowledge, Proof

__all__ = ["MAX_RULES_TO_CHOOSE_AMONG", "Needed", "needed_rules"]

MAX_RULES_TO_CHOOSE_AMONG = 100

_CONFLICTS_PER_RULE = 30_000
_CONFLICTS_TO_REPLACE_A_RULE = 5000


@dataclass(frozen=True)
class Needed:
    """A proof from few rules, and whether a model has shown, for each, that it cannot be left out."""

    proof: Proof
    is_minimal: bool


def needed_rules(
    language: Language,
    proof: Proof,
    claim: Claim | None,
    budget: Budget,
    progress: Progress = silent,
    among: Sequence[Claim] = (),
) -> Needed:
    """Drop rules from the proof of a claim (None: of inconsistency) for as long as it can be proved again.

    The rules that are hardest to read go first. Plainer ones from `among` may replace them, so that the
    result does not hang on which proof was found first.
    """

    def attempt(rules: list[Claim], conflicts: int) -> Knowledge:
        knowledge = Knowledge(language, rules, [claim] if claim else [], needs_model=claim is None)
        if not budget.ran_out:
            settle(knowledge, budget, at_most=conflicts)
        return knowledge

    candidates = {*proof.rules, *(among if len(among) <= MAX_RULES_TO_CHOOSE_AMONG else ())}
    order = sorted(candidates, key=lambda r: (-len(r.events), r.relation is Relation.ORTHOGONAL, r.text))
    kept: list[Claim] = []
    doubtful = set()
    for position, rule in enumerate(order):
        progress("dropping rules", position, len(order))
        if rule not in proof.rules:
            continue
        wide, narrow = [*kept, *order[position + 1 :]], [other for other in proof.rules if other != rule]
        knowledge = attempt(wide, _CONFLICTS_TO_REPLACE_A_RULE) if len(wide) > len(narrow) else None
        if knowledge is None or not knowledge.settled:
            knowledge = attempt(narrow, _CONFLICTS_PER_RULE)
        if shorter := knowledge.contradiction or next(iter(knowledge.proved.values()), None):
            proof = shorter
        else:
            kept.append(rule)
            if not knowledge.settled:
                doubtful.add(rule)
    in_order = dict.fromkeys(rule for rule in (*among, *proof.rules) if rule in proof.rules)
    return Needed(Proof(proof.theory, tuple(in_order)), doubtful.isdisjoint(proof.rules))
