"""Writing proofs and models down as a certificate."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.base.version import __version__
from factored.checker.certificate import FORMAT, Certificate
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.databases.events import split_of
from factored.databases.language import Language
from factored.databases.listed_claim import ListedClaim, overlaps_of
from factored.databases.outcomes import Scope, Variable
from factored.databases.window import Window
from factored.inference.evidence.ledger import Ledger, hexadecimal
from factored.inference.evidence.trimming import Argument, Trimmer
from factored.inference.prover.proof import Chain, ChainTerm, Proof, RuleProof, WindowArgument
from factored.inference.prover.sums import Sums
from factored.inference.prover.theory import Theory, TheoryStep
from factored.lattice.bitsets import from_mask
from factored.sat.refutation import refutation
from factored.sat.shield import shielded
from factored.sat.solver import FALSE, TRUE

__all__ = ["certify"]

_KeyedClauses: TypeAlias = dict[object, list[int]]
"""A claim's clauses by their places; those of an orthogonality by the values that are given."""


def certify(
    database: Database,
    proofs: Iterable[Proof] = (),
    models: Sequence[BoundModel] = (),
    refuted: Mapping[Claim, int] | None = None,
) -> Certificate:
    """Return the certificate of some proofs, and of models that refute some claims."""
    document = database.to_dict()
    document.pop("meta", None)
    deadline = Deadline()
    writer = _ProofWriter(database.language, deadline)
    conclusions = shielded(lambda: [writer.conclusion(proof) for proof in proofs], deadline)
    data = {
        "format": FORMAT,
        "version": __version__,
        "database": document,
        "variables": list(database.language.space.domains),
        "inconsistent": None in conclusions,
        "proved": list(filter(None, conclusions)),
        "refuted": [{"claim": claim.text, "model": number} for claim, number in (refuted or {}).items()],
        "models": [model.to_dict() for model in models],
    }
    return Certificate(
        {key: value for key, value in (data | writer.ledger.to_dict()).items() if value or key == "steps"}
    )


class _Written(NamedTuple):
    """A claim's clauses, in the atoms in which they follow from the steps, and a window that has those."""

    clauses: _KeyedClauses
    scope: Scope


