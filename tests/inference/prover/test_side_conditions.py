"""Laws with side conditions, written out again: the checker enforces each one, and each is needed."""

from functools import cache, partial
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factored.checker.atoms import FALSE, Atoms
from factored.checker.laws import is_instance
from tests.inference.prover.instances import (
    cube_splits,
    cut,
    is_about,
    is_blocked,
    is_listable,
    random_models,
    small_models,
    splits,
    ways_out,
)
from tests.inference.prover.naive import Model, Truth

SPLITS = splits(4)
HALVES = [split for split in SPLITS if len(split) == 2]


def frame(atoms, split):
    return atoms.varies([sum(split), atoms.everything - sum(split)])


def sided(atoms, split, other, inside):
    """Return the atom that a history meets another, or else its complement."""
    first, second = atoms.varies(split), atoms.varies(other)
    return atoms.some([first, second]) if inside else atoms.some([first], [second])


def complement(atoms, x, first, second):
    parted = [sided(atoms, x, y, inside) for y in (first, second) for inside in (True, False)]
    return [atoms.some([atoms.varies(x), frame(atoms, x)]), *map(atoms.no, parted)]


def edge(atoms, x):
    return [-atoms.varies(x), frame(atoms, x)]


def corner(atoms, x, z, w, inside):
    return [-atoms.varies(x), atoms.no(sided(atoms, z, w, inside)), sided(atoms, x, w, inside)]


def accepts(atoms, law, at, literals):
    return is_instance(atoms, law, list(map(frozenset, at)), frozenset(literals) - {FALSE})


def offers(atoms, law, random):
    """Return splits, literals of the law's form, and whether each of its side conditions holds."""

    def pick(usual):
        return random.choice(usual if usual and random.random() < 0.7 else SPLITS)

    def about(event):
        return pick([y for y in SPLITS if is_about(y, event)])

    blockers, absent = random.sample(SPLITS, random.randrange(4)), random.choice([0, 0, 0, 1, 2, 12])
    if law == "complement":
        x = pick(HALVES)
        first, second = map(about, random.sample(x, 2))
        return (
            (x, first, second),
            complement(atoms, x, first, second),
            {
                "two blocks": len(x) == 2,
                "about each": any(is_about(first, p) and is_about(second, q) for p in x for q in x if p != q),
            },
        )
    if law == "edge":
        x = random.choice(SPLITS)
        literals = [*edge(atoms, x), *ways_out(atoms, blockers, absent)]
        return (x,), literals, {"blocked": is_blocked(x, blockers, absent)}
    x, z = (pick([y for y in pool if sum(y) == 15]) for pool in (SPLITS, HALVES))
    left, entered = random.sample(z, 2)
    w = about(left)
    literals = [*corner(atoms, x, z, w, random.random() < 0.5), *ways_out(atoms, blockers, absent)]
    return (
        (x, z, w),
        literals,
        {
            "split of everything": sum(x) == 15,
            "condition of everything": sum(z) == 15,
            "two blocks": len(z) == 2,
            "about": is_about(w, left),
            "blocked": is_blocked(cut(x, entered), blockers, absent),
        },
    )


@cache
def world():
    atoms = Atoms(4)
    return atoms, Truth(small_models(), atoms.meanings)


@pytest.mark.parametrize("law", ["complement", "edge", "corner"])
def test_without_any_one_side_condition_there_is_a_false_clause_and_it_is_rejected(law):
    (atoms, truth), random = world(), Random(0)
    needed, good = set(), 0
    for _ in range(4000):
        at, literals, conditions = offers(atoms, law, random)
        clause = set(literals) - {FALSE}
        if all(map(partial(is_listable, atoms), clause)):
            broken = [name for name, holds in conditions.items() if not holds]
            if truth.counterexample(clause):
                assert broken, at
                assert not accepts(atoms, law, at, clause), (at, broken)
                needed.update(broken if len(broken) == 1 else [])
            elif not broken:
                assert accepts(atoms, law, at, clause), at
                good += 1
    assert needed == set(conditions)
    assert good > 50


