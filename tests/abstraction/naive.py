"""The four methods as the text defines them, by listing every case, and random hypotheses to try them on."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from factored.abstraction import Hypothesis
from factored.causal.circuits.circuit import Circuit
from tests.causal.circuits.naive import random_circuit, run, table_node
from tests.naive import subsets


def random_hypothesis(rng, *, nodes=3, inputs=2, largest=3, groups=True):
    """Return a homomorphic hypothesis whose high tables are often, but not always, right."""
    low = random_circuit(rng, inputs=inputs, nodes=nodes, largest=largest, fan_in=2)
    alignment = {name: [name] for name in low.names if name == low.output or rng.random() < 0.8}
    middle = [name for name in alignment if name in low.nodes and name != low.output]
    if groups and len(middle) > 1 and rng.random() < 0.3:
        alignment[middle[1]] += alignment.pop(middle[0])
    owner = {member: name for name, group in alignment.items() for member in group}
    domains = {name: low.inputs[name] for name in alignment if name in low.inputs}
    high_inputs, high_nodes = dict(domains), {}
    for name in [name for name in alignment if name in low.nodes]:
        read = [owner.get(parent) for member in alignment[name] for parent in low.parents(member)]
        parents = [parent for parent in dict.fromkeys(read) if parent in domains and rng.random() < 0.9]
        domains[name] = low.domain(name) if name == low.output else (0, 1)
        table = {}
        for key in itertools.product(*map(domains.get, parents)):
            given = dict(zip(parents, key, strict=True))
            value = low.nodes[name].function(*(given.get(parent, 0) for parent in low.parents(name)))
            table[key] = value if value in domains[name] and rng.random() < 0.95 else 0
        high_nodes[name] = table_node(parents, table, domains[name])
    points = list(itertools.product(*low.inputs.values()))
    chosen = rng.sample(points, rng.randint(2, min(4, len(points))))
    weights = [1, *(rng.choice([0, 1, 1, 2, Fraction(1, 3)]) for _ in chosen[1:])]
    high = Circuit(high_inputs, high_nodes, output=low.output)
    return Hypothesis(low, high, alignment, inputs=chosen, weights=weights)


def data(h):
    """Return each input that has weight, as its probability and both traces."""
    rows = [(Fraction(count, sum(h.counts)), h.input(i)) for i, count in enumerate(h.counts) if count]
    return [(p, run(h.low, x), run(h.high, {name: x[name] for name in h.high.inputs})) for p, x in rows]


def group(h, name, low):
    return tuple(low[member] for member in h.alignment[name])


def sites(h, patch):
    aligned = [(list(members), [name]) for name, members in h.alignment.items() if name != h.high.output]
    if patch == "middle":
        return [site for site in aligned if site[1][0] in h.high.nodes]
    taken = {member for members in h.alignment.values() for member in members}
    return aligned + [([name], []) for name in h.low.names if patch == "all" and name not in taken]


def pool(rows, names, like):
    """Return the inputs that agree with `like` on some high nodes, with their conditional probabilities."""
    agreeing = [row for row in rows if all(row[2][name] == like[2][name] for name in names)]
    return [(p / sum(row[0] for row in agreeing), low, high) for p, low, high in agreeing]


def interchanges(h, patch, *, sizes=None, shared=False, keep_high=False):
    """Yield the probability, the base's low trace and both patched traces of each intervention."""
    rows, places = data(h), sites(h, patch)
    sets = [sorted(chosen) for chosen in subsets(range(len(places))) if sizes is None or len(chosen) in sizes]
    for base, chosen in itertools.product(rows, sets):
        pools = [rows] if shared else [pool(rows, places[i][1] * keep_high, base) for i in chosen]
        for sources in itertools.product(*pools):
            low = {name: base[1][name] for name in h.low.inputs}
            high = {name: base[2][name] for name in h.high.inputs}
            for i, source in zip(chosen, itertools.cycle(sources)):
                low |= {name: source[1][name] for name in places[i][0]}
                high |= {name: source[2][name] for name in places[i][1]}
            p = base[0] * math.prod(source[0] for source in sources) / len(sets)
            yield p, base[1], run(h.low, low), run(h.high, high)


