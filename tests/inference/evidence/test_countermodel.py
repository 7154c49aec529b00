"""What a countermodel prints is read back, and checked against the model by the definitions."""

import itertools
import random
import re

import numpy as np
import pytest

import factored as ff
from factored.base.html import as_text
from factored.databases.model import GridModel
from factored.databases.networks.model import NetworkModel
from factored.inference.evidence.countermodel import describe_countermodel, describe_model
from tests import naive

DATABASE = ff.Database({"X": [0, 1], "Y": [0, 1, 2]}, {"V": "(X + Y) % 2"})
RELATIONS = ["_|_", "not _|_", "before", "weakly before", "never before", "same history as"]
CLAIMS = [
    DATABASE.language.question(f"{left} {relation} {right}{given}")
    for relation in RELATIONS
    for left, right in [("X", "Y"), ("V", "X, Y")]
    for given in ["", " | Y = 1", *([" | V"] if "_|_" in relation else [])]
]


def random_model(seed):
    rng = random.Random(seed)
    sizes = rng.choice([(), (2,), (2, 2), (3, 2), (2, 2, 2), (3, 2, 2)])
    read = [[rng.random() < 0.6 for _ in sizes] for _ in "XY"]
    tables = [{}, {}]
    values = {
        point: [
            table.setdefault(tuple(itertools.compress(point, mask)), rng.randrange(count))
            for table, mask, count in zip(tables, read, (2, 3), strict=True)
        ]
        for point in naive.grid(sizes)
    }
    model = GridModel(DATABASE.language.whole, sizes, np.array([3 * x + y for x, y in values.values()]))
    return model, {point: {"X": x, "Y": y, "V": (x + y) % 2} for point, (x, y) in values.items()}


def evaluated(formula, factors):
    """Read an equation's right side, as Python where its words differ from Python's."""
    formula = formula.replace(" xor ", " ^ ").replace(" mod ", " % ").replace(", else", " else")
    return eval(re.sub(r"(\d) b", r"\1 * b", formula).replace(" = ", " == "), factors)  # noqa: S307


@pytest.mark.parametrize("seed", range(40))
def test_the_table_or_the_equations_give_the_model(seed):
    model, values = random_model(seed)
    header, *lines = as_text(describe_model(model)).partition("\nHistories")[0].splitlines()
    for point, expected in values.items():
        factors = {f"b{axis + 1}": value for axis, value in enumerate(point)}
        if "factors:" in header:
            equations = (line.strip().split(" = ", 1) for line in lines)
            assert {name: evaluated(formula, dict(factors)) for name, formula in equations} == expected
        else:
            row = {**factors, "|": "|", **expected}
            assert [str(row[name]) for name in header.split()] in [line.split() for line in lines]


@pytest.mark.parametrize("seed", range(20))
def test_the_histories_that_are_blamed_are_the_true_ones(seed):
    model, values = random_model(seed)
    for claim in (claim for claim in CLAIMS if not model.satisfies(claim)):
        last = as_text(describe_countermodel(model, claim)).splitlines()[-1]
        stated = re.findall(r"h\(([XYV, ]+?)(?: \| (\w)=(\d))?\) = \{(.*?)\}", last)
        assert len(stated) == 2 or last.startswith(("No point has Y=1", "Given any value of V, no factor"))
        for names, given, value, factors in stated:
            labels = {point: tuple(row[name] for name in names.split(", ")) for point, row in values.items()}
            event = [point for point, row in values.items() if not given or row[given] == int(value)]
            history = naive.history(len(model.sizes), labels.get, event)
            assert factors == ", ".join(f"b{axis + 1}" for axis in sorted(history))


def chain(length):
    """X0 -> X1 -> ..., with a variable Z on the side and a derived one."""
    names = [f"X{i}" for i in range(length)]
    database = ff.Database(dict.fromkeys([*names, "Z"], 2), {"D": "X1 ^ X2"})
    steps = [(later, 2, [earlier], [[0, 1]] * 2) for earlier, later in itertools.pairwise(names)]
    roots = [(name, 2, [], [[0, 1]]) for name in ("X0", "Z")]
    return database.language, NetworkModel([*roots, *steps]).bound(database.language)


def test_a_network_shows_the_ancestors_of_the_claim_and_says_why():
    language, model = chain(30)
    assert list(describe_countermodel(model, language.question("D before X1")))[1:] == [
        "  X0 = random()",
        "  X1 = random(X0)",
        "  X2 = random(X1)",
        "  D = X1 xor X2",
        "  (and 28 more equations, which these do not read)",
        "The factor X2[X1=0] is in h(D) and not in h(X1).",
    ]
    assert len(list(describe_model(model))) == 31


def test_a_long_ancestry_is_cut_but_keeps_the_node_that_is_blamed():
    language, model = chain(30)
    lines = list(describe_countermodel(model, language.question("X29 _|_ X5")))
    assert {"  X29 = random(X28)", "  X5 = random(X4)"} < set(lines)
    assert len(lines) == 15 and lines[-2] == "  (and 19 more equations, 18 of them for ancestors of these)"


def test_a_listed_model_of_many_variables_shows_those_of_the_claim():
    database = ff.Database({"X": 2, "b1": 2}, {f"c{i}": "X" for i in range(9)}, nonconstant=["X"])
    lines = str(ff.ask(database, "c3 before X")).splitlines()
    assert lines[2].split() == ["bb1", "|", "c3", "X"]
    assert lines[-2] == "  (and 9 variables that the claim does not mention)"
