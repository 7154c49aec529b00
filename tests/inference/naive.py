"""Claims and models by the definitions. A model is the sizes of its factors and each point's outcome."""

import itertools
import random
from functools import cache
from pathlib import Path

import factored as ff
from tests import naive

BITS = {"X": [0, 1], "Y": [0, 1]}
XOR = {"V": "X ^ Y"}


def known(name):
    return ff.load_database(Path(__file__).parent / "known" / f"{name}.toml")


def random_database(seed, *, orthogonal=2, not_orthogonal=2):
    """Rules about two bits, their XOR and their AND, drawn with no model in mind."""
    rng = random.Random(seed)

    def rule():
        x, y, z = rng.sample("XYVN", 3)
        return f"{x} _|_ {y}" + rng.choice(["", "", f" | {z}"])

    dependent = [rng.choice([rule(), "{0} _|_ {0}".format(rng.choice("XYV"))]) for _ in range(not_orthogonal)]
    return ff.Database(BITS, XOR | {"N": "X & Y"}, [rule() for _ in range(orthogonal)], dependent)


@cache
def _history(sizes, labels):
    """`labels` gives each point's block, or None outside the event."""
    label = dict(zip(naive.grid(sizes), labels, strict=True))
    return naive.history(len(sizes), label.get, [point for point in label if label[point] is not None])


def history(sizes, numbers, blocks, event):
    block_of = [next(i for i, block in enumerate(blocks) if block >> n & 1) for n in numbers]
    return _history(
        tuple(sizes), tuple(b if event >> n & 1 else None for b, n in zip(block_of, numbers, strict=True))
    )


def holds(database, question, sizes, numbers):
    claim = database.language.whole.listed(question)
    sides = claim.left.blocks, claim.right.blocks
    pairs = [[history(sizes, numbers, blocks, event) for blocks in sides] for event in claim.events]
    x, y = pairs[0]
    return {
        "⊥": not any(a & b for a, b in pairs),
        "not ⊥": any(a & b for a, b in pairs),
        "before": x < y,
        "weakly before": x <= y,
        "never before": not x < y,
        "same history as": x == y,
    }[claim.relation]


def is_model(database, sizes, numbers):
    return all(holds(database, rule, sizes, numbers) for rule in database.rules)


def on_grid(database, model):
    return model.factored_set.sizes, tuple(map(database.outcomes.index, model.outcomes))


def all_models(database, sizes):
    maps = itertools.product(range(len(database.outcomes)), repeat=len(naive.grid(sizes)))
    return (numbers for numbers in maps if is_model(database, sizes, numbers))


@cache
def _renamings(sizes):
    points = naive.grid(sizes)
    return [
        [points.index(tuple(values[i][point[axis]] for i, axis in enumerate(order))) for point in points]
        for order in itertools.permutations(range(len(sizes)))
        if tuple(sizes[axis] for axis in order) == sizes
        for values in itertools.product(*(itertools.permutations(range(size)) for size in sizes))
    ]


def canonical(sizes, numbers):
    return min(tuple(numbers[i] for i in renaming) for renaming in _renamings(sizes))


def is_consistent(database, rules):
    """Decide with the engine, but believe only what the checker accepts."""
    result = ff.infer(database.with_rules(rules), pairs=[], conflicts=100_000)
    assert ff.verify(result.certificate).consistent is result.consistent is not None
    return result.consistent
