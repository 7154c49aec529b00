"""Whatever the checker accepts as an instance of a law is true at every factor of every model."""

import re
from functools import cache
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from factored.checker.atoms import Atoms
from factored.checker.laws import LAWS, is_instance
from tests.inference.prover.instances import (
    accepted,
    bit_splits,
    cube_splits,
    cut,
    is_about,
    random_models,
    small_models,
    splits,
)
from tests.inference.prover.naive import Model, Truth, all_models

SPLITS = splits(4)
EVENTS = range(1, 16)
AT_SPLITS = [law for law, (_, count) in LAWS.items() if count]
CUBE = cube_splits()


@cache
def small_world():
    atoms = Atoms(4)
    return atoms, Truth(small_models(), atoms.meanings)


def places(law, candidates):
    """Yield the tuples of splits at which to take a law: of one event, but for the last, which is any."""
    count, everything = LAWS[law][1], max(map(sum, candidates))
    for event in sorted(set(map(sum, candidates))):
        same = [split for split in candidates if sum(split) == event]
        halves = [split for split in same if len(split) == 2]
        if law == "complement":
            for split in halves:
                yield from product([split], *([y for y in candidates if is_about(y, x)] for x in split))
        elif law == "corner":
            for z in halves * (event == everything):
                yield from product(
                    same, [z], [w for w in candidates if is_about(w, z[0]) or is_about(w, z[1])]
                )
        else:
            yield from product(
                *[same if count < 3 else halves] * (count - 1), candidates if count > 1 else same
            )


@cache
def small_instances(law):
    atoms, _ = small_world()
    return {clause: at for at in places(law, SPLITS) for clause in accepted(atoms, law, at)}


def clauses_to_offer(atoms, law):
    """Yield clauses of the form that a law without splits takes, true and false ones alike."""
    occurs, varies = [atoms.occurs(event) for event in EVENTS], [atoms.varies(split) for split in SPLITS]
    patterns = [atoms.some([a], [b]) for a in varies for b in varies if a != b]
    patterns += [atoms.some([a, b]) for a in varies for b in varies]
    if law == "cover":
        for size in range(4):
            yield from ([-event, *parts] for event in occurs for parts in combinations(occurs, size))
    elif law == "witness":
        for some in patterns:
            yield from ([some, *c] for c in product(*([a, -a, some] for a in atoms.meanings[some][1])))
    elif law == "spread":
        yield from ([sign * some, event] for some in patterns for event in occurs for sign in (1, -1))
    else:
        facts = [[], *([event] for event in occurs), *([-event] for event in occurs)]
        yield from ([-goal, *fact] for goal in varies for fact in facts)
        yield from ([-goal, a, *fact] for goal in varies for a in varies for fact in facts)
        random = Random(0)
        for _ in range(12_000):
            known = [random.choice([1, -1, -1]) * a for a in random.sample(occurs, random.randrange(3))]
            yield [-random.choice(varies), *random.sample(varies, random.randrange(2, 4)), *known]


@pytest.mark.parametrize("law", AT_SPLITS)
def test_every_instance_on_four_outcomes_is_true_in_all_small_models(law):
    _, truth = small_world()
    assert len(small_instances(law)) >= 3
    for clause, at in small_instances(law).items():
        assert truth.counterexample(clause) is None, at


@pytest.mark.parametrize("law", [law for law in LAWS if law not in AT_SPLITS])
def test_of_clauses_true_and_false_only_true_ones_are_accepted(law):
    atoms, truth = small_world()
    verdicts = set()
    for clause in map(frozenset, clauses_to_offer(atoms, law)):
        verdict = is_instance(atoms, law, [], clause), truth.counterexample(clause) is None
        assert verdict != (True, False), [(literal > 0, atoms.meanings[abs(literal)]) for literal in clause]
        verdicts.add(verdict)
    assert {(True, True), (False, False)} <= verdicts


