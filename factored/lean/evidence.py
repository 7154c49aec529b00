"""The parts of a certificate that Lean reads, with numbers in place of all names. None of this is trusted."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from factored.databases.database import Database
from factored.databases.networks.model import NetworkModel

__all__ = [
    "MAX_FACTORS",
    "MAX_POINTS",
    "ListedModel",
    "TacticInput",
    "listed_model",
    "model_evidence",
    "proof_evidence",
]

MAX_FACTORS = 8
MAX_POINTS = 2**12
"""The largest model that Lean checks. It tries every set of factors."""


class TacticInput(NamedTuple):
    """The text that a tactic reads, and an estimate of the kernel's work on it, where a small step is 1."""

    text: str
    work: float


class ListedModel(NamedTuple):
    """A model with, for each point, the position of each declared variable's value."""

    sizes: list[int]
    outcomes: list[list[int]]


def proof_evidence(data: Mapping[str, Any], database: Database) -> TacticInput:
    """Return the steps of a certificate in the present format, and where they show each proved claim."""
    places = {name: place for place, name in enumerate(database.language.space.domains)}
    rules = {rule.text: number for number, rule in enumerate(database.rules)}
    windows = data.get("windows", [])
    steps = [
        step | {"rule": rules.get(step["rule"], len(rules))} if "rule" in step else step
        for step in data.get("steps", [])
    ]
    conclusions = [{"in": entry["in"], "from": entry["from"]} for entry in data.get("proved", [])]
    text = _json(
        windows=[[places[name] for name in window] for window in windows],
        atoms=data.get("atoms", []),
        steps=steps,
        proved=conclusions,
    )
    outcomes = [database.language.space.count(window) for window in windows]
    # Reading a rule or a claim, or an atom of another window, takes time for each outcome.
    readings = [step for step in steps if step["by"] in ("rule", "identity")] + conclusions
    return TacticInput(
        text, len(steps) + sum(outcomes[entry["in"]] for entry in readings) / 4 + len(rules) / 8
    )


def listed_model(entry: Mapping[str, Any], database: Database) -> ListedModel | None:
    """Return a certificate's model point by point, or None if it is too large for Lean."""
    network = NetworkModel.from_dict(entry) if "nodes" in entry else None
    sizes = list(entry["sizes"] if network is None else network.sizes)
    if len(sizes) > MAX_FACTORS or math.prod(sizes) > MAX_POINTS:
        return None
    domains = database.language.space.domains
    if network is None:
        columns = database.language.whole.space.columns.values()
        table = np.array([column.codes[entry["outcomes"]] for column in columns]).T
    else:
        positions = {name: range(len(values)) for name, values in domains.items()}
        table = np.array(NetworkModel(network.nodes, variables=positions).outcomes).reshape(-1, len(domains))
    return ListedModel(sizes, table.tolist())


def model_evidence(models: Sequence[tuple[ListedModel, list[int]]], database: Database) -> TacticInput:
    """Return some models, each with the positions of the claims that it refutes."""
    entries = [grid._asdict() | {"refutes": refutes} for grid, refutes in models]
    work = sum(
        (len(database.rules) + len(refutes)) * (len(grid.outcomes) + 3 ** len(grid.sizes)) / 4
        for grid, refutes in models
    )
    return TacticInput(_json(models=entries), work)


def _json(**lists: Sequence[Any]) -> str:
    """Return one entry on each line. It has no "#", which could end Lean's raw string."""
    parts = (
        f'"{key}": [\n' + ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries) + "]"
        for key, entries in lists.items()
    )
    return "{" + ",\n".join(parts).replace("#", "\\u0023") + "}"
