"""A small, safe subset of Python's expressions, evaluated column by column and never with ``eval``."""

import ast
import copy
import operator
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from factored.base.errors import InputError, LimitError, unknown_name
from factored.base.statement import QUOTED_NAME, unquoted
from factored.databases.column import MAX_BITS, Column

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "Expression"]

MAX_LENGTH = 10_000
"""The most characters in an expression, or in text that it computes."""
MAX_DEPTH = 100

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
# Python folds the letters of identifiers (µ becomes μ), so names beyond ASCII are set aside like quoted ones.
_TO_SET_ASIDE = re.compile(rf"{_STRING}|(?P<name>{QUOTED_NAME}|\b[A-Za-z0-9_]*[^\W\x00-\x7f]\w*)")
_CONSTANTS = {"true": True, "false": False}


def _too_large() -> OverflowError:
    return OverflowError(f"a number is past the limit of {MAX_BITS} bits")


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, int) and (base.bit_length() - 1) * max(exponent, 0) > MAX_BITS:
        raise _too_large()
    return base**exponent


def _shift(number: Any, places: Any) -> Any:
    if number and places > MAX_BITS:
        raise _too_large()
    return number << places


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*operands: Any) -> Any:
        for operand in operands:
            if not isinstance(operand, int | float):
                raise TypeError(f"{operand!r} is not a number")
        return function(*operands)

    return checked


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: lambda a, b: a + b if isinstance(a, str) else _on_numbers(operator.add)(a, b),
    ast.Sub: operator.sub,
    ast.Mult: _on_numbers(operator.mul),
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: _on_numbers(operator.mod),
    ast.Pow: _on_numbers(_power),
    ast.LShift: _on_numbers(_shift),
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Invert: lambda a: ~+a,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda a, b: a in b,
    ast.NotIn: lambda a, b: a not in b,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "all": all,
    "any": any,
    "bool": bool,
    "int": int,
    "len": len,
    "max": max,
    "min": min,
    "sum": lambda numbers: sum(numbers),
}


@dataclass(frozen=True)
class _Undefined:
    """An error as a value, so that it counts only where no ``and``, ``or`` or ``if`` passes over it."""

    cause: str


def _apply(function: Callable[..., Any], *operands: Any) -> Any:
    for operand in operands:
        if isinstance(operand, _Undefined):
            return operand
    try:
        result = function(*operands)
        if isinstance(result, int) and result.bit_length() > MAX_BITS:
            raise _too_large()
        if _weight(result) > MAX_LENGTH:
            raise OverflowError(f"a value is past the limit of {MAX_LENGTH:,} characters")
    except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError) as error:
        return _Undefined(str(error))
    return result


def _weight(value: Any) -> int:
    if isinstance(value, tuple | frozenset):
        return 100 + sum(map(_weight, value))  # Nesting is dear, which keeps tuples shallow.
    return len(value) if isinstance(value, str) else 1


def _choose(test: Any, if_true: Any, if_false: Any) -> Any:
    return test if isinstance(test, _Undefined) else if_true if test else if_false


