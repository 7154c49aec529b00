import itertools
import random
import re

import pytest

import factored as ff
from factored.gallery.inference import database
from factored.inference.evidence.arguments import window_lemmas
from tests.inference.evidence.databases import noise_network, noisy_path
from tests.inference.evidence.reader import check_form, rests_on
from tests.inference.naive import BITS, XOR, known

SPACES = [
    {"variables": BITS, "derived": XOR | {"N": "X & Y"}},
    {"variables": BITS, "derived": XOR | {"W": "1 - V", "One": "1"}},
    {"variables": BITS | {"Z": [0, 1]}, "derived": XOR | {"U": "Y ^ Z"}},
    {"variables": {"X": 3, "Y": 3}, "derived": {"V": "(Y - X) % 3", "E": "int(X == Y)"}},
    {"variables": {"X": 2, "Y": 2, "Z": 3}, "derived": XOR, "where": "Z == 2 or Z == X"},
    {
        "outcomes": list("abcde"),
        "derived": {"X": [0, 0, 1, 1, 1], "Y": [0, 1, 0, 1, 1], "V": [0, 1, 1, 0, 0]},
    },
]
RELATIONS = ["_|_", "not _|_", "before", "weakly before", "never before", "same history as"]


def subjects(seed):
    """Return the conflict of a random database, or some proved claims of all kinds."""
    rng = random.Random(seed)
    space = SPACES[seed % len(SPACES)]
    names = [*space.get("variables", ()), *space["derived"]]

    def claim(relation):
        left, right, other = rng.sample(names, 3)
        conditions = ["", "", "", f" | {other} = 1", f" | {other}" if "_|_" in relation else "", f", {other}"]
        return f"{left} {relation} {rng.choice([right] * 5 + [left])}{rng.choice(conditions)}"

    rules = {
        key: [claim("_|_") for _ in range(rng.randint(1, 3))] for key in ("orthogonal", "not_orthogonal")
    }
    db = ff.Database(**space, **rules, all_outcomes_occur=rng.random() < 0.3)
    try:
        answers = ff.ask_many(db, [claim(relation) for relation in RELATIONS * 3], conflicts=3000)
    except ff.InconsistentError as error:
        return [error.conflict]
    proved = [answer for answer in answers if answer.verdict == "proved"]
    return sorted(proved, key=lambda answer: -len(answer.premises))[:3]


def as_questions(statement):
    """Return what a lemma says as claims that can be asked, if it is of a plain kind."""
    if inclusion := re.fullmatch(r"h\((\w+)\) ⊆ h\((\w+)\)", statement):
        return ["{} weakly before {}".format(*inclusion.groups())]
    if excess := re.fullmatch(r"h\((\w+)\) ⊈ h\((\w+)\)", statement):
        return ["{} never before {}".format(*excess.groups())]
    if not re.search(r"\bif\b|[-(\[]", statement) and " and " in statement:
        return [question for part in statement.split(" and ") for question in as_questions(part)]
    return [statement] if re.fullmatch(r"\w+ (not )?⊥ \w+(, \w+)*( \| \w+=\d)?", statement) else []


def check_lemmas(db, explanation, parts):
    """Assert that no lemma is false in a model of the rules that it cites."""
    for label in (label for label in parts if label.startswith("L")):
        rules = {explanation.rules[int(number) - 1] for number in rests_on(parts, label)}
        if any(rule.relation == "occurs" for rule in rules):  # These can only be kept all together.
            rules.update(rule for rule in db.rules if rule.relation == "occurs")
        cited = db.with_rules(sorted(rules, key=str))
        if questions := as_questions(parts[label].statement):
            try:
                answers = ff.ask_many(cited, questions, conflicts=1000)
            except ff.InconsistentError:
                continue
            assert all(answer.verdict != "refuted" for answer in answers), label


def test_example_1_takes_a_dozen_lines():
    assert str(ff.explain(database("two-bits"), "X", "Y")).splitlines() == [
        "X before Y follows from 2 rules, and needs each:",
        "  (1) X ⊥ V",
        "  (2) V not ⊥ V",
        "Lemma L1: h(X) ⊆ h(Y).",
        "  Take any factor b in h(X).",
        "  Then b ∉ h(V), since X ⊥ V (1).",
        "  Then b ∈ h(Y), since X is a function of Y and V. So h(X) ⊆ h(Y).",
        "Lemma L2: h(Y) ⊈ h(X).",
        "  There is a factor b in h(V), since V not ⊥ V (2).",
        "  Then b ∉ h(X), since X ⊥ V (1).",
        "  Then b ∈ h(Y), since V is a function of X and Y. So h(Y) ⊈ h(X).",
        "Hence X before Y, since h(X) ⊆ h(Y) and h(Y) ⊈ h(X) (L1, L2).",
    ]


