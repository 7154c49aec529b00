"""What a check of the axioms found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from factored.axioms.rules import AxiomNames, chosen_axioms
from factored.base.claim import Claim
from factored.base.errors import InputError
from factored.base.html import Cells, Displayable, Parts
from factored.base.statement import quoted
from factored.base.verdict import Verdict
from factored.lattice.partition import Partition

__all__ = ["AxiomReport", "AxiomResult", "Violation"]


@dataclass(frozen=True)
class Violation(Displayable):
    """An instance of `axiom` whose premises hold and whose conclusion does not.

    If the checker chose the variables itself, `partitions` says what each name stands for.
    """

    axiom: str
    premises: tuple[Claim, ...]
    conclusion: Claim
    partitions: Mapping[Any, Partition] = field(default_factory=dict, hash=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the statements as text, and each partition as its blocks."""
        return {
            "premises": list(map(str, self.premises)),
            "conclusion": str(self.conclusion),
            "partitions": {name: partition.block_lists() for name, partition in self.partitions.items()},
        }

    def _parts(self) -> Parts:
        yield f"{self.axiom} fails: {' and '.join(map(str, self.premises))}, but not {self.conclusion}"
        yield from (f"  {quoted(name)} = {partition!r}" for name, partition in self.partitions.items())


@dataclass(frozen=True)
class AxiomResult:
    """One axiom's verdict: proved on the whole scope, refuted by `violation`, or else unknown.

    `instances` counts the instances tried whose premises held; only those can fail.
    """

    axiom: str
    verdict: Verdict
    instances: int
    violation: Violation | None = None

    def __bool__(self) -> bool:
        return bool(self.verdict)


@dataclass(frozen=True)
class AxiomReport(Displayable):
    """The result of `check_axioms`. ``report["composition"]`` is one axiom's result.

    In an ``if`` it is true when every axiom checked holds and false when one fails. After a sample with no
    violation it is neither, and raises `UndecidedError`.

    Attributes
    ----------
    scope
        What was checked, in words.
    exhaustive
        Whether every instance in that scope was covered.
    """

    scope: str
    exhaustive: bool
    results: tuple[AxiomResult, ...]

    @property
    def violations(self) -> tuple[Violation, ...]:
        """One violation of each axiom that fails."""
        return tuple(result.violation for result in self.results if result.violation)

    @property
    def verdict(self) -> Verdict:
        """Whether every axiom checked holds."""
        return self.satisfies([result.axiom for result in self.results])

    def satisfies(self, rules: AxiomNames) -> Verdict:
        """Return whether axioms, such as "compositional-semigraphoid", hold. One not checked is unknown."""
        checked = {result.axiom: result.verdict for result in self.results}
        verdicts = {checked.get(axiom.name, Verdict.UNKNOWN) for axiom in chosen_axioms(rules)}
        return next(v for v in (Verdict.REFUTED, Verdict.UNKNOWN, Verdict.PROVED) if v in verdicts)

    def to_dict(self) -> dict[str, Any]:
        """Return what ``factored axioms check --json`` prints."""
        axioms = {
            result.axiom: {
                "verdict": result.verdict.value,
                "instances": result.instances,
                "violation": result.violation.to_dict() if result.violation else None,
            }
            for result in self.results
        }
        return {"scope": self.scope, "exhaustive": self.exhaustive, "axioms": axioms}

    def __getitem__(self, axiom: str) -> AxiomResult:
        wanted = [chosen.name for chosen in chosen_axioms(axiom)]
        for result in self.results:
            if [result.axiom] == wanted:
                return result
        raise InputError(f"{axiom!r} is not one of the axioms checked; for several, use satisfies()")

    def __iter__(self) -> Iterator[AxiomResult]:
        return iter(self.results)

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def _parts(self) -> Parts:
        words = {Verdict.PROVED: "holds", Verdict.REFUTED: "fails", Verdict.UNKNOWN: "no violation found"}
        rows = [[r.axiom, words[r.verdict], "" if r.violation else f"{r.instances:,}"] for r in self.results]
        yield f"checked {self.scope}"
        yield Cells(["axiom", "result", "instances with true premises"], rows)
        yield from self.violations
