"""Bayesian networks by their definitions: the whole joint, and paths one at a time."""

import itertools
import math
import random
from fractions import Fraction

from factored import BayesianNetwork


def joint(network, do=None):
    """Yield each assignment to all nodes with its probability, by the truncated product."""
    do, domains, parents = do or {}, network.domains, network.parents
    tables = {node: network.table(node) for node in domains if node not in do}
    for values in itertools.product(*([do[node]] if node in do else domains[node] for node in domains)):
        world = dict(zip(domains, values, strict=True))
        cells = {node: tuple(domains[n].index(world[n]) for n in (*parents[node], node)) for node in tables}
        yield world, math.prod((tables[node][cell] for node, cell in cells.items()), start=Fraction(1))


def distribution(network, nodes, given=None, do=None):
    """Return the probabilities of the nodes' joint values, last fastest, or None on impossible evidence."""
    totals = dict.fromkeys(itertools.product(*(network.domains[node] for node in nodes)), 0)
    for world, chance in joint(network, do):
        if all(world[node] == value for node, value in (given or {}).items()):
            totals[tuple(world[node] for node in nodes)] += chance
    mass = sum(totals.values())
    return [total / mass for total in totals.values()] if mass else None


def random_network(seed, sizes, *, largest=4, density=0.6):
    """Return an exact network, with zeros in its tables, whose nodes are not in causal order."""
    rng = random.Random(seed)
    order = rng.sample(list(sizes), len(sizes))
    parents = {node: [p for p in order[:i] if rng.random() < density] for i, node in enumerate(order)}

    def row(size):
        weights = [rng.randint(0, largest) for _ in range(size)]
        weights[rng.randrange(size)] += 1
        return weights

    tables = {n: [row(sizes[n]) for _ in range(math.prod(sizes[p] for p in parents[n]))] for n in sizes}
    return BayesianNetwork(sizes, parents=parents, tables=tables, normalize=True)


def dags(size):
    """Yield the edges of one DAG on 0..size-1 from each class of relabellings."""
    slots, seen = list(itertools.combinations(range(size), 2)), set()
    for chosen in itertools.product([False, True], repeat=len(slots)):
        edges = list(itertools.compress(slots, chosen))
        if frozenset(edges) not in seen:
            seen |= {frozenset((p[a], p[b]) for a, b in edges) for p in itertools.permutations(range(size))}
            yield edges


def descendants(edges, node):
    return {d for parent, child in edges if parent == node for d in {child} | descendants(edges, child)}


def d_separated(edges, xs, ys, given):
    """Return whether `given` blocks every path from a node of `xs` to one of `ys`."""

    def is_open(before, node, after):
        if (before, node) in edges and (after, node) in edges:
            return bool(({node} | descendants(edges, node)) & set(given))
        return node not in given

    def connects(path):
        if path[-1] in ys:
            return True
        steps = [b for edge in edges for a, b in (edge, edge[::-1]) if a == path[-1] and b not in path]
        return any(connects([*path, b]) for b in steps if len(path) < 2 or is_open(*path[-2:], b))

    return not any(connects([x]) for x in xs)