def test_example_2_fits_on_a_page_and_takes_the_diagonal_law_once_for_each_value():
    found = ff.explain(database("three-bits"), "Y before Z")
    check_form(found)
    assert len(str(found).splitlines()) <= 40
    assert sorted(re.findall(r"\| Y=(.)\),? by the diagonal law", str(found))) == ["0", "1"]


@pytest.mark.parametrize("seed", range(40))
def test_random_explanations_are_well_formed_and_their_lemmas_are_true(seed):
    for subject in subjects(seed):
        found = subject.explain()
        check_lemmas(subject.database, found, check_form(found))
        if "needs each" in str(found):
            assert found.rules == tuple(getattr(subject, "rules", subject))


@pytest.mark.parametrize("text", ["circle", "twice", "uncited", "forward"])
def test_the_reader_notices_each_fault(text):
    found = ff.explain(database("two-bits"), "X", "Y")
    line = "  Then b ∉ h(V), since X ⊥ V (1).\n"
    old, new = {
        "circle": (line, "  Then X ⊥ Y, since X ⊥ Y (1).\n"),
        "twice": (line, line + line),
        "uncited": (" (2).", "."),
        "forward": (line, line.replace("(1)", "(1, L2)")),
    }[text]
    with pytest.raises(AssertionError):
        check_form(type(found)(found.rules, found.text.replace(old, new)))


def test_an_outcome_that_a_rule_states_is_not_derived():
    db = ff.Database({"A": 2, "B": 2}, {"S": "A | B"}, ["A _|_ B"], all_outcomes_occur=True)
    assert str(ff.explain(db, "A not _|_ B | S = 1")).splitlines()[1:] == [
        "  (1) (A=0, B=1) occurs",
        "  (2) (A=1, B=0) occurs",
        "Proof: A not ⊥ B | S = 1, by the support law, since (A=0, B=1) and (A=1, B=0) occur, "
        "and the two events exclude each other (1, 2).",
    ]


def test_a_rule_that_an_outcome_occurs_says_so_if_another_outcome_is_needed():
    found = ff.explain(ff.Database({"X": 2}, all_outcomes_occur=True), "X not _|_ X")
    assert re.search(r"\(1\) \(X=.\) occurs, and so does another outcome", str(found))
    check_form(found)


def test_rules_about_other_variables_give_way_to_occurrences():
    db = ff.Database(
        {"tub": 2, "lung": 2, "xray": 2},
        {"either": "tub | lung"},
        ["tub _|_ lung", "xray _|_ tub, lung | either"],
        ["xray _|_ either", "xray _|_ xray | either"],
        all_outcomes_occur=True,
    )
    found = ff.explain(db, "tub before either")
    check_form(found)
    assert [rule.relation for rule in found.rules] == ["⊥", "occurs", "occurs"]
    assert len(re.findall("either=0 occurs, (by|since)", str(found))) <= 1


@pytest.mark.parametrize("cases_to_try", [12, 0])
def test_a_long_argument_is_cut_into_lemmas_by_either_way_of_finding_cases(monkeypatch, cases_to_try):
    monkeypatch.setattr(window_lemmas, "_CASES_TO_TRY", cases_to_try)
    found = ff.explain(known("intersection"), "X", "V")
    parts = check_form(found)
    assert len(parts) > 20 and max(len(part.lines) for part in parts.values()) < 40


def test_the_rare_laws_are_put_into_words():
    derived = {"AB": "A ^ B", "AC": "A ^ C", "BC": "B ^ C", "N": "A & B"}
    dependent = ["A _|_ B | C", "N _|_ B", "AC _|_ B | BC"]
    db = ff.Database(dict.fromkeys("ABC", 2), derived, ["C _|_ A | BC", "N _|_ C"], dependent)
    found = ff.infer(db, conflicts=200_000).conflict.explain()
    check_form(found)
    assert re.search(r"h\(.*\) holds all of h\(.*\) or none of it by the complement law", str(found))
    assert re.search(r"h\(.*\) (⊆ h\(.*\)|is empty),? by the corner law", str(found))


