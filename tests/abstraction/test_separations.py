"""The published majority vote, and nine small hypotheses whose verdicts were found by brute force."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from factored.abstraction import Hypothesis, Outcome, compare, interchange, scrub
from factored.causal.circuits.circuit import Circuit
from factored.gallery.hypotheses import majority_vote
from tests.causal.circuits.naive import table_node

CASES = json.loads(Path(__file__).with_name("method_separations.json").read_text(encoding="utf-8"))
METHODS = {
    "CA": "causal abstraction",
    "CA_realised": "causal abstraction, realised",
    "IIA": "interchange, all nodes",
    "IIA_aligned": "interchange",
    "CS": "scrubbing",
    "CS_samplewise": "scrubbing, sample-wise",
    "LCA_joint": "local consistency",
    "LCA_indep": "local consistency, independent",
    "LCA_full": "local consistency, full",
}


def value(written):
    return tuple(written) if isinstance(written, list) else Fraction(written)


def circuit(written):
    domains = {name: list(map(value, node["domain"])) for name, node in written.items()}
    nodes = {
        name: table_node(
            node["parents"], {tuple(key): value(out) for key, out in node["table"]}, domains[name]
        )
        for name, node in written.items()
        if node["table"] is not None
    }
    return Circuit({name: domains[name] for name in written if name not in nodes}, nodes, output="o")


@pytest.mark.parametrize("name", CASES)
def test_every_verdict_and_figure(name):
    case = CASES[name]
    table = compare(
        Hypothesis(circuit(case["L"]), circuit(case["H"]), case["Pi"], inputs=case["D_uniform"]),
        variants=True,
    )
    assert {key: table[method].passed for key, method in METHODS.items()} == case["accepts"]
    figures = {
        "IIA": table["interchange, all nodes"].accuracy,
        "IIA_aligned": table["interchange"].accuracy,
        "E_L": table["scrubbing"].baseline,
        "E_scrubbed": table["scrubbing"].expectation,
        "P_changed": table["scrubbing"].error,
    }
    assert {key: str(figure) for key, figure in figures.items()} == case["numbers"]
    assert all(r.counterexample.replay() for r in table.values() if r.outcome is Outcome.REJECTED)


def test_the_majority_vote():
    h = majority_vote()
    accuracies = [str(interchange(h, patch="middle", size=size).accuracy) for size in range(1, 6)]
    assert accuracies == ["1", "8/9", "326/405", "62/81", "62/81"]
    assert interchange(h, patch="middle", size=range(1, 6)).accuracy == Fraction(2149, 2511)
    assert interchange(h, patch="middle", size=range(1, 6), shared_source=True).accuracy == Fraction(251, 279)
    report = scrub(h, by_input=True)
    assert (report.expectation, report.baseline, report.error) == (
        Fraction(11, 48),
        Fraction(1, 3),
        Fraction(5, 48),
    )
    assert [figures.expectation for figures in report.by_input.values()] == [0, Fraction(11, 16), 0]
    assert [str(report.pools[name]) for name in "ace"] == ["{{0}, {1, 2}}", "{{0, 1}, {2}}", "{{0, 2}, {1}}"]
