import math
from fractions import Fraction

import numpy as np
import pytest

from factored.base.deadline import UNSET, Deadline, OutOfTimeError
from factored.base.errors import InputError


@pytest.mark.parametrize("seconds", [50, 50.0, np.int64(50), np.float32(50), Fraction(50)])
def test_any_kind_of_number_is_a_time_limit(seconds):
    assert 0 < Deadline(seconds).remaining <= 50


@pytest.mark.parametrize("seconds", [-1, math.nan, "5", True, [1]])
def test_other_things_are_refused(seconds):
    with pytest.raises(InputError, match="a number of seconds"):
        Deadline(seconds)


def test_none_means_no_limit_whatever_the_default():
    assert Deadline(None, default=0).remaining == math.inf
    with pytest.raises(OutOfTimeError):
        Deadline(UNSET, default=0).check()
