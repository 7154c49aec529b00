"""Whole numbers of any length."""

import operator
from decimal import Decimal
from numbers import Integral
from typing import Any, SupportsIndex, TypeGuard

from factored.base.errors import InputError

__all__ = ["Count", "is_integer", "roughly", "whole_number"]


class Count(int):
    """An ``int`` that prints however long it is; Python's own stops at 4,300 digits.

    Arithmetic on it gives a plain ``int``.

    Examples
    --------
    >>> len(str(Count(10**5000))), f"{Count(13638241):,}", f"{Count(10**5000):.1e}"
    (5001, '13,638,241', '1.0e+5000')
    """

    __slots__ = ()

    def __repr__(self) -> str:
        return str(Decimal(self))

    def __format__(self, spec: str) -> str:
        if self.bit_length() < 1000 or spec.endswith(tuple("boxX")):
            return format(int(self), spec)
        return format(Decimal(self), spec.removesuffix("d"))


def roughly(number: int) -> str:
    """Return a number for a message: in full if it is short, and otherwise to three figures.

    Examples
    --------
    >>> roughly(1681), roughly(4454857103544668620801)
    ('1,681', 'about 4.45e+21')
    """
    return f"{number:,}" if abs(number) < 10**15 else f"about {Count(number):.2e}"


def whole_number(value: Any, what: str, *, least: int = 0) -> int:
    """Return `value` as an ``int`` of at least `least`, or else say that `what` must be one.

    Every size, count and seed is read here. numpy's integers pass; ``True`` and ``2.0`` do not.

    Examples
    --------
    >>> whole_number(0, "samples", least=1)
    Traceback (most recent call last):
    factored.base.errors.InputError: samples must be 1 or more, not 0
    """
    if not is_integer(value):
        raise InputError(f"{what} must be a whole number, not {value!r}")
    number = operator.index(value)
    if number < least:
        raise InputError(f"{what} must be {least} or more, not {roughly(number)}")
    return number


def is_integer(value: object) -> TypeGuard[SupportsIndex]:
    """Return whether `value` is an integer, of Python's or of another library's, and no Boolean."""
    return isinstance(value, Integral) and not isinstance(value, bool)
