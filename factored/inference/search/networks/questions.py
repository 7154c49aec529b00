"""Refuting open claims other than "X before Y", one model for each."""

import random
from dataclasses import replace

from factored.base.claim import Claim, Relation
from factored.databases.networks.judge import holds_of
from factored.inference.knowledge import Knowledge, Work
from factored.inference.search import costs
from factored.inference.search.networks.examiner import Examiner
from factored.inference.search.networks.first_model import first_model
from factored.inference.search.networks.moves.cutting import cutting, joining
from factored.inference.search.networks.moves.starving import starving
from factored.inference.search.networks.sketches.forecast import Forecast, Forecaster
from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.problem import Problem
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.search.networks.walk import Walk

__all__ = ["refute_questions"]

_OPPOSITE = {Relation.ORTHOGONAL: Relation.NOT_ORTHOGONAL, Relation.NOT_ORTHOGONAL: Relation.ORTHOGONAL}


def refute_questions(knowledge: Knowledge, base: Sketch, examiner: Examiner, rng: random.Random) -> Work:
    """Work on each such claim in turn, twice as long in each round, until none is open."""
    forecaster, allowance = Forecaster(base.problem, contexts=True), costs.CONFLICTS_FOR_A_QUESTION
    while claims := knowledge.other_open_claims():
        for claim in claims:
            if claim.relation in _OPPOSITE:
                job = _meeting_the_opposite(claim, base, examiner, rng)
            else:
                job = _reordering(claim, Forecast(forecaster, base), examiner, rng)
            spent = 0
            while spent < allowance and claim in knowledge.open and (cost := next(job, None)) is not None:
                spent += cost
                yield cost
        allowance *= 2


def _meeting_the_opposite(claim: Claim, base: Sketch, examiner: Examiner, rng: random.Random) -> Work:
    """Look for a model of the rules and of the claim's opposite, which can be a rule too."""
    rules = [*base.problem.checklist.claims, replace(claim, relation=_OPPOSITE[claim.relation])]
    start = Sketch.of(Problem(base.problem.language, rules), base.mechanisms)
    assert start is not None
    yield len(rules) // 5
    yield from first_model([start], examiner, rng)


def _reordering(claim: Claim, base: Forecast, examiner: Examiner, rng: random.Random) -> Work:
    """Try changes that make a claim about time false. One with a condition is taken as if it had none."""
    problem = base.sketch.problem
    left, right = (problem.nodes_named(side) for side in (claim.left, claim.right))
    stroll = Walk(base, rng, base.broken)

    def refutes(sketch: Sketch) -> bool:
        histories = Histories(sketch)
        return claim.is_conditional or not holds_of(claim.relation, histories.of(left), histories.of(right))

    while True:
        yield from stroll.stroll(2)
        sketch: Sketch | None = stroll.forecast.sketch
        for _ in range(rng.randint(1, 1 + len(left) * len(right))):
            one, other = rng.choice(left), rng.choice(right)
            sketch = sketch and _changed(sketch, claim.relation, one, other, rng)
        yield 1 + 4 * len(base.sketch.order) // costs.NODES_PER_CONFLICT
        if sketch and refutes(sketch):
            walk = Walk(Forecast(base.forecaster, sketch), rng, base.broken)
            if not walk.broken(best := (yield from walk.descend(costs.STEPS_TO_MEND, refutes))):
                yield from examiner.violations(best.sketch)


def _changed(sketch: Sketch, relation: Relation, one: int, other: int, rng: random.Random) -> Sketch | None:
    if relation is Relation.NEVER_BEFORE and rng.random() < 0.7:
        return sketch.changed(joining(sketch, one, other, rng))
    if relation is Relation.NEVER_BEFORE or (relation is Relation.SAME_HISTORY and rng.random() < 0.5):
        one, other = other, one
    if rng.random() < 0.5:
        return sketch.changed(cutting(sketch, one, other, rng))
    return sketch.changed(starving(sketch, Histories(sketch), one, other, rng))
