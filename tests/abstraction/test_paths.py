"""Given pairs, single edges, high edges that stand for paths, and parts of a tree."""

import itertools
import random
from fractions import Fraction

import pytest

from factored.abstraction import Hypothesis, Outcome, check, interchange, scrub, split_edge
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.circuit import Circuit
from factored.gallery import hypotheses as gallery
from tests.abstraction import naive
from tests.causal.circuits.naive import random_circuit, run, traces


@pytest.mark.parametrize("seed", range(20))
def test_all_pairs_score_as_one_shared_source_does(seed):
    h = naive.random_hypothesis(random.Random(seed))
    inputs = [h.input(i) for i in range(h.size)]
    h, patch = h.with_inputs(inputs), h.middle or list(h.high.inputs)
    if not patch:
        return
    pairs = list(itertools.product(inputs, repeat=2))
    drawn = interchange(h, patch=patch, size=len(patch), shared_source=True)
    for form in (pairs, tuple(map(list, zip(*pairs, strict=True)))):
        given = interchange(h, patch=patch, pairs=form)
        assert (given.accuracy, given.expectation, given.outcome) == (
            drawn.accuracy,
            drawn.expectation,
            drawn.outcome,
        )
        assert given.passed or given.counterexample.replay()


def test_each_node_may_have_its_own_source_and_each_pair_its_own_figures():
    h, equal, unequal = gallery.hierarchical_equality(2), (0, 0, 0, 0), (0, 1, 0, 1)
    report = interchange(h, pairs=[(equal, unequal, equal), (equal, unequal, unequal)], by_input=True)
    assert {pair: figures.expectation for pair, figures in report.by_input.items()} == {0: 0, 1: 1}
    assert (report.outcome, report.method) == (Outcome.ACCEPTED, "interchange interventions on 2 pairs")
    assert interchange(h, pairs=[(equal, equal)]).outcome is Outcome.VACUOUS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": [0, 1]}, "a tuple .bases, sources."),
        ({"pairs": []}, "a tuple .bases, sources."),
        ({"pairs": ([0, 1], [1])}, "2 bases, and 1 sources"),
        ({"pairs": [(0, 9)]}, "pairs: .*9 is outside"),
        ({"pairs": [(0, 1, 2)]}, "one for each of the 1 nodes"),
        ({"pairs": [(0, 1)], "size": 1}, "do not apply"),
    ],
)
def test_bad_pairs_are_named(options, message):
    with pytest.raises(InputError, match=message):
        interchange(gallery.faithful(), **options)


@pytest.mark.parametrize("seed", range(10))
def test_a_split_edge_carries_a_patch_to_its_receiver_alone(seed):
    rng = random.Random(seed)
    circuit = random_circuit(rng)
    receiver = rng.choice([name for name in circuit.nodes if circuit.parents(name)])
    sender = rng.choice(circuit.parents(receiver))
    split = split_edge(circuit, sender, receiver, name="edge")
    for trace, value in itertools.product(traces(circuit).values(), circuit.domain(sender)):
        inputs = {name: trace[name] for name in circuit.inputs}
        expected = run(circuit, inputs | {receiver: circuit.apply(receiver, trace | {sender: value})})
        assert split.evaluate(inputs, do={"edge": value}) == expected | {"edge": value}
    with pytest.raises(InputError, match="does not read"):
        split_edge(circuit, receiver, sender)


def stream(out):
    """Two heads write to a residual stream, and the hypothesis names only the first."""
    nodes = {"first": lambda x: x, "second": lambda y: y, "stream": lambda first, second: first + 2 * second}
    low = Circuit({"x": 2, "y": 2}, nodes | {"out": out}, output="out")
    return Hypothesis(low, Circuit({"x": 2}, {"first": lambda x: x, "out": lambda first: first}))


def test_a_high_edge_may_stand_for_low_paths():
    right, wrong = stream(lambda stream: stream % 2), stream(lambda stream: int(stream == 1))
    assert "needs paths=True" in scrub(right).reason
    assert scrub(right, paths=True, measure="samplewise")
    assert check(right, treeified=True, paths=True)
    for samples in (None, 200):
        assert scrub(wrong, paths=True, measure="samplewise", samples=samples).counterexample.replay()
    assert scrub(wrong, paths=True).error == Fraction(1, 4)
    assert "no low edge or path" in scrub(stream(lambda second: second), paths=True).reason


@pytest.mark.parametrize("seed", range(30))
def test_a_relay_on_an_edge_changes_nothing_once_edges_are_paths(seed):
    rng = random.Random(seed)
    h = naive.random_hypothesis(rng, groups=False)
    low = h.low
    for name in h.high.nodes:
        for parent in set(low.parents(name)):
            low = split_edge(low, parent, name) if rng.random() < 0.5 else low
    inputs = [h.input(i) for i in range(h.size)]
    relayed = Hypothesis(low, h.high, inputs=inputs, weights=h.counts)
    assert scrub(relayed, paths=True).nodes == scrub(h, paths=True).nodes
    if not any(map(h.between, h.high.nodes)):
        assert scrub(h, paths=True).nodes == scrub(h).nodes


def test_a_random_part_of_a_huge_tree_is_scrubbed():
    options = {"copies": 60, "samples": 500, "measure": "samplewise"}
    with pytest.raises(LimitError, match="copies="):
        scrub(gallery.ladder(30), samples=10)
    report = scrub(gallery.ladder(30), **options)
    assert (report.outcome, report.accuracy) == (Outcome.UNREFUTED, 1)
    assert "part of the tree" in report.method
    found = scrub(gallery.ladder(30, faulty=True), **options).counterexample
    assert found.replay()
    draws = [found.cases[0].tree]
    for draw in draws:
        draws += draw.parents.values()
    assert len(draws) == 59
    assert scrub(gallery.majority_vote(), copies=11).nodes == scrub(gallery.majority_vote()).nodes
    with pytest.raises(InputError, match="6 or more"):
        scrub(gallery.majority_vote(), copies=5)
