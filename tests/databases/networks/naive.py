"""Network models by their definition: every point listed, and each node looked up in turn."""

import itertools
import math


def random_nodes(rng, names, sizes, most_points=200):
    """Return nodes with free, fixed, linear and mixed rows, on few enough points to list."""
    nodes, points = [], 1
    for name in names:
        parents = rng.sample([node[0] for node in nodes], min(len(nodes), rng.choice([0, 1, 1, 2, 2, 3])))
        size, kind, rows = sizes[name], rng.choice(["free", "sum", "fixed", "mixed"]), []
        for setting in itertools.product(*(range(sizes[parent]) for parent in parents)):
            width = {"free": size, "mixed": rng.randint(1, size)}.get(kind, 1) if parents else size
            width = width if points * width <= most_points else 1
            points *= width
            rows.append(
                [sum(setting) % size] if kind == "sum" and parents else rng.sample(range(size), width)
            )
        nodes.append((name, size, parents, rows))
    return nodes


def factor_sizes(nodes):
    return [len(row) for _, _, _, rows in nodes for row in rows if len(row) > 1]


def values_at_points(nodes):
    """Return for each point, last factor fastest, the value of every node."""
    sizes = {name: size for name, size, _, _ in nodes}
    found = []
    for point in itertools.product(*(row for _, _, _, rows in nodes for row in rows)):
        values, start = {}, 0
        for name, _, parents, rows in nodes:
            settings = list(itertools.product(*(range(sizes[parent]) for parent in parents)))
            values[name] = point[start + settings.index(tuple(values[parent] for parent in parents))]
            start += len(rows)
        found.append(values)
    assert len(found) == math.prod(factor_sizes(nodes))
    return found
