import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factored.lattice.labels import joint_labels


def first_occurrence(values):
    return [list(dict.fromkeys(values)).index(value) for value in values]


@given(st.data(), st.integers(0, 12), st.integers(0, 6))
def test_joint_labels_number_the_distinct_rows(data, size, width):
    column = st.lists(st.sampled_from([0, 1, 2, 2**31 - 1]), min_size=size, max_size=size)
    columns = [np.array(data.draw(column), dtype=np.intp) for _ in range(width)]
    rows = [tuple(column[row] for column in columns) for row in range(size)]
    assert joint_labels(columns, size).tolist() == first_occurrence(rows)


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint8, np.uint64])
def test_joint_labels_of_many_narrow_columns_do_not_overflow(kind):
    columns = [
        np.array([1, 0, 1, 1], kind),
        *[np.array([1, 1, 1, 1], kind)] * 200,
        np.array([1, 1, 0, 1], kind),
    ]
    assert joint_labels(columns, 4).tolist() == [0, 1, 2, 0]
