"""Narrowing the rows of a network until no outcome occurs that ``where`` excludes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factored.databases.networks.node import NetworkNode
from factored.databases.outcomes import Variable
from factored.lattice.ground import Mask
from factored.sets.probability.tables import check_size

__all__ = ["confined"]


class _Constraint(NamedTuple):
    names: tuple[str, ...]
    allowed: Mask

    def on(self, names: Sequence[str]) -> Mask:
        """Return the table with an axis for each of some names, which include its own."""
        axes = [self.names.index(name) for name in names if name in self.names]
        shape = [self.allowed.shape[self.names.index(name)] if name in self.names else 1 for name in names]
        return self.allowed.transpose(axes).reshape(shape)


def confined(nodes: Sequence[NetworkNode], filters: Sequence[Variable]) -> list[NetworkNode]:
    """Return the nodes with rows that meet the filters, if that can be done from the last node back.

    A node keeps the values that are allowed whatever the nodes that it does not read may be. Where none is,
    the duty passes to the nodes before it, as in adaptive consistency (Dechter and Pearl 1987).
    """
    sizes = {node.name: node.size for node in nodes}
    waiting = [_Constraint(test.scope, np.asarray(test.table, dtype=np.bool_)) for test in filters]
    found = []
    for node in reversed(nodes):
        own = [constraint for constraint in waiting if node.name in constraint.names]
        if not own:
            found.append(node)
            continue
        waiting = [constraint for constraint in waiting if node.name not in constraint.names]
        family = (*node.parents, node.name)
        unread = tuple(dict.fromkeys(name for names, _ in own for name in names if name not in family))
        check_size("`where`", shape := [sizes[name] for name in (*unread, *family)])
        allowed = np.ones(shape, dtype=np.bool_)
        for constraint in own:
            allowed &= constraint.on((*unread, *family))
        allowed = allowed.reshape(-1, *node.allowed.shape)
        # Of each row's values, those that suit the most joint values of the unread nodes.
        suits = np.where(node.allowed, allowed.sum(axis=0), -1)
        kept = suits == suits.max(axis=1, keepdims=True)
        is_safe = (allowed | ~kept).all(axis=2)
        if not is_safe.any():
            kept = np.arange(node.size) == suits.argmax(axis=1)[:, None]
            is_safe = (allowed | ~kept).all(axis=2)
        if not is_safe.all():
            waiting.append(_Constraint((*unread, *node.parents), is_safe.reshape(shape[:-1])))
        rows = tuple(tuple(np.flatnonzero(row).tolist()) for row in kept)
        found.append(NetworkNode(node.name, node.size, node.parents, rows))
    return found[::-1]
