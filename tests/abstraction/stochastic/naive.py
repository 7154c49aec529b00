"""Abstraction error by its definition: whole joints, dense matrices and every pair of sets."""

import itertools
import math
import random

import numpy as np
from scipy import optimize, special

from factored.abstraction.stochastic import Abstraction
from tests.causal.networks.naive import distribution, random_network

MEASURES = ["IC", "IIL", "ISIL", "ISC"]


def settings(network, nodes):
    values = itertools.product(*(network.domains[node] for node in nodes))
    return [dict(zip(nodes, row, strict=True)) for row in values]


def all_pairs(nodes):
    for roles in itertools.product("xy-", repeat=len(nodes)):
        if "y" in roles:
            yield tuple(
                [n for n, role in zip(nodes, roles, strict=True) if role == wanted] for wanted in "xy"
            )


def low_nodes(abstraction, nodes):
    return [member for node in nodes for member in abstraction.alignment[node]]


def image(abstraction, nodes, setting):
    keys = {node: tuple(setting[member] for member in abstraction.alignment[node]) for node in nodes}
    return {node: abstraction.alpha[node][key if len(key) > 1 else key[0]] for node, key in keys.items()}


def alpha_matrix(abstraction, nodes):
    images = [image(abstraction, nodes, s) for s in settings(abstraction.low, low_nodes(abstraction, nodes))]
    return np.array(
        [[float(found == high) for found in images] for high in settings(abstraction.high, nodes)]
    )


def mechanism(network, causes, effects):
    return np.array(
        [distribution(network, effects, do=do) for do in settings(network, causes)], dtype=float
    ).T


def sides(abstraction, causes, effects):
    """Return, for each measure, the two matrices that it compares, with a column for each intervention."""
    mu = mechanism(abstraction.low, low_nodes(abstraction, causes), low_nodes(abstraction, effects))
    nu = mechanism(abstraction.high, causes, effects)
    x, y = alpha_matrix(abstraction, causes), alpha_matrix(abstraction, effects)
    x_plus, y_plus = (np.linalg.pinv(matrix).round(14) for matrix in (x, y))
    return {
        "IC": (y @ mu, nu @ x),
        "IIL": (mu, y_plus @ nu @ x),
        "ISIL": (nu, y @ mu @ x_plus),
        "ISC": (y_plus @ nu, mu @ x_plus),
    }


def kl(p, q):
    return special.rel_entr(p, q).sum()


def jensen_shannon(p, q):
    return math.sqrt(max(kl(p, (p + q) / 2) + kl(q, (p + q) / 2), 0) / 2)


def total_variation(p, q):
    return np.abs(p - q).sum() / 2


def transport(p, q, costs):
    """Return the cost of the cheapest coupling."""
    margins = np.vstack([np.kron(np.eye(len(p)), np.ones(len(p))), np.kron(np.ones(len(p)), np.eye(len(p)))])
    return optimize.linprog(np.ravel(costs), A_eq=margins, b_eq=np.concatenate([p, q])).fun


def worst(all_sides, measure, distance):
    return max(distance(p, q) for by in all_sides for p, q in zip(*(m.T for m in by[measure]), strict=True))


def onto(length, size):
    return [row for row in itertools.product(range(size), repeat=length) if len(set(row)) == size]


def keys_of(network, members):
    joint = itertools.product(*(network.domains[member] for member in members))
    return [values if len(members) > 1 else values[0] for values in joint]


def random_abstraction(seed, low, count, *, prefix="H", largest=4):
    """Return a random abstraction of `low` by `count` nodes, which may merge nodes and leave some out."""
    rng = random.Random(seed)
    members = rng.sample(low.nodes, rng.randint(count, len(low.nodes)))
    alignment = {f"{prefix}{i}": members[i::count] for i in range(count)}
    sizes, alpha = {}, {}
    for node, cluster in alignment.items():
        keys = keys_of(low, cluster)
        size = sizes[node] = rng.randint(min(2, len(keys)), min(3, len(keys)))
        images = [*range(size), *(rng.randrange(size) for _ in keys[size:])]
        alpha[node] = dict(zip(keys, rng.sample(images, len(images)), strict=True))
    return Abstraction(
        low, random_network(seed + 1, sizes, largest=largest), alignment=alignment, alpha=alpha
    )