@pytest.mark.parametrize("law", AT_SPLITS)
def test_the_models_catch_a_law_that_has_lost_a_literal_and_so_does_the_checker(law):
    atoms, truth = small_world()
    caught = 0
    for clause, at in small_instances(law).items():
        for shorter in (clause - {literal} for literal in clause):
            if truth.counterexample(shorter):
                caught += 1
                assert not is_instance(atoms, law, list(map(frozenset, at)), shorter)
    assert caught


@cache
def cube_instances():
    """Instances on three bits and their XORs: room for eight cells, and for blocks outside a square."""
    atoms, random = Atoms(8), Random(0)
    instances = {}
    for law in AT_SPLITS:
        chosen = list(places(law, CUBE))
        chosen = random.sample(chosen, min(len(chosen), 300 if law in {"complement", "corner"} else 2500))
        instances[law] = [clause for at in chosen for clause in accepted(atoms, law, at)]
    instances["closure"] = []
    for _ in range(1500):
        x, y, z = random.sample(bit_splits(3), 3)
        near = [cut(split, event) for split in (x, y, z) for event in (255, *x, *y, *z)]
        goal, *premises = random.sample([atoms.varies(split) for split in near if len(split) > 1], 4)
        cells = [a & b for a, b in combinations([*x, *y, *z], 2) if a & b]
        known = [random.choice([1, -1]) * atoms.occurs(cell) for cell in random.sample(cells, 2)]
        if is_instance(atoms, "closure", [], clause := frozenset([-goal, *premises, *known])):
            instances["closure"].append(clause)
    return atoms, instances


@settings(max_examples=12)
@given(st.integers(0, 2**32))
def test_instances_on_eight_outcomes_are_true_in_random_models(seed):
    atoms, instances = cube_instances()
    truth = Truth(random_models(seed, 8, 8), atoms.meanings)
    for law, clauses in instances.items():
        assert len(clauses) > 50
        assert not any(map(truth.counterexample, clauses)), law


def test_layers_on_eight_cells_is_true_and_false_without_its_side():
    atoms = Atoms(8)
    x, y, _, z, *_ = bit_splits(3)
    truth = Truth(all_models((2, 2), 8) + random_models(0, 8, 200), atoms.meanings)
    clauses = list(accepted(atoms, "layers", (x, y, z)))
    assert len(clauses) == 7
    sides = [atoms.tied(frozenset(split), frozenset(z)) for split in (x, y)]
    for clause in clauses:
        assert truth.counterexample(clause) is None
        assert truth.counterexample(clause - {sign * side for side in sides for sign in (1, -1)})


def test_the_layers_identity():
    cell = dict(zip(product((0, 1), repeat=3), sympy.symbols("q:8"), strict=True))

    def determinant(first, second, layers=(0, 1)):
        def total(i, j):
            return sum(q for at, q in cell.items() if (at[first], at[second]) == (i, j) and at[2] in layers)

        return total(0, 0) * total(1, 1) - total(0, 1) * total(1, 0)

    l0, l1 = (sum(q for at, q in cell.items() if at[2] == layer) for layer in (0, 1))
    within = (l0 + l1) * (determinant(0, 1, [0]) * l1 + determinant(0, 1, [1]) * l0)
    between = determinant(0, 2) * determinant(1, 2)
    assert sympy.expand(determinant(0, 1) * l0 * l1 - within - between) == 0
    assert sympy.expand(between) != 0


def test_the_naive_meanings_agree_with_the_papers_two_bits():
    meanings = {1: ("varies", [3, 12]), 2: ("varies", [1, 8]), 3: ("some", [-1, 2]), 4: ("occurs", 16)}
    model = Model((2, 2), (0, 1, 2, 3))
    assert model.history([3, 12]) == {0}
    assert model.history([1, 8]) == {0, 1}  # Given that the bits are equal.
    truth = Truth([model], meanings)
    assert [truth.where(literal) for literal in (1, 2, 3, -4)] == [0b001, 0b011, 0b111, 0b111]


def test_each_law_has_a_written_proof():
    page = (Path(__file__).parents[3] / "proofs" / "laws.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## )", page, re.MULTILINE | re.DOTALL))
    assert [law for law in LAWS if "∎" not in sections.get(law, "")] == []
