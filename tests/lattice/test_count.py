from decimal import Decimal

import numpy as np
import pytest

from factored import InputError
from factored.lattice.count import Count, whole_number


@pytest.mark.parametrize("bits", [0, 4095, 4096, 4097, 8192, 50_001])
def test_a_count_prints_every_digit(bits):
    for number in 2**bits - 1, 2**bits, 3**bits, -(3**bits), 10**bits:
        assert str(Count(number)) == str(Decimal(number))


def test_whole_numbers_of_any_library_pass_and_nothing_else():
    assert [type(whole_number(two, "n")) for two in (2, np.int64(2), np.uint8(2))] == [int] * 3
    for wrong in True, np.True_, 2.0, "2", None:
        with pytest.raises(InputError, match="n must be a whole number"):
            whole_number(wrong, "n")
