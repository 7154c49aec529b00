"""Candidate rules with their evidence, and the database that the decided ones make."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from factored.base.claim import Claim, Relation
from factored.base.statement import ORTHOGONAL
from factored.data.reading.table import Table
from factored.data.testing.evidence import Decision, Evidence
from factored.data.variables import Role, TableVariable, in_expression
from factored.databases.database import Database

__all__ = ["Doubt", "Finding", "Survey", "subject"]


def subject(claim: Claim) -> Claim:
    """Return what a rule is about: the same for its negation, and with its sides swapped."""
    left, right = sorted([claim.left, claim.right])
    return Claim(left, Relation.ORTHOGONAL, right, claim.given, claim.conditions)


@dataclass(frozen=True, slots=True)
class Finding:
    """A candidate rule, what became of it, and why.

    Attributes
    ----------
    claim
        The rule. While it is undecided, it is written as an orthogonality.
    decision
    evidence
        Its own test on samples, or a sentence where the rows or the probabilities settle the matter.
    confidence
        The fit's share of the weight, beside the strongest rival in which the rule is false. It is 1 for what
        is certain, and otherwise capped, since far rivals are not sought. None if it was not weighed.
    rival
        How that rival differs from the fit, if one is near.
    """

    claim: Claim
    decision: Decision
    evidence: Evidence | str
    confidence: float | None = 1.0
    rival: str | None = None

    @staticmethod
    def of(
        claim: Claim, decision: Decision, evidence: Evidence | str, confidence: float | None = 1.0
    ) -> "Finding":
        """Return the finding on an orthogonality, whose claim is negated if the decision says so."""
        if decision is Decision.NOT_ORTHOGONAL:
            claim = replace(claim, relation=Relation.NOT_ORTHOGONAL)
        return Finding(claim, decision, evidence, confidence)

    def to_dict(self) -> dict[str, Any]:
        """Return the finding as plain data."""
        entry = {
            "rule": self.claim.as_rule,
            "decision": self.decision.value,
            "evidence": str(self.evidence),
            "confidence": self.confidence,
            "rival": self.rival,
        }
        return entry | (self.evidence.to_dict() if isinstance(self.evidence, Evidence) else {})

    def __str__(self) -> str:
        is_open = self.decision is Decision.UNDECIDED
        return f"{self.claim.as_rule.replace('_|_', ORTHOGONAL)} ?" if is_open else self.claim.text


@dataclass(frozen=True)
class Doubt:
    """Something in the fit that would have given order, had it beaten its rivals.

    Attributes
    ----------
    subject
        What it is, in words.
    more_rows_help
        Whether the rival has more free parameters, so that more rows would tell the two apart.
    """

    subject: str
    finding: Finding
    more_rows_help: bool


@dataclass(frozen=True)
class Survey:
    """What was found in a table, before any inference.

    Attributes
    ----------
    variables
        The columns, the user's features, and the variables that were found.
    confidence
        What a rule had to reach.
    findings
        The candidates that were tested, and the background rules.
    notes
        What a reader must know about how the table was read, and what was not tried.
    more_rows_help
        Whether a simpler network than the fit, with more to say about order, is near it.
    only_possible
        Whether outcomes of probability zero are left out of the sample space.
    """

    table: Table
    variables: tuple[TableVariable, ...]
    confidence: float
    findings: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    more_rows_help: bool = field(default=False, kw_only=True)
    only_possible: bool = field(default=False, kw_only=True)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The axes of the sample space."""
        return tuple(variable.name for variable in self.variables if variable.role is Role.COLUMN)

    @cached_property
    def rules(self) -> dict[Claim, Finding]:
        """The findings that were decided, by their claims."""
        return {each.claim: each for each in self.findings if each.decision is not Decision.UNDECIDED}

    @cached_property
    def asked(self) -> tuple[str, ...]:
        """The variables to put in order. A constant would be before everything, for no reason of time."""
        return tuple(
            variable.name
            for variable in self.variables
            if variable.role is not Role.CONDITION
            and (variable.role is Role.FOUND or variable.varies(self.table))
        )

    @cached_property
    def _functions(self) -> dict[str, Finding]:
        """The finding behind each column that was made a function of others."""
        derived = {
            variable.name: variable.columns for variable in self.variables if variable.role is Role.FUNCTION
        }
        claims = {
            name: Claim((name,), Relation.ORTHOGONAL, (name,), given) for name, given in derived.items()
        }
        return {name: self.rules[claim] for name, claim in claims.items() if claim in self.rules}

    def support(self, claim: Claim, premises: Sequence[Claim]) -> tuple[Finding, ...]:
        """Return the findings under a proof, weakest first, with those behind the functions that it names."""
        findings = [self.stated[premise] for premise in premises]
        names = [name for each in (claim, *premises) for name in each.names] if self._functions else []
        for name in names:
            if name in self._functions and self._functions[name] not in findings:
                findings.append(self._functions[name])
                names += self._functions[name].claim.given
        return tuple(sorted(findings, key=_weakest_first))

    def noting(self, note: str) -> "Survey":
        """Return the survey with one more note."""
        return replace(self, notes=(*self.notes, note))

    @cached_property
    def database(self) -> Database:
        """The decided rules, each with its evidence as a note."""
        functions = {variable.name: variable for variable in self.variables if variable.role is Role.FUNCTION}
        stated: dict[Relation, list[Claim]] = {Relation.ORTHOGONAL: [], Relation.NOT_ORTHOGONAL: []}
        for claim, finding in self.rules.items():
            stated[claim.relation].append(replace(claim, note=str(finding.evidence)))
        return Database(
            {name: self.table.columns[name].values for name in self.columns},
            {
                variable.name: variable.expression
                or variable.without(self.table, functions).blocks(self.table)
                for variable in self.variables
                if variable.role is not Role.COLUMN
            },
            *stated.values(),
            where=self._possible() if self.only_possible else None,
        )

    @cached_property
    def stated(self) -> dict[Claim, Finding]:
        """`rules`, by their claims as `database` has them, which may spell a user's values otherwise."""
        checked = self.database.language.checked
        return {checked(claim) if claim.conditions else claim: rule for claim, rule in self.rules.items()}

    def _possible(self) -> str:
        columns = [self.table.columns[name] for name in self.columns]
        outcomes = dict.fromkeys(tuple(c.at(row) for c in columns) for row in range(len(self.table.weights)))
        return f"({', '.join(map(in_expression, self.columns))},) in {list(outcomes)!r}"


def _weakest_first(finding: Finding) -> tuple[float, bool]:
    return finding.confidence or 0, finding.decision is Decision.NOT_ORTHOGONAL