class _ProofWriter:
    """Writes proofs, each after its premises.

    A lemma passes from one window to another in its *plain* form, in which each variable's atom is in the
    window of its own scope. With a condition or a longer side, the plain form is in the lemma's own window.
    """

    def __init__(self, language: Language, deadline: Deadline) -> None:
        self.ledger = Ledger()
        self._language, self._deadline = language, deadline
        self._seen: set[Proof] = set()
        self._written: dict[Claim | None, _Written] = {}
        self._theories: dict[Theory, _TheoryWriter] = {}
        self._local_steps: dict[Proof, list[int | None]] = {}
        self._terms: dict[ChainTerm, tuple[int, Scope]] = {}

    def conclusion(self, proof: Proof) -> dict[str, Any] | None:
        """Write a proof, and return its entry under "proved"; None if it shows that there is no model."""
        for part in proof.parts(self._seen):
            self._deadline.check()
            if part.claim not in self._written and not isinstance(part, RuleProof):
                self._written[part.claim] = self._argue(part)
        if proof.claim is None:
            return None
        clauses, scope = self._written.get(proof.claim) or self._rule(proof.claim)
        numbered = [
            [self.ledger.number(x) for x in clause if x != FALSE]
            for clause in clauses.values()
            if TRUE not in clause
        ]
        return {"claim": proof.claim.text, "in": self.ledger.window(scope), "from": numbered}

    def _argue(self, proof: Proof) -> _Written:
        claim, argument = proof.claim, proof.argument
        if isinstance(argument, WindowArgument):
            return self._on_window(claim, argument, proof.premises)
        steps = [step for premise in proof.premises for step in self._at_each_factor(premise)]
        if argument is not None:
            self._chain(argument, steps)
        if claim is None:
            return _Written({}, ())
        return _Written(self._plain(claim), self._language.scope_of(claim))

    def _on_window(
        self, claim: Claim | None, argument: WindowArgument, premises: Sequence[Proof]
    ) -> _Written:
        window, theory = argument.window, argument.theory
        if theory not in self._theories:
            self._theories[theory] = _TheoryWriter(self.ledger, window, theory, self._deadline)
        writer = self._theories[theory]
        for premise, listed in zip(premises, argument.premises, strict=True):
            if not isinstance(premise, RuleProof):
                self._restate(self._cite(premise), writer.clauses_of(listed), window.scope)
        return _Written(
            writer.prove(window.listed(claim) if claim else None, argument.premises), window.scope
        )

    def _rule(self, rule: Claim) -> _Written:
        """Write a rule in its plain form."""
        clauses, scope = self._plain(rule), self._language.scope_of(rule)
        for clause in clauses.values():
            self.ledger.add(clause, "rule", scope, {"rule": rule.text})
        return _Written(clauses, scope)

    def _cite(self, premise: Proof) -> _KeyedClauses:
        """Return the clauses of a premise in its plain form, which from now on follow by propagation."""
        assert premise.claim is not None
        plain = self._plain(premise.claim)
        clauses, scope = self._written.get(premise.claim) or self._rule(premise.claim)
        self._restate(clauses, plain, scope)
        return plain

    def _at_each_factor(self, premise: Proof) -> list[int | None]:
        """Return the steps by which a premise speaks of the factor at hand."""
        if premise not in self._local_steps:
            clauses = self._cite(premise).values()
            denied = (-clause[0] for clause in clauses if len(clause) == 1 and clause[0] < FALSE)
            self._local_steps[premise] = list(map(self._witness, denied))
        return self._local_steps[premise]

    def _restate(self, known: _KeyedClauses, wanted: _KeyedClauses, scope: Scope) -> None:
        """Glue the atoms of one claim in two forms, both inside a window."""
        for key, new in wanted.items():
            old = known.get(key, [TRUE])  # An orthogonality has no clause where a side is constant.
            for first, second in zip(old or [FALSE], new or [FALSE], strict=True):
                self.ledger.add([-first, second], "identity", scope)
            self.ledger.add(new, "propagation")

    def _witness(self, demand: int) -> int | None:
        if demand == FALSE:
            return None
        return self.ledger.add([demand, *(-literal for literal in self.ledger.pattern(demand))], "witness")

    def _plain(self, claim: Claim) -> _KeyedClauses:
        if claim.is_conditional or claim.left[1:] or claim.right[1:]:
            window = self._language.window(self._language.scope_of(claim))
            theory = _TheoryWriter(self.ledger, window, Theory(self._deadline), self._deadline)
            return theory.clauses_of(window.listed(claim))
        left, right = (self._term(name)[0] for name in (*claim.left, *claim.right))
        clauses: _KeyedClauses = {}
        for place, overlaps in enumerate(overlaps_of(claim.relation, [0])):
            clause = clauses[() if claim.relation is Relation.ORTHOGONAL else place] = []
            for exists, _, in_left, in_right in overlaps:
                some = self.ledger.some([left if in_left else -left, right if in_right else -right])
                clause.append(some if exists else -some)
        return clauses

    @cached_property
    def _sums(self) -> Sums:
        return Sums(self._language)

    def _term(self, term: ChainTerm) -> tuple[int, Scope]:
        """Return the literal that the factor is in a term's history, and the term's scope."""
        if term not in self._terms:
            variable: Variable = (
                self._language.variables[term] if isinstance(term, str) else self._sums.variable(term)
            )
            column = self._language.window(variable.scope).space.column(variable)
            blocks = split_of(from_mask(column.codes == code) for code in range(len(column.values)))
            self._terms[term] = self.ledger.varies(blocks, variable.scope), variable.scope
        return self._terms[term]

    def _some(self, inside: Iterable[str], outside: Iterable[str]) -> int:
        varying = (self._term(name)[0] for name in inside)
        return self.ledger.some([*varying, *(-self._term(name)[0] for name in outside)])

    def _chain(self, chain: Chain, steps: list[int | None]) -> None:
        for link in chain.links:
            if link.premise is None:
                (function, *arguments), scopes = zip(*map(self._term, [link.term, *link.since]), strict=True)
                scope = self._language.space.scope(name for scope in scopes for name in scope)
                steps.append(self.ledger.add([-function, *arguments], "closure", scope))
        demand = self._some(chain.inside, chain.outside)
        shown = FALSE if chain.shows is None else self._some(*chain.shows)
        self.ledger.discharge([-demand, shown], demand, [*steps, self._witness(shown)])


