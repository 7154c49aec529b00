"""Whole numbers of any length."""

import operator
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeGuard

from factored.base.errors import InputError

__all__ = ["Count", "is_integer", "roughly", "whole_number"]

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)
_BITS_AT_ONCE = 2**12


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
        return str(_as_decimal(self))

    def __format__(self, spec: str) -> str:
        if self.bit_length() < 1000 or spec.endswith(tuple("boxX")):
            return format(int(self), spec)
        return format(_as_decimal(self), spec.removesuffix("d"))


def _as_decimal(number: int) -> Decimal:
    """Convert by halves: `Decimal` takes quadratic time to read a long integer, but multiplies fast."""
    if number.bit_length() <= _BITS_AT_ONCE:
        return Decimal(number)
    cut = 1 << (number.bit_length() - 1).bit_length() - 1
    high, low = number >> cut, number & (1 << cut) - 1
    return _EXACT.fma(_as_decimal(high), _power_of_two(cut), _as_decimal(low))


@lru_cache(maxsize=16)
def _power_of_two(exponent: int) -> Decimal:
    return _EXACT.power(2, exponent)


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


def is_integer(value: object) -> TypeGuard[int]:
    """Return whether `value` is an integer, of Python's or of another library's, and no Boolean."""
    return isinstance(value, Integral) and not isinstance(value, bool)
