import itertools
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pysat.solvers import Glucose42

from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.errors import FactoredError
from factored.checker.propagation import Clauses
from factored.sat.refutation import CoreFinder, refutation
from factored.sat.shield import shielded
from factored.sat.solver import FALSE, TRUE, Solver

ATOMS = [2, 3, 4, 5]
ASSIGNMENTS = [{TRUE, *values} for values in itertools.product(*((a, -a) for a in ATOMS))]
literals = st.lists(st.sampled_from([x for a in [TRUE, *ATOMS] for x in (a, -a)]), max_size=3)
formulas = st.lists(literals, max_size=12)


def satisfiable(clauses, assumptions=()):
    return any(true >= set(assumptions) and all(true & set(c) for c in clauses) for true in ASSIGNMENTS)


def pigeons(holes):
    """One pigeon too many: unsatisfiable, and hard to show so."""
    seats = [[2 + pigeon * holes + hole for hole in range(holes)] for pigeon in range(holes + 1)]
    shared = [[-a, -b] for hole in zip(*seats, strict=True) for a, b in itertools.combinations(hole, 2)]
    return seats + shared


@pytest.mark.parametrize("engine", ["glucose", "cadical"])
@given(formulas, literals)
def test_verdicts_models_and_cores_agree_with_truth_tables(engine, clauses, assumptions):
    solver = Solver(engine=engine)
    solver.variables(len(ATOMS))
    solver.add_all(clauses)
    assert solver.solve(assumptions) is satisfiable(clauses, assumptions)
    if satisfiable(clauses, assumptions):
        assert all(any(map(solver.value, clause)) for clause in [*clauses, *([x] for x in assumptions)])
    else:
        assert set(solver.core()) <= set(assumptions)
        assert not satisfiable(clauses, solver.core())


@given(literals)
def test_gates_mean_or_and_and(inputs):
    solver = Solver()
    solver.variables(len(ATOMS))
    some, every = solver.any_of(inputs), solver.all_of(inputs)
    assert solver.any_of([*reversed(inputs), FALSE]) == some
    for true in ASSIGNMENTS:
        assert solver.solve([*true, some]) is bool(true & set(inputs)) is not solver.solve([*true, -some])
        assert solver.solve([*true, every]) is (true >= set(inputs))


@pytest.mark.parametrize("count", [0, 1, 6, 7])
def test_exactly_one(count):
    solver = Solver()
    atoms = solver.variables(count)
    solver.exactly_one(atoms)
    for values in itertools.product(*((a, -a) for a in atoms)):
        assert solver.solve(values) is (sum(x > 0 for x in values) == 1)


@given(formulas, literals)
def test_a_core_of_clauses_contradicts_the_assumptions(clauses, assumptions):
    core = CoreFinder(clauses, len(ATOMS), Deadline()).core(assumptions)
    assert (core is None) == satisfiable(clauses, assumptions)
    assert core is None or not satisfiable([clauses[i] for i in core], assumptions)


def test_a_refutation_replays_by_unit_propagation():
    accepted = Clauses()
    for clause in pigeons(5):
        accepted.add(frozenset(clause))
    assert not accepted.contradict([])
    for lemma in refutation(pigeons(5), Deadline()):
        assert accepted.contradict(-literal for literal in lemma)
        accepted.add(frozenset(lemma))
    assert accepted.contradict([])


@pytest.mark.parametrize("engine", ["glucose", "cadical"])
def test_a_spent_budget_is_unknown_and_not_unsatisfiable(engine):
    solver = Solver(engine=engine)
    solver.add_all(pigeons(10))
    assert solver.solve(conflicts=100) is None
    solver.deadline.expire()
    with pytest.raises(OutOfTimeError):
        solver.solve()


def test_shielded_work_runs_off_the_main_thread_and_its_errors_come_back():
    assert shielded(threading.current_thread, Deadline()) is not threading.main_thread()
    with pytest.raises(ZeroDivisionError):
        shielded(lambda: 1 / 0, Deadline())


@pytest.mark.parametrize("kept", [0, 0.3, 0.9])
def test_a_proof_that_is_cut_off_is_an_error(monkeypatch, kept):
    pigeons = [[2 + 5 * pigeon + hole for hole in range(5)] for pigeon in range(6)]
    apart = [[-a[hole], -b[hole]] for i, a in enumerate(pigeons) for b in pigeons[:i] for hole in range(5)]
    assert refutation(pigeons + apart, Deadline())
    whole = Glucose42.get_proof

    def cut_off(engine):
        text = "\n".join(whole(engine))
        return text[: int(kept * len(text))].splitlines()

    monkeypatch.setattr(Glucose42, "get_proof", cut_off)
    with pytest.raises(FactoredError, match="cut off"):
        refutation(pigeons + apart, Deadline())
