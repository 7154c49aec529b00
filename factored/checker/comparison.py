"""Whether two databases speak of the same things, whatever the order of their keys and values."""

import numpy as np

from factored.checker.certificate import CertificateError
from factored.databases.database import Database
from factored.databases.language import Language
from factored.databases.outcomes import Scope

__all__ = ["aligned"]


def aligned(given: Database, stored: Database) -> Database:
    """Return the given database with the stored one's order of declared variables and values.

    It must have the same outcomes, and define all of the stored one's variables in the same way.
    """
    ours, theirs = stored.language.space, given.language.space
    if ours.domains.keys() != theirs.domains.keys() or ours.is_bare != theirs.is_bare:
        raise CertificateError("it has another sample space")
    for name, values in ours.domains.items():
        if set(values) != set(theirs.domains[name]):
            raise CertificateError(f"it has another sample space: {name!r} has other values")
    reordered = _reordered(given, stored)
    for scope in dict.fromkeys(test.scope for test in (*ours.filters, *reordered.language.space.filters)):
        wide = _wide_enough(stored.language, scope)
        first, second = (each.language.window(wide).space.cells for each in (stored, reordered))
        if not np.array_equal(first, second):
            raise CertificateError("it has another sample space")
    for name in stored.names:
        _compare(name, stored.language, reordered.language)
    return reordered


def _reordered(given: Database, stored: Database) -> Database:
    """The saved form of a derived variable does not hang on the order, unless it labels bare outcomes."""
    document, domains = given.to_dict(), stored.language.space.domains
    if not given.language.space.is_bare:
        return Database.from_dict(document | {"variables": domains})
    (outcomes,) = domains.values()
    ranks = {outcome: rank for rank, outcome in enumerate(outcomes)}
    order = np.argsort([ranks[outcome] for outcome in given.outcomes]).tolist()
    derived = {
        name: [labels[number] for number in order] if isinstance(labels, list) else labels
        for name, labels in document.get("derived", {}).items()
    }
    return Database.from_dict(
        document | {"space": document["space"] | {"outcomes": outcomes}, "derived": derived}
    )


def _wide_enough(language: Language, scope: Scope) -> Scope:
    """Filters may be written in many ways, which are sure to agree only on the whole."""
    return tuple(language.space.domains) if language.space.filters and language.is_listable else scope


def _compare(name: str, stored: Language, given: Language) -> None:
    scope = _wide_enough(
        stored, stored.space.scope([*stored.variable(name).scope, *given.variable(name).scope])
    )
    outcomes = given.window(scope).space
    ours, theirs = (outcomes.column(language.variables[name]) for language in (stored, given))
    codes = {value: code for code, value in enumerate(theirs.values)}
    if (np.array([codes.get(value, -1) for value in ours.values])[ours.codes] != theirs.codes).any():
        raise CertificateError(f"it defines {name!r} differently")
