import itertools
import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factored import BayesianNetwork, InputError, LimitError, Partition, UndecidedError
from factored.abstraction.stochastic import Abstraction, Wasserstein, abstraction_error
from factored.gallery.networks import heavy_tails, smoking
from tests.abstraction.stochastic import naive
from tests.causal.networks.naive import random_network

DISTANCES = {"jensen-shannon": naive.jensen_shannon, "total-variation": naive.total_variation, "kl": naive.kl}
seeds = st.integers(0, 10**6)


def example(seed, count=2, largest=4):
    low = random_network(seed, {"a": 2, "b": 3, "c": 2, "d": 2}, largest=largest)
    return naive.random_abstraction(seed, low, count, largest=largest)


def in_floats(abstraction):
    models = abstraction.low.as_floats(), abstraction.high.as_floats()
    return Abstraction(*models, alignment=abstraction.alignment, alpha=abstraction.alpha)


def coin(heads):
    return BayesianNetwork({"x": 2}, tables={"x": [1 - heads, heads]})


def largest_gap(p, q):
    return np.abs(p - q).max()


@settings(max_examples=20)
@given(seeds, st.integers(1, 3), st.sampled_from([4, 10**6]))
def test_every_measure_and_distance_agrees_with_the_definition(seed, count, largest):
    exact = example(seed, count, largest)
    sides = [naive.sides(exact, *pair) for pair in naive.all_pairs(exact.high.nodes)]
    for measure, (name, distance) in itertools.product(
        naive.MEASURES, [*DISTANCES.items(), (largest_gap,) * 2]
    ):
        expected = pytest.approx(naive.worst(sides, measure, distance), abs=1e-7)
        for abstraction in (exact, in_floats(exact)):
            result = abstraction_error(abstraction, measure=measure, distance=name)
            assert result.value == expected
            first, second = (result.low, result.high)[:: 1 if measure in ("IC", "IIL") else -1]
            assert distance(*(np.ravel(side.array).astype(float) for side in (first, second))) == expected


@settings(max_examples=20)
@given(seeds)
def test_the_witness_replays_on_the_two_networks(seed):
    abstraction = example(seed, 3)
    ic, iil = (abstraction_error(abstraction, measure=measure) for measure in ("IC", "IIL"))
    assert ic.high == abstraction.high.query(ic.effects, do=ic.intervention)
    assert ic.intervention == naive.image(abstraction, ic.causes, ic.low_intervention)
    assert iil.low == abstraction.low.query(
        naive.low_nodes(abstraction, iil.effects), do=iil.low_intervention
    )


@settings(max_examples=15)
@given(seeds)
def test_picked_pairs_and_interventions_select_columns(seed):
    abstraction = example(seed, 3)
    sides, pairs = naive.sides(abstraction, ["H0", "H2"], ["H1"]), [(["H2", "H0"], "H1")]
    lows = naive.settings(abstraction.low, naive.low_nodes(abstraction, ["H0", "H2"]))
    highs = naive.settings(abstraction.high, ["H0", "H2"])
    for measure in naive.MEASURES:
        errors = [naive.total_variation(p, q) for p, q in zip(*(m.T for m in sides[measure]), strict=True)]
        options = {"measure": measure, "distance": "total-variation"}
        assert abstraction_error(abstraction, pairs=pairs, **options).value == pytest.approx(max(errors))
        pick, images = highs[seed % len(highs)], highs
        if measure in ("IC", "IIL"):
            images = [naive.image(abstraction, ["H0", "H2"], low) for low in lows]
            one = abstraction_error(abstraction, low_interventions=[lows[seed % len(lows)]], **options)
            assert (one.value, one.cases) == (pytest.approx(errors[seed % len(lows)]), 1)
        chosen = [error for error, image in zip(errors, images, strict=True) if image == pick]
        result = abstraction_error(abstraction, interventions=[pick], **options)
        assert (result.value, result.cases, result.intervention) == (
            pytest.approx(max(chosen)),
            len(chosen),
            pick,
        )


@settings(max_examples=15)
@given(seeds, st.sampled_from([None, lambda a, b: a != b, lambda a, b: abs(a - b) ** 0.5]), st.booleans())
def test_wasserstein_is_the_cheapest_coupling(seed, metric, two_nodes):
    variables = {"x": [5, -1, 2.5, 0]} | ({"y": [0, 3, 1]} if two_nodes else {})
    rng = np.random.default_rng(seed)
    low, high = (
        BayesianNetwork(variables, tables={n: rng.dirichlet(np.ones(len(v))) for n, v in variables.items()})
        for _ in "ab"
    )
    points, cost = list(itertools.product(*variables.values())), metric or (lambda a, b: abs(a - b))
    costs = [[sum(map(cost, one, other)) for other in points] for one in points]
    expected = naive.transport(*(model.query(model.nodes).array.ravel() for model in (low, high)), costs)
    assert abstraction_error(Abstraction(low, high), distance=Wasserstein(metric)).value == pytest.approx(
        expected
    )


