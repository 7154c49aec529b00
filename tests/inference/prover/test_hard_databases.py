"""Databases on three bits that the prover decides only with its rarest laws."""

import pytest

import factored as ff

BITS = {name: [0, 1] for name in "ABC"}
DERIVED = {"AB": "A ^ B", "AC": "A ^ C", "BC": "B ^ C"}
AND, PARITY = {"N": "A & B"}, {"ABC": "A ^ B ^ C"}

# A further variable, the rules of both kinds, laws that the proofs use, and the number of pairs proved.
CASES = {
    "a conflict among XORs": (
        PARITY,
        ["A _|_ B", "B _|_ AB | C"],
        ["A _|_ B | ABC", "AB _|_ BC"],
        {"complement", "edge"},
        None,
    ),
    "a conflict in a corner": (
        AND,
        ["C _|_ A | BC", "N _|_ C"],
        ["A _|_ B | C", "N _|_ B", "AC _|_ B | BC"],
        {"complement", "corner"},
        None,
    ),
    "an order by an edge": (
        AND,
        ["AB _|_ C | N", "BC _|_ B"],
        ["A _|_ C | B", "N _|_ AB | AC", "AC _|_ AC | B", "AC _|_ A | AB", "B _|_ B", "AB _|_ C | AC"],
        {"edge"},
        3,
    ),
    "an order by a complement": (
        AND,
        ["C _|_ B", "C _|_ AB | AC"],
        ["BC _|_ BC | AC", "N _|_ AB | B", "AC _|_ C | N", "A _|_ N", "AC _|_ AC"],
        {"complement", "edge"},
        12,
    ),
    "an order by a corner": (
        AND,
        ["B _|_ BC | AC", "N _|_ BC"],
        ["AB _|_ AC | C", "C _|_ C", "AB _|_ BC", "BC _|_ BC | B"],
        {"complement", "corner"},
        5,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_decided_and_the_certificate_stands(name):
    further, orthogonal, not_orthogonal, laws, proved = CASES[name]
    database = ff.Database(BITS, DERIVED | further, orthogonal, not_orthogonal)
    certificate = ff.infer(database, conflicts=200_000).certificate
    checked = ff.verify(certificate, database=database)
    assert checked.consistent is (proved is not None)
    before = [claim for claim in checked.proved if "never" not in claim]
    assert (len(before), len(checked.refuted)) == ((proved, 42 - proved) if proved else (0, 0))
    assert laws <= {step["by"] for step in certificate.data["steps"]}
