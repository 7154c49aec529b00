"""Making a countermodel as plain as its claim allows, for people to read."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

from factored.base.claim import Claim
from factored.base.errors import InputError
from factored.databases.model import GridModel
from factored.databases.networks.checklist import Checklist
from factored.databases.networks.model import BoundNetwork, NetworkModel
from factored.databases.networks.node import NetworkNode, with_ancestors
from factored.inference.search import costs
from factored.inference.search.listed.without_solver import shrunk

__all__ = ["plainest"]


def plainest(
    model: GridModel | BoundNetwork, rules: Sequence[Claim], claim: Claim
) -> GridModel | BoundNetwork:
    """Return a model of the rules in which the claim is still false, with little to spare.

    The search packs the refutations of many claims into one network. Here, as many nodes as can be lose their
    hidden parents and their forced rows, so that what is left serves this claim.
    """
    if isinstance(model, GridModel):
        return shrunk(model, lambda m: not m.satisfies(claim) and all(map(m.satisfies, rules)))
    language, checklist = model.language, Checklist(model.language, rules)
    kept = {*language.space.domains, *language.names}
    best, checks = model, 0

    def keeps(nodes: list[NetworkNode]) -> bool:
        nonlocal best, checks
        checks += 1
        with suppress(InputError):
            candidate = NetworkModel(with_ancestors(nodes, language.space.domains)).bound(
                language, seed=checks
            )
            if not candidate.satisfies(claim) and not candidate.violations(checklist):
                best = candidate
                return True
        return False

    shown = {node.name for node in with_ancestors(model.network.nodes, language.scope_of(claim))}
    for step in (_absorbing, _filling):
        names = [node.name for node in best.network.nodes if node.name in kept]
        groups = [[name for name in names if (name in shown) is is_shown] for is_shown in (True, False)]
        limit = checks + costs.CHECKS_TO_SHRINK
        while groups and checks < limit:
            group = groups.pop()
            nodes, changed = _applied(step, best.network.nodes, group, kept)
            if changed and not keeps(nodes) and len(changed) > 1:
                groups += [changed[len(changed) // 2 :], changed[: len(changed) // 2]]
    if math.prod(best.network.sizes) <= costs.MOST_POINTS_TO_SHRINK and language.is_listable:
        return plainest(best.network.to_model().on_grid(language), rules, claim)
    return best


def _applied(
    step: Callable[[dict[str, NetworkNode], str, set[str]], bool],
    nodes: Sequence[NetworkNode],
    names: list[str],
    kept: set[str],
) -> tuple[list[NetworkNode], list[str]]:
    """Return the nodes after a step on each of some names, and the names for which it did something."""
    by_name = {node.name: node for node in nodes}
    changed = [name for name in names if name in by_name and step(by_name, name, kept)]
    return list(by_name.values()), changed


def _absorbing(nodes: dict[str, NetworkNode], name: str, kept: set[str]) -> bool:
    """Put a node in the place of its hidden parents, and of the hidden nodes that read only those."""
    if nodes[name].is_free:
        return False
    hidden = {parent for parent in nodes[name].parents if parent not in kept}
    hidden -= {cause for parent in hidden for cause in nodes[parent].parents}
    inputs = {parent for member in (name, *hidden) for parent in nodes[member].parents}
    hidden |= {
        n.name for n in nodes.values() if n.name not in kept and n.parents and hidden >= set(n.parents)
    }
    others = [node for node in nodes.values() if node.name != name and node.name not in hidden]
    readers = [node for node in others if not hidden.isdisjoint(node.parents)]
    # A hidden parent that an earlier node reads is a common cause, and stays.
    order = list(nodes)
    if not hidden or any(order.index(reader.name) < order.index(name) for reader in readers):
        return False
    new = [
        _free(nodes, name, inputs - hidden),
        *(_free(nodes, r.name, {*r.parents, name} - hidden) for r in readers),
    ]
    nodes.update({node.name: node for node in new})
    for member in hidden:
        del nodes[member]
    return True


def _filling(nodes: dict[str, NetworkNode], name: str, kept: set[str]) -> bool:
    """Give full rows to a node that has factors."""
    if nodes[name].is_free or not nodes[name].factors:
        return False
    nodes[name] = _free(nodes, name, set(nodes[name].parents))
    return True


def _free(nodes: dict[str, NetworkNode], name: str, parents: set[str]) -> NetworkNode:
    size, count = nodes[name].size, math.prod(nodes[parent].size for parent in parents)
    return NetworkNode(
        name, size, tuple(node for node in nodes if node in parents), (tuple(range(size)),) * count
    )
