"""Checking a certificate from start to end."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from factored.base.claim import Claim
from factored.base.errors import InputError, located
from factored.base.files import PathLike
from factored.checker.certificate import Certificate, CertificateError, expect, fields
from factored.checker.comparison import aligned
from factored.checker.laws import LAWS, is_instance
from factored.checker.listed_atoms import ListedAtoms, Reading
from factored.checker.migration import stored_database, upgraded
from factored.checker.models import checked_models
from factored.checker.propagation import Clauses
from factored.checker.verification import Verification
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.databases.listed_claim import ListedClaim
from factored.databases.networks.model import BoundNetwork

__all__ = ["verify"]

_FURTHER_KEYS = {
    "propagation": (),
    "witness": (),
    "discharge": ("demand", "using"),
    "identity": ("in",),
    "rule": ("in", "rule"),
}


def verify(
    certificate: Certificate | Mapping[str, Any] | PathLike, *, database: Database | None = None
) -> Verification:
    """Replay a certificate, with no solver and none of the prover's code.

    Each law instance is checked against the events that it names, each rule against the database, each
    derived step by unit propagation, and each model against every rule.

    Parameters
    ----------
    certificate
        A certificate, its content, or the path of its file.
    database
        If given, the claims must hold of this database too: it has the same variables and all rules that the
        proofs use, and the models satisfy all its rules.

    Returns
    -------
    Verification
        All that was checked.

    Raises
    ------
    CertificateError
        With the place and the cause, if anything fails.
    """
    if isinstance(certificate, str | os.PathLike):
        loaded = Certificate.load(certificate)
        with located(certificate):
            return verify(loaded, database=database)
    try:
        return _replay(certificate.data if isinstance(certificate, Certificate) else certificate, database)
    except InputError as error:
        raise CertificateError(f"rejected: {error}") from None


def _replay(stored: Any, other: Database | None) -> Verification:
    data = upgraded(stored)
    database = stored_database(data)
    proof = _AcceptedSteps(
        database, ListedAtoms(database.language, data.get("windows", []), data.get("atoms", []))
    )
    steps = expect(data.get("steps", []), list, "a list of steps")
    for number, step in enumerate(steps, 1):
        with located(f"step {number}"):
            proof.add(step)
    proved = list(map(proof.conclude, expect(data.get("proved", []), list, "a list of claims")))
    inconsistent = expect(data.get("inconsistent", False), bool, "true or false")
    if inconsistent and not proof.clauses.contradict(()):
        raise CertificateError("the steps do not prove that the rules have no model")

    entries = expect(data.get("models", []), list, "a list of models")
    models = checked_models(entries, database)
    refutations = expect(data.get("refuted", []), list, "a list of refutations")
    refuted = _refuted(refutations, models, database)
    if not (proved or inconsistent or models):
        raise CertificateError("it claims nothing")

    if other is not None:
        with located("the given database"):
            other = aligned(other, database)
            if missing := sorted(map(str, proof.used.keys() - set(other.rules))):
                raise CertificateError(f"it lacks the rule {missing[0]!r}")
            models += checked_models(entries, other)
    mentioned = [name for claim in (*proved, *proof.used, *refuted) for name in claim.names]
    return Verification(
        consistent=True if models else False if inconsistent else None,
        proved=tuple(map(str, proved)),
        refuted=tuple(map(str, refuted)),
        rules=tuple(map(str, proof.used)),
        steps=len(steps),
        models=len(entries),
        meanings=tuple(database.meanings(filter(database.__contains__, mentioned))),
        where=database.language.space.where,
        is_tied_to_database=other is not None,
        is_randomised=any(isinstance(model, BoundNetwork) and model.used_chance for model in models),
    )


def _refuted(entries: list[Any], models: list[BoundModel], database: Database) -> list[Claim]:
    """Return claims, if each is false in its model."""
    claims, by_model = [], defaultdict(list)
    for entry in entries:
        fields(entry, ("claim", "model"), "a refutation")
        claims.append(database.language.question(expect(entry.get("claim"), str, "a claim")))
        if not 0 <= expect(entry.get("model"), int, "the number of a model") < len(models):
            raise CertificateError(f"there is no model {entry['model']}")
        by_model[entry["model"]].append(claims[-1])
    for number, refuted in by_model.items():
        false = set(models[number].violations(refuted))
        if true := next((claim for claim in refuted if claim not in false), None):
            raise CertificateError(f"{true.text!r} holds in model {number}, which is to refute it")
    return claims


class _AcceptedSteps:
    """The steps accepted so far, and the rules that they use."""

    def __init__(self, database: Database, atoms: ListedAtoms) -> None:
        self._language, self._atoms = database.language, atoms
        self._rules = {rule.text: rule for rule in database.rules}
        self.clauses = Clauses()
        self._steps: list[frozenset[int]] = []
        self.used: dict[Claim, None] = {}

    def add(self, step: Any) -> None:
        """Accept a step, or reject the certificate."""
        by = expect(expect(step, dict, "a step").get("by"), str, "a justification")
        if by not in _FURTHER_KEYS and by not in LAWS:
            raise CertificateError(f"there is no law {by!r}")
        fields(step, ("clause", "by", *_FURTHER_KEYS.get(by, ("in", "at"))), "a step")
        clause = self._atoms.clause(step.get("clause"))
        if not self._follows(clause, by, step):
            raise CertificateError(f"the clause does not follow by {by}")
        self.clauses.add(clause)
        self._steps.append(clause)

    def _used_steps(self, step: dict[str, Any]) -> list[frozenset[int]] | None:
        """Return the earlier steps that a step says are enough for it. That only saves time."""
        if "using" not in step:
            return None
        for number in expect(step["using"], list, "a list of steps"):
            if not 1 <= expect(number, int, "the number of a step") <= len(self._steps):
                raise CertificateError(f"there is no earlier step {number}")
        return [self._steps[number - 1] for number in step["using"]]

    def _follows(self, clause: frozenset[int], by: str, step: dict[str, Any]) -> bool:
        if by == "propagation":
            return self.clauses.contradict(_negated(clause))
        if by == "witness":
            patterns = filter(None, map(self._atoms.pattern, clause))
            return any(clause.issuperset(_negated(pattern)) for pattern in patterns)
        if by == "discharge":
            # Let the arbitrary factor be the one that is said to exist. The clause must not mention it.
            demand = expect(step.get("demand"), int, "the number of an atom")
            pattern = self._atoms.pattern(demand)
            if pattern is None or -demand not in clause or any(map(self._atoms.is_local, clause)):
                return False
            return self.clauses.contradict([*pattern, *_negated(clause)], self._used_steps(step))
        reading = self._atoms.reading(step.get("in"))
        rule = self._rule(step.get("rule")) if by == "rule" else None
        splits = list(map(reading.split, expect(step.get("at", []), list, "a list of splits")))
        if (read := reading.clause(clause)) is None:
            return True
        if rule is not None:
            return any(meant <= read for meant in reading.atoms.clauses_of(self._listed(rule, reading)))
        return by in LAWS and is_instance(reading.atoms, by, splits, read)

    def _rule(self, text: Any) -> Claim:
        if expect(text, str, "a rule") not in self._rules:
            raise CertificateError(f"the database has no rule {text!r}")
        self.used[self._rules[text]] = None
        return self._rules[text]

    def _listed(self, claim: Claim, reading: Reading) -> ListedClaim:
        if outside := [name for name in self._language.scope_of(claim) if name not in reading.window.scope]:
            raise CertificateError(f"{claim.text!r} reads {outside[0]!r}, which is not in the window")
        return reading.window.listed(claim)

    def conclude(self, entry: Any) -> Claim:
        """Return a claim, if each of its clauses holds one that follows from the steps."""
        entry = fields(entry, ("claim", "in", "from"), "a proved claim")
        claim = self._language.question(expect(entry.get("claim"), str, "a claim"))
        reading = self._atoms.reading(entry.get("in"))
        clauses = list(map(self._atoms.clause, expect(entry.get("from"), list, "a list of clauses")))
        known = [read for read in map(reading.clause, clauses) if read is not None]
        meaning = reading.atoms.clauses_of(self._listed(claim, reading))
        is_implied = all(any(clause <= meant for clause in known) for meant in meaning)
        if not (is_implied and all(self.clauses.contradict(_negated(clause)) for clause in clauses)):
            raise CertificateError(f"the steps do not prove {claim.text!r}")
        return claim


def _negated(literals: Iterable[int]) -> list[int]:
    return [-literal for literal in literals]
