"""Variables over scopes, and windows, against the listed product."""

import itertools

import pytest

import factored as ff

WIDE = {f"x{i}": [0, 1, 2] for i in range(300)}


def test_a_wide_database_is_saved_and_read_again(tmp_path):
    derived = {
        "sum": "(x0 + x299) % 3",
        "larger": lambda x7, x3: max(x7, x3),
        "low": {"blocks": [[{"x5": 0}], [{"x5": 1}, {"x5": 2}]]},
        "idle": "x1 + 0 * x2",
    }
    where = " and ".join(f"x{i} <= x{i + 1} + 1" for i in range(299))
    database = ff.Database(WIDE, derived, ["sum _|_ larger | low = 1"], nonconstant="all", where=where)
    database.save(tmp_path / "wide.toml")
    again = ff.load_database(tmp_path / "wide.toml")
    assert again.to_dict() == database.to_dict()
    scopes = [again.language.variables[name].scope for name in derived]
    assert scopes == [("x0", "x299"), ("x3", "x7"), ("x5",), ("x1", "x2")]
    assert repr(again) == "<Database of 304 variables, at most about 1.37e+143 outcomes, 305 rules>"
    with pytest.raises(ff.LimitError, match="cannot be listed"):
        _ = again.outcomes


@pytest.mark.parametrize("size", range(4))
def test_a_window_has_the_values_that_pass_the_filters_inside_it(size):
    tests = {"AB": lambda A, B: A <= B, "BC": lambda B, C: B != C}
    database = ff.Database(dict.fromkeys("ABC", 3), {"S": "A + C"}, where="A <= B and (B != C and true)")
    for scope in itertools.combinations("ABC", size):
        rows = [dict(zip(scope, values, strict=True)) for values in itertools.product(range(3), repeat=size)]
        inside = [(read, test) for read, test in tests.items() if set(read) <= set(scope)]
        rows = [row for row in rows if all(test(*map(row.get, read)) for read, test in inside)]
        window = database.language.window(reversed(scope))
        assert [window.space.outcome(n) for n in range(window.space.size)] == [
            tuple(r.values()) for r in rows
        ]
        assert ("S" in window.names) is ({"A", "C"} <= set(scope))
        if "S" in window.names:
            assert [window.column("S").at(n) for n in range(len(rows))] == [r["A"] + r["C"] for r in rows]


def test_a_definition_need_not_hold_where_other_filters_exclude():
    database = ff.Database(
        dict.fromkeys("XYZ", 3), {"Q": "X // Y"}, where="(Y != 0 or Z == 1) and Z != 1 and 2 // Y > 0"
    )
    assert len(database.outcomes) == 12
    assert database["Q"] == ff.Partition.from_labels(
        [x // y for x, y, _ in database.outcomes], database.outcomes
    )


def test_filters_that_exclude_everything_together_are_refused():
    with pytest.raises(ff.InputError, match="no outcome satisfies"):
        ff.Database(WIDE, where="x0 < x1 and x1 < x2 and x2 < x0")


def test_a_claim_serves_as_a_rule_and_as_a_question():
    first = ff.gallery.database("two-bits")
    orthogonal, varying = first.rules
    second = ff.Database({"X": 2, "Y": 2}, {"V": "X ^ Y"}, orthogonal, [varying])
    assert second.rules == first.rules
    assert ff.ask(second, orthogonal)
    with pytest.raises(ff.InputError, match="belongs under not_orthogonal"):
        ff.Database({"V": 2}, orthogonal=[varying])
