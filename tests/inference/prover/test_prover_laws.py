"""Whatever the prover states is true at every factor of every model, and the checker accepts it."""

from collections import Counter
from functools import cache
from itertools import product
from random import Random
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from factored.base.deadline import Deadline
from factored.checker.atoms import Atoms
from factored.checker.laws import LAWS, is_instance
from factored.inference.prover.laws import Laws
from factored.inference.prover.solving.broken_laws import Audit
from factored.inference.prover.solving.closure import Rings, explain
from factored.inference.prover.theory import Theory
from tests.inference.prover.instances import (
    cube_splits,
    cut,
    is_about,
    random_models,
    small_models,
    splits,
)
from tests.inference.prover.naive import Truth, all_models


def state_everything(candidates, outcomes, keep):
    """Return the theory of every law at the splits, of which `keep` chooses."""
    laws = Laws(Theory(Deadline()), 2**outcomes - 1)
    laws.theory.name_outcomes(outcomes)
    for split in candidates:
        laws.separation(split)
        if len(split) == 2:
            for others in keep(list(product(*([y for y in candidates if is_about(y, x)] for x in split)))):
                laws.complement(split, *others)
    for first, second in keep(list(product(candidates, repeat=2))):
        if cut(first, sum(second)) == second:
            laws.restriction(first, second)
        if sum(first) == sum(second):
            laws.orthogonality(first, second)
        if sum(first) == sum(second) and len(first) == len(second) == 2 and first != second:
            laws.square(first, second)
            laws.entanglement(first, second)
            laws.diagonal(first, second)
            a, b, c, d = (row & column for row, column in product(first, second))
            for other in keep(candidates):
                if sum(other) == sum(first) and len(other) == 2:
                    laws.layers(first, second, other)
                for diagonal in (cut([a, d], -1), cut([b, c], -1)):
                    if is_about(other, sum(diagonal)):
                        laws.knot(first, second, diagonal, other)
    audit_made_up_proposals(Laws(laws.theory, laws.everything), candidates)
    return laws.theory


def audit_made_up_proposals(laws, candidates):
    """Have the audit choose instances, side conditions and all, against histories drawn at random."""
    random = Random(0)
    of_everything = [split for split in candidates if sum(split) == laws.everything]
    for _ in range(400):
        chosen = random.sample(of_everything, 4) + random.sample(candidates, random.choice([4, 10, 25]))
        missing = random.choice([0, 0, 1 << random.randrange(laws.everything.bit_length())])
        proposal = SimpleNamespace(missing=missing, absent=[missing] if missing else [])
        list(Audit(laws, proposal, {split: random.randrange(8) for split in chosen}).run(3))


@cache
def theory_on(outcomes):
    if outcomes == 4:
        return state_everything(splits(4), 4, list)
    random = Random(0)
    return state_everything(cube_splits(), 8, lambda items: random.sample(items, len(items) // 6))


def meanings_of(theory):
    tables = {"occurs": theory.events, "varies": theory.splits, "some": theory.patterns}
    return {atom: (kind, meaning) for kind, table in tables.items() for meaning, atom in table.items()}


def steps_of(theory):
    return theory.global_steps + theory.local_steps


def false_steps(theory, models):
    truth = Truth(models, meanings_of(theory))
    return [step for step in steps_of(theory) if truth.counterexample(step.clause)]


def test_the_steps_cover_every_law():
    for outcomes in (4, 8):
        counts = Counter(step.law for step in steps_of(theory_on(outcomes)))
        assert set(counts) == set(LAWS)
        assert min(counts[law] for law in ("complement", "edge", "corner")) >= 20


def test_every_step_on_four_outcomes_is_true_in_all_small_models():
    assert false_steps(theory_on(4), small_models()) == []


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_steps_on_eight_outcomes_are_true_in_random_models(seed):
    assert false_steps(theory_on(8), random_models(seed, 8, 8)) == []


def test_a_false_step_is_noticed():
    theory = Theory(Deadline())
    rows, columns = (3, 12), (5, 10)
    # Closure, without the condition that the cell which links two parallel pairs occurs.
    theory.state([-theory.varies((2, 4)), theory.varies((1, 2)), theory.varies((1, 4))], "closure")
    # Entanglement, demanding that one factor be in both histories and also vary in a row and in a column.
    everywhere = [theory.varies(split) for split in (rows, columns)]
    crossings = product(map(theory.varies, [(1, 2), (4, 8)]), map(theory.varies, [(1, 4), (2, 8)]))
    full = [-theory.occurs(cell) for cell in (1, 2, 4, 8)]
    demands = [theory.some(*everywhere, *crossing) for crossing in crossings]
    theory.state([-theory.tied(rows, columns), *full, *demands], "entanglement", rows, columns)
    assert {step.law for step in false_steps(theory, all_models((2, 2), 4))} == {"closure", "entanglement"}


def test_the_checker_accepts_every_step():
    for outcomes in (4, 8):
        theory, atoms = theory_on(outcomes), Atoms(outcomes)
        number = {}
        for atom, (kind, meaning) in sorted(meanings_of(theory).items()):
            if kind == "some":
                number[atom] = atoms.some(*([number[s * a] for a in meaning if s * a > 0] for s in (1, -1)))
            else:
                number[atom] = getattr(atoms, kind)(meaning)
        for clause, law, arguments in steps_of(theory):
            translated = frozenset(number[a] if a > 0 else -number[-a] for a in clause)
            assert is_instance(atoms, law, list(map(frozenset, arguments)), translated), (law, arguments)


def test_closure_steps_made_on_need_are_true_and_are_accepted():
    random, candidates = Random(0), splits(6)
    weights = [1 / len(split) ** 3 / sum(split).bit_count() for split in candidates]
    atoms, clauses = Atoms(6), set()
    while len(clauses) < 1500:
        premises = random.choices(candidates, weights, k=random.randrange(3, 6))
        absent = random.sample(range(1, 5), random.random() < 0.3)
        rings = Rings(Deadline(), ~sum(absent), premises)
        for target in filter(rings.holds, random.sample(candidates, 15)):
            needed, kept, links = explain(Deadline(), target, premises, absent)
            conditions = [*map(atoms.occurs, kept), *(-atoms.occurs(link) for link in links)]
            clauses.add(frozenset([-atoms.varies(target), *map(atoms.varies, needed), *conditions]))
    truth = Truth(random_models(0, 6, 30), atoms.meanings)
    for clause in clauses:
        assert truth.counterexample(clause) is None
        assert is_instance(atoms, "closure", [], clause)
