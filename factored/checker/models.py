"""Checking the models of a certificate against every rule."""

import math
import secrets
from functools import cache, partial
from typing import Any

import numpy as np

from factored.base.errors import located
from factored.checker.certificate import CertificateError, expect, fields
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.databases.model import GridModel
from factored.databases.networks.checklist import Checklist
from factored.databases.networks.model import BoundNetwork, NetworkModel

__all__ = ["checked_models"]

_MAX_FACTORS = 32
_ERROR_BITS = 128
"""For one answer. A file of the largest size asks fewer than 2^28, so that all are right but for 2^-100."""


def checked_models(entries: list[Any], database: Database) -> list[BoundModel]:
    """Return models of either kind, if each is one of the database."""
    checklist = cache(partial(Checklist, database.language, database.rules))
    models: list[BoundModel] = []
    for number, entry in enumerate(entries):
        with located(f"model {number}"):
            if "nodes" in expect(entry, dict, "a model"):
                models.append(network := _network(entry, database))
                broken = network.violations(checklist())
            else:
                models.append(listed := _listed(fields(entry, ("sizes", "outcomes"), "a model"), database))
                broken = listed.violations(database.rules)
            if broken:
                raise CertificateError(f"a model breaks the rule {broken[0].text!r}")
    return models


def _network(entry: dict[str, Any], database: Database) -> BoundNetwork:
    # The writer of a certificate must not know the weights, or a model could be fitted to them.
    return NetworkModel.from_dict(entry).bound(
        database.language, seed=secrets.randbits(128), error_bits=_ERROR_BITS
    )


def _listed(entry: dict[str, Any], database: Database) -> GridModel:
    sizes = [expect(size, int, "a size") for size in expect(entry.get("sizes"), list, "a list of sizes")]
    numbers = [
        expect(n, int, "an outcome") for n in expect(entry.get("outcomes"), list, "a list of outcomes")
    ]
    if len(sizes) > _MAX_FACTORS or min(sizes, default=2) < 2 or math.prod(sizes) != len(numbers):
        raise CertificateError(f"factors of sizes {sizes!r:.60} do not fit {len(numbers):,} points")
    if not 0 <= min(numbers) <= max(numbers) < database.language.whole.space.size:
        raise CertificateError("a point maps outside the sample space")
    return GridModel(database.language.whole, sizes, np.array(numbers))
