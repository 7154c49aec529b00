"""A countermodel, as a table that a person can check."""

import itertools
from collections.abc import Sequence

from factored.base.claim import Claim
from factored.base.html import Cells, Parts
from factored.base.statement import quoted
from factored.base.text import counted
from factored.databases.column import spelled
from factored.databases.listed_claim import Operand
from factored.databases.model import GridModel
from factored.inference.evidence.naming import Namer

__all__ = ["describe_countermodel", "describe_model"]

_MAX_ROWS = 64


def describe_model(model: GridModel, given: Sequence[int] = ()) -> Parts:
    """Yield the value of each variable at each point, and below them each variable's history."""
    window, names = model.window, Namer(model.window)
    factors = [f"b{axis + 1}" for axis in range(len(model.sizes))]
    points = zip(itertools.product(*map(range, model.sizes)), model.numbers.tolist(), strict=True)
    rows = [
        [*point, "|", *(spelled(column.at(number)) for column in window.columns.values())]
        for point, number in itertools.islice(points, _MAX_ROWS)
    ]
    yield Cells([*factors, "|", *map(quoted, window.names)], rows, indent=2)
    if len(model.numbers) > _MAX_ROWS:
        yield f"  ... and {counted(len(model.numbers) - _MAX_ROWS, 'more point')}"
    for event in dict.fromkeys([window.everything, *given]):
        condition = "" if event == window.everything else f" given {names.event(event)}"
        if not any(event >> number & 1 for number in model.numbers.tolist()):
            yield f"Histories{condition}: all empty, since no point meets that condition."
            continue
        yield f"Histories{condition}:"
        for position, name in enumerate(window.names):
            history = model.history(Operand((position,), ()), event)
            members = ", ".join(factor for axis, factor in enumerate(factors) if history >> axis & 1)
            remark = "" if history else f"  ({quoted(name)} is constant here)"
            yield f"  h({quoted(name)}) = {{{members}}}{remark}"


def describe_countermodel(model: GridModel, question: Claim) -> Parts:
    """Yield a model, with the histories given the events in which the claim fails."""
    claim = model.window.listed(question)
    event = model.failing_event(claim)
    # A non-orthogonality fails by being false in every one of its events.
    events = (
        [event] if event else [e for e in claim.events if any(e >> n & 1 for n in model.numbers.tolist())]
    )
    size = f"{counted(len(model.sizes), 'factor')} and {counted(len(model.numbers), 'point')}"
    yield f"It is false in this model of the rules, with {size}:"
    yield from describe_model(model, events)
