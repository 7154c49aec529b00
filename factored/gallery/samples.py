"""Distributions with a known order in time, to draw tables from."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import unknown_name
from factored.causal.networks.network import BayesianNetwork

__all__ = ["as_counts", "noisy_copy", "random_network", "sample", "three_bits", "trial"]

_KINDS = ("table", "channel", "copy")
_REACH = 6
"""A node's parents are among so many nodes before it."""
_CHANCES_OF_PARENTS = (1 / 7, 4 / 7, 2 / 7)
"""Of having none, one and two."""


def noisy_copy(bias: Any, noise: Any) -> NDArray[Any]:
    """Return P(X, Y) where Y = X xor noise, from the chances that X and the noise are 1. X is before Y.

    Examples
    --------
    >>> noisy_copy(0.25, 0.5).tolist()
    [[0.375, 0.375], [0.125, 0.125]]
    """
    return np.array([[(1 - bias) * (1 - noise), (1 - bias) * noise], [bias * noise, bias * (1 - noise)]])


def three_bits(bias: Any, noise: Any, weights: Any) -> NDArray[Any]:
    """Return P(X, Y, Z) in the paper's model of Example 2. X is before Y, and Y before Z.

    X and Y are as in `noisy_copy`. Z is 0, 1 or a copy of Y, with the chances in `weights`.
    """
    zero, one, copy = weights
    chances: NDArray[Any] = noisy_copy(bias, noise)[:, :, None] * [[zero + copy, one], [zero, one + copy]]
    return chances


def as_counts(chances: NDArray[Any], rows: int, *, seed: Any = None, names: str = "XYZ") -> dict[str, Any]:
    """Return a random table of so many rows, with a column for each axis of `chances` and counts in n."""
    counts = np.random.default_rng(seed).multinomial(rows, chances.ravel())
    return dict(zip(names, np.indices(chances.shape).reshape(chances.ndim, -1), strict=False)) | {"n": counts}


def trial(arms: int, outcomes: int, *, seed: Any = None) -> NDArray[Any]:
    """Return P(X, Y) in a random trial: the treatment X has equal chances, and shifts Y a little."""
    generator = np.random.default_rng(seed)
    usual, extreme = generator.dirichlet([4] * outcomes), generator.dirichlet([1] * outcomes, arms)
    chances: NDArray[Any] = (usual + generator.uniform(0.05, 0.3) * (extreme - usual)) / arms
    return chances


def random_network(nodes: int, values: int, kinds: Sequence[str], *, seed: Any = None) -> BayesianNetwork:
    """Return a sparse network on X0, X1, ..., each node of which has one of some kinds.

    A ``"table"`` has any rows. Each row of a ``"channel"`` permutes one vector. A ``"copy"`` has one parent,
    whose value gets through, renamed, with a fixed chance. The names say nothing of the order.

    Examples
    --------
    >>> random_network(3, 4, ["copy"], seed=0).parents
    {'X2': (), 'X0': ('X2',), 'X1': ('X0',)}
    """
    if unknown := [kind for kind in kinds if kind not in _KINDS]:
        raise unknown_name("kind", unknown[0], _KINDS)
    generator = np.random.default_rng(seed)
    names = [f"X{number}" for number in generator.permutation(nodes)]
    parents, tables = {}, {}
    for position, name in enumerate(names):
        kind, recent = str(generator.choice(kinds)), names[max(0, position - _REACH) : position]
        count = min(position, 1 if kind == "copy" else generator.choice(3, p=_CHANCES_OF_PARENTS))
        parents[name] = [recent[index] for index in generator.permutation(len(recent))[:count]]
        tables[name] = _random_table(kind, count, values, generator)
    return BayesianNetwork(dict.fromkeys(names, values), parents=parents, tables=tables, normalize=True)


def _random_table(kind: str, parents: int, values: int, generator: np.random.Generator) -> NDArray[Any]:
    if kind == "table" or not parents:
        return generator.dirichlet([1 if parents else 4] * values, [values] * parents)
    table = np.empty([values] * (parents + 1))
    renamings = [generator.permutation(values) for _ in range(parents)]
    fidelity, errors = generator.uniform(0.6, 0.9), generator.dirichlet([2] * (values - 1))
    for row in np.ndindex(table.shape[:-1]):
        errors = (
            generator.permutation(errors) if kind == "channel" else generator.dirichlet([2] * (values - 1))
        )
        likeliest = sum(renaming[value] for renaming, value in zip(renamings, row, strict=True)) % values
        table[row] = np.insert(errors * (1 - fidelity), likeliest, fidelity)
    return table


def sample(network: BayesianNetwork, rows: int, *, seed: Any = None) -> dict[Any, NDArray[Any]]:
    """Return random rows of a network, as a column for each node. A value is given by its position."""
    generator, parents = np.random.default_rng(seed), network.parents
    columns: dict[Any, NDArray[Any]] = {}
    for node in TopologicalSorter(parents).static_order():
        bounds = network.table(node).astype(float).cumsum(axis=-1)[..., :-1]
        passed = generator.random((rows, 1)) > bounds[tuple(columns[parent] for parent in parents[node])]
        columns[node] = passed.sum(axis=1, dtype=np.min_scalar_type(bounds.shape[-1]))
    return columns
