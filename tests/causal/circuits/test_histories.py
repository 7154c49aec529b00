import random
import runpy
from pathlib import Path

import pytest

from factored.base.errors import UndecidedError
from factored.causal.circuits import histories as circuit_history
from factored.causal.circuits.circuit import Circuit, Node
from factored.gallery.life import game_of_life
from factored.sets.protocol import Factored
from tests import naive as definitions
from tests.causal.circuits import naive


@pytest.fixture(params=["tables", "sat"])
def engine(request, monkeypatch):
    if request.param == "sat":
        monkeypatch.setattr(circuit_history, "LISTED_CELLS", 0)


def chain(prefix, names, function):
    """Nodes that fold `function` over `names`; the last is called `prefix`."""
    links = [names[0], *(f"{prefix}{i}" for i in range(len(names) - 2)), prefix]
    return {links[i]: Node(function, [links[i - 1], names[i]]) for i in range(1, len(names))}


def test_a_circuit_is_a_factored_set():
    circuit = Circuit({"x": 2, "one": ["only"]}, {"y": lambda x, one: x})
    assert isinstance(circuit, Factored)
    assert dict(circuit.factors) == {"x": (0, 1)}
    assert circuit.factored_set().history(circuit.partition("y")) == circuit.history("y") == {"x"}


def test_reading_an_input_is_not_depending_on_it(engine):
    circuit = Circuit(
        {"x": 2, "y": 2},
        {"zero": Node(lambda a, b: a ^ b, ["x", "x"]), "s": lambda x, y: x ^ y, "back": lambda s, x: s ^ x},
    )
    assert (circuit.history("zero"), circuit.history("back")) == (set(), {"y"})


@pytest.mark.parametrize("seed", range(60))
def test_histories_and_orthogonality_meet_the_definitions(engine, seed):
    rng = random.Random(seed)
    circuit = naive.random_circuit(rng, inputs=rng.choice([3, 4]), fan_in=rng.choice([2, 3]))
    traces, inputs = naive.traces(circuit), list(circuit.inputs)
    x, y, z = (rng.sample(circuit.names, rng.randint(1, 2)) for _ in range(3))

    def variable(names):
        return lambda point: tuple(traces[point][name] for name in names)

    event = {name: rng.choice(circuit.domain(name)) for name in z[: seed % 3]}
    inside = [point for point, trace in traces.items() if event.items() <= trace.items()]
    hx, hy = ({inputs[i] for i in definitions.history(len(inputs), variable(v), inside)} for v in (x, y))
    explanation = circuit.explain_history(x, given=event)
    assert explanation.history == circuit.history(x, given=event or None) == hx
    assert circuit.before(x, y, given=event) == (hx < hy)
    assert circuit.weakly_before(x, y, given=event) == (hx <= hy)
    assert circuit.orthogonal(x, y, given=event) == (not hx & hy)
    for witness in explanation.witnesses.values():
        assert {witness.first, witness.second} <= set(inside)
        assert variable(x)(witness.first) != variable(x)(witness.second)
        assert all(
            witness.first_values[n] == witness.second_values[n] for n in {*inputs} - {*witness.component}
        )
    sizes = [len(domain) for domain in circuit.inputs.values()]
    assert circuit.orthogonal(x, y, given=z) == definitions.orthogonal(sizes, *map(variable, (x, y, z)))


def test_one_node_may_tie_inputs_in_several_components(engine):
    inputs = dict.fromkeys("abcde", 2)
    circuit = Circuit(inputs, {"e1": lambda a, b, c, d, e: (a == c, b == d == e)})
    explanation = circuit.explain_history("a", given={"e1": (True, True)})
    assert explanation.components == (("a", "c"), ("b", "d", "e"))
    assert circuit.orthogonal("a", "b", given="e1")
    assert not circuit.orthogonal("d", "b", given="e1")


def test_the_sum_example_of_the_paper(engine):
    circuit = Circuit(dict.fromkeys("abcd", range(-2, 3)), {"total": lambda a, b, c: a + b + c})
    assert circuit.history("a", given={"total": 1}) == {"a", "b", "c"}
    assert circuit.history("d", given={"total": 1}) == {"d"}


def test_rare_dependence_is_found_and_deep_cancellation_is_seen():
    bits = [f"x{i}" for i in range(40)]
    circuit = Circuit(
        dict.fromkeys(bits, 2),
        chain("all", bits, lambda a, b: a & b)
        | chain("up", bits, lambda a, b: a ^ b)
        | chain("down", bits[:0:-1], lambda a, b: a ^ b)
        | {"first": lambda up, down: up ^ down},
    )
    assert circuit.history("all") == set(bits)
    assert circuit.history("first") == {"x0"}
    assert circuit.history("x3", given={"up": 0}) == set(bits)
    assert circuit.history("x3", given={"all": 1}) == set()
    assert circuit.history("up", given={"all": 1, "x0": 0}) == set()


def test_life_histories_are_light_cones():
    life = game_of_life(9)
    for time, row, column in [(1, 1, 7), (2, 3, 6), (3, 5, 4)]:
        reach = range(-time, time + 1)
        assert life.history((time, row, column)) == {(0, row + i, column + j) for i in reach for j in reach}
    shared = life.history((2, 3, 6)) & life.history((3, 5, 4))
    assert len(shared) == 16
    assert life.orthogonal((2, 3, 6), (3, 5, 4), given=shared)
    assert not life.orthogonal((2, 3, 6), (3, 5, 4), given=shared - {(0, 3, 5)})
    assert not life.orthogonal((1, 1, 1), (1, 5, 5), given=(2, 3, 3))


def test_life_moves_a_blinker():
    life = game_of_life(5)
    trace = life.evaluate({cell: int(cell[1] == 2 and 1 <= cell[2] <= 3) for cell in life.inputs})
    assert {cell for cell in life.nodes if trace[cell]} == {(1, 1, 2), (1, 2, 2), (1, 3, 2), (2, 2, 2)}


def test_running_out_of_time_is_no_answer():
    with pytest.raises(UndecidedError):
        game_of_life(9).history((4, 4, 4), time_limit=0.001)


def test_the_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["game_of_life.py", str(path := tmp_path / "cones.svg")])
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "game_of_life.py"), run_name="__main__")
    *lines, last = capsys.readouterr().out.splitlines()
    assert last == f"wrote {path}"
    assert "time 3" in path.read_text(encoding="utf-8")
    assert "2^81" in lines[0]
    assert "blue (49 cells)" in lines[2]
    assert [line.split()[-1] for line in lines if ":" in line] == ["True", "True", "False", "True", "False"]
