"""Databases made from a model: nothing proved is false in it, and all evidence stands."""

from collections import Counter
from itertools import product
from random import Random

import pytest

import factored as ff
from tests.inference.prover.instances import random_model
from tests.inference.prover.naive import Model, holds

ORTHOGONALITY = ["_|_", "not _|_"]
TIME = ["before", "weakly before", "never before", "same history as"]
BITS = [0, 1]
SPACES = {
    "two bits": ({"X": BITS, "Y": BITS}, {"V": lambda X, Y: X ^ Y, "A": lambda X, Y: X & Y}),
    "three bits": ({"X": BITS, "Y": BITS, "Z": BITS}, {"V": lambda X, Y: X ^ Y, "W": lambda Y, Z: Y ^ Z}),
    "a trit": ({"X": [0, 1, 2], "Y": BITS}, {"V": lambda X, Y: (X + Y) % 3, "A": lambda X: int(X == 0)}),
}


class World:
    def __init__(self, space):
        self.variables, self.derived = SPACES[space]
        rows = [dict(zip(self.variables, row, strict=True)) for row in product(*self.variables.values())]
        self.size = len(rows)
        self.columns = {name: [row[name] for row in rows] for name in self.variables}
        for name, function in self.derived.items():
            self.columns[name] = [function(*map(row.get, function.__code__.co_varnames)) for row in rows]

    def random_claim(self, random, relation):
        def names(*counts):
            return random.sample(list(self.columns), random.choice(counts))

        given = names(0, 0, 1, 1, 2) if relation in ORTHOGONALITY else []
        event = (names(1)[0], random.choice(BITS)) if random.random() < 0.25 else None
        return names(1, 1, 1, 2), relation, names(1, 1, 1, 2), given, event

    def holds(self, model, claim):
        return holds(model, self.columns, *claim)

    def database(self, rules):
        return ff.Database(self.variables, self.derived).with_rules(map(text, rules))

    def models_in(self, certificate):
        entries = certificate.to_dict().get("models", [])
        return [Model(tuple(entry["sizes"]), tuple(entry["outcomes"])) for entry in entries]

    def rules_true_in(self, model, random):
        claims = [self.random_claim(random, "_|_") for _ in range(60)]
        true = [claim for claim in claims if self.holds(model, claim)]
        false = [negated(claim) for claim in claims if not self.holds(model, claim)]
        return true[: random.choice([3, 8, 60])] + false[: random.choice([2, 6, 20])]


def negated(claim):
    return claim[0], ORTHOGONALITY[claim[1] == "_|_"], *claim[2:]


def text(claim):
    left, relation, right, given, event = claim
    conditions = ", ".join(given + (["{} = {}".format(*event)] if event else []))
    return f"{', '.join(left)} {relation} {', '.join(right)}" + (f" | {conditions}" if conditions else "")


@pytest.mark.parametrize("space", SPACES)
def test_every_kind_of_answer_is_right(space):
    world, random, seen = World(space), Random(space), Counter()
    for _ in range(7):
        model = random_model(random, world.size)
        rules = world.rules_true_in(model, random)
        database = world.database(rules)
        claims = [world.random_claim(random, relation) for relation in (ORTHOGONALITY + TIME) * 2]
        # Claims that are true in the model, and unconditional, have the best chance of a proof.
        pairs = [([x], "before", [y], [], None) for x, y in product(world.columns, repeat=2)]
        claims += [claim for claim in pairs if world.holds(model, claim)][:2]
        for claim, answer in zip(
            claims, ff.ask_many(database, map(text, claims), conflicts=3000), strict=True
        ):
            seen[claim[1], answer.verdict] += 1
            if answer.verdict == "unknown":
                assert answer.certificate is None
                continue
            checked = ff.verify(answer.certificate, database=database)
            witnesses = world.models_in(answer.certificate)
            assert all(world.holds(witness, rule) for witness in witnesses for rule in rules)
            if answer.verdict == "proved":
                assert world.holds(model, claim), (model, claim)
                assert (checked.proved, checked.refuted) == ((answer.question,), ())
            else:
                assert not world.holds(witnesses[0], claim)
                assert (checked.proved, checked.refuted) == ((), (answer.question,))
    assert set(product(ORTHOGONALITY + TIME, ["proved", "refuted"])) <= set(seen)


@pytest.mark.parametrize("space", SPACES)
def test_a_database_with_one_rule_turned_round_has_a_true_model_or_a_true_conflict(space):
    world, random, seen = World(space), Random(space + "!"), set()
    for _ in range(8):
        model = random_model(random, world.size)
        rules = world.rules_true_in(model, random)
        rules.append(turned := negated(rules.pop(random.randrange(len(rules)))))
        database = world.database(rules)
        result = ff.infer(database, conflicts=3000)
        seen.add(result.consistent)
        if result.certificate is not None:
            assert ff.verify(result.certificate, database=database).consistent is result.consistent
            for witness in world.models_in(result.certificate):
                assert all(world.holds(witness, rule) for rule in rules)
                for x, y in result.pairs("proved"):
                    assert world.holds(witness, ([x], "before", [y], [], None))
        if result.consistent is False:  # The other rules have a model.
            assert world.database([turned]).rules[0] in result.conflict
    assert {True, False} <= seen
