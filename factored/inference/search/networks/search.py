"""The search for network models, from the first to the last."""

import random

from factored.base.deadline import Deadline
from factored.databases.networks.model import BoundNetwork
from factored.inference.knowledge import Knowledge, Work
from factored.inference.search import costs
from factored.inference.search.networks.examiner import Examiner
from factored.inference.search.networks.first_model import first_model
from factored.inference.search.networks.moves.first_guess import first_guess, outline
from factored.inference.search.networks.questions import refute_questions
from factored.inference.search.networks.refuting import Refuter
from factored.inference.search.networks.sketches.problem import Problem
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.turns import by_turns

__all__ = ["NetworkSearch"]


class NetworkSearch:
    """Finds a first network model, starting from any that is known, then others that refute open claims."""

    def __init__(self, knowledge: Knowledge, deadline: Deadline, seed: int = 0) -> None:
        self._knowledge, self._rng = knowledge, random.Random(seed)
        self._examiner = Examiner(knowledge, deadline, self._rng)

    def run(self) -> Work:
        """Search for as long as a claim is open or no model is known."""
        knowledge, examiner, rng = self._knowledge, self._examiner, self._rng
        problem = Problem(knowledge.language, knowledge.rules)
        yield 2 * len(knowledge.rules) // costs.RULES_PER_CONFLICT
        known = [
            outline(problem, model.network) for model in knowledge.models if isinstance(model, BoundNetwork)
        ]
        guess = first_guess(problem)
        base = yield from first_model([*filter(None, known), guess], examiner, rng)
        spent, surcharges = {}, {}
        if knowledge.undecided.any():
            refuter = Refuter(knowledge, base, examiner, rng)
            spent[refuter.run()] = 0
            if base is not guess:
                afresh = self._starting_afresh(guess, refuter)
                spent[afresh], surcharges[afresh] = costs.BEFORE_STARTING_AFRESH, costs.SURCHARGE
        if knowledge.other_open_claims():
            spent[refute_questions(knowledge, base, examiner, rng)] = 0
        yield from by_turns(spent, surcharges)

    def _starting_afresh(self, guess: Sketch, refuter: Refuter) -> Work:
        """Find other first models. Where the rules say little, they lie beyond the reach of small changes."""
        while self._knowledge.undecided.any():
            refuter.add_base((yield from first_model([guess], self._examiner, self._rng)))
