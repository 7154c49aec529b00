"""Claims in network models, against the definition of history on their listed points."""

import functools
import itertools
import random

import pytest

from factored import Database, InputError, LimitError
from factored.base.claim import Claim, Relation
from factored.databases.networks import draws
from factored.databases.networks.model import NetworkModel
from tests import naive
from tests.databases.networks.naive import factor_sizes, random_nodes, values_at_points

DERIVED = {
    "S": lambda A, B: (A + B) % 2,
    "T": lambda B, C, D: (D - B - C) % 3,
    "U": lambda C, D: (C - D) % 2,
    "V": lambda A, D: min(A, D),
}
TIMES = [Relation.BEFORE, Relation.WEAKLY_BEFORE, Relation.NEVER_BEFORE, Relation.SAME_HISTORY]
XOR = NetworkModel(
    [("X", 2, [], [[0, 1]]), ("N", 2, [], [[0, 1]]), ("Y", 2, ["X", "N"], [[0], [1], [1], [0]])]
)


class Listed:
    """A random network with a hidden node, a database on it, and the truth by the definitions."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        sizes = {name: rng.choice([[2], [2, 2, 3, 1], [3]][seed % 3]) for name in "ABCDH"}
        nodes = random_nodes(rng, rng.sample("ABCDH", 5), sizes, most_points=40)
        self.language = Database({name: range(sizes[name]) for name in "ABCD"}, DERIVED).language
        self.bound = NetworkModel(nodes).bound(self.language, seed=seed)
        self.sizes = factor_sizes(nodes)
        self.at = dict(zip(naive.grid(self.sizes), values_at_points(nodes), strict=True))
        for values in self.at.values():
            for name, function in DERIVED.items():
                values[name] = function(*(values[n] for n in function.__code__.co_varnames))
        self.history = functools.cache(self._history)

    def _history(self, names, condition=()):
        event = [point for point, values in self.at.items() if all(values[n] == v for n, v in condition)]
        return naive.history(len(self.sizes), lambda point: [self.at[point][n] for n in names], event)

    def holds(self, claim):
        fixed = tuple((name, int(value)) for name, value in claim.conditions)
        blocks = {tuple((name, values[name]) for name in claim.given) for values in self.at.values()}
        sides = [(self.history(claim.left, b + fixed), self.history(claim.right, b + fixed)) for b in blocks]
        (left, right), meet = sides[0], any(left & right for left, right in sides)
        truths = [left < right, left <= right, not left < right, left == right]
        return {
            Relation.ORTHOGONAL: not meet,
            Relation.NOT_ORTHOGONAL: meet,
            **dict(zip(TIMES, truths, strict=True)),
        }[claim.relation]

    def claim(self):
        rng, names = self.rng, self.language.names
        relation = rng.choice([Relation.ORTHOGONAL, Relation.NOT_ORTHOGONAL] * 4 + TIMES)
        left, right = (tuple(rng.sample(names, rng.choice([1, 1, 1, 2]))) for _ in "lr")
        given = tuple(rng.sample(names, rng.randint(0, 2))) if relation.is_orthogonality else ()
        fixed = rng.sample(names, rng.random() < 0.3)
        conditions = tuple((name, str(rng.choice(self.language.variables[name].values))) for name in fixed)
        return Claim(left, relation, right, given, conditions)


def members(mask):
    return {bit for bit in range(mask.bit_length()) if mask >> bit & 1}


@pytest.mark.parametrize("seed", range(90))
def test_histories_and_claims_agree_with_the_definition(seed, monkeypatch):
    if seed % 5 == 0:
        monkeypatch.setattr(draws, "_CELLS_AT_A_TIME", 500)
        monkeypatch.setattr(draws, "_NARROW", 0)
    case = Listed(seed)
    assert list(map(members, case.bound.histories())) == [case.history((n,)) for n in case.language.names]
    claims = [case.claim() for _ in range(40)]
    false = [claim for claim in claims if not case.holds(claim)]
    assert case.bound.violations(claims) == false
    for claim in false[:4]:
        assert not case.bound.satisfies(claim)
        if failure := case.bound.failure(claim):
            sides = [case.history(side, failure.event) for side in (claim.left, claim.right)]
            assert [members(failure.left), members(failure.right)] == sides
            assert claim.relation is not Relation.ORTHOGONAL or failure.left & failure.right


@pytest.mark.parametrize("seed", range(10))
def test_the_graph_alone_decides_where_all_rows_are_full(seed):
    rng, nodes = random.Random(seed), []
    for name in "ABCD":
        parents = rng.sample([node[0] for node in nodes], min(len(nodes), rng.randint(0, 2)))
        nodes.append((name, 2, parents, [[0, 1]] * 2 ** len(parents)))
    language = Database(dict.fromkeys("ABCD", (0, 1))).language
    bound, listed = NetworkModel(nodes).bound(language), NetworkModel(nodes).to_model()
    claims = [
        Claim((x,), Relation.ORTHOGONAL, (y,), tuple(sorted(given)))
        for x, y in itertools.combinations_with_replacement("ABCD", 2)
        for given in naive.subsets("ABCD")
    ]
    assert bound.violations(claims) == Database(dict.fromkeys("ABCD", (0, 1))).with_rules(claims).violations(
        listed
    )
    assert not bound.used_chance
    assert bound.cells == 0


def test_a_cancellation_that_the_graph_misses_rests_on_chance():
    # Given Z = 0 the factor T matters to X alone, and given Z = 1 to Y alone.
    roots = [(name, 2, [], [[0, 1]]) for name in "ZT"]
    gates = [("X", 2, ["Z", "T"], [[0], [1], [0], [0]]), ("Y", 2, ["Z", "T"], [[0], [0], [0], [1]])]
    language = Database(dict.fromkeys("XYZ", (0, 1))).language
    bound = NetworkModel(roots + gates).bound(language)
    assert bound.satisfies(language.question("not X _|_ Y"))
    assert not bound.used_chance
    assert bound.satisfies(language.question("X _|_ Y | Z"))
    assert bound.used_chance


def test_occurrence_and_where():
    bits = {"X": [0, 1], "Y": [0, 1]}
    gated = NetworkModel([("X", 2, [], [[0, 1]]), ("Y", 2, ["X"], [[0], [0, 1]])])
    db = Database(bits, all_outcomes_occur=True)
    assert list(map(str, gated.bound(db.language).violations(db.rules))) == ["(X=0, Y=1) occurs"]
    db = Database(bits, where="Y <= X", all_outcomes_occur=True)
    assert gated.bound(db.language).violations(db.rules) == []
    with pytest.raises(InputError, match="gives X, Y values that `where` excludes"):
        XOR.bound(db.language)


def test_a_bare_sample_space_is_one_node():
    db = Database(outcomes=["a", "b", "c"], derived={"A": [1, 0, 0]}, all_outcomes_occur=True)
    bound = NetworkModel([("outcome", 3, [], [[0, 2]])]).bound(db.language)
    assert list(map(str, bound.violations(db.rules))) == ['"b" occurs']
    assert bound.network.outcomes == ("a", "c")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": [0, 1], "Z": [0, 1]}, "no node for the variable 'Z'"),
        ({"X": [0, 1, 2]}, "3 values, its node 2"),
    ],
)
def test_nodes_must_match_the_variables(variables, message):
    with pytest.raises(InputError, match=message):
        XOR.bound(Database(variables).language)


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("Y before X", "The factor N is in h(Y) and not in h(X)."),
        ("X before X", "The histories h(X) and h(X) are equal."),
        ("X never before Y", "All of h(X) is in h(Y), and the factor N is in h(Y) alone."),
        ("X same history as Y", "The factor N is in h(Y) and not in h(X)."),
        ("X _|_ V | Y", "Given Y = 0, the factors X, N are in both h(X) and h(V)."),
        ("not X _|_ V", "No factor is in both h(X) and h(V)."),
        ("not X _|_ Y | X", "Given any value of X, no factor is in both h(X) and h(Y)."),
    ],
)
def test_why_a_claim_fails(question, sentence):
    language = Database({"X": [0, 1], "Y": [0, 1]}, {"V": "X ^ Y"}).language
    assert XOR.bound(language).why_not(language.question(question)) == sentence


def test_a_tangled_model_is_refused_unless_its_equations_settle_it():
    def square(gate):
        nodes = [(f"X{i}_{j}", 2, [], [[0, 1]]) for i in range(24) for j in range(24) if not i * j]
        for i, j in itertools.product(range(1, 24), repeat=2):
            nodes.append((f"X{i}_{j}", 2, [f"X{i - 1}_{j}", f"X{i}_{j - 1}"], gate))
        return NetworkModel(nodes).bound(Database({"X23_23": [0, 1]}).language)

    assert square([[0], [1], [1], [0]]).histories()[0]
    with pytest.raises(LimitError, match="too tangled"):
        square([[0], [0, 1], [0, 1], [1]]).histories()
