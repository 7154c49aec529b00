"""Writing proofs and models down as a certificate."""

from collections.abc import Mapping, Sequence
from typing import Any

from factored.base.deadline import Deadline
from factored.base.version import __version__
from factored.checker.certificate import FORMAT, Certificate
from factored.databases.claim import Claim
from factored.databases.database import Database
from factored.databases.events import Split
from factored.databases.model import GridModel
from factored.inference.evidence.trimming import Argument, Trimmer
from factored.inference.knowledge import Proof
from factored.inference.prover.theory import Step
from factored.sat.refutation import refutation
from factored.sat.shield import shielded
from factored.sat.solver import FALSE, TRUE

__all__ = ["certify"]


def certify(
    database: Database,
    proofs: Mapping[Claim, Proof] | Proof,
    models: Sequence[GridModel] = (),
    refuted: Mapping[Claim, int] | None = None,
) -> Certificate:
    """Return the certificate of proofs from one theory (a single one proves inconsistency) and of models."""
    document = database.to_dict()
    document.pop("meta", None)
    data: dict[str, Any] = {"format": FORMAT, "version": __version__, "database": document}
    if isinstance(proofs, Proof):
        data["inconsistent"] = True
        goals: list[tuple[list[int], Proof]] = [([], proofs)]
    else:
        data["proved"] = [claim.text for claim in proofs]
        goals = [
            (clause, proof) for claim, proof in proofs.items() for clause in proof.theory.clauses_of(claim)
        ]
    data["refuted"] = [{"claim": claim.text, "model": number} for claim, number in (refuted or {}).items()]
    data["models"] = [model.to_dict() for model in models]
    if goals:
        deadline = Deadline()
        data |= shielded(lambda: _Writer(Trimmer(goals[0][1], deadline), deadline).write(goals), deadline)
    return Certificate({key: value for key, value in data.items() if value})


class _Writer:
    def __init__(self, trimmer: Trimmer, deadline: Deadline) -> None:
        self._trimmer, self._theory, self._deadline = trimmer, trimmer.theory, deadline
        self._numbers: dict[int, int] = {}
        self._atoms: list[dict[str, Any]] = []
        self._steps: dict[frozenset[int], dict[str, Any]] = {}

    def write(self, goals: list[tuple[list[int], Proof]]) -> dict[str, Any]:
        for clause, proof in goals:
            if TRUE not in clause:
                literals = [literal for literal in clause if literal != FALSE]
                self._argue(self._trimmer.conclusion(literals, proof.rules))
                self._add(literals, by="propagation")
        return {"atoms": self._atoms, "steps": list(self._steps.values())}

    def _argue(self, argument: Argument) -> None:
        """Add steps after which unit propagation refutes the argument's assumptions."""
        for step in argument.steps:
            if frozenset(step.clause) not in self._steps:
                self._justify(step)
        clauses = [
            *(step.clause for step in argument.steps),
            *((literal,) for literal in argument.assumptions),
        ]
        unless = [-literal for literal in argument.assumptions]
        for lemma in filter(None, refutation(clauses, self._deadline)):
            self._add([*lemma, *unless], by="propagation")

    def _justify(self, step: Step) -> None:
        if step.law == "rule":
            self._add(step.clause, by="rule", rule=step.arguments[0].text)
        elif step.law == "discharge":
            self._argue(self._trimmer.discharge(step))
            self._add(step.clause, by="discharge", demand=self._literal(step.arguments[0]))
        else:
            at = {"at": list(map(_written, step.arguments))} if step.arguments else {}
            self._add(step.clause, by=step.law, **at)

    def _add(self, clause: Sequence[int], **justification: Any) -> None:
        if frozenset(clause) not in self._steps:
            literals = [self._literal(literal) for literal in dict.fromkeys(clause)]
            self._steps[frozenset(clause)] = {"clause": literals, **justification}

    def _literal(self, literal: int) -> int:
        atom = abs(literal)
        if atom not in self._numbers:
            meaning = self._theory.meanings[atom]
            entry: dict[str, Any]
            if isinstance(meaning, int):
                entry = {"occurs": f"{meaning:x}"}
            elif atom in self._theory.local:
                entry = {"varies": _written(meaning)}
            else:
                entry = {"some": [self._literal(part) for part in meaning]}
            self._atoms.append(entry)
            self._numbers[atom] = len(self._atoms)
        return self._numbers[atom] if literal > 0 else -self._numbers[atom]


def _written(split: Split) -> list[str]:
    return [f"{block:x}" for block in split]
