"""Fresh random databases, each read off a random model."""

import itertools
import random
import re
from collections.abc import Sequence

import numpy as np

import factored as ff
from factored.databases.networks.model import NetworkModel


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


def wide_database(
    seed: int, *, variables: int, kinds: Sequence[str], values: int = 2, share: float = 1.0
) -> tuple[ff.Database, NetworkModel]:
    """Return some true statements about a random network, and that network.

    Each node has up to three parents among the twelve before it, and one of the `kinds`: "free", "sum" (of
    its parents and a noise, which is named) or "gate" (1 at one joint value of its parents). With sums alone
    the rules say that the noises are orthogonal and vary. Otherwise they say, of a `share` of the pairs,
    whether they are orthogonal outright and given the later one's parents, and speak of differences along
    edges too.
    """
    rng = random.Random(f"{seed} {variables} {kinds} {values} {share}")
    names = [f"X{number}" for number in rng.sample(range(variables), variables)]
    nodes, parents, derived, sources = [], {}, {}, []
    for place, name in enumerate(names):
        near = names[max(0, place - 12) : place]
        parents[name] = rng.sample(near, min(len(near), rng.choice([0, 1, 1, 2, 2, 2, 3])))
        kind = rng.choice(kinds) if parents[name] else "free"
        nodes += _mechanism(rng, name, parents[name], kind, values)
        sources.append(f"N{name[1:]}" if kind == "sum" else name)
        if kind == "sum":
            derived[sources[-1]] = f"({' - '.join([name, *parents[name]])}) % {values}"
    declared = dict.fromkeys(sorted(names), range(values))
    if set(kinds) == {"sum"}:
        pairs = [f"{a} _|_ {b}" for a, b in itertools.combinations(sources, 2)]
        return ff.Database(declared, derived, pairs, nonconstant=sources), NetworkModel(nodes)
    edges = [(parent, name) for name in names for parent in parents[name]]
    derived |= {
        f"D{a}{b}": f"({b} - {a}) % {values}" for a, b in edges if "sum" in kinds and rng.random() < 0.6
    }
    texts = [text for text in _statements(rng, parents, derived) if rng.random() < share]
    language = ff.Database(declared, derived).language
    false = {
        claim.as_rule
        for claim in NetworkModel(nodes).bound(language).violations(map(language.question, texts))
    }
    rules = ([text for text in texts if (text in false) is side] for side in (False, True))
    return ff.Database(declared, derived, *rules), NetworkModel(nodes)


def _mechanism(rng: random.Random, name: str, parents: list[str], kind: str, values: int) -> list[tuple]:
    settings = list(itertools.product(range(values), repeat=len(parents) + (kind == "sum")))
    if kind == "sum":
        noise = (f"N{name[1:]}", values, [], [range(values)])
        return [
            noise,
            (name, values, [*parents, noise[0]], [[sum(setting) % values] for setting in settings]),
        ]
    special = rng.choice(settings)
    rows = [[int(setting == special)] if kind == "gate" else range(values) for setting in settings]
    return [(name, values, parents, rows)]


def _statements(rng: random.Random, parents: dict[str, list[str]], derived: dict[str, str]) -> list[str]:
    names, triples = list(parents), []
    for earlier, later in itertools.combinations(names, 2):
        triples.append((earlier, later, [parent for parent in parents[later] if parent != earlier]))
        if earlier in parents[later] or rng.random() < 8 / len(names):
            triples += [(earlier, later, []), (earlier, later, rng.sample(names, 1))]
    for name, definition in derived.items():
        scope = re.findall(r"X\d+", definition)
        near = [*scope, *(parent for member in scope for parent in parents[member])]
        triples += [(name, name, []), (name, ", ".join(scope[1:]), [])]
        for _ in range(12):
            other = rng.choice(rng.choice([near, names, list(derived)]))
            triples.append((name, other, rng.sample(near, rng.randrange(2))))
    texts = (f"{a} _|_ {b}" + (f" | {', '.join(given)}" if given else "") for a, b, given in triples)
    return list(dict.fromkeys(texts))
