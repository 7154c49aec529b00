import re

import pytest

import factored as ff
from factored.base.deadline import Deadline
from factored.gallery.inference import database
from factored.inference.evidence import explanation
from factored.inference.evidence.naming import Namer
from factored.inference.evidence.wording import Wording
from factored.inference.knowledge import Proof
from factored.inference.prover.laws import Laws
from factored.inference.prover.theory import Theory
from tests.inference.naive import BITS, XOR, known, random_database


def test_example_1_takes_about_ten_lines():
    assert str(ff.explain(database("two-bits"), "X", "Y")).splitlines() == [
        "X before Y follows from 2 rules, and needs each:",
        "  (1) X ⊥ V",
        "  (2) V not ⊥ V",
        "Part 1: h(X) ⊆ h(Y). Suppose not.",
        "  Take a factor b in h(X) and not in h(Y).",
        "  Then b ∉ h(V), since X ⊥ V (1).",
        "  But then b ∉ h(X), since X is a function of Y and V. Contradiction.",
        "Part 2: h(Y) ⊈ h(X). Suppose not.",
        "  Take a factor b in h(V), by rule (2).",
        "  Then b ∉ h(X), since X ⊥ V (1).",
        "  Then b ∉ h(Y), since h(Y) ⊆ h(X).",
        "  But then b ∉ h(V), since V is a function of X and Y. Contradiction.",
    ]


def check_form(found):
    lines = str(found).splitlines()
    argument = "\n".join(lines[1 + len(found.rules) :])
    assert lines[1 : 1 + len(found.rules)] == [f"  ({n}) {rule}" for n, rule in enumerate(found.rules, 1)]
    assert set(map(int, re.findall(r" \((\d+)\)", argument))) == set(range(1, len(found.rules) + 1))
    # A fact about the factor never ends in a clash about an event, which is only its side condition.
    assert not re.search(r"But then [^\n]*occurs?, since [^\n]*(⊆|function of)", argument)
    assert re.search(r"(Contradiction|breaks rule \(\d+\)|a contradiction|is constant)\.$", argument)
    return lines


def test_example_2_takes_a_page():
    lines = check_form(ff.explain(database("three-bits"), "Y before Z"))
    assert len(lines) <= 36
    assert not any("Case" in line for line in lines)
    assert "since h(Y) ⊆ h(X | Y=0) by the diagonal law, as X ⊥ V (1) and" in "".join(lines)


def test_the_rare_laws_are_put_into_words():
    language = ff.Database(BITS, XOR).language
    laws, (x, y, v) = Laws(theory := Theory(Deadline()), 15), map(language.blocks, range(3))
    laws.complement(x, (1, 2), (4, 8))
    laws.edge((1, 2), [v], [])
    laws.corner(y, x, x, True, [v], [1])
    words = Wording(language, Proof(theory, ()), None)
    step = {step.law: step for step in theory.global_steps + theory.local_steps}
    assert words.reason(step["complement"], -theory.tied(x, (1, 2))).startswith(
        ", since h(Y | X=0) or h(Y | X=1) holds all of h(X) or none of it by the complement law, and "
    )
    assert words.reason(step["edge"], theory.varies(v)) == ", since h(Y | X=0) ⊆ h(X) ∪ h(V) by the edge law"
    assert words.reason(step["corner"], theory.occurs(1)) == (
        ", since otherwise h(Y) ⊆ h(V) by the corner law, as h(X) is not empty and X ⊥ Y"
    )


def test_arguments_cite_every_rule_and_end_in_a_contradiction():
    results = [ff.infer(random_database(seed, orthogonal=1 + seed % 2)) for seed in range(30)]
    conflicts = [result.conflict.explain() for result in results if result.conflict]
    proofs = [result.explain(*pair) for result in results for pair in result.order()[:1]]
    assert min(len(conflicts), len(proofs)) >= 3
    for found in conflicts + proofs:
        check_form(found)


def test_rules_are_cited_as_written_and_other_names_are_explained():
    db = ff.Database(BITS, XOR | {"W": "1 - V"}, ["X _|_ W"], ["V _|_ V"])
    text = str(ff.explain(db, "X", "Y"))
    assert "X ⊥ W (1)" in text
    assert re.search("Note that [VW] and [VW] determine each other.", text)


def test_names_and_notes_stay_text():
    db = ff.Database(
        {"first bit": [0, 1], "Y\x1b": [0, 1]},
        {"V": [0, 1, 1, 0]},
        [{"rule": "`first bit` _|_ V", "note": "seen\x1b[2J"}],
        ["V _|_ V"],
    )
    shown = [ff.explain(db, "first bit", "Y\x1b"), ff.explain(db, "V", "Y\x1b"), ff.infer(db)]
    shown += [ff.inference.determines(db), ff.inference.is_complete(db), ff.inference.repairs(db)]
    assert "h(`first bit`)" in str(shown[0])
    assert "[seen\\x1b[2J]" in str(shown[0])
    assert not any("\x1b" in str(text) for text in shown)


@pytest.mark.parametrize(
    ("question", "ending"),
    [("X weakly before X", "both sides are the same partition."), ("V weakly before X, Y", "Contradiction.")],
)
def test_claims_that_need_no_rule(question, ending):
    text = str(ff.explain(database("two-bits"), question))
    assert "follows from no rule at all" in text
    assert text.endswith(ending)


def test_a_long_argument_is_summed_up(monkeypatch):
    monkeypatch.setattr(explanation, "MAX_LINES", 3)
    assert "too long to read" in str(ff.explain(known("two-bits"), "X", "Y"))


def test_an_explanation_that_runs_out_of_time_says_so_and_can_be_asked_again():
    answer = ff.ask(database("three-bits"), "X before Y")
    text = str(answer.explain(time_limit=0))
    assert "needs each" not in text
    assert "The time limit passed" in text
    assert "needs each" in str(answer.explain())


def test_an_event_is_named_after_the_variables_under_discussion():
    language = ff.Database({"A": [0, 1, 2]}, {"B": "int(A > 0)"}).language
    assert (Namer(language).event(0b110), Namer(language, (0,)).event(0b110)) == ("B=1", "A≠0")


def test_every_event_has_a_description_that_means_it():
    db = ff.Database({"A": [0, 1, 2], "B": [0, 1]})
    names = Namer(db.language)
    for event in range(1, 63):
        expression = names.event(event).replace("=", "==").replace("≠", "!=").replace(",", " and")
        described = ff.Database({"A": [0, 1, 2], "B": [0, 1]}, where=expression).outcomes
        assert described == tuple(outcome for n, outcome in enumerate(db.outcomes) if event >> n & 1)
