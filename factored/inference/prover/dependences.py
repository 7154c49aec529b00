"""Which named variables are functions of which others, found scope by scope."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from factored.base.deadline import Deadline
from factored.databases.language import Language
from factored.databases.outcomes import Scope
from factored.inference.costs import MAX_OUTCOMES_FOR_DEPENDENCES, MAX_READERS_TO_PAIR
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions, joint_labels

__all__ = ["FunctionalDependence", "dependences", "determined"]


class FunctionalDependence(NamedTuple):
    """That one variable is a function of some others, all by their positions among the names."""

    function: int
    arguments: tuple[int, ...]


_KNOWN: WeakKeyDictionary[Language, list[FunctionalDependence]] = WeakKeyDictionary()


def determined(codes: Indices, arguments: Sequence[int]) -> list[int]:
    """Return the other rows of a table of codes that are functions of some rows."""
    joint = joint_labels([codes[row] for row in arguments], codes.shape[1])
    fits = (codes[:, first_positions(joint)[joint]] == codes).all(axis=1)
    return [row for row in np.flatnonzero(fits).tolist() if row not in arguments]


def dependences(language: Language, deadline: Deadline) -> list[FunctionalDependence]:
    """Return dependences from which most others follow.

    The arguments tried are all but one of a derived variable and its scope, all but one of a filter's scope,
    and any one or two variables that read a declared one in common. They are looked for once in a language.
    """
    if language not in _KNOWN:
        _KNOWN[language] = _searched(language, deadline)
    return _KNOWN[language]


def _searched(language: Language, deadline: Deadline) -> list[FunctionalDependence]:
    found: dict[FunctionalDependence, None] = {}
    for scope, candidates in _candidates(language).items():
        deadline.check()
        window = language.window(scope)
        names = [name for name in window.names if window.can_list(name)]
        positions = [language.positions[name] for name in names]
        scopes = [set(language.variables[name].scope) for name in names]
        codes = np.array([window.column(name).codes for name in names]).reshape(len(names), window.space.size)
        for arguments in filter(set(names).issuperset, candidates):
            for function, given in _with_converses(codes, scopes, tuple(map(names.index, arguments))):
                # In a smaller window, which has fewer filters, it might not hold.
                if (
                    window.space.is_product
                    or language.scope(names[row] for row in (function, *given)) == scope
                ):
                    found[
                        FunctionalDependence(
                            positions[function], tuple(sorted(positions[row] for row in given))
                        )
                    ] = None
    return [dependence for dependence in found if not _has_spare_argument(dependence, found)]


def _with_converses(
    codes: Indices, scopes: list[set[str]], arguments: tuple[int, ...]
) -> Iterator[tuple[int, tuple[int, ...]]]:
    for function in determined(codes, arguments):
        yield function, arguments
        # Two variables with nothing in common are never tried together, but may determine a third.
        for solved, other in (arguments, arguments[::-1]) if len(arguments) == 2 else ():
            if scopes[function].isdisjoint(scopes[other]) and solved in determined(codes, (function, other)):
                yield solved, (function, other)


def _has_spare_argument(dependence: FunctionalDependence, found: dict[FunctionalDependence, None]) -> bool:
    function, arguments = dependence
    return any((function, arguments[:i] + arguments[i + 1 :]) in found for i in range(len(arguments)))


def _candidates(language: Language) -> dict[Scope, dict[tuple[str, ...], None]]:
    """Return the lists of arguments to try, by the scope in which they are tried."""
    space = language.space
    candidates: dict[Scope, dict[tuple[str, ...], None]] = defaultdict(dict)
    readers: dict[str, list[str]] = defaultdict(list)
    groups = [] if space.is_bare else [test.scope for test in space.filters]
    for name, variable in language.variables.items():
        for declared in variable.scope:
            readers[declared].append(name)
        if len(variable.values) == 1 or not variable.scope:
            candidates[variable.scope][()] = None
        if name not in space.domains and not space.is_bare:
            groups.append((name, *variable.scope))
    for group in groups:
        for left_out in group:
            candidates[language.scope(group)][tuple(name for name in group if name != left_out)] = None
    for names in readers.values():
        is_alone = len(names) == 1
        for pair in () if is_alone else combinations_with_replacement(names[:MAX_READERS_TO_PAIR], 2):
            if space.count(scope := language.scope(pair)) <= MAX_OUTCOMES_FOR_DEPENDENCES:
                candidates[scope][tuple(dict.fromkeys(pair))] = None
    return candidates