def histories_in_source_model(db, modulus):
    """Return the history of an expression's value, where the noise variables are the factors."""
    outcomes, names = db.language.whole, [name for name in db.names if name == "X0" or name.startswith("N")]
    rows = [
        {name: column.at(n) for name, column in outcomes.columns.items()} for n in range(outcomes.space.size)
    ]
    at = {tuple(row[name] for name in names): row for row in rows}

    def history(term):
        name, factor, source = re.fullmatch(r"(\w+)(?: - (\d )?(\w+))?", term).groups()
        units = [tuple(int(i == j) for j in range(len(names))) for i in range(len(names))]
        return {u for u in units if (at[u][name] - int(factor or 1) * at[u].get(source, 0)) % modulus}

    return history


@pytest.mark.parametrize(("seed", "modulus"), list(itertools.product(range(2), [2, 3])))
def test_each_line_about_a_noise_network_is_true_of_its_factors(seed, modulus):
    db = noise_network(seed, 6, modulus)
    history, result = histories_in_source_model(db, modulus), ff.infer(db, conflicts=300)
    for pair in [pair for pair in result.pairs("proved") if pair[1] == "X5"][:4]:
        for part in check_form(result.explain(*pair)).values():
            if part.lines and (taken := re.fullmatch(r"  Take any factor b in h\((\w+)\)\.", part.lines[0])):
                for sign, term in re.findall(r"Then b (∈|∉) h\((.*?)\)", "".join(part.lines)):
                    assert history(taken[1]) & history(term) == (history(taken[1]) if sign == "∈" else set())


@pytest.mark.parametrize("question", ["X0 before X25", "X39 never before X30", "X3 not _|_ X12"])
def test_a_chain_among_forty_variables_takes_a_few_lines_for_each_rule(question):
    found = ff.explain(noisy_path(40), question, conflicts=2000)
    check_form(found)
    assert "needs each" in str(found)
    assert len(str(found).splitlines()) <= 3 * len(found.rules) + 10


@pytest.mark.parametrize("question", ["Z weakly before W", "X before W"])
def test_the_way_through_a_partial_copy_and_a_noisy_one_is_told_once(question):
    """The paper's Example 2, then a copy of Z that is sometimes right, and then a noisy copy of that."""
    db = ff.Database(
        {"X": 2, "Y": 2, "Z": 2, "C": 3, "W": 3},
        {"V": "X ^ Y", "copied": "C == Z", "noise": "(W - C) % 3"},
        ["X _|_ V", "X _|_ Z | Y", "copied _|_ Z", "noise _|_ C"],
        ["V _|_ Z", "Z _|_ Z | copied = true"],
    )
    found = ff.explain(db, question, conflicts=100_000)
    check_lemmas(db, found, check_form(found))
    assert str(found).count("function of W and noise") == 1


def test_a_conflict_among_many_variables_is_explained():
    found = ff.infer(noisy_path(40, further=["X10 _|_ X14"])).conflict.explain()
    check_form(found)
    assert "needs each" in str(found) and str(found).endswith("So the rules have no model.")


def test_rules_are_cited_as_written_and_other_names_are_explained():
    db = ff.Database(BITS | {"Z": 2}, XOR | {"W": "1 - V"}, ["X _|_ W", "X _|_ Z | Y"], ["V _|_ Z"])
    text = str(ff.explain(db, "X", "Z"))
    assert "X ⊥ W" in text.partition("Lemma")[2]
    assert "Note that V and W determine each other." in text


@pytest.mark.parametrize(
    ("question", "ending"),
    [
        ("X weakly before X", "both sides are the same partition. Hence X weakly before X."),
        ("V weakly before X, Y", "So h(V) ⊆ h(X, Y). Hence V weakly before X, Y."),
        ("X _|_ V", "That is the rule (1)."),
        ("V _|_ X", "Hence V ⊥ X, since X ⊥ V (1)."),
        ("X _|_ Y | X", "since a side is constant, or both sides are the same partition."),
    ],
)
def test_claims_that_need_no_argument(question, ending):
    assert str(ff.explain(database("two-bits"), question)).endswith(ending)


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


def test_an_explanation_that_runs_out_of_time_says_so_and_can_be_asked_again():
    answer = ff.ask(database("three-bits"), "X before Y")
    text = str(answer.explain(time_limit=0))
    assert "needs each" not in text
    assert "The time limit passed" in text
    assert "needs each" in str(answer.explain())