class Expression:
    """A parsed expression over named variables.

    Examples
    --------
    >>> xor = Expression("X ^ `y 2`")
    >>> result = xor.evaluate({"X": Column.of([0, 0, 1]), "y 2": Column.of([0, 1, 1])}, 3)
    >>> [result.at(outcome) for outcome in range(3)]
    [0, 1, 0]
    """

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"the expression is past the limit of {MAX_LENGTH:,} characters")
        self._set_aside: dict[str, str] = {}
        self._prefix = "_" * (max(map(len, re.findall("_+", text)), default=0) + 1)
        try:
            source = _TO_SET_ASIDE.sub(self._stand_in, text)
            with warnings.catch_warnings(action="ignore"):
                # Brackets let it span lines. The second kind refuses text that closes the first: "X) + (Y".
                self._tree = ast.parse(f"({source}\n)", mode="eval").body
                ast.parse(f"[{source}\n]", mode="eval")
        except (RecursionError, MemoryError):
            raise LimitError(f"the expression nests past the limit of {MAX_DEPTH} levels") from None
        except (SyntaxError, ValueError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else str(error)
            cause = cause.replace("Perhaps you forgot a comma?", "Put a name with spaces in backticks")
            if "parenthes" in cause or "unmatched" in cause or cause == "'(' was never closed":
                cause = "its brackets do not match, or nest too deeply"
            raise InputError(f"cannot read the expression {text[:80]!r}: {cause}") from None
        if isinstance(self._tree, ast.Tuple) and not self._tree.elts:
            raise InputError("the expression is empty")

    @property
    def names(self) -> list[str]:
        """The variables and constants that it mentions."""
        nodes = list(ast.walk(self._tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        return sorted(
            {self._name(node) for node in nodes if isinstance(node, ast.Name) and node not in called}
        )

    def check_names(self, known: Collection[str]) -> None:
        """Refuse a name that is neither known nor a constant."""
        for name in self.names:
            if name not in known and name not in _CONSTANTS:
                raise unknown_name("variable", name, known)

    def conjuncts(self) -> Iterator["Expression"]:
        """Yield the parts that ``and`` joins, from left to right."""
        pending = [self._tree]
        while pending:
            match pending.pop():
                case ast.BoolOp(op=ast.And(), values=parts):
                    pending += reversed(parts)
                case tree:
                    conjunct = copy.copy(self)
                    conjunct._tree = tree
                    yield conjunct

    def _stand_in(self, match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        identifier = f"{self._prefix}{len(self._set_aside)}"
        self._set_aside[identifier] = unquoted(match[0])
        return f" {identifier} "

    def _name(self, node: ast.Name) -> str:
        return self._set_aside.get(node.id, node.id)

    def evaluate(self, columns: Mapping[str, Column], size: int) -> Column:
        """Return the value at each of `size` outcomes."""

        def apply(function: Callable[..., Any], *operands: Column) -> Column:
            return Column.combine(partial(_apply, function), operands, size)

        def conjoin(first: Column, second: Column) -> Column:
            return Column.combine(_choose, [first, second, first], size)

        def visit(node: ast.expr, depth: int) -> Column:
            if depth > MAX_DEPTH:
                raise LimitError(f"the expression nests past the limit of {MAX_DEPTH} levels")
            inner = partial(visit, depth=depth + 1)
            match node:
                case ast.Name() if self._name(node) in columns:
                    return columns[self._name(node)]
                case ast.Name(id=word) if word in _CONSTANTS:
                    return apply(lambda: _CONSTANTS[word])
                case ast.Name():
                    raise unknown_name("variable", self._name(node), columns)
                case ast.Constant(value=int() | float() | str() as value):
                    return apply(lambda: value)
                case ast.Tuple(elts=parts) | ast.List(elts=parts):
                    return apply(lambda *values: values, *map(inner, parts))
                case ast.Set(elts=parts):
                    return apply(lambda *values: frozenset(values), *map(inner, parts))
                case ast.UnaryOp(op=op, operand=operand):
                    return apply(_OPERATORS[type(op)], inner(operand))
                case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                    return apply(_OPERATORS[type(op)], inner(left), inner(right))
                case ast.Subscript(value=whole, slice=position):
                    return apply(operator.getitem, inner(whole), inner(position))
                case ast.IfExp(test=test, body=body, orelse=otherwise):
                    return Column.combine(_choose, [inner(test), inner(body), inner(otherwise)], size)
                case ast.BoolOp(op=op, values=[first, *rest]):
                    result = inner(first)
                    for following in map(inner, rest):
                        if isinstance(op, ast.And):
                            result = conjoin(result, following)
                        else:
                            result = Column.combine(_choose, [result, result, following], size)
                    return result
                case ast.Compare(left=left, ops=ops) if all(type(op) in _OPERATORS for op in ops):
                    result, previous = apply(lambda: True), inner(left)
                    for comparison, following in zip(ops, map(inner, node.comparators), strict=True):
                        result = conjoin(result, apply(_OPERATORS[type(comparison)], previous, following))
                        previous = following
                    return result
                case ast.Call(func=ast.Name() as called, args=arguments, keywords=[]):
                    if called.id not in _FUNCTIONS:
                        raise unknown_name("function", self._name(called), _FUNCTIONS)
                    return apply(_FUNCTIONS[called.id], *map(inner, arguments))
            raise InputError(f"this kind of expression is not allowed: {type(node).__name__.lower()}")

        result = visit(self._tree, 0)
        for value in result.values:
            if isinstance(value, _Undefined):
                outcome = int((result.codes == result.values.index(value)).argmax())
                place = ", ".join(f"{n} = {columns[n].at(outcome)!r}" for n in self.names if n in columns)
                raise InputError(f"cannot compute the expression{place and ' where ' + place}: {value.cause}")
        return result