def rerun(h, rows, name, reference, keep_high):
    """Return the distribution of a node's low and high values, by walking the whole tree below it."""
    if name in h.high.inputs:
        return {(group(h, name, reference[1]), reference[2][name]): 1}
    parents, branches = h.high.parents(name), []
    for parent in parents:
        branches.append(Counter())
        for source in pool(rows, [parent] * keep_high, reference):
            for values, p in rerun(h, rows, parent, source, keep_high).items():
                branches[-1][values] += source[0] * p
    outcomes = Counter()
    for other, *drawn in itertools.product(rows, *(branch.items() for branch in branches)):
        low = {key: value for key, value in other[1].items() if key not in h.alignment[name]}
        for parent, ((values, _), _) in zip(parents, drawn, strict=True):
            low |= dict(zip(h.alignment[parent], values, strict=True))
        high = h.high.nodes[name].function(*(values[1] for values, _ in drawn))
        outcomes[group(h, name, run(h.low, low)), high] += other[0] * math.prod(p for _, p in drawn)
    return outcomes


def joint(h, name, *, treeified, keep_high, patch="aligned", **options):
    """Return the distribution of the low value at a node and the value expected there."""
    rows, found = data(h), Counter()
    against_base = keep_high and name == h.high.output
    if treeified:
        for base in rows:
            for (low, high), p in rerun(h, rows, name, base, keep_high).items():
                found[low, base[1][h.low.output] if against_base else high] += base[0] * p
    else:
        for p, base, low, high in interchanges(h, patch, keep_high=keep_high, **options):
            found[group(h, name, low), base[h.low.output] if against_base else high[name]] += p
    return found


def best_accuracy(distribution):
    """Return how often the best function of the low value gives the high one."""
    lows = {low for low, _ in distribution}
    return sum(max(p for (other, _), p in distribution.items() if other == low) for low in lows)


def all_taus(h):
    def tables(name):
        lows = list(itertools.product(*map(h.low.domain, h.alignment[name])))
        if name not in h.middle:
            return [{low: low[0] for low in lows}]
        images = itertools.product(h.high.domain(name), repeat=len(lows))
        return [dict(zip(lows, image, strict=True)) for image in images]

    return (
        dict(zip(h.alignment, each, strict=True)) for each in itertools.product(*map(tables, h.alignment))
    )


def commutes(h, tau, patch):
    """Return whether tau commutes with every hard intervention, on every input."""
    places = [members for members, _ in sites(h, patch) if members[0] in h.low.nodes]
    for chosen in subsets(range(len(places))):
        held = [*h.low.inputs, *(member for i in chosen for member in places[i])]
        for values in itertools.product(*map(h.low.domain, held)):
            low = run(h.low, zip(held, values, strict=True))
            mapped = {name: tau[name][group(h, name, low)] for name in h.alignment}
            if mapped != run(h.high, {name: mapped[name] for name in mapped if h.alignment[name][0] in held}):
                return False
    return True


def local_errors(h, tau, draws):
    """Return each high node's error under a given tau."""
    rows, errors = data(h), {}
    for name, node in h.high.nodes.items():
        important = [list(h.alignment[parent]) for parent in node.parents]
        read = {parent for member in h.alignment[name] for parent in h.low.parents(member)}
        others = sorted(read.difference(h.alignment[name], *important))
        bundles = {
            "joint": [[*itertools.chain(*important), *others]],
            "independent": important + [[other] for other in others],
            "scrubbing": [*important, others],
        }[draws]
        errors[name] = 0
        for sources in itertools.product(rows, repeat=len(bundles)):
            held = {
                member: s[1][member]
                for members, s in zip(bundles, sources, strict=True)
                for member in members
            }
            low = run(h.low, {x: rows[0][1][x] for x in h.low.inputs} | held)
            expected = node.function(*(tau[parent][group(h, parent, low)] for parent in node.parents))
            errors[name] += (tau[name][group(h, name, low)] != expected) * math.prod(s[0] for s in sources)
    return errors
