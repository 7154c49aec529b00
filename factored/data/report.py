"""A discovery, as people read it."""

import textwrap
from collections.abc import Callable, Iterable, Sequence

from factored.base.claim import Claim, Relation
from factored.base.html import Cells, Parts
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.data.findings import Doubt, Finding, Survey
from factored.data.fit import CAVEAT, Fit
from factored.data.testing.evidence import Decision
from factored.data.variables import Role
from factored.inference.answers import NO_MODEL, VACUOUS
from factored.inference.result import Inference

__all__ = ["Sections", "supported", "weakest"]

Support = Callable[[str, Relation, str], Sequence[Finding]]

_MOST_LISTED = 12
_MOST_DOUBTS = 5
_MOST_RULES_UNDER_A_CLAIM = 4
_MOST_EQUATIONS = 40
_WIDTH = 110


def weakest(findings: Iterable[Finding]) -> float:
    """Return the least confidence among some rules."""
    return min(
        (1.0 if finding.confidence is None else finding.confidence for finding in findings), default=1.0
    )


def percentage(confidence: float) -> str:
    """Return a confidence as text, rounded down, with all of its leading nines."""
    digits = next((digits for digits in range(6) if confidence < 1 - 10.0 ** -(digits + 3) - 1e-10), 6)
    return (
        f"{int(confidence * 10 ** (digits + 2) + 1e-3) / 10**digits:.{digits}f}%"
        if confidence < 1
        else "100%"
    )


def supported(claim: Claim, findings: Sequence[Finding], survey: Survey) -> Parts:
    """Yield a claim that follows, and all that it rests on."""
    sureness = "" if survey.table.rows is None else f", with confidence {percentage(weakest(findings))}"
    yield f"{claim}: found{sureness}."
    yield _evidence(findings, indent=2)
    if findings and findings[0].rival:
        yield from _wrapped(f"Strongest rival: {findings[0].rival}.", indent=2)


def _evidence(findings: Iterable[Finding], *, indent: int) -> Cells:
    return Cells([], [(finding, finding.evidence) for finding in findings], indent)


