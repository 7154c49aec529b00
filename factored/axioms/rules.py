"""The six axioms, written once for every use, and the names of their usual combinations."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from factored.base.errors import InputError, unknown_name

__all__ = [
    "AXIOMS",
    "CONTRACTION",
    "DECOMPOSITION",
    "SYMMETRY",
    "SYSTEMS",
    "WEAK_UNION",
    "Axiom",
    "AxiomNames",
    "ThreeSets",
    "axiom_names",
    "chosen_axioms",
    "includes_semigraphoid",
]

AxiomNames: TypeAlias = str | Iterable[str]
"""Names of axioms or of systems: a list of them, or one text with commas between them."""
ThreeSets: TypeAlias = tuple[Any, Any, Any]
"""The left side, the right side and the condition of a statement."""


@dataclass(frozen=True)
class Axiom:
    """An axiom about four sets X, Y, W and Z. `scheme` lists the premises and then the conclusion."""

    name: str
    scheme: Callable[..., list[ThreeSets]]

    def instance(
        self, x: Any, y: Any, w: Any, z: Any, *, union: Callable[[Any, Any], Any] = operator.or_
    ) -> tuple[list[ThreeSets], ThreeSets]:
        """Return the premises and the conclusion, for sets, bit masks or arrays of them."""
        statements = self.scheme(x, y, w, z, union)
        conclusion = statements.pop()
        return statements, conclusion


SYMMETRY = Axiom("symmetry", lambda x, y, w, z, u: [(x, y, z), (y, x, z)])
DECOMPOSITION = Axiom("decomposition", lambda x, y, w, z, u: [(x, u(y, w), z), (x, y, z)])
WEAK_UNION = Axiom("weak-union", lambda x, y, w, z, u: [(x, u(y, w), z), (x, y, u(z, w))])
CONTRACTION = Axiom("contraction", lambda x, y, w, z, u: [(x, y, z), (x, w, u(z, y)), (x, u(y, w), z)])
COMPOSITION = Axiom("composition", lambda x, y, w, z, u: [(x, y, z), (x, w, z), (x, u(y, w), z)])
INTERSECTION = Axiom(
    "intersection", lambda x, y, w, z, u: [(x, y, u(z, w)), (x, w, u(z, y)), (x, u(y, w), z)]
)

_SEMIGRAPHOID = (SYMMETRY, DECOMPOSITION, WEAK_UNION, CONTRACTION)
AXIOMS = {axiom.name: axiom for axiom in (*_SEMIGRAPHOID, COMPOSITION, INTERSECTION)}
SYSTEMS = {
    "compositional-graphoid": (*_SEMIGRAPHOID, COMPOSITION, INTERSECTION),
    "compositional-semigraphoid": (*_SEMIGRAPHOID, COMPOSITION),
    "graphoid": (*_SEMIGRAPHOID, INTERSECTION),
    "semigraphoid": _SEMIGRAPHOID,
}
_COUNTED_ONLY = ("gaussoid", "dag")


def axiom_names(rules: AxiomNames) -> list[str]:
    """Return the names in `rules`, whatever their letter case, plural ending, spaces or hyphens."""
    known = [*SYSTEMS, *AXIOMS, *_COUNTED_ONLY]
    by_letters = {name.replace("-", ""): name for name in known}
    texts = list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    names = []
    for word in filter(str.strip, re.split("[,+]", ",".join(map(str, texts)))):
        letters = re.sub(r"[\s_-]", "", word.lower()).removesuffix("s")
        if letters not in by_letters:
            raise unknown_name("axiom", word.strip(), known)
        names.append(by_letters[letters])
    if not names:
        raise InputError(f"no axiom is named; choose among {', '.join(known)}")
    return names


def chosen_axioms(rules: AxiomNames) -> tuple[Axiom, ...]:
    """Return the axioms that `rules` names, in the usual order."""
    chosen: set[Axiom] = set()
    for name in axiom_names(rules):
        if name in _COUNTED_ONLY:
            raise InputError(
                f"no set of the six axioms defines {name!r}; these can only be counted and listed"
            )
        chosen.update(SYSTEMS.get(name) or [AXIOMS[name]])
    return tuple(axiom for axiom in AXIOMS.values() if axiom in chosen)


def includes_semigraphoid(axioms: Iterable[Axiom]) -> bool:
    """Return whether a structure closed under `axioms` is fixed by its elementary statements."""
    return set(_SEMIGRAPHOID) <= set(axioms)
