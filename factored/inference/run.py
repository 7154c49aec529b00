"""One run of the engine on a database, and all that it found."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from factored.base.claim import Claim
from factored.base.progress import Progress, silent
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.inference.answers import Answer, Conflict, InconsistentError
from factored.inference.engine import Budget, Effort, settle
from factored.inference.knowledge import Knowledge
from factored.inference.minimal import needed_rules

__all__ = ["Run", "decide"]


class Run(NamedTuple):
    """What is known of some claims, how far the work went, and the conflict if the rules have no model."""

    database: Database
    knowledge: Knowledge
    effort: Effort
    conflict: Conflict | None

    def check_consistent(self) -> None:
        """Raise `InconsistentError` if the rules have no model."""
        if self.conflict is not None:
            raise InconsistentError(self.conflict)

    def answer(self, claim: Claim) -> Answer:
        """Return what is known of a claim."""
        self.check_consistent()
        return Answer(self.database, claim, self.knowledge, self.effort)


def decide(
    database: Database,
    claims: Iterable[Claim] | None,
    budget: Budget,
    progress: Progress = silent,
    models: Iterable[BoundModel] = (),
    at_most: float = math.inf,
    *,
    never_before: bool = False,
) -> Run:
    """Settle some claims, or with None "before" for all pairs, starting from known models of the rules."""
    knowledge = Knowledge(database.language, database.rules, claims or (), all_pairs=claims is None)
    for model in models:
        knowledge.record_model(model)
    effort = settle(knowledge, budget, progress, at_most=at_most, never_before=never_before)
    if knowledge.contradiction is None:
        return Run(database, knowledge, effort, None)
    needed = needed_rules(database.language, knowledge.contradiction, budget, progress, database.rules)
    return Run(database, knowledge, effort, Conflict(database, needed))
