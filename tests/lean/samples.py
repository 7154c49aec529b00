"""Seeded databases and certificates that between them use all that a theorem file can say."""

from itertools import combinations
from random import Random

import factored as ff

CONFLICTS = 3000

AWKWARD_NAMES = [
    *("Type", "Prop", "Sort", "StateRefT", "theorem", "before", "not", "as", "certificate", "Nat", "Claim"),
    *(
        "database",
        "database'",
        "Variable",
        "Database",
        "proved",
        "Theorems",
        "Factored",
        "_root_",
        "_",
        "a.b",
    ),
    *(
        "x» := sorry «",
        "x_ := sorry _",
        "-/ axiom no : False /-",
        '"#',
        "two\nlines",
        "é\u202e",
        "1",
        "where 1",
    ),
]
AWKWARD_VALUES = ['"#', "\\", '"', "\n", "\\n", "-/", "\ud800", "\ud801", "é", ""]


def with_awkward_text():
    """Return Example 1 with a certificate, among variables whose names and values look like Lean."""
    first, second, *others = AWKWARD_NAMES
    database = ff.Database(
        {first: [True, False], second: [-1, "-1"], "text": AWKWARD_VALUES} | {name: [0] for name in others},
        {"V\n": "(`Type` == (`Prop` == -1)) and '-/ \\n' != ''"},
        where="text != '-/'",
        orthogonal=["`Type` _|_ `V\n`", *(f"`{name}` _|_ `{name}` | `Prop` = -1" for name in others)],
        nonconstant=["V\n"],
    )
    return ff.ask(database, "`Type` before `Prop`", conflicts=CONFLICTS).certificate


def random_database(seed):
    """Return a few random rules on one of several kinds of sample space."""
    random = Random(seed)
    bits = {name: [0, 1] for name in "ABC"}
    labels = {name: [random.randrange(3) for _ in range(5)] for name in "PQR"}
    options = [
        {"variables": bits, "derived": {"P": "A ^ B", "Q": "B ^ C", "R": "A & C"}},
        {"variables": bits, "derived": {"P": "A ^ B", "Q": "A, C"}, "where": "A <= B or C == 1"},
        {"variables": {"A": ["low", "mid", "high"], "B": [0, 1, 2]}, "derived": {"P": "(A == 'low') + B"}},
        {"variables": {"A": [0, 1], "B": [0, 1]}, "derived": {"P": "A ^ B"}, "all_outcomes_occur": True},
        {"outcomes": list("vwxyz"), "derived": labels, "all_outcomes_occur": True},
    ][seed % 5]
    blank = ff.Database(**options)
    pairs = random.sample(list(combinations(blank.names, 2)), 3)
    rules = [f"{x} _|_ {y}{random.choice(_conditions(blank, random))}" for x, y in pairs]
    return ff.Database(**options, orthogonal=rules[:2], not_orthogonal=rules[2:])


def _conditions(database, random):
    name = random.choice([name for name in database.names if name != "Q"])
    value = random.choice(database.language.variable(name).values)
    return ["", "", f" | {name} = {value}", f" | {name}"]


def random_certificates(seed):
    """Yield the certificate of all pairs of a random database, and those of a claim of each kind."""
    database, random = random_database(seed), Random(seed)
    result = ff.infer(database, conflicts=CONFLICTS)
    yield result.certificate
    if result.consistent:
        questions = [
            f"{', '.join(random.sample(database.names, random.choice([1, 2])))} {relation} "
            f"{random.choice(database.names)}{random.choice(_conditions(database, random)[:3])}"
            for relation in ff.Relation
            if relation is not ff.Relation.OCCURS
        ]
        answers = ff.ask_many(database, questions, conflicts=CONFLICTS)
        yield from (answer.certificate for answer in answers if answer.verdict != "unknown")


def wide_certificate(seed, *, size, is_consistent):
    """Return the certificate of a random tree of noisy copies, on too many variables to list."""
    random = Random(seed)
    parents = {child: random.randrange(child) for child in range(1, size)}
    database = ff.Database(
        {f"X{number}": [0, 1] for number in range(size)},
        {f"N{child}": f"X{parent} ^ X{child}" for child, parent in parents.items()},
        orthogonal=[f"X{parent} _|_ N{child}" for child, parent in parents.items()]
        + ([] if is_consistent else [f"X0 _|_ X{size - 1}"]),
        nonconstant=["X0", *(f"N{child}" for child in parents)],
    )
    pairs = [("X0", f"X{number}") for number in (size - 2, size - 1)]
    return ff.infer(database, pairs=pairs, conflicts=20 * CONFLICTS).certificate
