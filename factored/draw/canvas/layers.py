"""Laying out an acyclic graph in layers, so that no edge passes through a node (Sugiyama's method)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from factored.draw.canvas.sheet import Box, Point

__all__ = ["LayeredGraph", "layered"]

_SWEEPS = 4
_SPACE = 10
_MIN_GAP, _MAX_GAP = 38, 220


@dataclass(frozen=True)
class LayeredGraph:
    """Where each node is, and the points that each edge passes through, from left to right."""

    boxes: Mapping[Any, Box]
    routes: Sequence[Sequence[Point]]


def layered(sizes: Mapping[Any, Point], edges: Sequence[tuple[Any, Any]], corner: Point) -> LayeredGraph:
    """Place nodes of the given sizes below and to the right of `corner`, each after its parents."""
    numbers = {node: number for number, node in enumerate(sizes)}
    arcs = [(numbers[a], numbers[b]) for a, b in edges]
    extents, depths = list(sizes.values()), _depths(len(numbers), arcs)
    # An edge that skips layers gets a place in each. Those from one node share these places.
    waypoints: dict[Hashable, int] = {}
    chains = []
    for first, last in arcs:
        skipped = range(depths[first] + 1, depths[last])
        for depth in skipped:
            if waypoints.setdefault((first, depth), len(depths)) == len(depths):
                extents.append((0, 0))
                depths.append(depth)
        chains.append([first, *(waypoints[first, depth] for depth in skipped), last])
    layers: list[list[int]] = [[] for _ in range(max(depths, default=-1) + 1)]
    for node, depth in enumerate(depths):
        layers[depth].append(node)
    links = list(dict.fromkeys(link for chain in chains for link in pairwise(chain)))
    ys = _heights(layers, links, [height for _, height in extents])
    top = min((y - height / 2 for y, (_, height) in zip(ys, extents, strict=True)), default=0)
    ys = [y - top + corner[1] for y in ys]

    widths = [max(extents[node][0] for node in layer) for layer in layers]
    gaps = [float(_MIN_GAP)] * len(layers)
    for a, b in links:
        gaps[depths[a]] = min(max(gaps[depths[a]], abs(ys[a] - ys[b]) / 2), _MAX_GAP)
    lefts = list(accumulate(map(sum, zip(widths, gaps, strict=True)), initial=corner[0]))
    boxes = {}
    for name, node in numbers.items():
        height = extents[node][1]
        boxes[name] = Box(lefts[depths[node]], ys[node] - height / 2, widths[depths[node]], height)
    sides = [[(lefts[d], y), (lefts[d] + widths[d], y)] for d, y in zip(depths, ys, strict=True)]
    return LayeredGraph(boxes, [[point for node in chain for point in sides[node]][1:-1] for chain in chains])


def _depths(count: int, arcs: Sequence[tuple[int, int]]) -> list[int]:
    parents: dict[int, list[int]] = {node: [] for node in range(count)}
    for first, last in arcs:
        parents[last].append(first)
    depths = [0] * count
    for node in TopologicalSorter(parents).static_order():
        depths[node] = max((depths[parent] + 1 for parent in parents[node]), default=0)
    return depths


def _heights(
    layers: list[list[int]], links: Sequence[tuple[int, int]], heights: Sequence[float]
) -> list[float]:
    """Move each node towards the mean of its neighbours, in sweeps back and forth, which undoes crossings."""
    parents: list[list[int]] = [[] for _ in heights]
    children: list[list[int]] = [[] for _ in heights]
    for a, b in links:
        parents[b].append(a)
        children[a].append(b)
    ys = [0.0] * len(heights)
    for sweep in range(2 * _SWEEPS + 1):
        neighbours = children if sweep % 2 else parents
        for layer in reversed(layers) if sweep % 2 else layers:
            wanted = {n: fmean(ys[m] for m in neighbours[n] or [n]) for n in layer}
            layer.sort(key=lambda node: round(wanted[node], 6))
            steps = ((heights[a] + heights[b]) / 2 + _SPACE for a, b in pairwise(layer))
            offsets = list(accumulate(steps, initial=0.0))
            starts = _ascending([wanted[node] - offset for node, offset in zip(layer, offsets, strict=True)])
            for node, start, offset in zip(layer, starts, offsets, strict=True):
                ys[node] = start + offset
    return ys


def _ascending(values: Sequence[float]) -> list[float]:
    """Return a nearest sequence that never falls."""
    highest, lowest = accumulate(values, max), reversed(list(accumulate(reversed(values), min)))
    return [(high + low) / 2 for high, low in zip(highest, lowest, strict=True)]
