"""Reading the two halves of an abstraction: which low nodes each high node stands for, and how values map."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError, located, unknown_name
from factored.causal.graphs import Nodes
from factored.causal.networks.marginal import outcomes
from factored.causal.networks.network import BayesianNetwork, node_domains
from factored.causal.networks.tables import Domain, position_of
from factored.lattice.ground import Indices
from factored.lattice.partition import Partition
from factored.sets.construction import argument_axes
from factored.sets.probability.tables import check_size

__all__ = [
    "Alignment",
    "AlphaMap",
    "Cluster",
    "check_network",
    "images_of",
    "labels_of",
    "read_clusters",
    "read_maps",
]

Alignment: TypeAlias = Mapping[Any, Nodes]
AlphaMap: TypeAlias = Mapping[Any, Hashable] | Callable[..., Hashable] | Partition
Cluster: TypeAlias = dict[Any, Domain]
"""The low nodes that one high node stands for, in order, with their values."""


def check_network(level: str, network: object) -> None:
    """Refuse a low or a high model that is no `BayesianNetwork`."""
    if not isinstance(network, BayesianNetwork):
        raise InputError(f"the {level} model must be a BayesianNetwork, not {type(network).__name__}")


def read_maps(label: str, given: Mapping[Any, Any] | None, high_nodes: Sequence[Any]) -> Mapping[Any, Any]:
    """Return an optional argument that is keyed by high nodes, naming a key that is none."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"{label} must be a mapping from high nodes, not {type(given).__name__}")
    for node in given:
        if node not in high_nodes:
            with located(label):
                raise unknown_name("high node", node, high_nodes)
    return given


def read_clusters(
    low: BayesianNetwork, high_nodes: Sequence[Any], given: Alignment | None
) -> dict[Any, Cluster]:
    """Return each high node's cluster, in the order of `high_nodes`. The default is the node of its name."""
    if not high_nodes:
        raise InputError("the high model has no node")
    alignment = read_maps("alignment", given, high_nodes)
    clusters: dict[Any, Cluster] = {}
    owners: dict[Any, Any] = {}
    for node in high_nodes:
        with located(f"the alignment of {node!r}"):
            if isinstance(members := alignment.get(node, [node]), set | frozenset) and len(members) > 1:
                raise InputError("give the low nodes as a list, since their order is that of alpha's keys")
            clusters[node] = node_domains(low, members)
            if not clusters[node]:
                raise InputError("a high node must stand for at least one low node")
            check_size("its map of values", [len(domain) for domain in clusters[node].values()])
        for member in clusters[node]:
            if owners.setdefault(member, node) != node:
                raise InputError(
                    f"the low node {member!r} is aligned with both {owners[member]!r} and {node!r}"
                )
    return clusters


def images_of(cluster: Cluster, given: AlphaMap | None) -> list[Any]:
    """Return the image of each joint value of a cluster. None is the identity."""
    joint = list(outcomes(cluster.values()))
    if given is None:
        return joint
    if isinstance(given, Partition):
        given = {element: block for block in given.blocks for element in block}
    if isinstance(given, Mapping):
        known = set(joint)
        for key in given:
            if key not in known:
                raise unknown_name(f"value of {_name(cluster)}:", key, joint)
        for key in joint:
            if key not in given:
                raise InputError(f"the value {key!r} of {_name(cluster)} has no image")
        return [given[key] for key in joint]
    if not callable(given):
        raise InputError(f"a map of values is a mapping, a function or a Partition, not {given!r}")
    axes = argument_axes(given, list(cluster))
    return [given(*(values[axis] for axis in axes)) for values in itertools.product(*cluster.values())]


def labels_of(node: Hashable, images: Iterable[Any], domain: Domain) -> Indices:
    """Return the positions of `images` among the values of a high node, all of which must be reached."""
    labels = np.array([position_of(node, image, domain) for image in images], dtype=np.intp)
    if not (reached := np.bincount(labels, minlength=len(domain))).all():
        raise InputError(f"it is not surjective: no low value maps to {list(domain)[reached.argmin()]!r}")
    return labels


def _name(cluster: Cluster) -> str:
    return repr(next(iter(cluster)) if len(cluster) == 1 else tuple(cluster))
