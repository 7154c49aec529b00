"""Building a sketch's model, judging it in full, and recording it if it meets the rules."""

import random
from collections.abc import Generator

from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.errors import InputError
from factored.databases.networks.checklist import Checklist
from factored.databases.networks.model import NetworkModel
from factored.inference.knowledge import Knowledge
from factored.inference.search import costs
from factored.inference.search.networks.sketches.building import built
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["Examiner"]


class Examiner:
    """The only way from a sketch to the shared knowledge, so that no model rests on a forecast."""

    def __init__(self, knowledge: Knowledge, deadline: Deadline, rng: random.Random) -> None:
        self._knowledge, self._deadline, self._rng = knowledge, deadline, rng

    def violations(
        self, sketch: Sketch, some: Checklist | None = None
    ) -> Generator[int, None, list[Claim] | None]:
        """Return the rules that a sketch's model breaks, or None if it leaves ``where`` or is too tangled.

        With `some`, only those rules are checked. Otherwise a model that breaks none is recorded.
        """
        problem, cells = sketch.problem, 0.0
        checklist = some or problem.checklist
        try:
            model = NetworkModel(built(sketch)).bound(
                problem.language,
                seed=self._rng.getrandbits(64),
                error_bits=costs.ERROR_BITS,
                deadline=self._deadline,
            )
            broken = model.violations(checklist)
            if not broken and some is None:
                self._knowledge.record_model(model)
                model.lift_deadline()
            cells = model.cells
        except InputError:
            broken = None
        rules = len(checklist.claims) // costs.RULES_PER_CONFLICT
        yield int(cells) // costs.CELLS_PER_CONFLICT + rules + len(sketch.order) + len(problem.names)
        return broken
