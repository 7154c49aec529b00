"""What an error ranges over: pairs of sets of high nodes, and interventions on the first of each pair."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from factored.abstraction.stochastic.clusters import Cluster
from factored.base.errors import InputError, LimitError, located
from factored.causal.graphs import Nodes
from factored.causal.networks.network import BayesianNetwork, NodeSetting, node_domains
from factored.causal.networks.tables import position_of

__all__ = ["CommutingDiagram", "Pairs", "cells_in", "diagrams_in_scope", "members"]

Pairs: TypeAlias = Iterable[tuple[Nodes, Nodes]]
_Picks: TypeAlias = dict[tuple[Any, ...], set[int]]

MAX_PAIRS = 200_000
MAX_CELLS_A_PAIR = 2**24
MAX_CELLS_IN_ALL = 2**32
_ADVICE = "pick some with pairs="


@dataclass(frozen=True)
class CommutingDiagram:
    """High nodes that are set and high nodes that are observed, with the interventions that count.

    An intervention is the number of a joint value of the causes, or of their low nodes. None means all.
    """

    causes: tuple[Any, ...]
    effects: tuple[Any, ...]
    high_picks: tuple[int, ...] | None = None
    low_picks: tuple[int, ...] | None = None


def members(clusters: Mapping[Any, Cluster], nodes: Iterable[Any]) -> Cluster:
    """Return the low nodes of several high nodes, in order."""
    return {member: domain for node in nodes for member, domain in clusters[node].items()}


def cells_in(diagram: CommutingDiagram, clusters: Mapping[Any, Cluster]) -> int:
    """Return the size of the low model's kernel."""
    return math.prod(map(len, members(clusters, diagram.causes + diagram.effects).values()))


def diagrams_in_scope(
    low: BayesianNetwork,
    high: BayesianNetwork,
    clusters: Mapping[Any, Cluster],
    pairs: Pairs | None,
    interventions: Iterable[NodeSetting] | None,
    low_interventions: Iterable[NodeSetting] | None,
    *,
    monotone: bool,
) -> list[CommutingDiagram]:
    """Return the diagrams that decide the worst case.

    Under a monotone distance, the worst effects for given causes are all the other nodes together.
    """
    if interventions is not None and low_interventions is not None:
        raise InputError("give interventions or low_interventions, not both")
    picks = None
    if interventions is not None:
        with located("interventions"):
            picks = _read_picks(
                high, {node: node_domains(high, [node]) for node in high.nodes}, interventions
            )
    if low_interventions is not None:
        with located("low_interventions"):
            picks = _read_picks(low, clusters, low_interventions)
    if pairs is None:
        chosen = _all_pairs(high.nodes, picks, monotone)
    else:
        with located("pairs"):
            chosen = list(dict.fromkeys(_read_pair(high, pair) for pair in _listed(pairs, "pairs")))
    if picks is None:
        diagrams = [CommutingDiagram(*pair) for pair in chosen]
    else:
        used = dict.fromkeys(causes for causes, _ in chosen)
        for causes in (*picks, *used):
            if causes not in used:
                raise InputError(f"an intervention sets {list(causes)}, but no pair has those as its causes")
            if causes not in picks:
                raise InputError(f"a pair has the causes {list(causes)}, but no intervention sets just those")
        picked = [(pair, tuple(sorted(picks[pair[0]]))) for pair in chosen]
        if low_interventions is None:
            diagrams = [CommutingDiagram(*pair, high_picks=numbers) for pair, numbers in picked]
        else:
            diagrams = [CommutingDiagram(*pair, low_picks=numbers) for pair, numbers in picked]
    _check_work(diagrams, clusters)
    return diagrams


def _listed(given: Iterable[Any], what: str) -> list[Any]:
    listed = [] if isinstance(given, str | Mapping) or not isinstance(given, Iterable) else list(given)
    if not listed:
        raise InputError(f"expected a list of one or more {what}, not {given!r}")
    return listed


def _read_pair(high: BayesianNetwork, pair: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"a pair is (causes, effects), not {pair!r}")
    causes, effects = (node_domains(high, nodes) for nodes in pair)
    if not effects:
        raise InputError(f"{pair!r} has no effect to observe")
    for node in effects:
        if node in causes:
            raise InputError(f"{node!r} cannot be both a cause and an effect")
    return tuple(n for n in high.nodes if n in causes), tuple(n for n in high.nodes if n in effects)


def _read_picks(
    network: BayesianNetwork, clusters: Mapping[Any, Cluster], given: Iterable[NodeSetting]
) -> _Picks:
    picks: _Picks = {}
    for assignment in _listed(given, "mappings from nodes to values"):
        if not isinstance(assignment, Mapping):
            raise InputError(f"an intervention is a mapping from nodes to values, not {assignment!r}")
        assigned = node_domains(network, list(assignment))
        causes = tuple(node for node, cluster in clusters.items() if not assigned.keys().isdisjoint(cluster))
        domains = members(clusters, causes)
        for node in (*assigned, *domains):
            if node not in domains:
                raise InputError(f"no high node stands for {node!r}")
            if node not in assigned:
                raise InputError(f"{assignment} must also set {node!r}, which the same high node stands for")
        if len(causes) == len(clusters):
            raise InputError(f"{assignment} leaves no high node to observe")
        number = 0
        for node, domain in domains.items():
            number = number * len(domain) + position_of(node, assignment[node], domain)
        picks.setdefault(causes, set()).add(number)
    return picks


def _all_pairs(
    nodes: Sequence[Any], picks: _Picks | None, monotone: bool
) -> list[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    def subsets(pool: Sequence[Any], sizes: range) -> Iterable[tuple[Any, ...]]:
        return (chosen for size in sizes for chosen in itertools.combinations(pool, size))

    def pairs() -> Iterable[tuple[tuple[Any, ...], tuple[Any, ...]]]:
        for causes in subsets(nodes, range(len(nodes))) if picks is None else picks:
            rest = tuple(node for node in nodes if node not in causes)
            yield from ((causes, e) for e in ([rest] if monotone else subsets(rest, range(1, len(rest) + 1))))

    too_many = picks is None and len(nodes) > math.log(MAX_PAIRS, 2 if monotone else 3)
    if too_many or len(listed := list(itertools.islice(pairs(), MAX_PAIRS + 1))) > MAX_PAIRS:
        raise LimitError(f"{len(nodes)} high nodes make more than {MAX_PAIRS:,} pairs of sets; {_ADVICE}")
    return listed


def _check_work(diagrams: Sequence[CommutingDiagram], clusters: Mapping[Any, Cluster]) -> None:
    total = 0
    for diagram in diagrams:
        total += (cells := cells_in(diagram, clusters))
        if cells > MAX_CELLS_A_PAIR:
            raise LimitError(
                f"the low nodes of {[*diagram.causes, *diagram.effects]} have about 2^{math.log2(cells):.0f} "
                f"joint values, and the limit is {MAX_CELLS_A_PAIR:,}; pick smaller sets with pairs="
            )
        if total > MAX_CELLS_IN_ALL:
            raise LimitError(f"all the pairs of sets have more than {MAX_CELLS_IN_ALL:,} cells; {_ADVICE}")
