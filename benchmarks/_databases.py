"""Fresh random databases, each read off a random model."""

import itertools
import random

import numpy as np

import factored as ff


def random_database(
    seed: int, *, variables: int, values: int = 2, rules: int = 50
) -> tuple[ff.Database, ff.Model]:
    """Return some true statements about a random model, and that model.

    The named variables are `variables` columns and all their pairwise differences modulo `values` (for bits,
    their XORs). A statement relates one or two of them to another, given at most two.
    """
    rng = random.Random(f"{seed} {variables} {values} {rules}")
    names = [chr(ord("A") + i) for i in range(variables)]
    derived = {f"{a}{b}": f"({b} - {a}) % {values}" for a, b in itertools.combinations(names, 2)}
    empty = ff.Database(dict.fromkeys(names, range(values)), derived)
    model = _random_model(rng, variables, values)
    on_grid, statements = model.on_grid(empty.language), {}
    for _ in range(20 * rules):
        left = rng.sample(empty.names, 1 if rng.random() < 0.9 else 2)
        given = rng.sample(names if rng.random() < 0.7 else empty.names, rng.choice([0, 1, 1, 2]))
        text = f"{', '.join(sorted(left))} _|_ {rng.choice(empty.names)}"
        text += f" | {', '.join(sorted(given))}" if given else ""
        claim = empty.language.question(text)
        if empty.language.whole.listed(claim).clauses:
            statements[text] = on_grid.satisfies(claim)
        if len(statements) == rules:
            break
    true, false = ([text for text, holds in statements.items() if holds is side] for side in (True, False))
    return ff.Database(dict.fromkeys(names, range(values)), derived, true, false), model


def _random_model(rng: random.Random, variables: int, values: int) -> ff.Model:
    """Each variable is noise, a sum with earlier ones, a noisy copy of one, or any function of these."""
    kinds = ["noise", *(rng.choice(["noise", "sum", "sum", "copy", "table"]) for _ in range(variables - 1))]
    sizes = [values + (kind == "copy") for kind in kinds]
    columns: list[np.ndarray] = []
    for kind, noise in zip(kinds, np.indices(sizes).reshape(variables, -1), strict=True):
        parents = rng.sample(columns, min(len(columns), rng.choice([1, 1, 2])))
        if kind == "noise":
            column = noise
        elif kind == "sum":
            column = (noise + sum(parents)) % values
        elif kind == "copy":
            column = np.where(noise < values, noise, parents[0])
        else:
            table = np.array([rng.randrange(values) for _ in range(values ** (len(parents) + 1))])
            column = table.reshape([values] * (len(parents) + 1))[(noise, *parents)]
        columns.append(column)
    rng.shuffle(columns)
    return ff.Model(ff.FactoredSet.product(sizes), list(zip(*(c.tolist() for c in columns), strict=True)))
