"""Databases that are true of a known model, so that each verdict can be checked against it."""

import itertools
import random

import factored as ff
from factored.databases.networks.model import NetworkModel


def random_network(rng, count, size, kinds):
    """Return nodes of the kinds "free", "sum", "gate" and "confounded", and the noises of the sums."""
    nodes, noises, names = [], {}, [f"X{number}" for number in rng.sample(range(count), count)]
    causes = [(f"U{number}", size, [], [range(size)]) for number in range(2)]
    for place, name in enumerate(names):
        parents = rng.sample(names[max(0, place - 5) : place], min(place, rng.choice([0, 1, 1, 2, 2])))
        kind = rng.choice(kinds) if parents else "free"
        if kind == "sum":
            noises[f"N{name}"] = f"({' - '.join([name, *parents])}) % {size}"
            nodes.append((f"N{name}", size, [], [range(size)]))
        parents += {"sum": [f"N{name}"], "confounded": [rng.choice(causes)[0]]}.get(kind, [])
        settings = list(itertools.product(range(size), repeat=len(parents)))
        rows = {"sum": [[sum(s) % size] for s in settings], "gate": [[min(s, default=0)] for s in settings]}
        nodes.append((name, size, parents, rows.get(kind, [range(size)] * len(settings))))
    return NetworkModel(causes + nodes), noises


def wide_database(seed, count, *, size=2, kinds=("free", "free", "sum", "gate", "confounded"), share=1.0):
    """Return some statements that are true of a random network, and the network bound to their variables."""
    rng = random.Random(seed)
    model, derived = random_network(rng, count, size, kinds)
    parents = {
        node.name: [p for p in node.parents if p[0] == "X"] for node in model.nodes if node.name[0] == "X"
    }
    edges = [(parent, name) for name in parents for parent in parents[name]]
    derived |= {
        f"D{a}{b}": f"({b} - {a}) % {size}" for a, b in edges if "sum" in kinds and rng.random() < 0.4
    }
    empty = ff.Database(dict.fromkeys(sorted(parents), range(size)), derived)
    triples = [(a, b, given) for a, b in itertools.combinations(parents, 2) for given in ([], parents[b])]
    for name in [*empty.names] * 4:
        triples.append((name, rng.choice(empty.names), rng.sample(sorted(parents), rng.randrange(2))))
    triples += [(f"N{name}", ", ".join(parents[name]), []) for name in parents if f"N{name}" in derived]
    texts = (
        f"{a} _|_ {b} | {', '.join(given)}".rstrip(" |") for a, b, given in triples if rng.random() < share
    )
    claims, source = list(map(empty.language.question, texts)), model.bound(empty.language)
    false = set(source.violations(claims))
    return empty.with_rules(f"not {claim}" if claim in false else claim for claim in claims), source
