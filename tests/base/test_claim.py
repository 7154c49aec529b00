from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factored import InputError
from factored.base.claim import Claim, Relation, parse_claim, parse_orthogonality
from factored.base.statement import quoted, split_names

PIECES = [*"XY ,|=`\"'⊥⟂_\n\0é(", "_|_", "given", "``", "=="]
soup = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "A, B _|_ C | D, E = 1",
        "A,B_|_C|D,E=1",
        "A, B ⊥ C GIVEN E == 1, D",
        "\tA ,\u00a0B ⫫ C |\nD, E = 1 ",
        "`A`, 'B' ⊥⊥ \"C\" | D, `E` = 1",
        "A, B _||_ C | D, E = 1",
    ],
)
def test_spellings_of_one_statement(text):
    assert parse_orthogonality(text) == Claim(("A", "B"), Relation.ORTHOGONAL, ("C",), ("D",), (("E", "1"),))


def test_names_may_carry_primes_or_be_keywords():
    assert parse_claim("X' _|_ X'' | given") == Claim(("X'",), Relation.ORTHOGONAL, ("X''",), ("given",))
    assert parse_claim("before Weakly BEFORE weakly") == Claim(
        ("before",), Relation.WEAKLY_BEFORE, ("weakly",)
    )


@settings(max_examples=200)
@given(st.lists(st.text(min_size=1) | soup.filter(bool), min_size=1, max_size=3).map(tuple))
def test_any_name_survives_quoting(names):
    text = ", ".join(map(quoted, names))
    assert split_names(text) == names
    claim = Claim(names, Relation.NOT_ORTHOGONAL, names, names)
    assert parse_claim(claim.text) == parse_orthogonality(claim.as_rule, claim.relation) == claim


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a name at the end"),
        ("X", "expected '_|_' at the end"),
        ("X _|_ Y |", "expected a name at the end"),
        ("X _|_ | Y", "expected a name but found '|'"),
        ("age band _|_ Y", "found 'band'; put a name with spaces in backticks"),
        ("X _|_ Y | Z | W", "expected ',' or the end but found '|'"),
        ("X _|_ Y | Z =", "expected a value at the end"),
        ("X _|_ `Y", "the quote ` at character 7 is never closed"),
        (3, "expected text"),
    ],
)
def test_malformed_statements(text, message):
    with pytest.raises(InputError) as caught:
        parse_orthogonality(text)
    assert message in str(caught.value)


@settings(max_examples=300)
@given(soup | st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        statement = parse_orthogonality(text)
        assert statement.left and statement.right


@pytest.mark.parametrize("piece", ["`", "``a", "'", "_|", "X,", "a"])
def test_long_text_gets_a_short_error(piece):
    with pytest.raises(InputError) as caught:
        parse_orthogonality("X " + piece * 50_001)
    assert len(str(caught.value)) < 200