def false_instances_accepted(atoms, model, candidates):
    """Offer the clauses that are false at a factor with all the blockers that they can have.

    More blockers only make a clause easier to accept, so this tries every set of them at once.
    """
    history = {split: model.history(split) for split in candidates}
    absent = atoms.everything - sum(1 << outcome for outcome in set(model.outcomes))
    whole = [split for split in candidates if sum(split) == atoms.everything]
    for factor in range(len(model.sizes)):
        steady = ways_out(atoms, [y for y in candidates if factor not in history[y]], absent)
        for x in (x for x in candidates if factor in history[x]):
            if factor not in model.history([sum(x), atoms.everything - sum(x)]):
                yield accepts(atoms, "edge", [x], [*edge(atoms, x), *steady])
            for z in (z for z in whole if len(z) == 2 and x in whole and history[z] - history[x]):
                for w, inside in product(candidates, (True, False)):
                    side = history[w] if inside else set(model.factors()) - history[w]
                    if side & history[z] and not side & history[x] and any(is_about(w, block) for block in z):
                        yield accepts(atoms, "corner", [x, z, w], [*corner(atoms, x, z, w, inside), *steady])


def test_no_blockers_make_a_false_edge_or_corner_acceptable_in_any_small_model():
    atoms = Atoms(4)
    verdicts = [v for model in small_models() for v in false_instances_accepted(atoms, model, SPLITS)]
    assert set(verdicts) == {False}


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_nor_in_random_models_of_eight_outcomes(seed):
    (model,) = random_models(seed, 8, 1)
    assert not any(false_instances_accepted(Atoms(8), model, cube_splits()))


@given(st.randoms(use_true_random=False))
def test_the_checker_finds_a_split_blocked_exactly_when_it_is(random):
    atoms = Atoms(6)
    x, *blockers = random.sample(splits(6), random.randrange(1, 12))
    absent = random.choice([0, random.randrange(64)])
    # The frame is in the clause too, but tells apart no two outcomes of the split.
    literals = [*edge(atoms, x), *ways_out(atoms, blockers, absent)]
    assert accepts(atoms, "edge", [x], literals) == is_blocked(x, blockers, absent)


def test_complement_needs_a_frame_that_is_not_tied():
    atoms, x = Atoms(4), (1, 8)
    at = x, (1, 2), (2, 8)
    tied, *parted = complement(atoms, *at)
    assert Truth([Model((2, 2), (0, 1, 2, 3))], atoms.meanings).counterexample(parted)
    assert accepts(atoms, "complement", at, [tied, *parted])
    assert not accepts(atoms, "complement", at, parted)


def test_diagonal_is_accepted_only_in_a_square():
    atoms = Atoms(5)
    for rows, columns in product([(3, 12), (3, 12, 16), (3, 28)], [(5, 10), (5, 10, 16), (5, 26)]):
        a, b, c, d = (row & column for row, column in product(rows[:2], columns[:2]))
        premises = [atoms.occurs(a), atoms.occurs(d), atoms.varies([a | d, b | c])]
        literals = [sided(atoms, rows, columns, True), *map(atoms.no, premises), atoms.varies([a, d])]
        is_square = len(rows) == len(columns) == 2 and sum(rows) == sum(columns)
        assert accepts(atoms, "diagonal", [rows, columns], literals) == is_square


def test_corner_is_false_inside_a_smaller_event():
    atoms, (x, z, w), blocker = Atoms(4), [(1, 6), (2, 5), (2, 4)], (4, 9)
    assert is_about(w, 2)
    assert is_blocked(cut(x, 5), [blocker], 0)
    literals = [*corner(atoms, x, z, w, True), atoms.varies(blocker)]
    assert Truth([Model((2, 2, 2), (0, 1, 0, 2, 3, 1, 3, 2))], atoms.meanings).counterexample(literals)
    assert not accepts(atoms, "corner", [x, z, w], literals)
