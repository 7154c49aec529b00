"""Orthogonalities by the axioms, against the closure in `factored.axioms` and against d-separation."""

import itertools
import random

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.base.deadline import Deadline
from factored.inference.evidence.certify import certify
from factored.inference.knowledge import Knowledge
from factored.inference.prover.graphoid import Graphoid


def by_the_axioms(database, questions):
    claims = list(map(database.language.question, questions))
    knowledge = Knowledge(database.language, database.rules, claims)
    list(knowledge.learn_rules(Deadline()))
    list(Graphoid(knowledge).run(Deadline()))
    return knowledge, list(filter(None, map(knowledge.proof, claims)))


def statements(names, sizes):
    for left, right in itertools.combinations(names, 2):
        others = [name for name in names if name not in (left, right)]
        for condition in itertools.chain(*(itertools.combinations(others, size) for size in sizes)):
            yield ff.Claim((left,), ff.Relation.ORTHOGONAL, (right,), condition)


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_on_all_conditions_it_is_the_closure_and_its_proofs_are_accepted(seed):
    rng, everything = random.Random(seed), list(statements("ABCDE", range(4)))
    rules = [*rng.sample(everything, 7), "A, B _|_ C | D"]
    database = ff.Database({"A": 2, "B": 3, "C": 2, "D": 2, "E": 2}, {}, rules)
    _, proofs = by_the_axioms(database, everything)
    closed = ff.axioms.closure(database.rules, rules="compositional semigraphoid")
    assert {proof.claim for proof in proofs} == {claim for claim in everything if claim in closed}
    assert len(ff.verify(certify(database, proofs)).proved) == len(proofs)


def chain(length, **further):
    names = [f"X{i}" for i in range(length)]
    rules = [f"{names[i]} _|_ {early} | {names[i - 1]}" for i in range(2, length) for early in names[: i - 1]]
    return ff.Database(dict.fromkeys(names, 2), {}, rules, **further)


@pytest.mark.parametrize(
    "question", ["X0 _|_ X19 | X7", "X0, X2 _|_ X19, X12 | X7, X1", "X19 _|_ X0 | X7 = 1, X3"]
)
@pytest.mark.parametrize("where", [None, "X7 <= X8 and X18 <= X19"])
def test_a_far_separation_in_a_long_chain(question, where):
    answer = ff.ask(chain(20, where=where), question, conflicts=100_000)
    assert ff.verify(answer.certificate).proved == (answer.question,)


def test_it_is_explained_by_the_axioms_names():
    text = str(ff.explain(chain(12), "X0 _|_ X4 | X2", conflicts=50_000))
    assert "by weak union" in text
    assert "by contraction" in text


def test_a_separation_that_is_denied_gives_a_conflict():
    knowledge, _ = by_the_axioms(database := chain(20, not_orthogonal=["X0 _|_ X19 | X7"]), [])
    assert ff.verify(certify(database, [knowledge.contradiction])).consistent is False


def test_only_separations_are_proved_from_a_graphs_rules():
    graph = nx.gn_graph(14, seed=1).reverse()
    graph.add_edges_from([(1, 9), (4, 13), (2, 11)])
    graph = nx.relabel_nodes(graph, lambda node: f"X{node}")
    rules = [
        ff.Claim((node,), ff.Relation.ORTHOGONAL, (other,), tuple(graph.predecessors(node)))
        for node in graph
        for other in sorted(set(graph) - nx.descendants(graph, node) - {node, *graph.predecessors(node)})
    ]
    questions = list(statements(list(graph), [0, 1]))
    _, proofs = by_the_axioms(ff.Database(dict.fromkeys(graph, 2), {}, rules), questions)
    separated = {c for c in questions if nx.is_d_separator(graph, {*c.left}, {*c.right}, {*c.given})}
    assert 0.9 * len(separated) < len(proofs)
    assert {proof.claim for proof in proofs} <= separated
