import random
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import factored as ff
from factored.axioms import Independence, closure, implies, load_statements
from factored.base.claim import Claim, parse_claim
from factored.base.errors import EvidenceError
from tests.axioms import naive

SYSTEMS = [naive.NAMES[:4], naive.NAMES[:5], (*naive.NAMES[:4], "intersection"), naive.NAMES]
STATEMENTS = {size: list(naive.disjoint_sets("ABCDE"[:size], 3)) for size in (4, 5)}


def chain(size):
    return [(i + 1, range(i), i) for i in range(1, size - 1)]


def mutual(size):
    return [(i, range(i)) for i in range(1, size)]


def with_mirrors(structure):
    listed = list(map(naive.sets, structure))
    assert len(listed) == len(set(listed)) == len(structure)
    mirrors = {(y, x, z) for x, y, z in listed} if structure.symmetric else set()
    assert not mirrors & set(listed)
    return set(listed) | mirrors


def assert_valid(derivation, premises, rules, variables, goal):
    allowed = {
        name: naive.instances(name, variables)
        for name in {step.rule for step in derivation.steps} & set(rules)
    }
    stated = [naive.sets(step.statement) for step in derivation.steps]
    for index, step in enumerate(derivation.steps):
        if step.rule == "premise":
            assert stated[index] in premises
        else:
            assert all(use < index for use in step.uses)
            assert ([stated[use] for use in step.uses], stated[index]) in allowed[step.rule]
    assert stated[-1] == goal
    assert derivation.verify()


@pytest.mark.parametrize(("size", "in_chain", "in_mutual"), [(4, 9, 55), (5, 53, 285), (6, 259, 1351)])
def test_published_sizes(size, in_chain, in_mutual):
    assert (len(closure(chain(size))), len(closure(mutual(size)))) == (in_chain, in_mutual)


def test_ten_mutually_independent_variables_have_every_statement():
    assert len(closure(mutual(10))) == (4**10 - 2 * 3**10 + 2**10) // 2


@pytest.mark.parametrize(
    "rules", [c for k in range(1, 7) for c in combinations(naive.NAMES, k)], ids="+".join
)
def test_every_set_of_axioms_against_the_definition(rules):
    rng = random.Random(str(rules))
    for count in (3, 8, 20):
        premises = rng.sample(STATEMENTS[4], count)
        expected = naive.closure(premises, rules, "ABCD")
        found = closure(premises, rules=rules, variables="A,B,C,D")
        assert with_mirrors(found) == expected == {s for s in STATEMENTS[4] if s in found}
        for goal in [s for s in STATEMENTS[4] if s in expected and s not in premises][-2:]:
            assert_valid(implies(premises, goal, rules=rules).derivation, premises, rules, "ABCD", goal)


@given(st.lists(st.sampled_from(STATEMENTS[5]), max_size=7), st.sampled_from(SYSTEMS), st.randoms())
def test_implication_on_five_variables(premises, rules, rng):
    expected = naive.closure(premises, rules, "ABCDE")
    assert with_mirrors(closure(premises, rules=rules, variables=5)) == expected
    derivable = [s for s in STATEMENTS[5] if s in expected]
    for goal in [rng.choice(STATEMENTS[5]), rng.choice(derivable or STATEMENTS[5])]:
        answer = implies(premises, goal, rules=rules, variables=5)
        assert bool(answer) == (goal in expected)
        if answer:
            assert_valid(answer.derivation, premises, rules, "ABCDE", goal)
        else:
            assert with_mirrors(answer.counter_structure) == expected


@pytest.mark.parametrize("size", [6, 9, 14])
def test_a_wide_goal_is_derived_from_a_search_that_stopped_early(size):
    answer = implies(mutual(size), (range(0, size, 2), range(1, size, 2)))
    assert answer.derivation.verify()


def test_contraction_needs_the_exact_condition():
    assert not implies(["X _|_ Y | Z, W", "X _|_ Z"], "X _|_ Y")
    answer = implies(["X _|_ Y", "X _|_ W | Y"], "X _|_ Y, W")
    assert [step.rule for step in answer.derivation.steps] == ["premise", "premise", "contraction"]


def test_typed_text_finds_variables_that_are_numbers():
    assert implies(chain(4), "0 _|_ 3 | 1")
    with pytest.raises(ff.InputError, match="two places"):
        closure([(1, "1")])


def test_a_name_that_no_premise_has_is_pointed_out():
    assert "no premise names 'x'" in str(implies("X _|_ Y, Z", "x _|_ Y"))


def test_a_tampered_derivation_is_rejected():
    derivation = implies(["X _|_ Y", "X _|_ W | Y"], "W _|_ X").derivation
    assert derivation.verify()
    for index, step in enumerate(derivation.steps):
        for wrong in [{"statement": Independence.of("Y _|_ W")}, {"rule": "composition"}, {"rule": "magic"}]:
            steps = (*derivation.steps[:index], replace(step, **wrong), *derivation.steps[index + 1 :])
            with pytest.raises(EvidenceError, match=f"step {index + 1}, "):
                replace(derivation, steps=steps).verify()
    denied = replace(derivation.steps[-1], statement=parse_claim("W not _|_ X"))
    for changes, cause in [
        ({"rules": ("symmetry",)}, "'contraction', which is not among the axioms"),
        ({"steps": derivation.steps[::-1]}, "must use earlier steps"),
        ({"steps": ()}, "no step"),
        ({"premises": ()}, "not among the premises"),
        ({"steps": (*derivation.steps[:-1], denied)}, "no orthogonality"),
    ]:
        with pytest.raises(EvidenceError, match=cause):
            replace(derivation, **changes).verify()


