"""An abstraction (R, a, alpha) from one Bayesian network to another."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from factored.abstraction.stochastic.clusters import (
    Alignment,
    AlphaMap,
    Cluster,
    check_network,
    images_of,
    labels_of,
    read_clusters,
    read_maps,
)
from factored.base.errors import InputError, located
from factored.base.html import Displayable, Parts
from factored.base.text import counted
from factored.causal.networks.marginal import outcomes, shown
from factored.causal.networks.network import BayesianNetwork, node_domains
from factored.lattice.ground import Indices
from factored.lattice.partition import Partition
from factored.sets.probability.tables import check_size

__all__ = ["Abstraction", "abstraction_of", "product_map"]

MAX_VALUES_SHOWN = 16


class Abstraction(Displayable):
    """An abstraction (R, a, alpha) of a low Bayesian network by a high one.

    R is a set of relevant low nodes, a maps R onto the high nodes, and for each high node, alpha maps the
    joint values of its low nodes onto its own values.

    Parameters
    ----------
    low, high
        The two networks.
    alignment
        For each high node, the low node or the list of low nodes that it stands for; this gives R and a.
        A high node that is left out stands for the low node of its name.
    alpha
        For each high node, a mapping from low values (tuples, in the alignment's order, for several nodes),
        a function of the low nodes, or a `Partition` whose blocks are the high values. A high node that
        is left out has the identity.

    Raises
    ------
    InputError
        With the place, if a name or a value is unknown, a low node is aligned twice, or a map of values is
        not total or not surjective.

    Examples
    --------
    >>> low = BayesianNetwork({"a": 2, "b": 2}, tables={"a": [0.5, 0.5], "b": [0.5, 0.5]})
    >>> high = BayesianNetwork({"any": ["no", "yes"]}, tables={"any": [0.25, 0.75]})
    >>> either = {"any": lambda a, b: "yes" if a or b else "no"}
    >>> print(Abstraction(low, high, alignment={"any": ["a", "b"]}, alpha=either))
    any stands for a, b: {(0, 0)} -> no; {(0, 1), (1, 0), (1, 1)} -> yes
    """

    __slots__ = ("clusters", "high", "labels", "low")
    low: BayesianNetwork
    high: BayesianNetwork
    clusters: Mapping[Any, Cluster]
    labels: Mapping[Any, Indices]  # The position of each joint low value's image, last low node fastest.

    def __init__(
        self,
        low: BayesianNetwork,
        high: BayesianNetwork,
        *,
        alignment: Alignment | None = None,
        alpha: Mapping[Any, AlphaMap] | None = None,
    ) -> None:
        check_network("low", low)
        check_network("high", high)
        self.low, self.high = low, high
        self.clusters = read_clusters(low, high.nodes, alignment)
        maps = read_maps("alpha", alpha, high.nodes)
        self.labels = {}
        for node, domain in node_domains(high, list(high.nodes)).items():
            with located(
                f"alpha for {node!r}" + ("" if node in maps else " (the identity, as none is given)")
            ):
                self.labels[node] = labels_of(node, images_of(self.clusters[node], maps.get(node)), domain)

    @property
    def relevant(self) -> frozenset[Any]:
        """R: the low nodes that some high node stands for."""
        return frozenset(self.node_map)

    @property
    def node_map(self) -> dict[Any, Any]:
        """a: the high node of each relevant low node."""
        return {member: node for node, cluster in self.clusters.items() for member in cluster}

    @property
    def alignment(self) -> dict[Any, list[Any]]:
        """The low nodes of each high node."""
        return {node: list(cluster) for node, cluster in self.clusters.items()}

    @property
    def alpha(self) -> dict[Any, dict[Any, Any]]:
        """For each high node, the high value of each low value."""
        return {
            node: {key: values[label] for key, label in zip(self._keys(node), self.labels[node], strict=True)}
            for node, values in self.high.domains.items()
        }

    @property
    def partitions(self) -> dict[Any, Partition]:
        """For each high node, the partition of the low values that its alpha cannot tell apart."""
        return {node: Partition.from_labels(self.labels[node], self._keys(node)) for node in self.clusters}

    def then(self, following: "Abstraction", /) -> "Abstraction":
        """Return the composite with an abstraction of this one's high model. See `composed_error`."""
        if not isinstance(following, Abstraction) or following.low != self.high:
            raise InputError("to compose, the second must be an Abstraction of the first one's high model")
        clusters, labels = {}, {}
        for node, middle in following.clusters.items():
            clusters[node] = {member: domain for m in middle for member, domain in self.clusters[m].items()}
            check_size(f"the map of values of {node!r}", [len(domain) for domain in clusters[node].values()])
            inner = product_map([(self.labels[m][None], len(domain)) for m, domain in middle.items()])
            labels[node] = following.labels[node][inner[0]]
        return abstraction_of(self.low, following.high, clusters, labels)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Abstraction):
            return NotImplemented
        mine, theirs = ((a.low, a.high, a.alignment, a.alpha) for a in (self, other))
        return mine == theirs

    def __hash__(self) -> int:
        return hash(frozenset(self.node_map.items()))

    def __repr__(self) -> str:
        high = counted(len(self.clusters), "high node")
        return (
            f"<Abstraction of {len(self.relevant)} of {counted(len(self.low.nodes), 'low node')} by {high}>"
        )

    def _parts(self) -> Parts:
        for node, images in self.alpha.items():
            yield f"{node} stands for {', '.join(map(str, self.clusters[node]))}: {_described(images)}"

    def _keys(self, node: Any) -> list[Any]:
        return list(outcomes(self.clusters[node].values()))


def abstraction_of(
    low: BayesianNetwork,
    high: BayesianNetwork,
    clusters: Mapping[Any, Cluster],
    labels: Mapping[Any, Indices],
) -> Abstraction:
    """Return the abstraction with parts that are known to be valid. They are not checked."""
    built = object.__new__(Abstraction)
    built.low, built.high, built.clusters, built.labels = low, high, clusters, labels
    return built


def product_map(maps: list[tuple[Indices, int]]) -> Indices:
    """Return the product of maps, each a batch of label rows with its number of labels, last map fastest."""
    joint = np.zeros((1, 1), dtype=np.intp)
    for labels, count in maps:
        grid = joint[:, :, None] * count + labels[:, None, :]
        joint = grid.reshape(len(grid), math.prod(grid.shape[1:]))
    return joint


def _described(images: Mapping[Any, Any]) -> str:
    if all(key == image for key, image in images.items()):
        return "the same values"
    fibres: dict[Any, list[str]] = {}
    for key, image in images.items():
        fibres.setdefault(image, []).append(shown(key))
    if len(images) > MAX_VALUES_SHOWN:
        return f"{counted(len(images), 'value')} onto {len(fibres):,}"
    return "; ".join(f"{{{', '.join(keys)}}} -> {shown(image)}" for image, keys in fibres.items())
