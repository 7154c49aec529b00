"""Facts, sums, contexts and windows prove only what is true, and the checker accepts their proofs."""

import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factored as ff
from factored.base.deadline import Deadline
from factored.inference.evidence.certify import certify
from factored.inference.knowledge import Knowledge
from factored.inference.prover.dependences import dependences
from tests.inference.naive import holds, on_grid

RELATIONS = [relation for relation in ff.Relation if relation is not ff.Relation.OCCURS]


def facts_of(database):
    knowledge = Knowledge(database.language, database.rules)
    list(knowledge.learn_rules(Deadline()))
    return knowledge.facts


def all_proofs(database):
    facts, pairs = facts_of(database), list(itertools.product(database.names, repeat=2))
    claims = [database.language.pair(*pair, relation) for pair in pairs for relation in RELATIONS]
    return list(filter(None, map(facts.proof, claims)))


def noise_network(parents, modulus=2, *, without=()):
    """Each variable is the sum of its parents and of its own noise. All noise is orthogonal, and varies."""
    noise = {name: f"n{name}" if above else name for name, above in parents.items()}
    derived = {
        noise[name]: f"({' - '.join([name, *above])}) % {modulus}" for name, above in parents.items() if above
    }
    orthogonal = [f"{a} _|_ {b}" for a, b in itertools.combinations(noise.values(), 2)]
    kept = [rule for rule in orthogonal if rule not in without]
    return ff.Database(dict.fromkeys(parents, modulus), derived, kept, nonconstant=list(noise.values()))


def random_parents(seed, count):
    rng, names = random.Random(seed), [f"X{i}" for i in range(count)]
    return {
        name: rng.sample(names[max(0, i - 4) : i], min(i, rng.choice([0, 1, 2, 2])))
        for i, name in enumerate(names)
    }


def sources(parents, modulus):
    """Return, for each name, the noise variables that do not cancel in it."""
    forms = {}
    for name, above in parents.items():
        own = f"n{name}" if above else name
        forms[own] = {own: 1}
        total = {source: sum(forms[p].get(source, 0) for p in above) % modulus for source in forms}
        forms[name] = total | {own: 1}
    return {name: {source for source, factor in form.items() if factor} for name, form in forms.items()}


