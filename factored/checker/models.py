"""Checking the models of a certificate against every rule."""

import math
from typing import Any

import numpy as np

from factored.checker.certificate import CertificateError, expect, fields
from factored.databases.database import Database
from factored.databases.model import BoundModel, GridModel

__all__ = ["checked_model"]

_MAX_FACTORS = 32


def checked_model(entry: Any, database: Database) -> BoundModel:
    """Return a model of either kind, if it is one of the database."""
    model = _listed(fields(entry, ("sizes", "outcomes"), "a model"), database)
    for rule in database.rules:
        if not model.satisfies(rule):
            raise CertificateError(f"a model breaks the rule {rule.text!r}")
    return model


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
