"""Random circuits, and their evaluation one point at a time."""

import itertools

from factored.causal.circuits.circuit import Circuit, Node


def table_node(parents, table, domain=None):
    return Node(lambda *values: table[values], parents, domain)


def random_circuit(rng, *, inputs=3, nodes=4, largest=3, fan_in=3):
    domains = {f"x{i}": range(rng.choice([2, 2, largest])) for i in range(inputs)}
    given, built = dict(domains), {}
    for i in range(nodes):
        parents = rng.sample(list(domains), min(len(domains), rng.randint(1, fan_in)))
        domain = range(rng.randint(2, largest))
        table = {key: rng.choice(domain) for key in itertools.product(*(domains[p] for p in parents))}
        built[f"n{i}"], domains[f"n{i}"] = table_node(parents, table, domain), domain
    return Circuit(given, built, output=f"n{nodes - 1}")


def run(circuit, fixed):
    values = dict(fixed)
    for name, node in circuit.nodes.items():
        if name not in values:
            values[name] = node.function(*(values[parent] for parent in node.parents))
    return values


def traces(circuit):
    """Map each point, a tuple of the inputs' values, to the values of all nodes."""
    points = itertools.product(*circuit.inputs.values())
    return {point: run(circuit, zip(circuit.inputs, point, strict=True)) for point in points}
