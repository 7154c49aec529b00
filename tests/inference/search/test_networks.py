import itertools
import random

import networkx as nx
import pytest

import factored as ff
from factored.base.deadline import Deadline
from factored.databases.networks.model import NetworkModel
from factored.inference.knowledge import Knowledge
from factored.inference.search.networks.moves.starving import starving
from factored.inference.search.networks.search import NetworkSearch
from factored.inference.search.networks.sketches.building import built
from factored.inference.search.networks.sketches.forecast import Forecast, Forecaster
from factored.inference.search.networks.sketches.histories import Histories
from factored.inference.search.networks.sketches.mechanism import Mechanism
from factored.inference.search.networks.sketches.problem import Problem
from factored.inference.search.networks.sketches.sketch import Sketch
from factored.inference.search.shrinking import plainest
from tests.inference.search.sources import wide_database


def searched(database, questions=None, conflicts=20_000):
    """Return what the network search alone comes to know."""
    claims = list(map(database.language.question, questions or ()))
    knowledge = Knowledge(database.language, database.rules, claims, all_pairs=questions is None)
    for spent in itertools.accumulate(NetworkSearch(knowledge, Deadline()).run()):
        if knowledge.settled or spent > conflicts:
            break
    return knowledge


def true_statements(model, variables, derived=None, most_given=2):
    """Return the database of all statements about single variables, each as it is in a model."""
    empty = ff.Database(variables, derived)
    claims = [
        empty.language.question(f"{a} _|_ {b} | {', '.join(given)}".rstrip(" |"))
        for a, b in itertools.combinations_with_replacement(empty.names, 2)
        for size in range(most_given + 1)
        for given in itertools.combinations(variables, size)
    ]
    false = set(NetworkModel(model).bound(empty.language).violations(claims))
    return empty.with_rules(f"not {claim}" if claim in false else claim for claim in claims)


def free(name, size, *parents):
    return name, size, parents, [range(size)] * size ** len(parents)


def added(name, size, *parents):
    return name, size, parents, [[sum(s) % size] for s in itertools.product(range(size), repeat=len(parents))]


@pytest.mark.parametrize(
    ("seed", "count", "size", "share"), [(0, 14, 2, 1), (1, 14, 2, 0.4), (2, 12, 3, 1), (3, 12, 3, 0.4)]
)
def test_verdicts_on_wide_databases_agree_with_the_model_that_made_them(seed, count, size, share):
    database, source = wide_database(seed, count, size=size, share=share)
    result = ff.infer(database, conflicts=6000)
    assert result.consistent
    proved = [database.language.pair(*pair) for pair in result.pairs("proved")]
    never = [database.language.question(f"{a} never before {b}") for a, b in result.never_before()]
    assert source.violations(proved + never) == []
    assert len(result.pairs("unknown")) < 0.1 * len(result.answers)
    assert len(ff.verify(result.certificate).refuted) == len(result.pairs("refuted"))


@pytest.mark.parametrize("size", [2, 3])
def test_an_edge_that_every_graph_has_gives_no_order(size):
    y = nx.DiGraph([("A", "Z"), ("B", "Z"), ("Z", "W")])
    assert not searched(ff.causal.d_separation_database(y, values=dict.fromkeys(y, size))).open


@pytest.mark.parametrize(
    ("size", "nodes", "noise", "question"),
    [
        # A pin: Y can be 0 unless X and, through W, P are both 1.
        (
            2,
            [free("P", 2), free("W", 2, "P"), added("X", 2, "P", "N"), free("Y", 2, "X", "W")],
            "X - P",
            "N before Y",
        ),
        # A corner: P and N take two values each.
        (3, [free("P", 3), added("X", 3, "P", "N"), free("Y", 3, "X")], "X - P", "X before Y"),
        # An offset: Q can be something else less P.
        (3, [free("P", 3), free("Q", 3, "P"), added("X", 3, "P", "Q", "N")], "X - P - Q", "P before X"),
    ],
)
def test_sums_lose_their_order_where_they_can(size, nodes, noise, question):
    variables, derived = {node[0]: range(size) for node in nodes}, {"N": f"({noise}) % {size}"}
    database = true_statements([free("N", size), *nodes], variables, derived, most_given=1)
    assert not searched(database, [question]).open


