import itertools
import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored import BayesianNetwork, InputError, LimitError
from factored.gallery.networks import asia
from tests.causal.networks import naive

VARIABLES = {"rain": ["no", "yes"], "hose": 2, "grass": ["dry", "wet"]}
PARENTS = {"grass": ["rain", "hose"]}
ROWS = [["1", "0"], ["0.25", "0.75"], ["0.1", "0.9"], ["0", "1"]]
KEYS = list(itertools.product(["no", "yes"], [0, 1]))


def lawn(grass=ROWS, **changes):
    tables = {"rain": ["0.8", "0.2"], "hose": ["1/3", "2/3"], "grass": grass}
    return BayesianNetwork(**{"variables": VARIABLES, "parents": PARENTS, "tables": tables} | changes)


@given(
    st.integers(0, 10**6), st.lists(st.integers(1, 3), min_size=1, max_size=5), st.sampled_from([4, 10**7])
)
def test_queries_agree_with_the_whole_joint(seed, sizes, largest):
    network, rng = naive.random_network(seed, dict(enumerate(sizes)), largest=largest), random.Random(seed)
    nodes = rng.sample(network.nodes, rng.randint(0, len(sizes)))
    evidence, do = ({n: rng.randrange(k) for n, k in enumerate(sizes) if rng.random() < 0.3} for _ in "ab")
    event = {node: rng.randrange(sizes[node]) for node in nodes}
    expected = naive.distribution(network, nodes, evidence, do)
    for model in (network, network.as_floats()):
        if expected is None:
            for ask, what in ((model.query, nodes), (model.probability, event)):
                with pytest.raises(InputError, match="probability zero"):
                    ask(what, given=evidence, do=do)
            continue
        answer = model.query(nodes, given=evidence, do=do)
        chance = model.probability(event, given=evidence, do=do)
        assert list(answer.values()) == (expected if model.exact else pytest.approx(expected, abs=1e-14))
        assert chance == pytest.approx(answer.array[tuple(event.values())], abs=0 if model.exact else 1e-14)
        assert {type(p) for p in (chance, *answer.values())} == {Fraction if model.exact else float}


@given(st.integers(0, 10**6), st.integers(0, 2), st.integers(0, 2))
def test_a_kernel_holds_every_intervention(seed, cause_count, effect_count):
    network = naive.random_network(seed, {"a": 2, "b": 3, "c": 2, "d": 2}, largest=10**6)
    nodes = random.Random(seed).sample(network.nodes, cause_count + effect_count)
    causes, effects = nodes[:cause_count], nodes[cause_count:]
    kernel = network.kernel(effects, do=causes)
    assert kernel.shape == tuple(len(network.domains[node]) for node in nodes)
    for values in np.ndindex(kernel.shape[:cause_count]):
        expected = naive.distribution(network, effects, do=dict(zip(causes, values, strict=True)))
        assert np.ravel(kernel[values]).tolist() == expected


def test_large_tables_agree_with_matrix_products():
    rng = np.random.default_rng(0)
    first, second, third = (rng.dirichlet(np.ones(60), 60) for _ in range(3))
    network = BayesianNetwork(
        dict.fromkeys("abcd", 60),
        parents={"b": "a", "c": "b", "d": "c"},
        tables={"a": first[0], "b": first, "c": second, "d": third},
    )
    assert np.allclose(network.kernel("d", do="a"), first @ second @ third, rtol=1e-12, atol=0)


def test_large_tables_with_shared_parents_agree_with_one_big_sum():
    rng, parents = np.random.default_rng(0), {"a": "", "b": "a", "c": "ab", "d": "a", "e": "ad", "f": "ce"}
    tables = {node: rng.dirichlet(np.ones(9), [9] * len(above)) for node, above in parents.items()}
    network = BayesianNetwork(
        dict.fromkeys(parents, 9), parents={n: list(p) for n, p in parents.items()}, tables=tables
    )
    expected = np.einsum("a,ab,abc,ad,ade,cef->fbcde", *tables.values())
    assert np.allclose(network.query(list("fbcde")).array, expected, rtol=1e-12, atol=0)


def test_the_marginals_of_asia():
    yes = {node: float(asia().query(node)["yes"]) for node in ("tub", "either", "xray", "dysp")}
    assert yes == {"tub": 0.0104, "either": 0.064828, "xray": 0.11029004, "dysp": 0.4359706}


