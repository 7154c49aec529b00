"""Factored sets, models and circuits, each read as named variables on the points of a factored set."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError, located, unknown_name
from factored.base.statement import quoted
from factored.causal.circuits.circuit import Circuit
from factored.databases.column import Column
from factored.databases.database import Database
from factored.databases.model import Model
from factored.lattice.ground import listed_elements
from factored.lattice.labels import encode
from factored.lattice.partition import partition_on
from factored.sets.arguments import block_numbers
from factored.sets.event import Event
from factored.sets.explanation import HistoryExplanation
from factored.sets.factored_set import FactoredSet

__all__ = ["Listing", "Subject", "chosen_names", "condition_text", "list_subject"]

Subject: TypeAlias = FactoredSet | Model | Circuit


@dataclass(frozen=True)
class Listing:
    """The value of some variables at each point, and any event that is given, with its description."""

    factored_set: FactoredSet
    columns: Mapping[Any, Column]
    event: Event | None = None
    condition: str = ""

    def explain(self, name: Hashable) -> HistoryExplanation:
        """Return the history of a variable, given the event."""
        variable = partition_on(self.factored_set.ground, encode(self.columns[name].codes))
        return self.factored_set.explain_history(variable, given=self.event)


def list_subject(subject: Subject, variables: Any, database: Database | None, given: Any) -> Listing:
    """Read the arguments that `grid` and `histories` share."""
    if isinstance(subject, Model) != isinstance(database, Database):
        raise InputError(
            "a Model is drawn with database=, which names its variables; nothing else takes that"
        )
    if isinstance(subject, FactoredSet):
        return _list_factored_set(subject, variables, given)
    if not isinstance(subject, Model | Circuit):
        raise InputError(f"expected a FactoredSet, a Model or a Circuit, not {type(subject).__name__}")
    if not isinstance(given, Mapping | None):
        raise InputError(f"given= is an event here, as a mapping from names to values, not {given!r}")
    if isinstance(subject, Circuit):
        names, given = chosen_names(variables, subject.names), subject.checked(given or {})
        factored_set = subject.factored_set()
        fixed = {name: domain[0] for name in subject.inputs if len(domain := subject.domain(name)) == 1}
        traces = [subject.trace(fixed | factored_set.values(point)) for point in factored_set.elements]
        columns = {name: _column(trace[name] for trace in traces) for name in [*names, *given]}
    else:
        assert database is not None
        names, given, factored_set = (
            chosen_names(variables, database.names),
            given or {},
            subject.factored_set,
        )
        outcomes = subject.on_grid(database.language).numbers[factored_set.cells]
        named = {name: database.language.whole.column(name) for name in [*names, *given]}
        columns = {name: Column(column.values, column.codes[outcomes]) for name, column in named.items()}
        for name, value in given.items():
            with located(name):
                named[name].position(value)
    inside = np.ones(len(factored_set), dtype=np.bool_)
    for name, value in given.items():
        inside &= np.array([value == other for other in columns[name].values])[columns[name].codes]
    event = factored_set.event(mask=inside) if given else None
    return Listing(factored_set, {name: columns[name] for name in names}, event, condition_text(given))


def chosen_names(variables: Any, known: Sequence[Any]) -> list[Any]:
    """Return one name or several as a list; None stands for all."""
    if variables is None:
        return list(known)
    is_one = isinstance(variables, str) or not isinstance(variables, Iterable) or variables in known
    names = [variables] if is_one else listed_elements(variables)
    for name in names:
        if name not in known:
            raise unknown_name("variable", name, known)
    return names


def condition_text(given: Mapping[Any, Any] | None) -> str:
    """Return an assignment as people read it."""
    return ", ".join(f"{quoted(name)} = {value!r}" for name, value in (given or {}).items())


def _column(values: Iterable[Hashable]) -> Column:
    try:
        return Column.of(values)
    except TypeError as error:
        raise InputError(f"values must be hashable to be drawn: {error}") from None


def _list_factored_set(factored_set: FactoredSet, variables: Any, given: Any) -> Listing:
    if variables is None:
        positions = np.unravel_index(factored_set.cells, factored_set.sizes) if factored_set.names else ()
        domains = factored_set.domains.items()
        columns = {name: Column(tuple(d), codes) for (name, d), codes in zip(domains, positions, strict=True)}
    else:
        columns = {}
        for name, variable in (variables if isinstance(variables, Mapping) else {"X": variables}).items():
            with located(f"variable {name!r}"):
                if callable(variable):
                    columns[name] = _column(factored_set.tabulate(variable))
                else:
                    codes = block_numbers(factored_set, variable)
                    columns[name] = Column(tuple(range(codes.max(initial=-1) + 1)), codes)
    if given is None:
        return Listing(factored_set, columns)
    event = factored_set.event(mask=factored_set.mask(given))
    return Listing(factored_set, columns, event, f"an event ({len(event):,} of {len(factored_set):,} points)")