def test_the_smoking_figures():
    models = smoking()
    dropped = abstraction_error(models.drop_tar)
    assert (dropped.value, dropped.exact, dropped.tolerance) == (0, True, None)
    for abstraction in (models.drop_edge, models.drop_tar.then(models.drop_edge)):
        result = abstraction_error(abstraction)
        assert result.value == pytest.approx(0.1597408585, abs=1e-10) and not result.exact
        assert (result.intervention, result.low[1], result.high[1]) == (
            {"S": 1},
            Fraction("0.34"),
            Fraction("0.148"),
        )


def test_the_example_prints_the_exact_table(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples/compositional_error.py"), run_name="__main__")
    assert [line.split()[-4:] for line in capsys.readouterr().out.splitlines()[1:5]] == [
        ["0.2195114787", "0.3857982389", "1.5243668350", "fails"],
        ["0.1998444146", "0.2155204816", "0.3722595736", "holds"],
        ["0.2181116672", "0.1586588998", "0.3767705671", "holds"],
        ["1.7944027473", "0.3645530919", "2.1589558392", "holds"],
    ]


def test_one_intervention_is_the_worst_of_all_in_the_heavy_tails():
    step = heavy_tails().drop_a2
    for result in (abstraction_error(step), abstraction_error(step, interventions=[{"A1": 100, "A2": 100}])):
        assert result.value == pytest.approx(0.1998444146, abs=1e-10)
        assert result.intervention == {"A1": 100, "A2": 100}


@settings(max_examples=20)
@given(seeds)
def test_the_order_of_keys_changes_nothing(seed):
    def backwards(mapping):
        return dict(reversed(mapping.items()))

    first = example(seed, 3)
    alpha = backwards({node: backwards(images) for node, images in first.alpha.items()})
    second = Abstraction(first.low, first.high, alignment=backwards(first.alignment), alpha=alpha)
    assert second == first and abstraction_error(second) == abstraction_error(first)
    low, high = (
        BayesianNetwork(backwards(n.domains), parents=n.parents, tables={x: n.table(x) for x in n.nodes})
        for n in (first.low, first.high)
    )
    third = Abstraction(low, high, alignment=first.alignment, alpha=alpha)
    assert abstraction_error(third).value == pytest.approx(abstraction_error(first).value, abs=1e-14)


def test_an_intervention_on_a_value_of_probability_zero_is_by_surgery():
    low, high = (
        BayesianNetwork({"x": 2, "y": 2}, parents={"y": "x"}, tables={"x": [1, 0], "y": [[1, 0], row]})
        for row in ([1, 0], [0, 1])
    )
    result = abstraction_error(Abstraction(low, high))
    assert result.value == pytest.approx(math.sqrt(math.log(2)), abs=1e-14) and result.intervention == {
        "x": 1
    }
    assert abstraction_error(Abstraction(low, high), distance="kl").value == math.inf


@pytest.mark.parametrize("distance", [*DISTANCES, "wasserstein", naive.jensen_shannon])
def test_an_exact_abstraction_in_floats_is_reported_exact(distance):
    rounded = in_floats(smoking().drop_tar)
    result = abstraction_error(rounded, distance=distance)
    assert (result.value, result.exact) == (0, True) and "to within 1e-12 in floats" in str(result)
    assert not abstraction_error(rounded, distance=distance, tolerance=0).exact


@pytest.mark.parametrize("gap", [Fraction(1, 10**power) for power in (5, 9, 30, 100)])
def test_with_fractions_the_least_difference_is_found_and_measured(gap):
    abstraction = Abstraction(coin(Fraction(1, 2) + gap), coin(Fraction(1, 2)))
    expected = {
        "jensen-shannon": gap / math.sqrt(2),
        "total-variation": gap,
        "kl": 2 * gap**2,
        "wasserstein": gap,
    }
    for distance, value in expected.items():
        result = abstraction_error(abstraction, distance=distance)
        assert not result.exact and result.value == pytest.approx(float(value), rel=1e-9, abs=0)


def test_a_difference_that_the_distance_cannot_see_is_still_not_exact():
    result = abstraction_error(smoking().drop_edge, distance=lambda p, q: 0)
    assert result.value == 0 and not result.exact and result.low != result.high


def test_alpha_is_a_mapping_a_function_or_a_partition():
    low = random_network(0, {"a": 2, "b": 3})
    blocks = Partition.from_key(itertools.product(range(2), range(3)), lambda pair: pair[1] > pair[0])
    high = BayesianNetwork({"H": blocks.blocks[::-1]}, tables={"H": ["1/4", "3/4"]})
    forms = [
        blocks,
        {key: blocks.block_of(key) for key in blocks.elements},
        lambda b, a: blocks.block_of((a, b)),
    ]
    first, *others = (
        Abstraction(low, high, alignment={"H": ["a", "b"]}, alpha={"H": form}) for form in forms
    )
    assert others == [first, first] and first.partitions == {"H": blocks}
    assert (first.relevant, first.node_map) == ({"a", "b"}, {"a": "H", "b": "H"})


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ({"alignment": {"c": "C"}}, "alignment: unknown high node 'c'; did you mean 'C'"),
        ({"alignment": {"C": "Tar"}}, "the alignment of 'C': unknown node 'Tar'"),
        ({"alignment": {"C": "S"}}, "'S' is aligned with both 'S' and 'C'"),
        ({"alignment": {"C": []}}, "at least one low node"),
        ({"alignment": {"C": {"T", "C"}}}, "as a list"),
        (
            {"alignment": {"C": ["T", "C"]}},
            r"the identity, as none is given\): unknown value of 'C': \(0, 0\)",
        ),
        ({"alpha": {"T": {0: 0, 1: 1}}}, "alpha: unknown high node 'T'"),
        ({"alpha": {"C": {0: 0}}}, "alpha for 'C': the value 1 of 'C' has no image"),
        ({"alpha": {"C": {0: 0, 1: 1, 2: 1}}}, "unknown value of 'C': 2"),
        ({"alpha": {"C": {0: 0, 1: "yes"}}}, "unknown value of 'C': 'yes'"),
        ({"alpha": {"C": lambda value: 0}}, "not surjective: no low value maps to 1"),
        ({"alpha": {"C": [[1, 0], [0, 1]]}}, "a mapping, a function or a Partition"),
    ],
)
def test_an_abstraction_is_checked_when_built(maps, message):
    with pytest.raises(InputError, match=message):
        Abstraction(smoking().with_tar, smoking().without_tar, **maps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "ISLI"}, "did you mean 'ISIL'"),
        ({"distance": "jensenshannon"}, "did you mean 'jensen-shannon'"),
        ({"distance": lambda p, q: math.nan}, "0 or more; custom gave nan"),
        ({"distance": lambda p, q: p - q}, "a distance is a number"),
        ({"distance": Wasserstein}, "call it"),
        ({"distance": Wasserstein({"c": max})}, "did you mean 'C'"),
        ({"distance": Wasserstein(lambda a, b: a - b)}, "not negative, but from 0 to 1 it is -1"),
        ({"distance": Wasserstein(lambda a, b: 1)}, "0 exactly between equal values"),
        ({"distance": Wasserstein(lambda a, b: (a != b) * (a + 1))}, "same both ways"),
        ({"tolerance": -1}, "a tolerance is"),
        ({"pairs": []}, "one or more pairs"),
        ({"pairs": ("S", "C")}, r"a pair is \(causes, effects\), not 'S'"),
        ({"pairs": [("S", "Cancer")]}, "pairs: unknown node 'Cancer'"),
        ({"pairs": [("S", ["S", "C"])]}, "both a cause and an effect"),
        ({"pairs": [("S", [])]}, "no effect"),
        ({"interventions": {"S": 1}}, "a list of one or more mappings"),
        ({"interventions": [{"S": 2}]}, "interventions: unknown value of 'S': 2"),
        ({"interventions": [{"S": 1, "C": 1}]}, "no high node to observe"),
        ({"interventions": [{"C": 1}], "pairs": [("S", "C")]}, "no pair has those"),
        ({"interventions": [{"S": 1}], "pairs": [("S", "C"), ("C", "S")]}, "no intervention sets"),
        ({"low_interventions": [{"T": 1}]}, "no high node stands for 'T'"),
        ({"low_interventions": [{"S": 1}], "measure": "ISC"}, "ISC ranges over high interventions"),
        ({"low_interventions": [{}], "interventions": [{}]}, "not both"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        abstraction_error(smoking().drop_tar.then(smoking().drop_edge), **options)


def test_wasserstein_needs_a_real_metric():
    low, high = (BayesianNetwork({"x": [0, 1, "two"]}, tables={"x": row}) for row in ([1, 0, 0], [0, 0, 1]))
    with pytest.raises(InputError, match="metric of 'x': the value 'two' is not a finite number"):
        abstraction_error(Abstraction(low, high), distance="wasserstein")
    squared = Wasserstein(lambda a, b: (low.domains["x"].index(a) - low.domains["x"].index(b)) ** 2)
    with pytest.raises(InputError, match="by way of a third value, but from 0 to 'two' it is 4"):
        abstraction_error(Abstraction(low, high), distance=squared)


def test_limits_progress_and_the_time_limit():
    wide = random_network(0, dict.fromkeys(range(40), 2), density=0.02)
    for options, message in (
        ({}, "pairs of sets"),
        ({"interventions": [{0: 1}]}, r"about 2\^40 joint values"),
    ):
        with pytest.raises(LimitError, match=message):
            abstraction_error(Abstraction(wide, wide), **options)
    assert abstraction_error(Abstraction(wide, wide), pairs=[(0, 39)]).exact
    with pytest.raises(UndecidedError, match="time limit"):
        abstraction_error(smoking().drop_tar, time_limit=0)
    reports = []
    abstraction_error(smoking().drop_tar, progress=lambda *report: reports.append(report[1:]))
    assert reports == [(1, 3), (2, 3), (3, 3)]
