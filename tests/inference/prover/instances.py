"""Small worlds in which to try the laws: atoms, models, and the clauses that the checker accepts."""

from functools import cache, partial
from itertools import combinations, permutations, product
from random import Random

from factored.checker.atoms import FALSE
from factored.checker.laws import LAWS, is_instance
from tests import naive
from tests.inference.prover.naive import Model


@cache
def splits(outcomes):
    """Return every set of two or more disjoint, non-empty events."""
    found = set()
    for labels in product(range(outcomes + 1), repeat=outcomes):
        blocks = {sum(1 << o for o, x in enumerate(labels) if x == label) for label in set(labels) - {0}}
        if len(blocks) > 1:
            found.add(tuple(sorted(blocks)))
    return sorted(found)


def is_listable(atoms, literal):
    return atoms.meanings[abs(literal)][0] != "true"


@cache
def told_apart(split):
    """Return the pairs of outcomes that are in different blocks, each as an event."""
    members = [[1 << o for o in range(block.bit_length()) if block >> o & 1] for block in split]
    return frozenset(s | t for x, y in combinations(members, 2) for s in x for t in y)


def is_blocked(split, blockers, absent):
    return all(pair & absent or any(pair in told_apart(y) for y in blockers) for pair in told_apart(split))


@cache
def blockings(split, outcomes):
    """Return some least ways to block a split by others and by an event, which may be empty."""
    random, found = Random(0), {}
    pool = [y for y in (splits(outcomes) if outcomes < 8 else cube_splits()) if y != split]
    for _ in range(8):
        absent = random.choice([0, 0, random.randrange(1 << outcomes)]) & sum(split)
        left, blockers = {pair for pair in told_apart(split) if not pair & absent}, []
        for y in random.sample(pool, len(pool)):
            if left & told_apart(y):
                blockers.append(y)
                left -= told_apart(y)
        for y in list(blockers):
            if is_blocked(split, [other for other in blockers if other != y], absent):
                blockers.remove(y)
        if not left:
            found[tuple(sorted(blockers)), absent] = None
    return list(found)


def ways_out(atoms, blockers, absent):
    return frozenset([*map(atoms.varies, blockers), atoms.occurs(absent)]) - {FALSE}


def accepted(atoms, law, at):
    """Yield the strongest clauses that the checker accepts for a law taken at some splits."""
    extras = [frozenset()]
    if law in {"edge", "corner"}:
        parts = [cut(at[0], event) for event in (at[1] if law == "corner" else [-1])]
        outcomes = atoms.everything.bit_length()
        extras = [ways_out(atoms, *way) for part in parts for way in blockings(part, outcomes)]
    at = list(map(frozenset, at))
    # The support law looks in the clause for which instance is meant.
    hint = frozenset(-atoms.occurs(block) for split in at for block in split)
    for extra in extras:
        for instance in LAWS[law][0](atoms, hint | extra, *at):
            clause = frozenset(instance) - {FALSE} | extra
            if all(map(partial(is_listable, atoms), clause)) and is_instance(atoms, law, at, clause):
                yield clause


def is_about(split, event):
    return all(block & event in (0, block) for block in split) and not event & ~sum(split)


def random_model(random, outcomes):
    """Return a model in which each bit of the outcome reads a few factors and earlier bits.

    Uniformly random maps have full histories, and so would meet hardly any law's premises.
    """
    sizes = random.choice([(2, 2), (3, 2), (3, 3), (2, 2, 2), (2, 2, 2), (3, 2, 2), (3, 2, 2), (2, 2, 2, 2)])
    rows = [list(point) for point in naive.grid(sizes)]
    for _ in range(width := (outcomes - 1).bit_length() + 1):
        inputs = random.sample(range(len(rows[0])), random.choice([1, 1, 2, 2, min(3, len(rows[0]))]))
        table, is_parity = {}, random.random() < 0.5
        for row in rows:
            key = tuple(row[i] for i in inputs)
            row.append(table.setdefault(key, sum(key) % 2 if is_parity else random.randrange(2)))
    bits = random.sample(range(-width, 0), width - 1)
    return Model(sizes, tuple(sum(row[bit] << i for i, bit in enumerate(bits)) % outcomes for row in rows))


def random_models(seed, outcomes, count):
    random = Random(seed)
    return [random_model(random, outcomes) for _ in range(count)]


def distinct_models(sizes, outcomes):
    """Return every map from a grid to the outcomes, up to renaming the outcomes and each factor's values."""
    points = naive.grid(sizes)
    orders = [
        [points.index(tuple(move[value] for move, value in zip(moves, p, strict=True))) for p in points]
        for moves in product(*(permutations(range(size)) for size in sizes))
    ]
    maps = [()]
    for _ in points:
        maps = [(*m, outcome) for m in maps for outcome in range(min(len(set(m)) + 1, outcomes))]
    seen, models = set(), []
    for images in maps:
        if images not in seen:
            models.append(Model(sizes, images))
            for order in orders:
                names = {}
                seen.add(tuple(names.setdefault(images[i], len(names)) for i in order))
    return models


@cache
def small_models():
    """Return the models of four outcomes. Tests that try all splits need no other naming of the outcomes."""
    shapes = [(), (4,), (2, 2), (3, 2), (2, 2, 2)]
    return [model for sizes in shapes for model in distinct_models(sizes, 4)]


def bit_splits(bits):
    """Return the splits of the outcomes by each bit and by each XOR of bits."""
    everything = (1 << 2**bits) - 1
    odd = (sum(1 << o for o in range(2**bits) if (o & terms).bit_count() % 2) for terms in range(1, 2**bits))
    return [tuple(sorted([block, everything ^ block])) for block in odd]


def cut(split, event):
    return tuple(sorted({block & event for block in split} - {0}))


@cache
def cube_splits():
    """Return the splits of three bits by one or two XORs, alone or inside a block of another."""
    plain = bit_splits(3)
    joint = [tuple(sorted(a & b for a in x for b in y)) for x, y in combinations(plain, 2)]
    events = [255, *(block for split in plain for block in split)]
    return sorted({part for split in plain + joint for e in events if len(part := cut(split, e)) > 1})
