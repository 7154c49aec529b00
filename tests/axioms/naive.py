"""The axioms and the relations, straight from their definitions. A statement is three frozensets."""

from functools import cache
from itertools import product

NAMES = ("symmetry", "decomposition", "weak-union", "contraction", "composition", "intersection")


def disjoint_sets(variables, count):
    """Every choice of `count` disjoint sets, of which only the last may be empty."""
    variables = list(variables)
    for places in product(range(count + 1), repeat=len(variables)):
        sets = [frozenset(v for v, p in zip(variables, places, strict=True) if p == i) for i in range(count)]
        if all(sets[:-1]):
            yield tuple(sets)


def rule(name, x, y, w, z, join=frozenset.union):
    yw, zw, zy = join(y, w), join(z, w), join(z, y)
    return {
        "symmetry": ([(x, y, z)], (y, x, z)),
        "decomposition": ([(x, yw, z)], (x, y, z)),
        "weak-union": ([(x, yw, z)], (x, y, zw)),
        "contraction": ([(x, y, z), (x, w, zy)], (x, yw, z)),
        "composition": ([(x, y, z), (x, w, z)], (x, yw, z)),
        "intersection": ([(x, y, zw), (x, w, zy)], (x, yw, z)),
    }[name]


@cache
def instances(name, variables):
    if name == "symmetry":
        return [rule(name, x, y, frozenset(), z) for x, y, z in disjoint_sets(variables, 3)]
    return [rule(name, *sets) for sets in disjoint_sets(variables, 4)]


def closure(statements, names, variables):
    rules = [instance for name in names for instance in instances(name, variables)]
    known = set(statements)
    while new := {last for premises, last in rules if last not in known and known.issuperset(premises)}:
        known |= new
    return known


def broken(holds, variables):
    true = {statement for statement in disjoint_sets(variables, 3) if holds(*statement)}
    return {
        name
        for name in NAMES
        if any(
            true.issuperset(premises) and last not in true for premises, last in instances(name, variables)
        )
    }


def independent(distribution, x, y, z):
    """Whether the functions x and y of the outcome are independent given z."""

    def chance(*pairs):
        return sum(p for o, p in distribution.items() if all(f(o) == value for f, value in pairs))

    values = [[(f, value) for value in {f(outcome) for outcome in distribution}] for f in (x, y, z)]
    return all(chance(a, b, c) * chance(c) == chance(a, c) * chance(b, c) for a, b, c in product(*values))


def sets(claim):
    """A claim of the package as a statement here."""
    return frozenset(claim.left), frozenset(claim.right), frozenset(claim.given)
