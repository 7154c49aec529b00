"""Reading a certificate of any released format as one of the present format."""

from collections.abc import Mapping
from typing import Any

from factored.base.errors import located
from factored.checker.certificate import FORMAT, CertificateError, expect, fields
from factored.checker.listed_atoms import ListedAtoms
from factored.databases.database import Database

__all__ = ["stored_database", "upgraded"]

_FIRST_KEYS = {
    "format",
    "version",
    "database",
    "inconsistent",
    "proved",
    "refuted",
    "models",
    "atoms",
    "steps",
}
_KEYS = _FIRST_KEYS | {"variables", "windows"}


def upgraded(data: Any) -> dict[str, Any]:
    """Return the content of a certificate in the present format. Nothing rests on this being right.

    Raises
    ------
    CertificateError
        If it is no certificate, or of an unknown format.
    """
    if not isinstance(data, Mapping) or not {"format", "database"} <= set(data):
        raise CertificateError("this is not a certificate")
    version = expect(data["format"], int, "a format number")
    if version not in (1, FORMAT):
        raise CertificateError(f"format {version} is unknown; this version of factored reads up to {FORMAT}")
    if version == 1:
        return _from_format_1(fields(dict(data), _FIRST_KEYS, "a certificate"))
    return fields(dict(data), _KEYS, "a certificate")


def stored_database(data: Mapping[str, Any]) -> Database:
    """Return the database of a certificate in the present format, its variables in the stated order."""
    order = expect(data.get("variables"), list, "the declared variables, in order")
    with located("database"):
        document = dict(expect(data["database"], dict, "a database"))
        for key, declared in document.items():
            if str(key).lower() == "variables" and isinstance(declared, dict):
                document[key] = {name: declared[name] for name in order if name in list(declared)} | declared
        database = Database.from_dict(document)
    if list(database.language.space.domains) != order:
        raise CertificateError("'variables' does not list the declared variables, each once")
    return database


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one window, of all variables in the order of the database's keys."""
    with located("database"):
        language = Database.from_dict(expect(data["database"], dict, "a database")).language
    declared = list(language.space.domains)
    atoms = [
        entry if "some" in expect(entry, dict, "an atom") else entry | {"in": 0}
        for entry in expect(data.get("atoms", []), list, "a list of atoms")
    ]
    steps = [
        step if step.get("by") in ("propagation", "discharge", "witness") else step | {"in": 0}
        for step in (
            expect(step, dict, "a step") for step in expect(data.get("steps", []), list, "a list of steps")
        )
    ]
    reading = ListedAtoms(language, [declared], atoms).reading(0)
    literals: dict[int, int] = {}
    for number in range(len(atoms), 0, -1):
        literals |= {reading.number(number): number, -reading.number(number): -number}
    proved = []
    for text in expect(data.get("proved", []), list, "a list of claims"):
        clauses = reading.atoms.clauses_of(reading.window.listed(language.question(text)))
        listed = [sorted(literals[x] for x in clause if x in literals) for clause in clauses]
        proved.append({"claim": text, "in": 0, "from": listed})
    changed = {"atoms": atoms, "steps": steps, "proved": proved}
    return data | {"format": FORMAT, "variables": declared, "windows": [declared]} | changed
