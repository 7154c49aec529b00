"""A database and claims about it, in the terms of the library's Definitions.lean.

Lean checks everything else that is written. This part says what the theorems are about, so it is kept plain.
"""

from collections.abc import Iterable, Iterator

from factored.base.claim import Claim, Relation
from factored.base.errors import LimitError
from factored.base.statement import quoted
from factored.databases.database import Database
from factored.databases.outcomes import Variable
from factored.lean.spelling import comment, identifiers, listing, value_terms

__all__ = ["MAX_TABLE_ENTRIES", "Statement"]

MAX_TABLE_ENTRIES = 2**16
"""The most values that the tables of one file's variables may come to."""


class Statement:
    """The definitions that a theorem file starts with: those of the rules, and of some claims' variables."""

    def __init__(self, database: Database, claims: Iterable[Claim]) -> None:
        self._database, self._language = database, database.language
        space = self._language.space
        named = [claim for claim in (*database.rules, *claims) if claim.relation is not Relation.OCCURS]
        mentioned = {name for claim in named for name in claim.names}
        if not space.is_bare:
            mentioned -= space.domains.keys()
        self._derived = {name: self._language.variable(name) for name in database.names if name in mentioned}
        tables = [*self._derived.values(), *space.filters, *map(space.coordinate, space.domains)]
        if (entries := sum(variable.table.size for variable in tables)) > MAX_TABLE_ENTRIES:
            raise LimitError(
                f"the tables of its variables have {entries:,} entries; for Lean the limit is "
                f"{MAX_TABLE_ENTRIES:,}"
            )
        # A derived variable of a bare sample space may have the name of the outcome itself.
        self._declared = {name: self._unused(name, self._derived) for name in space.domains}
        taken = [*self._declared.values(), *self._derived]
        self._filters = {self._unused(f"where {n}", taken): test for n, test in enumerate(space.filters, 1)}
        self._identifiers = identifiers([*taken, *self._filters])

    @staticmethod
    def _unused(name: str, taken: Iterable[str]) -> str:
        others = set(taken)
        while name in others:
            name += "'"
        return name

    def definitions(self) -> Iterator[str]:
        """Yield the paragraphs that define the variables and `database`."""
        space = self._language.space
        yield "\n".join(
            listing(
                f"def {self._coordinate(name)} : Variable := .declared {place}", value_terms(values), indent=2
            )
            for place, (name, values) in enumerate(space.domains.items())
        )
        expressions = {
            name: definition
            for name, definition in self._database.to_dict().get("derived", {}).items()
            if isinstance(definition, str)
        }
        for name, variable in self._derived.items():
            source = f"{comment(f'{quoted(name)} = {expressions[name]}')}\n" if name in expressions else ""
            yield source + self._table(name, variable)
        if self._filters:
            parts = (self._table(name, test) for name, test in self._filters.items())
            yield "\n".join([comment(f"The parts of: where {space.where}"), *parts])
        lines = [listing("  declared :=", map(self._coordinate, space.domains), indent=4)]
        if self._filters:
            passes = (f'({self._identifiers[name]}, "true")' for name in self._filters)
            lines.append(listing("  constraints :=", passes, indent=4))
        lines.append(listing("  rules :=", map(self.claim, self._database.rules), indent=4))
        yield "\n".join(["def database : Database where", *lines])

    def _coordinate(self, name: str) -> str:
        return self._identifiers[self._declared[name]]

    def _table(self, name: str, variable: Variable) -> str:
        terms = value_terms(variable.values)
        arguments = ", ".join(map(self._coordinate, variable.scope))
        start = f"def {self._identifiers[name]} : Variable := .derived [{arguments}]"
        return listing(start, (terms[code] for code in variable.table.ravel().tolist()), indent=2)

    def claim(self, claim: Claim) -> str:
        """Return a rule or a conclusion as a term."""
        codes = self._language.condition_codes(claim)
        if claim.relation is Relation.OCCURS:
            domains = self._language.space.domains
            pairs = (
                f"({self._coordinate(name)}, {value_terms(domains[name])[code]})" for name, code in codes
            )
            return f".occurs [{', '.join(pairs)}]"
        given = [self._identifiers[name] for name in claim.given] + [
            f"{self._identifiers[name]} = {value_terms(self._language.variable(name).values)[code]}"
            for name, code in codes
        ]
        left, right = (
            ", ".join(self._identifiers[name] for name in side) for side in (claim.left, claim.right)
        )
        return f"⟪{left} {claim.relation} {right}{' | ' if given else ''}{', '.join(given)}⟫"
