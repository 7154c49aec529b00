import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored.base.deadline import Deadline
from factored.databases.model import GridModel
from factored.inference.engine import Budget, settle
from factored.inference.knowledge import Knowledge
from factored.inference.search.listed.encoding import ShapeFormula
from factored.inference.search.listed.finder import Finder, checking_order
from factored.inference.search.listed.growth import Growth
from factored.inference.search.listed.mutation import Mutation
from factored.inference.search.listed.shapes import contains, descending_shapes, ladder
from factored.inference.search.listed.view import ListedKnowledge
from factored.sat.solver import Solver
from tests.inference.naive import holds
from tests.inference.search.sources import wide_database

SPACES = [
    ff.Database({"X": [0, 1], "Y": [0, 1]}, {"V": "X ^ Y"}),
    ff.Database({"X": [0, 1, 2], "Y": [0, 1]}, {"V": "(X + Y) % 3"}),
    ff.Database({"X": [0, 1, 2], "Y": [0, 1, 2]}, {"V": "X == Y"}, where="X <= Y"),
]
names = st.sampled_from(["X", "Y", "V"])
orthogonalities = st.builds(
    "{} {} {}{}".format,
    names | st.just("X, V"),
    st.sampled_from(["_|_", "not _|_"]),
    names,
    st.sampled_from(["", " | X", " | V", " | Y = 1"]),
)
times = st.builds(
    "{} {} {}{}".format,
    names,
    st.sampled_from(["before", "weakly before", "never before", "same history as"]),
    names,
    st.sampled_from(["", " | Y = 1"]),
)


def finder_of(database, symmetric_in=None, base=None):
    window = database.language.whole
    rules = checking_order(list(map(window.listed, database.rules)))
    return Finder(window, rules, (2, 2), Deadline(), symmetric_in, base=base)


def finish(job):
    try:
        while True:
            next(job)
    except StopIteration as end:
        return end.value


@given(
    st.sampled_from(SPACES),
    st.sampled_from([(3,), (2, 2), (3, 2), (2, 2, 2)]),
    orthogonalities | times,
    st.data(),
)
def test_a_claims_literal_is_its_truth(space, sizes, text, data):
    claim, points = space.language.question(text), math.prod(sizes)
    numbers = data.draw(st.lists(st.integers(0, len(space.outcomes) - 1), min_size=points, max_size=points))
    solver = Solver()
    literal = ShapeFormula(
        space.language.whole, sizes, solver, GridModel(space.language.whole, sizes, np.array(numbers))
    ).holds(space.language.whole.listed(claim))
    expected = holds(space, claim, sizes, numbers)
    assert (solver.solve([literal]), solver.solve([-literal])) == (expected, not expected)


@given(st.lists(orthogonalities, max_size=3), times)
def test_broken_symmetry_and_lazy_rules_lose_no_countermodel(rules, text):
    database = SPACES[0].with_rules(rules)
    claim = database.language.question(text)

    def is_countermodel(numbers):
        return not holds(database, claim, (2, 2), numbers) and all(
            holds(database, r, (2, 2), numbers) for r in database.rules
        )

    listed = [database.language.whole.listed(claim)]
    found = finish(finder_of(database, listed).find(listed))
    assert (found is not None) == any(map(is_countermodel, product(range(4), repeat=4)))
    assert found is None or is_countermodel(found.numbers.tolist())


@given(st.lists(st.integers(0, 3), min_size=2, max_size=2), st.lists(orthogonalities, max_size=3))
def test_an_extension_is_found_exactly_if_there_is_one(base, rules):
    database = SPACES[0].with_rules(rules)
    start = GridModel(database.language.whole, (2,), np.array(base))
    found = finish(finder_of(database, base=start).find())
    extensions = [[base[0], a, base[1], b] for a, b in product(range(4), repeat=2)]
    valid = [
        numbers for numbers in extensions if all(holds(database, r, (2, 2), numbers) for r in database.rules)
    ]
    assert found.numbers.tolist() in valid if found else not valid


