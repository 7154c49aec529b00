"""Databases that ship with the package."""

from pathlib import Path

from factored.base.errors import unknown_name
from factored.databases.database import Database, load_database

__all__ = ["database", "database_names"]

_FOLDER = Path(__file__).parent / "databases"


def database_names() -> list[str]:
    """Return the names that `database` takes."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def database(name: str) -> Database:
    """Return a database by name. ``two-bits`` and ``three-bits`` are the paper's Examples 1 and 2.

    ``alarm`` has the separations of the ALARM network's 37 variables (Beinlich et al. 1989, from the bnlearn
    repository). ``noise-network`` has twelve variables with named noise, which fixes their whole order.

    Examples
    --------
    >>> database("two-bits")
    <Database of 3 variables, 4 outcomes, 2 rules>
    """
    if name not in database_names():
        raise unknown_name("example", name, database_names())
    return load_database(_FOLDER / f"{name}.toml")
