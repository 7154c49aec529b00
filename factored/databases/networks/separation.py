"""d-separation for many questions at once. Bit i of every mask belongs to question i."""

from collections.abc import Iterable, Sequence

from factored.databases.networks.functions import Formula

__all__ = ["close_under", "roll"]


def close_under(known: list[int], equations: Iterable[tuple[int, Formula]], everything: int) -> None:
    """Add to the masks of what is given all that some equations ``value = formula`` then determine."""
    implications = []
    for value, (function, arguments) in equations:
        implications.append((value, arguments))
        for axis in function.recoverable:
            implications.append((arguments[axis], (value, *arguments[:axis], *arguments[axis + 1 :])))
    changed = True
    while changed:
        changed = False
        for conclusion, premises in implications:
            mask = everything
            for premise in premises:
                mask &= known[premise]
            if mask and (wider := known[conclusion] | mask) != known[conclusion]:
                known[conclusion], changed = wider, True


def roll(
    order: Sequence[int],
    parents: Sequence[Sequence[int]],
    start: Sequence[int],
    passes: Sequence[int],
    bounces: Sequence[int],
) -> tuple[list[int], list[int]]:
    """Roll Bayes balls (Shachter 1998), and return which of them each node sends up, and which down.

    A ball enters each node of its `start` as if from a child. A node that `passes` it, which is one not
    given, sends it on to its children, and to its parents if it came from a child. A node that `bounces` it
    sends it back up if it came from a parent. The balls that a node sends down are those that are
    d-connected to it. `order` lists the nodes, parents first.
    """
    from_child = list(start)
    up, down = [0] * len(start), [0] * len(start)
    bounced, backward = [0] * len(start), order[::-1]
    while True:
        for node in backward:
            if (sent := from_child[node] & passes[node] | bounced[node]) != up[node]:
                up[node] = sent
                for parent in parents[node]:
                    from_child[parent] |= sent
        settled = True
        for node in order:
            from_parent = 0
            for parent in parents[node]:
                from_parent |= down[parent]
            down[node] = (from_child[node] | from_parent) & passes[node]
            if (back := from_parent & bounces[node]) != bounced[node]:
                bounced[node], settled = back, False
        if settled:
            return up, down
