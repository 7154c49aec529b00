"""Models whose variables have been matched with a database's."""

from typing import TypeAlias

from factored.databases.model import GridModel
from factored.databases.networks.model import BoundNetwork

__all__ = ["BoundModel"]

BoundModel: TypeAlias = GridModel | BoundNetwork
"""Both kinds have `satisfies`, `violations`, `histories`, `to_model` and `to_dict`."""
