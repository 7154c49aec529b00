import pytest

from factored.base.deadline import Deadline
from factored.inference.evidence.tiny_models import TinyModels
from tests.inference.naive import all_models, holds, random_database

QUESTIONS = ["X before Y", "V weakly before N", "X never before V", "X, Y same history as V", "N _|_ V, X"]


@pytest.mark.parametrize("seed", range(16))
def test_the_solver_finds_what_trying_every_map_finds(seed):
    db = random_database(seed)
    db = db.with_rules([rule for rule in db.rules if not rule.is_conditional])
    models, tiny = list(all_models(db, (2, 2))), TinyModels(db.language, 2, Deadline())
    assert tiny.has_countermodel(db.rules, None, 1000) == bool(models)
    for claim in map(db.language.question, QUESTIONS):
        exists = any(not holds(db, claim, (2, 2), numbers) for numbers in models)
        assert tiny.has_countermodel(db.rules, claim, 1000) == exists


@pytest.mark.parametrize("seed", range(16))
def test_a_conditional_rule_is_never_broken(seed):
    db = random_database(seed, orthogonal=3)
    if TinyModels(db.language, 2, Deadline()).has_countermodel(db.rules, None, 1000):
        assert next(all_models(db, (2, 2)), None) is not None