class _TheoryWriter:
    """Writes the steps of one window's theory that its conclusions need."""

    def __init__(self, ledger: Ledger, window: Window, theory: Theory, deadline: Deadline) -> None:
        self._ledger, self._theory, self._deadline = ledger, theory, deadline
        self._window, self._scope = window, window.scope
        self._literals = {TRUE: TRUE}

    @cached_property
    def _trimmer(self) -> Trimmer:
        return Trimmer(self._theory, self._deadline)

    def clauses_of(self, claim: ListedClaim) -> _KeyedClauses:
        """Return a claim's meaning, in the ledger's literals."""
        clauses = map(self._translated, self._theory.clauses_of(claim))
        if claim.relation is not Relation.ORTHOGONAL:
            return dict(enumerate(clauses))
        given = [self._window.column(name).codes for name in claim.claim.given]
        outcomes = (overlap.event.bit_length() - 1 for (overlap,) in claim.clauses)
        keys = (tuple(int(codes[outcome]) for codes in given) for outcome in outcomes)
        return dict(zip(keys, clauses, strict=True))

    def prove(self, claim: ListedClaim | None, premises: Sequence[ListedClaim]) -> _KeyedClauses:
        """Write the proof of a claim, or of a contradiction, and return its clauses."""
        for clause in self._theory.clauses_of(claim) if claim else [[]]:
            if not self._ledger.is_needless(self._translated(clause)):
                self._argue(self._trimmer.conclusion([x for x in clause if x != FALSE], premises))
                self._ledger.add(self._translated(clause), "propagation")
        return self.clauses_of(claim) if claim else {}

    def _argue(self, argument: Argument) -> None:
        """Add steps after which unit propagation refutes the argument's assumptions."""
        for step in argument.steps:
            if not self._ledger.is_needless(clause := self._translated(step.clause)):
                self._justify(step, clause)
        clauses = [*(step.clause for step in argument.steps), *zip(argument.assumptions)]
        unless = [-literal for literal in argument.assumptions]
        for lemma in filter(None, refutation(clauses, self._deadline)):
            self._ledger.add(self._translated([*lemma, *unless]), "propagation")

    def _justify(self, step: TheoryStep, clause: list[int]) -> None:
        if step.law == "rule":
            self._ledger.add(clause, "rule", self._scope, {"rule": step.arguments[0].text})
        elif step.law == "discharge":
            self._argue(self._trimmer.discharge(step))
            self._ledger.discharge(clause, self._literal(step.arguments[0]))
        elif step.law == "witness":
            self._ledger.add(clause, "witness")
        else:
            at: dict[str, Any] = {"at": list(map(hexadecimal, step.arguments))} if step.arguments else {}
            self._ledger.add(clause, step.law, self._scope, at)

    def _translated(self, clause: Iterable[int]) -> list[int]:
        return list(map(self._literal, clause))

    def _literal(self, literal: int) -> int:
        if (atom := abs(literal)) not in self._literals:
            meaning = self._theory.meanings[atom]
            if isinstance(meaning, int):
                self._literals[atom] = self._ledger.occurs(meaning, self._scope)
            elif atom in self._theory.local:
                self._literals[atom] = self._ledger.varies(meaning, self._scope)
            else:
                self._literals[atom] = self._ledger.some(self._translated(meaning))
        return self._literals[atom] if literal > 0 else -self._literals[atom]