@pytest.mark.parametrize(
    "table",
    [
        [ROWS[:2], ROWS[2:]],
        np.array(ROWS),
        [[Decimal(cell) for cell in row] for row in ROWS],
        dict(zip(KEYS[::-1], ROWS[::-1], strict=True)),
        {key: {"wet": row[1], "dry": row[0]} for key, row in zip(KEYS, ROWS, strict=True)},
        pd.DataFrame(ROWS, pd.MultiIndex.from_tuples(KEYS), ["dry", "wet"]).iloc[::-1, ::-1],
        {key: pd.Series(row, ["dry", "wet"])[::-1] for key, row in zip(KEYS, ROWS, strict=True)},
        lambda hose, rain: ROWS[KEYS.index((rain, hose))],
        lambda *values: ROWS[KEYS.index(values)],
    ],
)
def test_every_form_of_a_table_is_the_same_network(table):
    assert lawn(table) == lawn() != lawn(ROWS[::-1])
    assert hash(lawn(table)) == hash(lawn())


def test_one_float_makes_a_network_of_floats():
    network = lawn([[1.0, 0], *ROWS[1:]])
    assert lawn().exact and not network.exact
    assert network.query("hose")[0] == 1 / 3


def test_surgery_cuts_edges_and_leaves_the_original():
    network = lawn()
    after = network.do({"grass": "wet"})
    assert after.parents["grass"] == () and network == lawn()
    assert after.query(["rain", "grass"])["yes", "wet"] == Fraction(1, 5)


def test_a_value_of_probability_zero_can_be_set_but_not_observed():
    network = BayesianNetwork(
        {"x": 2, "y": 2}, parents={"y": "x"}, tables={"x": [1, 0], "y": [[1, 0], [0, 1]]}
    )
    assert network.query("y", do={"x": 1}) == {0: 0, 1: 1}
    with pytest.raises(InputError, match="probability zero; to set it, use do="):
        network.query("y", given={"x": 1})


def test_neither_the_users_array_nor_a_returned_one_changes_the_network():
    table = np.array([0.5, 0.5])
    network = BayesianNetwork({"x": 2}, tables={"x": table})
    table[0] = network.table("x")[0] = network.kernel("x")[0] = 9
    assert network.query("x") == {0: 0.5, 1: 0.5}


def test_values_and_names_may_be_any_hashable_things():
    values = [1, "1", None, frozenset("a"), (0, 1)]
    tables = {("t", 0): ["1/5"] * 5, 7: {value: {value: 1} for value in values}}
    network = BayesianNetwork({("t", 0): values, 7: values}, parents={7: ("t", 0)}, tables=tables)
    assert network.query(("t", 0), given={7: (0, 1)})[0, 1] == 1


def test_a_long_chain_needs_no_joint_and_no_recursion():
    flip = np.array([[0.999, 0.001], [0.001, 0.999]])
    chain = BayesianNetwork(
        dict.fromkeys(range(2001), 2),
        parents={i + 1: [i] for i in range(2000)},
        tables={i + 1: flip for i in range(2000)} | {0: [1, 0]},
    )
    assert chain.query(2000)[0] == pytest.approx((1 + 0.998**2000) / 2)
    assert chain.probability(dict.fromkeys(range(2001), 0)) == pytest.approx(0.999**2000)