def test_a_rule_that_holds_by_a_coincidence_of_gates_is_met():
    gate = ("C", 2, ["A", "B"], [[0], [1], [1], [1]])
    nodes = [free("A", 2), free("B", 2, "A"), gate, free("E", 2, "C")]
    database = true_statements(nodes, dict.fromkeys("ABCE", (0, 1)), {"D": "A ^ C"}, most_given=1)
    assert "C ⊥ D | B" in map(str, database.rules)
    assert searched(database, []).consistent


def test_each_kind_of_question_is_refuted_on_a_wide_database():
    chain = ff.causal.d_separation_database(nx.path_graph("ABCDEFGHIJKLMN", nx.DiGraph))
    database = ff.Database.from_dict(
        chain.to_dict() | {"variables": dict.fromkeys([*chain.names, "Q"], (0, 1))}
    )
    questions = ["N _|_ Q", "not A _|_ Q | B", "A weakly before N", "N never before A", "A same history as B"]
    assert not searched(database, [*questions, "A, B before C, D", "B before C | A = 1"]).open


def test_no_model_reaches_an_outcome_that_where_excludes():
    names = [f"X{number}" for number in range(25)]
    where = " and ".join(f"{a} <= {b} + 1" for a, b in itertools.pairwise(names)) + " and X0 + X9 != 4"
    database = ff.Database(
        dict.fromkeys(names, range(3)), None, ["X0 _|_ X9"], where=where, nonconstant="all"
    )
    knowledge = searched(database, [])
    assert knowledge.consistent
    assert database.violations(knowledge.models[0].network) == []


def test_a_users_model_is_where_the_search_starts():
    database, source = wide_database(5, 20, kinds=("free", "gate", "sum"))
    knowledge = Knowledge(database.language, database.rules, all_pairs=True)
    knowledge.record_model(source)
    before = len(knowledge.open)
    for spent in itertools.accumulate(NetworkSearch(knowledge, Deadline()).run()):
        if spent > 4000:
            break
    assert len(knowledge.open) < 0.7 * before


def test_the_same_database_gives_the_same_models():
    database, _ = wide_database(6, 12)
    first, second = (
        [model.to_dict() for model in searched(database, conflicts=3000).models] for _ in range(2)
    )
    assert first == second
    assert len(first) > 1


def random_sketch(database, rng):
    problem, mechanisms = Problem(database.language, database.rules), []
    for variable in problem.declared:
        mechanisms.append(
            Mechanism(variable).reading(rng.sample(range(variable), min(variable, rng.randrange(3))))
        )
    return Sketch.of(problem, mechanisms)


@pytest.mark.parametrize("seed", range(10))
def test_the_forecast_is_exact_for_plain_graphs(seed):
    database, _ = wide_database(seed, 8, kinds=("free", "confounded"))
    sketch = random_sketch(database, random.Random(seed))
    for contexts in (False, True):
        forecaster = Forecaster(sketch.problem, contexts=contexts)
        assert Forecast(forecaster, sketch).broken == forecaster.mask(
            database.violations(NetworkModel(built(sketch)))
        )


@pytest.mark.parametrize("seed", range(10))
def test_starving_takes_a_factor_from_the_later_variable_alone(seed):
    rng = random.Random(seed)
    database, _ = wide_database(seed, 8, size=2 + seed % 2, kinds=("free",))
    sketch = random_sketch(database, rng)
    pairs = [(a, b) for a, b in itertools.permutations(range(8), 2) if sketch.ancestors[b] >> a & 1]
    changed = [(pair, sketch.changed(starving(sketch, Histories(sketch), *pair, rng))) for pair in pairs]
    refuting = [(a, b, new) for (a, b), new in changed if new and Histories(new)[a] & ~Histories(new)[b]]
    assert refuting
    for earlier, later, new in refuting:
        histories = NetworkModel(built(new)).bound(database.language).histories()
        assert histories[earlier] & ~histories[later]


def test_a_countermodel_keeps_only_what_its_claim_needs():
    ladder = nx.DiGraph((f"{side}{i}", f"M{i}") for i in range(5) for side in "LR")
    ladder.add_edges_from((f"M{i}", f"L{i + 1}") for i in range(4))
    database = ff.causal.d_separation_database(ladder)
    knowledge, claim = searched(database), database.language.pair("M1", "L2")
    packed = max((m for m in knowledge.models if not m.satisfies(claim)), key=lambda m: len(m.network.nodes))
    plain = plainest(packed, database.rules, claim)
    assert plain.violations([*database.rules, claim]) == [claim]
    assert len(plain.network.nodes) <= 15 + 6 < len(packed.network.nodes)
