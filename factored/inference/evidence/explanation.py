"""A proof in words, in the database's own names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from factored.base.claim import Claim
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.html import Displayable, Parts
from factored.base.statement import quoted
from factored.base.text import counted, printable
from factored.inference.evidence.window_argument import WindowExplainer
from factored.inference.evidence.wording import cited, listing
from factored.inference.minimal import Needed
from factored.inference.prover.proof import Chain, Proof, Term, WindowArgument
from factored.sat.shield import shielded

__all__ = ["Explanation", "explain_proof"]


@dataclass(frozen=True, repr=False)
class Explanation(Displayable):
    """The reason for a verdict, which prints as `text`. For a proof, `rules` are those that it needs."""

    rules: tuple[Claim, ...]
    text: str

    def __repr__(self) -> str:
        return self.text

    def _parts(self) -> Parts:
        return self.text.split("\n")


def explain_proof(needed: Needed, deadline: Deadline) -> Explanation:
    """Return the rules and the argument for a claim, or for their having no model."""
    rules, claim = needed.rules, needed.proof.claim
    subject = f"{claim} follows from" if claim else "A contradiction follows from"
    if not rules:
        lines = [f"{subject} no rule at all."]
    elif needed.is_minimal:
        lines = [f"{subject} {counted(len(rules), 'rule')}{', and needs each' if len(rules) > 1 else ''}:"]
    else:
        lines = [f"{subject} {counted(len(rules), 'rule')}; no proof was found from fewer:"]
    lines += [
        f"  ({n}) {rule}" + (f"  [{rule.note}]" if rule.note else "") for n, rule in enumerate(rules, 1)
    ]
    try:
        lines += shielded(lambda: list(_argument(needed, deadline)), deadline)
    except OutOfTimeError:
        lines.append("The time limit passed before the argument was written out.")
    return Explanation(rules, "\n".join(map(printable, lines)))


def _argument(needed: Needed, deadline: Deadline) -> Iterator[str]:
    labels = {rule: str(number) for number, rule in enumerate(needed.rules, 1)}
    *parts, last = needed.proof.parts(set())
    for lemma in parts:
        if lemma.claim is not None and lemma.claim not in labels:
            label = f"L{len(labels) - len(needed.rules) + 1}"
            yield f"Lemma ({label}): {lemma.claim}."
            yield from (f"  {line}" for line in _part(lemma, labels, deadline))
            labels[lemma.claim] = label
    yield from _part(last, labels, deadline)


def _part(proof: Proof, labels: Mapping[Claim, str], deadline: Deadline) -> Iterator[str]:
    deadline.check()
    restated = [each.claim for each in (proof, *proof.premises)]
    if isinstance(proof.argument, WindowArgument):
        yield from WindowExplainer(proof.argument, proof.claim, labels, deadline).write()
    elif isinstance(proof.argument, Chain):
        yield from _chain(proof.argument, labels)
    elif sources := [cited(label) for claim, label in labels.items() if claim in restated]:
        yield f"That is what {listing(sources)} {'say' if sources[1:] else 'says'}."
    else:
        yield "It holds by definition: both sides are the same."


def _chain(chain: Chain, labels: Mapping[Claim, str]) -> Iterator[str]:
    places = " and ".join(
        [*(f"in h({_named(t)})" for t in chain.inside), *(f"not in h({_named(t)})" for t in chain.outside)]
    )
    yield (
        f"Take a factor b {places}, by {cited(labels[chain.witness])}."
        if chain.witness
        else f"Suppose a factor b {places}."
    )
    for link in chain.links:
        if link.premise is not None:
            reason = f"{link.premise} ({labels[link.premise]})"
        else:
            reason = (
                f"{_named(link.term)} is a function of {listing(map(_named, link.since))}"
                if link.since
                else "it is constant"
            )
        yield f"Then b {'∈' if link.varies else '∉'} h({_named(link.term)}), since {reason}."
    if chain.shows is None:
        yield "Contradiction."


def _named(term: Term) -> str:
    if isinstance(term, str):
        return quoted(term)
    return f"({quoted(term.name)} - {'' if term.factor == 1 else term.factor}{quoted(term.source)})"
