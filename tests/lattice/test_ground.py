import numpy as np
import pandas as pd
import pytest

from factored import InputError
from factored.lattice.ground import read_domain


@pytest.mark.parametrize(
    "values",
    [2, np.int64(2), np.uint8(2), [0, 1], {1, 0}, range(2), np.arange(2), pd.Series([0, 1, 0]).unique()],
    ids=repr,
)
def test_a_domain_is_a_size_or_any_collection(values):
    assert [(value, type(value)) for value in read_domain(values, limit=2)] == [(0, int), (1, int)]


@pytest.mark.parametrize("kind", ["str", "string", "category", object])
def test_the_distinct_values_of_a_column_are_a_domain(kind):
    assert read_domain(pd.Series(["b", "a", "b"], dtype=kind).unique(), limit=2) == ("b", "a")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (True, "expected a size or a list"),
        (2.0, "expected a size or a list"),
        ("ab", "expected a size or a list"),
        (-1, "0 or more"),
        (0, "at least one value"),
        ([1, 1], "more than once"),
        ([[1], [2]], "hashable"),
        ([0.0, float("nan")], "missing value"),
        (["a", pd.NA], "missing value"),
        (10**30, "past the limit of 2"),
    ],
)
def test_a_bad_domain_is_refused_with_its_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        read_domain(values, limit=2)
