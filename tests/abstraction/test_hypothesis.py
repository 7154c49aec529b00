from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from factored.abstraction import Hypothesis, Tau, check, interchange, local_consistency, scrub
from factored.base.errors import InputError, LimitError
from factored.causal.circuits.circuit import Circuit
from factored.lattice.partition import Partition

LOW = Circuit({"x": 2, "y": 2}, {"p": lambda x: x, "q": lambda y: y, "out": lambda p, q: p & q})
HIGH = Circuit({"x": 2, "y": 2}, {"first": lambda x: x, "out": lambda first, y: first | y})


def made(alignment=None, **options):
    return Hypothesis(LOW, HIGH, alignment or {"first": "p"}, **options)


@pytest.mark.parametrize(
    "inputs",
    [
        [(0, 1), (1, 1)],
        [{"y": 1, "x": 0}, {"x": True, "y": 1}],
        {"y": [1, 1], "x": [0, 1]},
        np.array([[0, 1], [1, 1]]),
        pd.DataFrame({"y": [1, 1], "x": [0, 1]}),
        {(0, 1), (1, 1)},
    ],
)
def test_every_form_of_inputs_means_the_same(inputs):
    h = made(inputs=inputs)
    assert [h.input(i) for i in range(h.size)] == [{"x": 0, "y": 1}, {"x": 1, "y": 1}]


def test_weights_are_read_as_written_and_repeats_add_up():
    assert made(weights=[0.1, "1/5", Fraction(3, 10), np.float32(0.4)]).counts == [1, 2, 3, 4]
    repeated, weighted = made(inputs=[(0, 1), (1, 0), (0, 1)]), made(weights=[0, 2, 1, 0])
    assert interchange(repeated).nodes == interchange(weighted).nodes


def test_maps_in_any_form_and_key_order_give_the_same_error():
    forms = [{0: 1, 1: 0}, {1: 0, 0: 1}, lambda p: 1 - p, Tau(Partition([[0], [1]]), [1, 0])]
    alignments = [{"first": "p", "x": "x"}, {"x": ["x"], "first": ("p",)}]
    errors = {
        local_consistency(made(each, tau={"first": form})).error for form in forms for each in alignments
    }
    assert errors == {Fraction(3, 2)}
    assert (
        len(
            {
                Tau.from_mapping(forms[0]),
                Tau.from_mapping({"a": 1, "b": 0}),
                Tau.from_mapping({"b": 0, "a": 1}),
                forms[3],
            }
        )
        == 2
    )


def test_a_high_input_may_be_a_map_of_low_inputs():
    high = Circuit({"both": [(0, 0), (0, 1), (1, 0), (1, 1)]}, {"out": lambda both: min(both)})
    assert interchange(Hypothesis(LOW, high, {"both": ["x", "y"]}))
    high = Circuit({"total": 3}, {"out": lambda total: total // 2})
    assert interchange(Hypothesis(LOW, high, {"total": ["x", "y"]}, tau={"total": lambda x, y: x + y}))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: made({"frist": "p"}), "did you mean 'first'"),
        (lambda: made({"first": "pp"}), "the alignment of 'first': unknown node 'pp'"),
        (lambda: made({"first": "out"}), "'out' is aligned with both"),
        (lambda: made({"out": "p"}), "must be aligned with the low one"),
        (lambda: made({"x": "p"}), "only one is an input"),
        (lambda: made({"x": None}), "the high input 'x' is aligned with no low input"),
        (lambda: made(inputs=[]), "inputs: there are none"),
        (lambda: made(inputs=[(0, 1), (0, 2)]), "input 'y': the value 2 is outside"),
        (lambda: made(inputs=[(0, 1), 0]), "row 1 is 0"),
        (lambda: made(inputs=[{"x": 0}]), "row 0 has no value for 'y'"),
        (lambda: made(inputs=[{"x": 0, "Y": 0}]), "did you mean 'y'"),
        (lambda: made(inputs={"x": 0, "y": 1}), "one value for each case"),
        (lambda: made(inputs=pd.DataFrame({"x": [0, None], "y": [0, 1]})), "the value nan is outside"),
        (lambda: made(weights=[1, 2]), "2 weights for 4 inputs"),
        (lambda: made(weights=[1, 1, -1, 1]), "weight 2 is -1"),
        (lambda: made(weights=[1, float("nan"), 1, 1]), "weight 1 is nan"),
        (lambda: made(weights=[1, "1e999999999", 1, 1]), "weight 1 is '1e9"),
        (lambda: made(weights=[0] * 4), "every weight is zero"),
        (lambda: made(weights={0: 5, 1: 1, 2: 1, 3: 1}), "a list with one number for each input"),
        (lambda: made(tau={"out": abs}), "identity on the output"),
        (lambda: made(tau={"p": abs}), "in tau: 'p'"),
        (lambda: made(tau={"first": 3}), "tau of 'first' is a mapping"),
        (lambda: local_consistency(made(tau={"first": {0: 0}})), "tau of 'first': .*low value 1"),
        (lambda: local_consistency(made(), draws="indep"), "did you mean 'independent'"),
        (lambda: interchange(made(), patch=["frist"]), "did you mean 'first'"),
        (lambda: interchange(made(), patch="first"), "or give a list"),
        (lambda: interchange(made({"first": ["p", "q"]}), patch=["p"]), "only a part of 'first'"),
        (lambda: interchange(made(), size=4), "from 0 to 3"),
        (lambda: interchange(made(), samples=0), "samples must be 1 or more"),
        (lambda: interchange(made(), confidence=95), "between 0 and 1"),
        (lambda: interchange(made(), distance=lambda a, b: a - b), "0 or more"),
        (lambda: interchange(made(), distance={"uot": max}), "in distance: 'uot'"),
        (lambda: check(made(), nodes="every"), "known: 'output', 'all'"),
        (lambda: scrub(made(), measure="sample-wise"), "did you mean 'samplewise'"),
        (lambda: scrub(LOW), "expected a Hypothesis"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_inputs_are_listed_only_when_needed_and_few():
    wide = Circuit({f"x{i}": 2 for i in range(40)}, {"out": lambda x0, x1: x0 ^ x1})
    h = Hypothesis(wide, wide)
    assert local_consistency(h, draws="full")
    with pytest.raises(LimitError, match="give inputs="):
        scrub(h)
