"""A discovery, as people read it."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from factored.base.html import Cells, Parts
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.data.findings import Finding, Survey
from factored.data.reasoning import can_seek_models
from factored.data.testing.evidence import Decision
from factored.data.variables import Kind
from factored.inference.answers import VACUOUS

if TYPE_CHECKING:
    from factored.data.result import Discovery

__all__ = ["before", "describe", "evidence"]

_MOST_LISTED = 12


def before(earlier: str, later: str) -> str:
    """Return the claim that one variable is before another."""
    return printable(f"{quoted(earlier)} before {quoted(later)}")


def evidence(findings: Iterable[Finding], *, indent: int) -> Cells:
    """Return a row for each finding, with its evidence."""
    return Cells([], [(finding, finding.evidence) for finding in findings], indent)


def describe(discovery: "Discovery", survey: Survey) -> Parts:
    """Yield the whole report."""
    yield from _heading(discovery, survey)
    if discovery.definitions:
        yield from ("", "Variables:")
        yield from (f"  {quoted(name)} = {meaning}" for name, meaning in discovery.definitions.items())
    if discovery.conflict is not None:
        yield from ("", *_conflict(discovery.conflict, survey))
        return
    order = [discovery.before(*pair) for pair in discovery.order()]
    shown = {rule for conclusion in order for rule in conclusion.rules}
    if order:
        implied = len(discovery.pairs(Verdict.PROVED)) - len(order)
        yield from ("", f"Proved{f' (and {implied:,} more by transitivity)' * bool(implied)}:")
        for each in order:
            yield from (f"  {before(each.earlier, each.later)}, from", evidence(each.rules, indent=4))
        yield from ("", *_names("Derived", discovery.derived), *_names("Look primitive", discovery.primitive))
    others = [rule for rule in survey.rules if rule.decision is Decision.ORTHOGONAL and rule not in shown]
    if others:
        yield from ("", "Also orthogonal:" if order else "Orthogonal:")
        yield evidence(others[:_MOST_LISTED], indent=2)
        if len(others) > _MOST_LISTED:
            yield f"  and {len(others) - _MOST_LISTED:,} more"
    yield from ("", *_rest(discovery, survey))


def _heading(discovery: "Discovery", survey: Survey) -> Parts:
    table, decisions = survey.table, Counter(finding.decision for finding in survey.findings)
    columns = counted(len(table.columns), "column")
    if table.rows is not None:
        opening = (
            f"{counted(table.rows, 'row')} of {columns}. "
            f"A decision needs a Bayes factor above {survey.threshold:,}."
        )
    else:
        manner = f"in floats, equal within {table.tolerance:g}" if table.tolerance else "compared exactly"
        opening = f"A distribution on {counted(len(table.weights), 'outcome')} of {columns}, {manner}."
    tally = ", ".join(f"{decisions[decision]:,} {decision}" for decision in Decision)
    if aside := survey.tried - len(survey.findings):
        tally += f", {aside:,} about differences that tell nothing new"
    sizes = ", ".join(f"{quoted(name)} {len(column.values)}" for name, column in table.columns.items())
    lines = [
        opening,
        f"Values in each column: {sizes}.",
        f"{counted(survey.tried, 'candidate rule')}: {tally}.",
        *discovery.notes,
    ]
    return _wrapped(*lines)


def _conflict(conflict: Sequence[Finding], survey: Survey) -> Parts:
    cause = (
        "Some independence here is an accident of the numbers, as with a uniform column or a balanced design"
    )
    if survey.table.rows is not None:
        cause += ", or is a dependence too weak for these rows to show"
    remedy = "Choose other columns (--columns), or save the database (--save) and drop a rule."
    kinds = {survey.by_name[name].kind for rule in conflict for name in rule.names}
    if Kind.DIFFERENCE in kinds and survey.table.rows is not None:
        remedy = "Try no differences (--no-differences), or other columns (--columns)."
    yield from ("No model satisfies these rules, so there is no order:", evidence(conflict, indent=2))
    yield from _wrapped(f"{cause}. {remedy}")


def _rest(discovery: "Discovery", survey: Survey) -> Parts:
    """Return what is to be said of the pairs that are not proved."""
    proved, refuted, unknown = map(discovery.pairs, Verdict)
    if discovery.consistent and not proved and not unknown:
        return _wrapped(
            "Nothing follows: the rules have a model, and each order of two variables has a countermodel."
        )
    lines = [] if proved else ["Nothing was proved."]
    if discovery.consistent:
        lines.append(f"The rules have a model. Does not follow: {counted(len(refuted), 'pair')}.")
    else:
        lines.append(VACUOUS if proved else "No model of all the rules was found, so nothing is refuted.")
        if not can_seek_models(survey):
            lines.append("The table is too wide to look for one; choose fewer columns (--columns).")
    if len(unknown) > _MOST_LISTED:
        lines.append(f"Unknown: {counted(len(unknown), 'pair')}.")
    elif unknown:
        lines.append(f"Unknown: {'; '.join(before(*pair) for pair in unknown)}.")
    return _wrapped(*lines)


def _names(title: str, names: Iterable[str]) -> Parts:
    return _wrapped(f"{title}: {', '.join(map(quoted, names))}")


def _wrapped(*texts: str) -> Parts:
    wrapper = textwrap.TextWrapper(
        110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [line for text in texts for line in wrapper.wrap(printable(text))]