@pytest.mark.parametrize("seed", range(4))
def test_growth_alone_finds_a_model(seed):
    database, _ = wide_database(seed, 3)
    knowledge = Knowledge(database.language, database.rules, [])
    for _ in zip(range(5000), Growth(ListedKnowledge(knowledge), Deadline(), 64).run(), strict=False):
        if knowledge.models:
            break
    (model, *_) = knowledge.models
    assert all(holds(database, rule, model.sizes, model.numbers.tolist()) for rule in database.rules)


@pytest.mark.parametrize(("seed", "count", "size"), [(0, 5, 2), (1, 6, 2), (2, 3, 3)])
def test_mutation_alone_finds_models_and_refutes_pairs(seed, count, size):
    database, _ = wide_database(seed, count, size=size, kinds=("free", "sum"), share=0.5)
    knowledge = Knowledge(database.language, database.rules, all_pairs=True)
    for _ in zip(range(6000), Mutation(ListedKnowledge(knowledge)).run(), strict=False):
        pass
    assert knowledge.models
    assert not any(model.violations(database.rules) for model in knowledge.models)
    assert len(knowledge.open) < 0.2 * knowledge.asked.sum()


@pytest.mark.parametrize("max_points", [1, 2, 3, 7, 12, 31, 64])
def test_the_ladder_contains_every_shape_within_its_limit(max_points):
    rungs = list(ladder(max_points))
    assert max(map(math.prod, rungs)) <= max_points
    for points in range(1, max_points + 1):
        assert all(any(contains(rung, shape) for rung in rungs) for shape in descending_shapes(points))


def test_variables_with_many_values_get_no_giant_table():
    database = ff.Database({"X": range(90), "Y": range(90)}, {"V": "(Y - X) % 90"}, ["X _|_ V"], ["V _|_ V"])
    proved, refuted = ff.ask_many(database, ["X before Y", "Y before X"], conflicts=50_000)
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert ff.verify(proved.certificate).proved == ("X before Y",)


def test_a_chain_of_twelve_bits_is_ordered():
    steps = {f"N{i}": f"X{i} ^ X{i - 1}" for i in range(1, 12)}
    rules = [f"{a} _|_ {b}" for i, b in enumerate(steps) for a in ["X0", *list(steps)[:i]]]
    database = ff.Database({f"X{i}": [0, 1] for i in range(12)}, steps, rules, nonconstant="all")
    answers = ff.ask_many(database, ["X10 before X11", "X11 before X10"], conflicts=100_000)
    assert [answer.verdict for answer in answers] == ["proved", "refuted"]


@pytest.mark.parametrize(("count", "size"), [(4, 2), (5, 2), (3, 3)])
def test_larger_databases_agree_with_the_model_that_made_them(count, size):
    database, source = wide_database(7, count, size=size)
    result = ff.infer(database, conflicts=15_000)
    assert result.consistent is not False
    assert result.pairs("proved") or result.pairs("refuted")
    assert all(source.satisfies(result.answers[pair].claim) for pair in result.pairs("proved"))
    assert len(ff.verify(result.certificate).refuted) == len(result.pairs("refuted"))


@pytest.mark.parametrize(
    ("limits", "at_most", "cause"),
    [
        ({"conflicts": 1}, math.inf, "conflict budget"),
        ({"conflicts": 10**6}, 1, "conflict budget"),
        ({"time_limit": 0}, math.inf, "time limit"),
        ({"conflicts": 10**6, "max_points": 1}, math.inf, "limit on model size"),
    ],
)
def test_the_effort_names_the_limit_that_was_reached(limits, at_most, cause):
    database = ff.gallery.database("two-bits")
    knowledge = Knowledge(database.language, database.rules, [database.language.pair("Y", "X")])
    assert settle(knowledge, Budget(**limits), at_most=at_most).stopped_by == cause
