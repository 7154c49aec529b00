"""Graphs, factored sets and distributions, as typed in the options of ``factored axioms check``."""

import re
import string
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from factored.base.errors import InputError, located, unknown_name
from factored.base.statement import QUOTED_NAME, split_names
from factored.databases.column import Column
from factored.databases.expression import Expression
from factored.lattice.partition import Partition
from factored.sets.factored_set import FactoredSet

__all__ = ["graph", "points"]

_ITEM = re.compile(rf"(?:{QUOTED_NAME}|[^,;\n])+")
_ARROW = re.compile(rf"{QUOTED_NAME}|(?P<arrow>-+>|<-+|[→←])")
_DEFINITION = re.compile(rf"(?P<name>(?:{QUOTED_NAME}|[^=`])+)=(?P<value>.*)", re.DOTALL)
_NUMBER = re.compile(r"-?(\d{1,999}(/0*[1-9]\d{0,999})?|\d{0,999}\.\d{1,999})")


def graph(text: str) -> Any:
    """Return the networkx graph of some paths, such as ``A -> B <- C, B -> D, E``."""
    import networkx as nx

    built = nx.DiGraph()
    for path in _items(text, "--dag"):
        with located(f"--dag {path!r}"):
            nodes = split_names(_ARROW.sub(lambda match: "," if match["arrow"] else match[0], path))
        arrows = [match["arrow"] for match in _ARROW.finditer(path) if match["arrow"]]
        built.add_nodes_from(nodes)
        for arrow, edge in zip(arrows, pairwise(nodes), strict=True):
            built.add_edge(*(edge[::-1] if arrow[0] in "<←" else edge))
    return built


def points(
    factors: str | None, probabilities: str | None, definitions: Sequence[str], variables: str | None
) -> tuple[Any, dict[str, Partition] | None]:
    """Return a factored set or a distribution, and its variables if any are named or defined."""
    space = None if factors is None else _factored_set(factors)
    subject = space if probabilities is None else _distribution(probabilities, space)
    if variables is None and not definitions:
        return subject, None
    if space is None:
        raise InputError("--variables needs --factors")
    columns = {
        name: Column(tuple(range(size)), space.factors[name].labels)
        for name, size in zip(space.names, space.sizes, strict=True)
    }
    for definition in definitions:
        with located(f"--define {definition!r}"):
            name, expression = _definition(definition, columns)
            columns[name] = Expression(expression).evaluate(columns, len(space))
    chosen = {}
    for name in columns if variables is None else split_names(variables):
        if name not in columns:
            raise unknown_name("variable", name, columns)
        chosen[name] = Partition.from_labels(columns[name].codes)
    return subject, chosen


def _items(text: str, option: str) -> list[str]:
    items = [item.strip() for item in _ITEM.findall(text) if item.strip()]
    if not items:
        raise InputError(f"{option} is empty")
    return items


def _definition(text: str, taken: dict[str, Any]) -> tuple[str, str]:
    match = _DEFINITION.fullmatch(text)
    names = split_names(match["name"]) if match else ()
    if not match or len(names) != 1:
        raise InputError("expected a name, '=' and its value")
    if names[0] in taken:
        raise InputError(f"the name {names[0]!r} is taken")
    return names[0], match["value"].strip()


def _factored_set(text: str) -> FactoredSet:
    sizes: dict[str, int] = {}
    for place, item in enumerate(
        _items(re.sub(r"(?<=\d)\s*[x×]\s*(?=\d+\b(?!\s*=))", ",", text), "--factors")
    ):
        with located(f"--factors {item!r}"):
            default = string.ascii_lowercase[place % 26] * (1 + place // 26)
            name, size = _definition(item if "=" in item else f"{default}={item}", sizes)
            if not re.fullmatch(r"[0-9]{1,18}", size):
                raise InputError("expected a size, such as 2 or x=2")
            sizes[name] = int(size)
    return FactoredSet.product(sizes)


def _distribution(text: str, space: FactoredSet | None) -> dict[int, Fraction]:
    items = _items(text, "--probabilities")
    for item in items:
        if not _NUMBER.fullmatch(item):
            raise InputError(f"--probabilities {item!r}: expected a number such as 1/4, 0.25 or 3")
    if space is not None and len(items) != len(space):
        raise InputError(f"there are {len(items):,} probabilities for {len(space):,} points")
    return dict(enumerate(map(Fraction, items)))
