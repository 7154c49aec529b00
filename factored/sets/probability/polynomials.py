"""Characteristic polynomials and their irreducible factors (Garrabrant, arXiv 2109.11513, section 5)."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from factored.base.errors import InputError, LimitError
from factored.lattice.ground import Mask
from factored.sets.arguments import checked_factored_set
from factored.sets.event import Event
from factored.sets.factored_set import FactoredSet, Points

if TYPE_CHECKING:
    import sympy

__all__ = ["MAX_TERMS", "block_symbols", "characteristic_polynomial", "irreducible_factors"]

MAX_TERMS = 2**16
"""The most terms in a polynomial that is written out."""


def block_symbols(factored_set: FactoredSet) -> dict[Any, tuple["sympy.Symbol", ...]]:
    """Return each factor's symbols: ``x_0`` weighs the first value of the factor ``x``, and so on.

    Unless every factor's name is plain letters and digits, the factors are called ``w0``, ``w1``, ...

    Returns
    -------
    dict
        For each factor's name, a tuple of sympy symbols in the order of its values.

    Examples
    --------
    >>> block_symbols(FactoredSet.product({"x": 2, "y": 3}))
    {'x': (x_0, x_1), 'y': (y_0, y_1, y_2)}
    """
    import sympy

    names = checked_factored_set(factored_set).names
    # sympy passes a symbol's name into LaTeX and generated code as it stands.
    are_plain = all(isinstance(name, str) and re.fullmatch("[A-Za-z][A-Za-z0-9]*", name) for name in names)
    stems = names if are_plain else [f"w{axis}" for axis in range(len(names))]
    return {
        name: tuple(sympy.Symbol(f"{stem}_{value}") for value in range(size))
        for name, stem, size in zip(names, stems, factored_set.sizes, strict=True)
    }


def characteristic_polynomial(factored_set: FactoredSet, event: Points) -> "sympy.Expr":
    """Return the sum, over the points of `event`, of the product of the symbols of their blocks.

    At the probabilities of the blocks, its value is the probability of the event.

    Returns
    -------
    sympy.Expr
        A polynomial in the `block_symbols`.

    Raises
    ------
    LimitError
        Past 65,536 terms.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definition 31.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "y": 2})
    >>> characteristic_polynomial(F, F.event(lambda x, y: x == y))
    x_0*y_0 + x_1*y_1
    """
    return _projected(factored_set, checked_factored_set(factored_set).mask(event), factored_set.names)


def irreducible_factors(factored_set: FactoredSet, event: Points) -> dict[frozenset[Any], "sympy.Expr"]:
    """Return the irreducible factors of the characteristic polynomial, one for each component of `event`.

    They are read off the components, so the polynomial itself may be far too long to write out.

    Returns
    -------
    dict
        For each component, as the names of its factors, a polynomial in their `block_symbols`.

    Raises
    ------
    InputError
        If the event is empty.
    LimitError
        If one of them has more than 65,536 terms.

    References
    ----------
    Garrabrant, "Temporal Inference with Finite Factored Sets", arXiv 2109.11513, Definition 35.

    Examples
    --------
    >>> F = FactoredSet.product({"x": 2, "y": 2, "z": 2})
    >>> list(irreducible_factors(F, F.event(lambda x, y: x == y)).values())
    [x_0*y_0 + x_1*y_1, z_0 + z_1]
    """
    inside = checked_factored_set(factored_set).mask(event)
    if not inside.any():
        raise InputError("the empty event's polynomial is 0, which has no irreducible factors")
    components = factored_set.components(Event(factored_set.ground, inside))
    return {component: _projected(factored_set, inside, component) for component in components}


def _projected(factored_set: FactoredSet, inside: Mask, factors: Collection[Any]) -> "sympy.Expr":
    """Return the sum of the distinct monomials that the points `inside` have in the named factors."""
    import sympy

    grid = np.zeros(len(factored_set), dtype=np.bool_)
    grid[factored_set.cells] = inside
    grid = grid.reshape(factored_set.sizes)
    for axis in reversed([axis for axis, name in enumerate(factored_set.names) if name not in factors]):
        grid = np.asarray(grid.any(axis=axis))
    if (terms := np.count_nonzero(grid)) > MAX_TERMS:
        raise LimitError(f"the polynomial has {terms:,} terms, past the limit of {MAX_TERMS:,}")
    symbols = [row for name, row in block_symbols(factored_set).items() if name in factors]
    rows = np.argwhere(grid).tolist()
    return sympy.Add(*(sympy.Mul(*map(tuple.__getitem__, symbols, row)) for row in rows))