def test_evidence_too_unlikely_for_a_float_still_counts():
    signs = range(200)
    tables = {sign: [[1 - 1e-6, 1e-6], [1e-6, 1 - 1e-6]] for sign in signs} | {"cause": [0.25, 0.75]}
    network = BayesianNetwork(dict.fromkeys(tables, 2), parents=dict.fromkeys(signs, "cause"), tables=tables)
    balanced = {sign: sign // 100 for sign in signs}
    assert network.query("cause", given=balanced) == pytest.approx({0: 0.25, 1: 0.75})
    assert network.probability({"cause": 0}, given=balanced) == pytest.approx(0.25)


def grid(side):
    cells = list(itertools.product(range(side), repeat=2))
    parents = {(i, j): [p for p in [(i - 1, j), (i, j - 1)] if min(p) >= 0] for i, j in cells}
    tables = {cell: np.full([2] * (len(parents[cell]) + 1), 0.5) for cell in cells}
    return BayesianNetwork(dict.fromkeys(cells, 2), parents=parents, tables=tables)


def test_width_and_not_size_sets_the_limit():
    assert grid(11).query((10, 10)) == {0: 0.5, 1: 0.5}
    wide = grid(30)
    with pytest.raises(LimitError, match="summing out the other nodes needs about 2"):
        wide.query((29, 29))
    with pytest.raises(LimitError, match=r"the answer needs about 2\^900 cells"):
        wide.query(wide.nodes)
    with pytest.raises(LimitError, match="node 'a': the table needs"):
        BayesianNetwork(dict.fromkeys("abc", 1000), parents={"a": ["b", "c"]}, tables={"a": max})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"grass": [*ROWS[:3], ["0.5", "0.6"]]},
            "'grass': the row for rain='yes', hose=1 sums to 11/10, not 1",
        ),
        ({"grass": [*ROWS[:3], [0.5, 0.501]]}, "sums to 1.00"),
        ({"grass": [[-1, 2], *ROWS[1:]]}, "rain='no', hose=0 has the negative entry -1"),
        ({"grass": [[math.nan, 1], *ROWS[1:]]}, "sums to nan"),
        ({"grass": [[math.inf, 1], *ROWS[1:]], "normalize": True}, "sums to inf"),
        ({"grass": [[0, 0], *ROWS[1:]], "normalize": True}, "sums to 0"),
        *(
            ({"grass": [[bad, 1], *ROWS[1:]]}, "not a probability")
            for bad in ("x", "1/0", "nan", "1e-999999999", None)
        ),
        (
            {"grass": np.transpose(ROWS)},
            r"shape \(2, 4\); it needs \(2, 2, 2\), with axes \(rain, hose, grass\)",
        ),
        ({"grass": [["1"], *ROWS[1:]]}, "shape"),
        ({"grass": dict(zip(KEYS[:3], ROWS, strict=False))}, "rain='yes', hose=1 is missing"),
        ({"grass": {("yse", 0): [1, 0]}}, "unknown value of 'rain': 'yse'; did you mean 'yes'"),
        ({"grass": {"no": [1, 0]}}, "one value for each of the parents"),
        ({"grass": lambda rain: {"wett": 1}}, "did you mean 'wet'"),
        ({"grass": lambda rain: pd.Series([0, 1], ["wet", "wet"])}, "more than once"),
        ({"grass": lambda rain: 0.5}, "a probability for each of 2 values, not 0.5"),
        ({"parents": {"grass": ["rian"]}}, "node 'grass': unknown node 'rian'; did you mean 'rain'"),
        ({"parents": {"gras": ["rain"]}}, "parents: unknown node 'gras'"),
        ({"parents": {"grass": ["rain", "rain"]}}, "'rain' is given more than once"),
        ({"parents": {"grass": {"rain", "hose"}}}, "as a list"),
        ({"parents": PARENTS | {"rain": "grass"}}, "cycle: 'rain' -> 'grass' -> 'rain'"),
        ({"parents": [("rain", "grass")]}, "parents must be a mapping"),
        ({"tables": {}}, "node 'rain': it has no table"),
        ({"variables": VARIABLES | {"rain": ["no", "no"]}}, "'no' is given more than once"),
        ({"variables": VARIABLES | {"rain": {"no", "yes"}}}, "not as a set"),
        ({"variables": VARIABLES | {"rain": 0}}, "at least one value"),
        ({"variables": VARIABLES | {"rain": 10**30}}, "past the limit"),
    ],
)
def test_a_bad_network_is_refused_with_the_place(changes, message):
    with pytest.raises(InputError, match=message):
        lawn(**changes)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda n: n.query("gras"), "did you mean 'grass'"),
        (lambda n: n.query({"grass": "wet"}), "without values"),
        (lambda n: n.query("rain", given={"grass": "damp"}), "value of 'grass': 'damp'"),
        (lambda n: n.query("rain", given=["grass"]), "mapping from nodes to their values"),
        (lambda n: n.query("rain")["maybe"], "^unknown value of 'rain': 'maybe'"),
        (lambda n: n.do({"hose": 2}), "value of 'hose': 2"),
        (lambda n: n.kernel("rain", do="rain"), "both set and observed"),
    ],
)
def test_a_bad_question_is_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask(lawn())


def test_answers_read_as_tables_and_act_as_mappings():
    answer = lawn().query("rain")
    assert str(answer) == "rain  P\nno    4/5\nyes   1/5"
    assert "no" in answer and "maybe" not in answer
    assert str(grid(3).query(grid(3).nodes)).endswith("and 480 more rows")
    assert str(lawn()).splitlines()[-1] == "grass  rain, hose  dry, wet"


@pytest.mark.parametrize("kind", ["str", "string", "category", object])
def test_a_node_takes_its_values_from_a_column(kind):
    column = pd.Series(["wet", "dry", "wet"], dtype=kind)
    network = BayesianNetwork(
        {"grass": column.unique()}, tables={"grass": column.value_counts()}, normalize=True
    )
    assert dict(network.query("grass")) == {"wet": Fraction(2, 3), "dry": Fraction(1, 3)}
