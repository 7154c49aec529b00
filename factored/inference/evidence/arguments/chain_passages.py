"""Chains of deductions about one factor, as passages.

The chains of a proof repeat one another, since many begin with a factor in the same history: that of their
*source*. So they are read as clauses, and argued afresh. Whatever follows from the source alone is a
*finding*, which is made once. At the end, those that are needed are gathered into a few lemmas per source.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from factored.base.claim import Relation
from factored.databases.language import Language
from factored.inference.evidence.arguments.deduction import Deducer, Deduction, Trail, used_first
from factored.inference.evidence.arguments.outline import Lead, Line, Outline, Passage
from factored.inference.evidence.arguments.phrases import statements
from factored.inference.evidence.arguments.terms import Terms
from factored.inference.prover.proof import Chain, Link
from factored.inference.prover.theory import TheoryStep

__all__ = ["ChainWriter"]

_LAST_RESORT = 1000
"""The weight of a lemma about another source, which brings all its own lines with it."""


@dataclass(frozen=True)
class _Draft:
    """A passage without words: steps that lead from where a factor is to aims, or else to a clash."""

    supposed: tuple[int, ...]
    aims: tuple[int, ...]
    steps: Sequence[TheoryStep]
    witness: Passage | None = None
    is_finding: bool = False

    @property
    def cited(self) -> list[Passage]:
        return [*filter(None, [self.witness]), *filter(None, map(_cited, self.steps))]


class ChainWriter:
    """Writes the chains of one proof. Its passages have no lines until `finish`."""

    def __init__(self, language: Language, outline: Outline, chains: Iterable[Chain]) -> None:
        self._outline, self._terms = outline, Terms(language)
        self._rules = set(outline.rules.values())
        self._deducer = Deducer([])
        self._allowed: set[frozenset[int]] = set()
        self._findings: dict[tuple[int, int], TheoryStep] = {}
        self._sketches: dict[Passage, _Draft] = {}
        for rule, passage in outline.rules.items():
            if rule.relation is Relation.ORTHOGONAL and not rule.is_conditional:
                for pair in product(rule.left, rule.right):
                    self._allow(_citing(self._terms.literals([], pair), passage))
        for link in (link for chain in chains for link in chain.links if link.premise is None):
            clause = self._terms.literals(link.since, [link.term])
            self._allow(TheoryStep(clause, "function", (link.term, *link.since)))

    def _allow(self, step: TheoryStep) -> None:
        if (key := frozenset(step.clause)) not in self._allowed:
            self._allowed.add(key)
            self._deducer.add(step)

    def write(self, statement: str, chain: Chain) -> Passage:
        """Return the passage that shows a statement as a chain does, or more plainly."""
        for link in chain.links:
            self._allow_premise(link)
        start = self._terms.literals(chain.inside, chain.outside)
        if chain.witness is None and len(start) == 2 and (finding := self._direct(start)):
            return finding
        aims = self._terms.literals(*chain.shows) if chain.shows else ()
        trail = self._plainest(start, aims)
        assert trail is not None
        with_findings = Deducer(self._with_findings(start, trail)).argue(start, aims)
        assert with_findings is not None
        witness = self._outline.find(*statements(chain.witness)[-1]) if chain.witness else None
        passage = self._outline.show(statement, lambda: Passage(statement))
        self._sketches.setdefault(passage, _Draft(start, aims, with_findings.steps, witness))
        return passage

    def _allow_premise(self, link: Link) -> None:
        if link.premise is None:
            return
        (other,) = link.since
        if link.premise.relation is Relation.ORTHOGONAL:
            clause, wordings = self._terms.literals([], [link.term, other]), statements(link.premise)[0]
        else:
            inner, outer = self._terms.literals([other, link.term] if link.varies else [link.term, other], [])
            clause, wordings = (-inner, outer), (self._terms.statement(inner, [outer]),)
        passage = self._outline.find(*wordings)
        assert passage is not None
        self._allow(_citing(clause, passage))

    def _plainest(self, supposed: Sequence[int], aims: Sequence[int]) -> Trail | None:
        """Deduce from findings about the same source and from rules, and from other lemmas if need be."""

        def weight(step: TheoryStep) -> int:
            if (cited := _cited(step)) is None or cited in self._rules:
                return 1
            return 0 if self._source(cited) in supposed else _LAST_RESORT

        return self._deducer.argue(supposed, aims, weight)

    def _direct(self, impossible: tuple[int, ...]) -> Passage | None:
        """Return the finding that a factor cannot be in two places, if one leads away from the other."""
        for source, other in (impossible, impossible[::-1]):
            if source > 0 and (trail := self._plainest([source], [-other])) and trail.clash is None:
                return _cited(self._with_findings([source], trail)[-1])
        return None

    def _with_findings(self, supposed: Sequence[int], trail: Trail) -> list[TheoryStep]:
        """Return a trail's steps. Those that rest on one source alone become findings, and are cited."""
        sources = {literal: literal for literal in supposed if literal > 0}
        steps: dict[int, TheoryStep] = {}
        for deduction in trail.deductions:
            literal, premises = deduction.literal, deduction.premises
            steps[literal] = deduction.step
            bases = {sources.get(premise) for premise in premises} or {supposed[0]}
            if len(bases) == 1 and (source := bases.pop()):
                sources[literal] = source
                only_restates = premises == [source] and deduction.step.law != "function"
                if not only_restates:
                    earlier = [steps[premise] for premise in premises if premise != source]
                    steps[literal] = self._finding(source, deduction, earlier)
        return [*steps.values(), *filter(None, [trail.clash])]

    def _finding(self, source: int, deduction: Deduction, earlier: Sequence[TheoryStep]) -> TheoryStep:
        """Return the step that cites a finding, which is made now if it is new."""
        if (clause := (-source, deduction.literal)) not in self._findings:
            literal = deduction.literal
            statement = self._terms.statement(source, [literal])
            wordings = [statement] if literal > 0 else [statement, self._terms.statement(-literal, [-source])]
            passage = self._outline.find(*wordings)
            # The same orthogonality, found from its other side, would bring a whole lemma with it.
            if passage is None or self._source(passage) == -literal:
                passage = Passage(statement)
                steps = [*earlier, deduction.step]
                self._sketches[passage] = _Draft((source,), (literal,), steps, is_finding=True)
                for wording in wordings:
                    self._outline.remember(wording, passage)
            self._findings[clause] = _citing(clause, passage)
            self._deducer.add(self._findings[clause])
        return self._findings[clause]

    def finish(self, last: Sequence[Passage]) -> None:
        """Give lines to the passages that some last ones rest on."""
        needed = list(used_first(last, self._cited_by))
        blocks = self._blocks(needed, last)
        homes = {member: block[-1] for block in blocks for member in block}
        exported = set(last).union(
            cited
            for user in needed
            for cited in self._cited_by(user)
            if homes.get(cited) is not homes.get(user)
        )
        for block in blocks:
            self._put_into_words(block, [member for member in block if member in exported])

    def _cited_by(self, passage: Passage) -> list[Passage]:
        return self._sketches[passage].cited if passage in self._sketches else passage.cited

    def _blocks(self, needed: Sequence[Passage], last: Sequence[Passage]) -> list[list[Passage]]:
        """Return the sketches in blocks that cite one another in no circle, each to be one lemma.

        The findings of a source go together if as many changes of source lie below them. A block of findings
        joins the only block that cites it, if that begins with the same source.
        """
        depths = self._depths(needed)
        keys: dict[Passage, object] = {
            passage: (source, depths[passage]) if (source := self._source(passage)) else passage
            for passage in needed
        }
        blocks: dict[object, list[Passage]] = defaultdict(list)
        users: dict[Passage, list[Passage]] = defaultdict(list)
        for passage in needed:
            if passage in self._sketches:
                blocks[keys[passage]].append(passage)
            for cited in self._cited_by(passage):
                users[cited].append(passage)
        for key, block in sorted(blocks.items(), key=lambda item: -depths[item[1][0]]):
            citing = {keys[user] for member in block for user in users[member]} - {key}
            is_cited_once = len(citing) == 1 and set(last).isdisjoint(block)
            if not is_cited_once or (host := citing.pop()) not in blocks:
                continue
            if self._source(block[-1]) in self._sketches[blocks[host][-1]].supposed:
                blocks[host][:0] = blocks.pop(key)
                keys |= dict.fromkeys(block, host)
        return list(blocks.values())

    def _depths(self, needed: Sequence[Passage]) -> dict[Passage, int]:
        """Return the most changes of source on a way down from each passage to the rules."""
        depths: dict[Passage, int] = {}
        for passage in needed:
            source, depths[passage] = self._source(passage), 0
            for lemma in set(self._cited_by(passage)) - self._rules:
                has_same_source = source is not None and source == self._source(lemma)
                depths[passage] = max(depths[passage], depths[lemma] + (0 if has_same_source else 1))
        return depths

    def _source(self, passage: Passage) -> int | None:
        """Return the source of a finding, and None for any other passage."""
        sketch = self._sketches.get(passage)
        return sketch.supposed[0] if sketch and sketch.is_finding else None

    def _put_into_words(self, block: Sequence[Passage], exported: Sequence[Passage]) -> None:
        terms, members, main = self._terms, set(block), self._sketches[block[-1]]
        steps = (step for member in block for step in self._sketches[member].steps)
        own = dict.fromkeys(step for step in steps if _cited(step) not in members)
        aims = [aim for member in exported for aim in self._sketches[member].aims]
        trail = Deducer(own).argue(main.supposed, aims)
        assert trail is not None
        passage = exported[0]
        if exported[1:]:
            passage = Passage(terms.statement(main.supposed[0], aims))
            for member in exported:
                member.shown_in = passage
        passage.lines = [self._opening(passage, main, trail), *terms.lines(main.supposed, trail)]
        passage.notes = terms.notes(trail)

    def _opening(self, passage: Passage, sketch: _Draft, trail: Trail) -> Line:
        places = self._terms.places(sketch.supposed)
        if sketch.witness is None:
            return Line(Lead.SUPPOSE, f"a factor b is {places}") if trail.clash else Line(Lead.TAKE, places)
        reason = f", since {sketch.witness.statement}"
        if trail.steps:
            return Line(Lead.THERE_IS, places, reason, [sketch.witness])
        return Line(Lead.THEN, passage.statement, reason, [sketch.witness])


def _citing(clause: tuple[int, ...], passage: Passage) -> TheoryStep:
    return TheoryStep(clause, "within" if max(clause) > 0 else "apart", (passage,))


def _cited(step: TheoryStep) -> Passage | None:
    return None if step.law == "function" else step.arguments[0]
