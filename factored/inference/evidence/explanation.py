"""A proof in words, in the database's own names."""

from collections.abc import Sequence
from dataclasses import dataclass

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.html import Displayable, Parts
from factored.base.text import counted, printable
from factored.inference.evidence.arguments.chain_passages import ChainWriter
from factored.inference.evidence.arguments.outline import NO_MODEL, Layout, Outline, Passage
from factored.inference.evidence.arguments.phrases import beyond, conjunction, histories, statements, within
from factored.inference.evidence.arguments.window_passages import BY_DEFINITION, WindowWriter
from factored.inference.minimal import Needed
from factored.inference.prover.consequences import Consequence, Justification
from factored.inference.prover.proof import Chain, Proof, WindowArgument
from factored.sat.shield import shielded

__all__ = ["Explanation", "explain_proof"]


@dataclass(frozen=True, repr=False)
class Explanation(Displayable):
    """The reason for a verdict, which prints as `text`. For a proof, `rules` are those that it cites."""

    rules: tuple[Claim, ...]
    text: str

    def __repr__(self) -> str:
        return self.text

    def _parts(self) -> Parts:
        return self.text.split("\n")


def explain_proof(needed: Needed, deadline: Deadline) -> Explanation:
    """Return the rules and the argument for a claim, or for their having no model."""
    claim, remarks = needed.proof.claim, {}
    try:
        layout = shielded(lambda: _Author(needed, deadline).layout(), deadline)
    except OutOfTimeError:
        rules, argument = needed.rules, ["The time limit passed before the argument was written out."]
    else:
        rules, argument = layout.rules, list(layout.text(claim.text if claim else NO_MODEL))
        remarks = {rule: layout.remarks(rule) for rule in rules}
    lines = [_heading(claim, rules, is_minimal=needed.is_minimal)]
    for number, rule in enumerate(rules, 1):
        said = ", ".join([rule.text, *remarks.get(rule, ())])
        lines.append(f"  ({number}) {said}  [{rule.note}]" if rule.note else f"  ({number}) {said}")
    return Explanation(rules, "\n".join(map(printable, [*lines, *argument])))


def _heading(claim: Claim | None, rules: Sequence[Claim], *, is_minimal: bool) -> str:
    follows = f"{claim or 'A contradiction'} follows from"
    if not rules:
        return f"{follows} no rule at all."
    if not is_minimal:
        return f"{follows} {counted(len(rules), 'rule')}; no proof was found from fewer:"
    return f"{follows} {len(rules):,} rules, and needs each:" if rules[1:] else f"{follows} 1 rule:"


class _Author:
    """Turns each part of a proof into passages of one outline."""

    def __init__(self, needed: Needed, deadline: Deadline) -> None:
        self._deadline, self._outline = deadline, Outline(needed.rules)
        self._parts = list(needed.proof.parts(set()))
        chains = (part.argument for part in self._parts if not isinstance(part, Consequence))
        self._chains = ChainWriter(
            needed.language, self._outline, (c for c in chains if isinstance(c, Chain))
        )

    def layout(self) -> Layout:
        """Return the argument for the last part."""
        for part in self._parts:
            self._deadline.check()
            passages = (part.claim and self._outline.parts(part.claim)) or self._write(part)
            if part.claim and part is not self._parts[-1]:
                self._record(part.claim, passages)
        self._chains.finish(passages)
        return Layout(self._outline, passages)

    def _record(self, claim: Claim, passages: Sequence[Passage]) -> None:
        """Let a lemma be cited. One that was shown event by event is stated as a whole first."""
        wholes = statements(claim)
        is_matched = len(passages) == len(wholes)
        self._outline.record(claim, passages if is_matched else [self._since(w[0], passages) for w in wholes])

    def _write(self, proof: Proof) -> list[Passage]:
        """Return passages that together show a part's claim."""
        claim, outline = proof.claim, self._outline
        premises = [
            p for premise in proof.premises if premise.claim for p in outline.parts(premise.claim) or ()
        ]
        if isinstance(proof, Consequence):
            if proof.justification in (Justification.DECOMPOSITION, Justification.VARIATION):
                return premises  # It is so plain that its premise is cited in its place.
            axiom = "" if proof.justification is Justification.DENIAL else f", by {proof.justification}"
            return [self._since(statements(claim)[0][0] if claim else NO_MODEL, premises, axiom)]
        if isinstance(argument := proof.argument, WindowArgument):
            return WindowWriter(argument, claim, outline, self._deadline).write()
        passages = []
        wanted = _sufficient(claim, has_chain=argument is not None)
        for wordings in wanted:
            if passage := outline.find(*wordings):
                passages.append(passage)
            elif argument is not None and wordings is wanted[-1]:
                passages.append(self._chains.write(wordings[0], argument))
            else:
                passages.append(self._since(wordings[0], premises))
        return passages

    def _since(self, statement: str, premises: Sequence[Passage], axiom: str = "") -> Passage:
        if not premises:
            return self._outline.one_liner(statement, BY_DEFINITION)
        reason = f"{axiom}, since {conjunction([premise.statement for premise in premises])}"
        return self._outline.one_liner(statement, reason, premises)


def _sufficient(claim: Claim | None, *, has_chain: bool) -> list[tuple[str, ...]]:
    """Return the statements by which the facts show a claim. A chain shows the last one."""
    if claim is None:
        return [(NO_MODEL,)]
    if claim.relation is not Relation.NEVER_BEFORE:
        return statements(claim)
    left, right = histories(claim)
    return [(beyond(left, right) if has_chain else within(right, left),)]