@pytest.mark.parametrize("modulus", [2, 3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_a_noise_network_is_ordered_by_the_noise_that_does_not_cancel(seed, modulus):
    parents = random_parents(seed, 30 if modulus < 5 else 12)
    database, history = noise_network(parents, modulus), sources(parents, modulus)
    facts, pairs = facts_of(database), list(itertools.permutations(database.names, 2))
    proofs = {pair: facts.proof(database.language.pair(*pair)) for pair in pairs}
    assert {pair for pair in pairs if proofs[pair]} == {(a, b) for a, b in pairs if history[a] < history[b]}
    if not seed:
        found = list(filter(None, proofs.values()))
        assert len(ff.verify(certify(database, found), database=database).proved) == len(found)


def test_paths_that_meet_again_need_the_sums():
    diamond = {"A": [], "B": ["A"], "C": ["A"], "D": ["B"], "E": ["C"], "F": ["D", "E"]}
    for modulus, claim in ((2, "A _|_ F"), (3, "A before F")):
        answer = ff.ask(noise_network(diamond, modulus), claim, conflicts=200)
        assert ff.verify(answer.certificate).proved == (answer.question,)


def test_a_factor_that_is_no_unit_proves_no_order():
    # F is 2A + noise modulo 4, which does not give A away.
    database = noise_network({"A": [], "B": ["A"], "C": ["A"], "F": ["B", "C"]}, 4)
    facts = facts_of(database)
    assert not any(facts.proves(database.language.question(text)) for text in ("A before F", "A _|_ F"))


def random_world(seed):
    """Return a model of a few factors, and a database of some rules that hold in it."""
    rng = random.Random(seed)
    size, names = rng.choice([2, 2, 3]), "ABCD"[: rng.choice([3, 4])]
    sizes = [size] * (3 if size == 2 else 2) + [2]
    points = list(itertools.product(*map(range, sizes)))
    columns = []
    for _ in names:
        read = rng.sample(range(len(sizes)), rng.choice([1, 1, 2]))
        combine = rng.choice([sum, sum, max, min])
        earlier = rng.sample(columns, min(len(columns), rng.choice([0, 1])))
        columns.append(
            [combine([*(p[i] for i in read), *(c[n] for c in earlier)]) % size for n, p in enumerate(points)]
        )
    outcomes = list(zip(*columns, strict=True))
    forms = ["({} - {}) % {size}", "({} + {}) % {size}", "{} == {}", "min({}, {})", "0 * {} * {}"]
    derived = {f"V{i}": rng.choice(forms).format(*rng.sample(names, 2), size=size) for i in range(4)}
    missing = [
        f"({names[i]}, {names[j]}) != {values}"
        for i, j in itertools.combinations(range(len(names)), 2)
        for values in itertools.product(range(size), repeat=2)
        if values not in {(outcome[i], outcome[j]) for outcome in outcomes}
    ]
    where = " and ".join(rng.sample(missing, min(len(missing), rng.choice([0, 1, 3])))) or None
    empty = ff.Database(dict.fromkeys(names, size), derived, where=where)
    model = on_grid(empty, ff.Model(ff.FactoredSet.product(sizes), outcomes))
    rules = []
    for _ in range(30):
        left, right, given = (rng.choice(empty.names) for _ in range(3))
        value = rng.choice(empty.language.whole.column(given).codes.tolist())
        spelled = empty.language.variables[given].values[value]
        ending = rng.choice(["", "", "", f", {given}", f" | {given}", f" | {given} = {spelled}"])
        claim = empty.language.question(f"{left} _|_ {right}{ending}")
        rules.append(claim if holds(empty, claim, *model) else f"not {claim}")
    return empty.with_rules(rules), model


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_every_fact_is_true_in_the_model_that_gave_the_rules_and_is_accepted(seed):
    database, model = random_world(seed)
    proofs = all_proofs(database)
    assert facts_of(database).contradiction() is None
    assert all(holds(database, proof.claim, *model) for proof in proofs)
    assert len(ff.verify(certify(database, proofs), database=database).proved) == len(proofs)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_what_windows_prove_is_true_and_is_accepted(seed):
    database, model = random_world(seed)
    result = ff.infer(database, conflicts=4000, max_points=1)
    checked = ff.verify(result.certificate, database=database) if result.certificate else None
    assert all(
        holds(database, database.language.question(text), *model)
        for text in (checked.proved if checked else ())
    )


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_a_rule_that_denies_a_fact_gives_a_conflict_that_is_accepted(seed):
    database, _ = random_world(seed)
    apart = [proof.claim for proof in all_proofs(database) if proof.claim.relation is ff.Relation.ORTHOGONAL]
    for claim in apart[-1:]:
        denied = database.with_rules([*database.rules, f"not {claim}"])
        assert ff.verify(certify(denied, [facts_of(denied).contradiction()])).consistent is False


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_dependences_are_true_and_cover_every_function_of_two_that_overlap(seed):
    database, _ = random_world(seed)
    language = database.language
    rows = list(zip(*(column.codes.tolist() for column in language.whole.columns.values()), strict=True))

    def is_function(function, arguments):
        keys = [tuple(row[a] for a in arguments) for row in rows]
        return len(set(keys)) == len({(key, row[function]) for key, row in zip(keys, rows, strict=True)})

    found = dependences(language, Deadline())
    assert all(is_function(*dependence) for dependence in found)
    scopes = [set(variable.scope) for variable in language.variables.values()]
    for function, *pair in (
        itertools.permutations(range(len(scopes)), 3) if not language.space.filters else ()
    ):
        if scopes[pair[0]] & scopes[pair[1]] and is_function(function, pair):
            assert any(f == function and set(arguments) <= set(pair) for f, arguments in found)


def test_a_tree_of_noisy_copies_is_ordered_without_the_solver():
    names = [f"X{i}" for i in range(40)]
    edges = [(names[(i - 1) // 2], names[i]) for i in range(1, 40)]
    database = ff.Database(
        dict.fromkeys(names, 4),
        {f"copied{y}": f"{y} == ({x} + 1) % 4" for x, y in edges},
        [f"copied{y} _|_ {x}" for x, y in edges],
        [f"{x} _|_ {x} | copied{y} = true" for x, y in edges],
        nonconstant=[f"copied{y}" for _, y in edges],
    )
    facts = facts_of(database)
    proofs = [facts.proof(database.language.pair(*pair)) for pair in [*edges, ("X0", "X39")]]
    assert len(ff.verify(certify(database, proofs)).proved) == 40


@pytest.mark.parametrize(("contexts", "is_proved"), [([0], False), ([1], False), ([0, 1], True)])
def test_contexts_must_together_tell_all_values_apart(contexts, is_proved):
    database = ff.Database(
        {"X": 3, "R": 2, "Y": 2},
        orthogonal=["X _|_ R"],
        not_orthogonal=[f"X _|_ Y | R = {r}" for r in contexts],
        where="Y == (X == R)",
    )
    proof = facts_of(database).proof(database.language.question("X weakly before Y"))
    assert (proof is not None) is is_proved
    if proof:
        assert ff.verify(certify(database, [proof])).proved == ("X weakly before Y",)


def test_a_proof_on_a_window_serves_a_chain_across_a_wide_database():
    """Example 2, followed by thirty noisy copies."""
    names = ["Z", *(f"W{i}" for i in range(30))]
    steps = list(itertools.pairwise(names))
    database = ff.Database(
        dict.fromkeys(["X", "Y", *names], 2),
        {"V": "X ^ Y"} | {f"n{b}": f"{a} ^ {b}" for a, b in steps},
        ["X _|_ V", "X _|_ Z | Y", "V _|_ Z | Y", *(f"{a} _|_ n{b}" for a, b in steps)],
        ["X _|_ Z", "V _|_ Z", "Z _|_ Z | Y"],
    )
    answer = ff.ask(database, "X before W29", conflicts=200_000)
    checked = ff.verify(answer.certificate, database=database)
    assert checked.proved == ("X before W29",)
    assert max(map(len, answer.certificate.data["windows"])) <= 5


def test_a_collider_gives_never_before():
    database = ff.Database(dict.fromkeys("ABC", 2), {}, ["A _|_ B"], ["A _|_ C", "B _|_ C"])
    result = ff.infer(database)
    assert result.never_before(implied=False) == [("C", "A"), ("C", "B")]
    assert result.to_dict()["never_before"] == [["A", "B"], ["B", "A"], ["C", "A"], ["C", "B"]]
    assert "  C never before A / B\n" in str(result)
    assert "C never before A" in ff.verify(result.certificate).proved
    assert result.ask("C never before A").premises == (database.rules[2], database.rules[0])