class Sections:
    """The sections of the report. `support` gives the findings under a claim about two variables."""

    def __init__(self, inference: Inference, survey: Survey, fit: Fit | None, support: Support) -> None:
        self._inference, self._survey, self._fit, self._support = inference, survey, fit, support
        self._is_sampled = survey.table.rows is not None
        self._shown: set[Finding] = set()
        self._found = {variable.name for variable in survey.variables if variable.role is Role.FOUND}
        self._never = [pair for pair in inference.never_before(implied=False) if self._found.isdisjoint(pair)]

    def parts(self, derived: Sequence[str], primitive: Sequence[str], notes: Sequence[str]) -> Parts:
        """Yield the whole report, which opens with what was found."""
        sections: list[Parts] = [self._conflict()]
        if self._inference.conflict is None:
            sections = [self._before(), self._never_before(), self._why_little(), self._doubts()]
            sections += [_names(derived, primitive), self._orthogonal()]
        sections += [self._definitions(), self._equations(), self._table(notes)]
        first, *others = [lines for section in sections if (lines := list(section))]
        yield from first
        for lines in others:
            yield from ("", *lines)

    def _claim(self, earlier: str, relation: Relation, later: str, support: Sequence[Finding]) -> Parts:
        sureness = f"  (confidence {percentage(weakest(support))})" if self._is_sampled else ""
        yield f"  {quoted(earlier)} {relation} {quoted(later)}{sureness}"
        # That a variable varies is certain, and would crowd out what may be doubted.
        doubtful = [finding for finding in support if finding.claim.left != finding.claim.right] or support
        self._shown.update(doubtful[:_MOST_RULES_UNDER_A_CLAIM])
        yield _evidence(doubtful[:_MOST_RULES_UNDER_A_CLAIM], indent=6)
        yield from _more(len(doubtful) - _MOST_RULES_UNDER_A_CLAIM, indent=6)

    def _before(self) -> Parts:
        if not (order := self._inference.order()):
            yield "No variable was found to be before another."
            return
        implied = len(self._inference.pairs(Verdict.PROVED)) - len(order)
        yield f"Before (and {implied:,} more by transitivity):" if implied else "Before:"
        for earlier, later in sorted(order, key=lambda pair: pair[0] in self._found):
            yield from self._claim(
                earlier, Relation.BEFORE, later, self._support(earlier, Relation.BEFORE, later)
            )

    def _never_before(self) -> Parts:
        if not self._never:
            return
        parents = self._fit.parents if self._fit else {}
        nearest_first = sorted(self._never, key=lambda pair: pair[1] not in parents.get(pair[0], ()))
        yield "Never before:"
        for earlier, later in nearest_first[:_MOST_LISTED]:
            support = self._support(earlier, Relation.NEVER_BEFORE, later)
            yield from self._claim(earlier, Relation.NEVER_BEFORE, later, support)
        yield from _more(len(self._never) - _MOST_LISTED, indent=2)

    def _why_little(self) -> Parts:
        survey = self._survey
        if self._fit is None or self._inference.order() or survey.doubts:
            return
        if not any(self._fit.parents.values()) and len(self._fit.parents) > 1:
            reason = "No column was seen to depend on another."
            advice = "More rows would show a weaker dependence, if there is one."
        elif self._found:
            reason, advice = "No order was proved from the variables that were found.", ""
        else:
            reason = (
                '"Before" needs a column that is its parents with noise, a partial copy, or a function of '
                "orthogonal parents, and the fit has none. Independence between columns shows at most that "
                "one is never before another."
            )
            advice = (
                "More rows could help: a simpler network with such a column fits nearly as well."
                if survey.more_rows_help
                else "More rows are unlikely to help."
            )
        yield from _wrapped(f"{reason} {advice}" if self._is_sampled else reason)

    def _doubts(self) -> Parts:
        doubts = sorted(self._survey.doubts, key=lambda doubt: -(doubt.finding.confidence or 0))
        if doubts:
            yield "Not claimed, though the fit has it:"
        for doubt in doubts[:_MOST_DOUBTS]:
            yield from _wrapped(self._doubt(doubt), indent=2)
        yield from _more(len(doubts) - _MOST_DOUBTS, indent=2)

    def _doubt(self, doubt: Doubt) -> str:
        finding = doubt.finding
        if finding.confidence is None:
            return f"{doubt.subject}, but its own test does not show it: {finding.evidence}."
        rival = f" A rival: {finding.rival}." if finding.rival else ""
        if not self._is_sampled:
            return f"{doubt.subject}, but another network fits as well.{rival}"
        advice = (
            "More rows would tell them apart."
            if doubt.more_rows_help
            else "It is as simple as the fit, so more rows may not help; background knowledge would, "
            "such as what was randomised."
        )
        return (
            f"{doubt.subject}, but the confidence is only {percentage(finding.confidence)}.{rival} {advice}"
        )

    def _orthogonal(self) -> Parts:
        rules = [
            rule
            for rule in self._survey.rules.values()
            if rule.decision is Decision.ORTHOGONAL
            and rule.claim.left != rule.claim.right
            and rule not in self._shown
            and self._found.isdisjoint(rule.claim.names)
        ]
        if rules:
            yield "Also orthogonal:" if self._shown else "Orthogonal:"
            yield _evidence(rules[:_MOST_LISTED], indent=2)
            yield from _more(len(rules) - _MOST_LISTED, indent=2)

    def _conflict(self) -> Parts:
        rules = self._survey.stated
        yield "No model satisfies these rules, so there is no order:"
        yield _evidence((rules[claim] for claim in self._inference.conflict or ()), indent=2)
        if self._is_sampled:
            yield "The background rules are the cause."
        else:
            yield "Some independence here is an accident of the numbers, as with a uniform column."

    def _definitions(self) -> Parts:
        defined = [variable for variable in self._survey.variables if variable.role is not Role.COLUMN]
        if defined:
            yield "Variables:"
        for variable in defined:
            yield from _wrapped(f"{quoted(variable.name)} = {variable.meaning}", indent=2)

    def _equations(self) -> Parts:
        if self._fit is not None and self._inference.conflict is None and len(self._fit.parents) > 1:
            equations = self._fit.equations()
            yield f"The fitted model. {CAVEAT}"
            yield from _wrapped(*equations[:_MOST_EQUATIONS], indent=2)
            yield from _more(len(equations) - _MOST_EQUATIONS, indent=2)

    def _table(self, notes: Sequence[str]) -> Parts:
        table, inference = self._survey.table, self._inference
        columns, rules = counted(len(table.columns), "column"), counted(len(self._survey.rules), "rule")
        if table.rows is not None:
            needed = f"{100 * self._survey.confidence:g}%"
            lines = [f"From {counted(table.rows, 'row')} of {columns}: {rules}, each at {needed} or more."]
        else:
            manner = f"in floats, equal within {table.tolerance:g}" if table.tolerance else "compared exactly"
            lines = [f"From {counted(len(table.weights), 'outcome')} of {columns}, {manner}: {rules}."]
        if inference.consistent:
            refuted, unknown = (
                len(inference.pairs(verdict)) for verdict in (Verdict.REFUTED, Verdict.UNKNOWN)
            )
            lines.append(f"Does not follow from them: {counted(refuted, 'pair')}. Unknown: {unknown:,}.")
        elif inference.consistent is None and self._fit is not None:
            lines.append(VACUOUS if inference.order() or self._never else NO_MODEL)
        return _wrapped(*lines, *notes)


def _names(derived: Sequence[str], primitive: Sequence[str]) -> Parts:
    for title, names in ("Derived", derived), ("Look primitive", primitive):
        if derived and names:
            yield from _wrapped(f"{title}: {', '.join(map(quoted, names))}")


def _more(count: int, *, indent: int) -> Parts:
    return [f"{' ' * indent}and {count:,} more"] if count > 0 else []


def _wrapped(*texts: str, indent: int = 0) -> Parts:
    margin = " " * indent
    wrapper = textwrap.TextWrapper(
        _WIDTH, margin, margin + "  " if indent else "", break_long_words=False, break_on_hyphens=False
    )
    return [line for text in texts for line in wrapper.wrap(printable(text))]