def test_the_order_of_premises_changes_nothing():
    goal = (range(2), range(4, 6), 3)
    assert str(implies(chain(6), goal)) == str(implies(chain(6)[::-1], goal))


def test_out_of_time_is_unknown_and_never_false():
    answer = implies(chain(6), (0, 5, 3), time_limit=0)
    assert answer.verdict is ff.Verdict.UNKNOWN
    with pytest.raises(ff.UndecidedError):
        bool(answer)
    with pytest.raises(ff.UndecidedError):
        closure(chain(6), time_limit=0)


def test_structures_are_sets():
    first, second = closure("A _|_ B, C"), closure(["B _|_ A", "C _|_ A | B"], variables="C,B,A")
    assert first == second
    assert hash(first) == hash(second)
    assert closure("A _|_ B") < first
    assert not closure("A _|_ D") <= first
    assert "B _|_ A" in closure(first, rules="contraction")
    with pytest.raises(ff.InputError, match="did you mean 'A'"):
        first.holds("a _|_ B")


def test_large_requests_say_their_size():
    with pytest.raises(ff.LimitError, match=r"40 variables have 780 x 2\^38 elementary"):
        closure(chain(40))
    with pytest.raises(ff.LimitError, match=r"4\^11"):
        closure(chain(11), rules="contraction")
    large = closure(mutual(14))
    assert (0, range(1, 14)) in large
    assert "372,736 elementary statements" in str(large)
    with pytest.raises(ff.LimitError, match="up to 129,442,951 in all"):
        list(large)


@pytest.mark.parametrize(
    ("statements", "options", "message"),
    [
        (["A _|_ B | A"], {}, "A stands in two places"),
        (["A _|_"], {}, "expected a name"),
        (["A before B"], {}, "not of time"),
        ([("A", [])], {}, "at least one variable"),
        ([5], {}, "a statement is text"),
        (5, {}, "a list of statements"),
        (["A _|_ B"], {"variables": "A,C"}, "unknown variable 'B'"),
        (["A _|_ B"], {"variables": "A,B,A"}, "more than once"),
        (["A _|_ B"], {"rules": "grafoid"}, "did you mean 'graphoid'"),
        (["A _|_ B"], {"rules": "gaussoid"}, "only be counted"),
        (["A _|_ B"], {"rules": []}, "no axiom"),
    ],
)
def test_bad_input(statements, options, message):
    with pytest.raises(ff.InputError, match=message):
        closure(statements, **options)


def test_names_of_rules_as_people_type_them():
    assert len(closure("A _|_ B, C", rules="Weak Union + SYMMETRY")) == 3
    assert len(closure(["A _|_ B", "A _|_ C"], rules="compositional_semigraphoids")) == 5


def test_files(tmp_path):
    path = tmp_path / "statements.txt"
    path.write_bytes("\ufeff# title\r\n\r\n  `age band` ⊥ B\r\nB _|_ C | D\r\n".encode())
    assert list(map(str, load_statements(path))) == ["`age band` ⊥ B", "B ⊥ C | D"]
    path.write_text("# nothing\n")
    with pytest.raises(ff.InputError, match="holds no statement"):
        load_statements(path)
    path.write_text("A _|_ B\nA B\n")
    with pytest.raises(ff.InputError, match=r"statements\.txt: line 2"):
        load_statements(path)


def database(orthogonal, not_orthogonal=()):
    variables = {name: [0, 1] for name in "XYWS"}
    return ff.Database(variables, orthogonal=orthogonal, not_orthogonal=not_orthogonal)


def test_the_axioms_take_and_give_the_claims_of_databases():
    db = database(["X _|_ Y, W"], ["X _|_ X", "Y _|_ W"])
    found = closure(db.rules)
    assert found == closure([db.rules[0]]) == closure(db.rules[0]) == closure(db) == closure("X _|_ Y, W")
    assert (found.left_out, found.contradicted) == (tuple(db.rules[1:]), ())
    assert [rule in found for rule in db.rules] == [True, False, False]
    assert {
        type(claim) for claim in [*found, Independence("X", "Y"), *implies(db, "X _|_ Y").derivation.premises]
    } == {Claim}
    assert all(ff.ask(db, claim) for claim in found)
    assert closure(database(list(found))) == found


def test_a_rule_that_the_axioms_contradict_is_named():
    found = closure(database(["X _|_ Y", "X _|_ W | Y"], ["W _|_ X", "W _|_ Y", "S _|_ X"]))
    assert list(map(str, found.contradicted)) == ["W not ⊥ X"]
    assert 'it contradicts "W not ⊥ X"' in str(found)


def test_a_rule_with_a_name_in_two_places_is_left_out_and_shown():
    answer = implies(database(["X _|_ X | Y"]), "X _|_ W | Y")
    assert 'left out, as no axiom starts from them: "X ⊥ X | Y"' in str(answer)


def test_a_condition_on_one_value_passes_through_the_axioms():
    premises = database(["X _|_ Y | S = 1", "X _|_ W | Y, S = 1", "Y _|_ W | S = 0"]).rules
    assert implies(premises, "W _|_ X | S = 1").derivation.verify()
    for other in ["W _|_ X", "W _|_ X | S", "W _|_ X | S = 0", "W _|_ X, Y | S = 1"]:
        assert not implies(premises, other)
    found = closure(premises)
    assert (found.variables, len(found)) == (("W", "X", "Y"), 6)
    assert all(ff.ask(database(premises), claim) for claim in found)
    assert not ff.check_axioms(premises)["contraction"]
    assert ff.check_axioms(list(found), rules="semigraphoid")
