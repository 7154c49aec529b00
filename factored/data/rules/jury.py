"""The two hearings of an orthogonality: its own test, and the rivals of the fit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from factored.base.statement import quoted
from factored.data.findings import Finding
from factored.data.fitting.counting import members
from factored.data.fitting.kinds import PLAIN, NodeKind
from factored.data.fitting.rivals import BEST, Rival, Rivals
from factored.data.fitting.scores import Family
from factored.data.study import Fitted, Study
from factored.data.testing.candidates import CandidateRule, Tester
from factored.data.testing.evidence import Decision, Evidence
from factored.data.variables import TableVariable
from factored.lattice.ground import Indices

__all__ = ["Hearing", "Jury"]

_LEAST_HORIZON = math.log(999)
"""Rivals are sought up to at least these log odds, so that a confidence can reach 99.9%."""
_MOST_CHANGES_SHOWN = 3
_PHRASES = {
    NodeKind.TABLE: "{child} is any table of {parents}",
    NodeKind.WEAK: "{child} depends weakly on {parents}",
    NodeKind.CHANNEL: "{child} is {parents} with noise",
    NodeKind.COPY: "{child} at times copies {parents}",
    NodeKind.FUNCTION: "{child} is a function of {parents}",
    NodeKind.FEATURE: "{child} follows {parents} through a feature",
    NodeKind.SUMMARY: "{child} reads only a summary of {parents}",
    NodeKind.MIRRORED: "{child} is a symmetric table of {parents}",
    NodeKind.UNIFORM: "{child} comes first, with equal chances",
}


class Hearing(NamedTuple):
    """A finding, and whether more rows would weaken what stands against it."""

    finding: Finding
    more_rows_help: bool

    @property
    def is_kept(self) -> bool:
        """Whether the finding is a rule."""
        return self.finding.decision is not Decision.UNDECIDED


class Jury:
    """Keeps an orthogonality if the fit has it, its own test agrees, and it beats its rivals.

    Attributes
    ----------
    threshold
        The odds that one of many candidates needs: those of `confidence`, times the pairs of columns.
    """

    def __init__(self, study: Study, fitted: Fitted, confidence: float) -> None:
        self._study, self._fitted, self.confidence = study, fitted, confidence
        self._log_odds = math.log(confidence / (1 - confidence))
        self.threshold = math.exp(self._log_odds) * max(math.comb(len(study.names), 2), 1)
        self.tester = Tester(study.table, study.names, study.counts, self.threshold)
        self._nodes = {name: place for place, name in enumerate(study.names)}
        self._near = self._rivals(max(_LEAST_HORIZON, self._log_odds + math.log(10)))

    def _rivals(self, horizon: float) -> Rivals:
        rivals, background = Rivals(self._fitted.scores, self._fitted.found, horizon), self._study.background
        for rule in background.rules:
            rivals.rule_out(background.breaking(rivals, rule))
        return rivals

    @cached_property
    def _far(self) -> Rivals:
        return self._rivals(max(self._near.horizon, math.log(self.threshold)))

    def introduce(
        self, variable: TableVariable, noise_of: str | None = None, codes: Indices | None = None
    ) -> None:
        """Make a function of the columns known. If it is a column's noise, give its `codes` too."""
        reads = [self._nodes[name] for name in variable.columns]
        if noise_of is None or codes is None:
            self._nodes[variable.name] = self._near.add_node(reads)
        else:
            child = self._nodes[noise_of]
            self._nodes[variable.name] = self._near.add_node(
                reads, child, self._near.with_noise(child, codes)
            )

    def route(self, column: str, summary: TableVariable) -> None:
        """Say that in the fit a column reads its parents only through a variable."""
        if summary.name not in self._nodes:
            self.introduce(summary)
        child = self._nodes[column]
        self._near.route(child, self._nodes[summary.name], self._near.everyone & ~self._near.changing[child])

    def _connecting(self, rivals: Rivals, candidate: CandidateRule) -> int:
        left, right, given = candidate
        return rivals.connecting(
            self._nodes[left.name], self._nodes[right.name], [self._nodes[v.name] for v in given]
        )

    def is_separated(self, candidate: CandidateRule) -> bool:
        """Return whether the fit's graph makes the two sides orthogonal."""
        return not self._connecting(self._near, candidate) & BEST

    def orthogonalities(
        self, candidates: Sequence[CandidateRule], *, among_many: bool = False
    ) -> list[Hearing]:
        """Hear the candidates that the fit makes orthogonal. Columns `among_many` need `threshold`."""
        heard = [each for each in candidates if self.is_separated(each) and self.tester.can_test(each)]
        hearings = []
        for candidate, (decision, evidence) in zip(heard, self.tester.rulings(heard), strict=True):
            finding = Finding(candidate.claim, Decision.UNDECIDED, evidence, None)
            if decision is not Decision.ORTHOGONAL:
                hearings.append(Hearing(finding, more_rows_help=True))
                continue
            hearing = self._weighed(
                finding, self._near, self._connecting(self._near, candidate), self._log_odds
            )
            if among_many and hearing.is_kept:
                hearing = self._heard_again(hearing, candidate)
            hearings.append(hearing)
        return hearings

    def _heard_again(self, hearing: Hearing, candidate: CandidateRule) -> Hearing:
        """Hold a finding that has the confidence to `threshold` too."""
        needed, has_near_rival = math.log(self.threshold), hearing.finding.rival is not None
        rivals = self._near if has_near_rival or self._near.horizon >= needed else self._far
        against = self._connecting(rivals, candidate) if rivals.horizon >= needed else 0
        is_kept = self._weighed(hearing.finding, rivals, against, needed).is_kept
        finding = hearing.finding if is_kept else replace(hearing.finding, decision=Decision.UNDECIDED)
        return hearing._replace(finding=finding)

    def function(self, finding: Finding, column: str) -> Hearing:
        """Hear the finding that a column is a function of its parents."""
        return self._weighed(
            finding, self._near, self._near.without_function(self._nodes[column]), self._log_odds
        )

    def _weighed(self, finding: Finding, rivals: Rivals, against: int, needed: float) -> Hearing:
        rival = rivals.strongest(against)
        odds = rivals.horizon if rival is None else rival.odds
        decision = Decision.ORTHOGONAL if odds >= needed else Decision.UNDECIDED
        is_near = rival is not None and odds < self._near.horizon
        words = self._described(rival) if rival and is_near else None
        weighed = replace(finding, decision=decision, confidence=self._confidence(odds), rival=words)
        return Hearing(weighed, rival is None or rivals.extra_parameters(rival) > 0)

    def _confidence(self, log_odds: float) -> float:
        if self._study.table.rows is None and log_odds >= self._log_odds:
            return 1.0
        return round(0.5 * (1 + math.tanh(min(log_odds, self._near.horizon) / 2)), 9)

    def dependences(self, candidates: Sequence[CandidateRule]) -> list[Finding]:
        """Test the candidates that the fit's graph connects. The rows show a dependence by themselves."""
        heard = [
            each
            for each in candidates
            if self.tester.can_test(each) and (each.left is each.right or not self.is_separated(each))
        ]
        findings = []
        for candidate, (decision, evidence) in zip(heard, self.tester.rulings(heard), strict=True):
            if decision is not Decision.NOT_ORTHOGONAL:
                findings.append(Finding(candidate.claim, Decision.UNDECIDED, evidence, None))
            else:
                confidence = (
                    self._confidence(-evidence.log_bayes_factor) if isinstance(evidence, Evidence) else 1.0
                )
                findings.append(Finding.of(candidate.claim, decision, evidence, confidence))
        return findings

    def has_simpler_rival(self) -> bool:
        """Return whether a network with further noise, and fewer parameters, is close behind the fit."""
        return any(
            self._near.extra_parameters(rival) < 0
            and any(family.kind in {NodeKind.CHANNEL, NodeKind.COPY} for family in rival.changes.values())
            for rival in self._near.within(self._log_odds)
        )

    def _described(self, rival: Rival) -> str:
        phrases = [
            self._phrase(child, family) for child, family in sorted(rival.changes.items(), key=lambda c: c[1])
        ]
        more = len(phrases) - _MOST_CHANGES_SHOWN
        return "; ".join(phrases[:_MOST_CHANGES_SHOWN]) + (f"; and {more} more" if more > 0 else "")

    def _phrase(self, child: int, family: Family) -> str:
        names = self._study.names
        parents = " and ".join(quoted(names[parent]) for parent in members(family.parents))
        is_plain_root = family.kind in PLAIN and not parents
        phrase = "{child} comes first" if is_plain_root else _PHRASES[family.kind]
        return phrase.format(child=quoted(names[child]), parents=parents)
