"""The windows and atoms that a certificate lists, and what the atoms mean in a wider window."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from factored.base.errors import located
from factored.checker.atoms import FALSE, Atoms, Blocks, whole
from factored.checker.certificate import CertificateError, expect
from factored.databases.language import Language
from factored.databases.outcomes import Outcomes, Scope, Variable
from factored.databases.window import Window
from factored.lattice.bitsets import from_mask, to_mask
from factored.lattice.ground import Indices

__all__ = ["Atom", "ListedAtoms", "Reading"]

_READINGS_TO_KEEP = 256


class Atom(NamedTuple):
    """An event that occurs or a split that varies, in a numbered window; or the literals of a pattern."""

    kind: str
    meaning: Any
    window: int | None = None


class ListedAtoms:
    """Atoms, numbered from 1 in the order of the list. A literal is such a number or its negative."""

    def __init__(self, language: Language, windows: Any, entries: Any) -> None:
        self.language = language
        self.scopes: list[Scope] = []
        for number, names in enumerate(expect(windows, list, "a list of windows")):
            with located(f"window {number}"):
                self.scopes.append(self._scope(names))
        self._readings = lru_cache(_READINGS_TO_KEEP)(self._reading)
        self.atoms = [Atom("none", None)]
        for entry in expect(entries, list, "a list of atoms"):
            self.atoms.append(self._read(expect(entry, dict, "an atom")))

    def _scope(self, names: Any) -> Scope:
        space = self.language.space
        for name in expect(names, list, "a list of declared variables"):
            if expect(name, str, "a name") not in space.domains:
                raise CertificateError(f"{name!r} is no declared variable")
        if (scope := space.scope(names)) != tuple(names):
            raise CertificateError("its variables are repeated, or not in the order of 'variables'")
        space.check_size(scope)
        return scope

    def reading(self, window: Any) -> "Reading":
        """Return the atoms as they read in a numbered window."""
        if not 0 <= expect(window, int, "the number of a window") < len(self.scopes):
            raise CertificateError(f"there is no window {window}")
        return self._readings(window)

    def _reading(self, window: int) -> "Reading":
        return Reading(self, self.language.window(self.scopes[window]))

    def _read(self, entry: dict[str, Any]) -> Atom:
        if entry.keys() == {"occurs", "in"}:
            return Atom("occurs", self.reading(entry["in"]).event(entry["occurs"]), entry["in"])
        if entry.keys() == {"varies", "in"}:
            return Atom("varies", self.reading(entry["in"]).split(entry["varies"]), entry["in"])
        if entry.keys() == {"some"}:
            pattern = self.clause(entry["some"])
            # Without a positive literal, a pattern would hold of a factor that nothing depends on.
            if all(map(self.is_local, pattern)) and max(pattern, default=0) > 0:
                return Atom("some", pattern)
        raise CertificateError(f"atom {len(self.atoms)} is malformed: {entry!r:.60}")

    def clause(self, literals: Any) -> frozenset[int]:
        """Read a list of literals."""
        for literal in expect(literals, list, "a list of literals"):
            if not 0 < abs(expect(literal, int, "a literal")) < len(self.atoms):
                raise CertificateError(f"there is no atom {abs(literal)}")
        return frozenset(literals)

    def is_local(self, literal: int) -> bool:
        """Return whether a literal speaks of the arbitrary factor, and not of the model as a whole."""
        return self.atoms[abs(literal)].kind == "varies"

    def pattern(self, literal: int) -> frozenset[int] | None:
        """Return the pattern that a literal says some factor meets, if it says such a thing."""
        is_demand = 0 < literal < len(self.atoms) and self.atoms[literal].kind == "some"
        return self.atoms[literal].meaning if is_demand else None


class Reading:
    """The listed atoms in one window. An event of a smaller window stands for all outcomes that extend it."""

    def __init__(self, listed: ListedAtoms, window: Window) -> None:
        self._listed, self.window = listed, window
        self.atoms = Atoms(window.space.size)
        self._numbers: dict[int, int] = {}

    def event(self, text: Any) -> int:
        """Read a non-empty event of this window, written in hexadecimal."""
        if not re.fullmatch("[0-9a-f]+", expect(text, str, "an event in hexadecimal")):
            raise CertificateError(f"{text!r:.60} is not an event in hexadecimal")
        if not 0 < (event := int(text, 16)) <= self.atoms.everything:
            raise CertificateError(f"{text!r:.60} is no event of its window")
        return event

    def split(self, texts: Any) -> Blocks:
        """Read two or more disjoint events."""
        blocks = [self.event(text) for text in expect(texts, list, "a list of events")]
        if len(blocks) < 2 or sum(blocks) != whole(blocks):
            raise CertificateError(f"{texts!r:.60} is not two or more disjoint events")
        return frozenset(blocks)

    def clause(self, literals: Iterable[int]) -> frozenset[int] | None:
        """Return a clause in this window's atoms, or None if it is true whatever they are."""
        read = {(literal > 0, self.number(abs(literal))) for literal in literals}
        if any(not holds and (atom == FALSE or (True, atom) in read) for holds, atom in read):
            return None
        return frozenset(atom if holds else -atom for holds, atom in read if atom != FALSE)

    def number(self, listed: int) -> int:
        """Return the atom of this window that means the same as a listed one."""
        if listed not in self._numbers:
            kind, meaning, window = self._listed.atoms[listed]
            if kind == "some":
                holding = [self.number(literal) for literal in meaning if literal > 0]
                failing = [self.number(-literal) for literal in meaning if literal < 0]
                self._numbers[listed] = self.atoms.some(holding, failing)
            elif kind == "occurs":
                self._numbers[listed] = self.atoms.occurs(*self._extended([meaning], window))
            else:
                self._numbers[listed] = self.atoms.varies(self._extended(meaning, window))
        return self._numbers[listed]

    def _extended(self, events: Iterable[int], window: int | None) -> Iterable[int]:
        source, target = self._listed.reading(window).window.space, self.window.space
        if source.scope == target.scope:
            return events
        if outside := [name for name in source.scope if name not in target.scope]:
            raise CertificateError(f"an atom reads {outside[0]!r}, which is not in the window")
        projection = _projection(source, target)
        return [from_mask(to_mask(event, source.size)[projection]) for event in events]


def _projection(source: Outcomes, target: Outcomes) -> Indices:
    """Return, for each outcome of the wider window, the outcome of the narrower one that it extends."""
    numbers = np.zeros(math.prod(source.shape), dtype=np.intp)
    numbers[source.cells] = np.arange(source.size)
    return target.column(Variable(source.scope, (), numbers)).codes
