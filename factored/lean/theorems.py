"""Writing a certificate as a file of Lean theorems."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from factored.base.claim import Claim
from factored.base.files import PathLike, write_text
from factored.base.html import Cells, Displayable, Parts
from factored.base.text import counted
from factored.checker.certificate import Certificate
from factored.checker.migration import stored_database, upgraded
from factored.checker.replay import verify
from factored.databases.database import Database
from factored.lean.evidence import (
    MAX_FACTORS,
    MAX_POINTS,
    TacticInput,
    listed_model,
    model_evidence,
    proof_evidence,
)
from factored.lean.spelling import comment, listing, namespace
from factored.lean.statement import Statement

__all__ = ["MAX_KERNEL_WORK", "TheoremFile", "export", "translate"]

MAX_KERNEL_WORK = 1000
"""The most work that goes to the kernel by default, where a small step is 1."""

_MARK = "-- Written by `factored verify --lean`."


@dataclass(frozen=True)
class TheoremFile(Displayable):
    """The source of a Lean file. It prints as a summary of its theorems.

    Attributes
    ----------
    text
        The source.
    theorems
        The full name of each theorem, with what it says.
    compiled
        The names of those that use compiled evaluation, and so trust more than Lean's kernel.
    left_out
        What the certificate shows by models that are too large for Lean.
    """

    text: str = field(repr=False)
    theorems: tuple[tuple[str, str], ...]
    compiled: tuple[str, ...]
    left_out: tuple[str, ...]

    def save(self, path: PathLike) -> None:
        """Write the file, atomically."""
        write_text(path, self.text)

    def _parts(self) -> Parts:
        rows = [
            (name, says, "by compiled evaluation" if name in self.compiled else "by the kernel alone")
            for name, says in self.theorems
        ]
        if rows:
            yield from ("Theorems for Lean to check:", Cells([], rows, indent=2))
        else:
            yield "The Lean file defines the database, and has no theorem."
        if self.left_out:
            yield _left_out(len(self.left_out))


class _Theorem(NamedTuple):
    name: str
    says: str
    claims: list[Claim]
    conclusion: str
    evidence: TacticInput


def export(
    certificate: Certificate | Mapping[str, Any] | PathLike,
    *,
    name: str = "Certificate",
    compiled: bool | None = None,
) -> TheoremFile:
    """Verify a certificate, and state what it shows as Lean theorems.

    The theorems speak of the certificate's own copy of the database, in its variables and rules. They cover
    its proved claims or its inconsistency, and whatever it shows by models of at most 8 factors and 4,096
    points. The cost is about that of `factored.verify`, and no Lean is needed.

    Parameters
    ----------
    certificate
        A certificate of any format, its content, or the path of its file.
    name
        The theorems go into the namespace ``Theorems.Name``.
    compiled
        Whether Lean may run its checker by compiled evaluation, which is fast and trusts Lean's compiler.
        By default it may for a theorem that would take the kernel more than about ten seconds.

    Returns
    -------
    TheoremFile
        It imports the library that `write_library` writes.

    Raises
    ------
    CertificateError
        If `factored.verify` rejects the certificate.
    LimitError
        If the variables that it speaks of have tables of more than 2^16 entries in all.

    Examples
    --------
    >>> import factored as ff
    >>> answer = ff.ask(ff.gallery.database("two-bits"), "X before Y")
    >>> print(export(answer.certificate, name="two bits").text)
    -- Written by `factored verify --lean`.
    ...
    theorem proved : ∀ claim ∈ [⟪X before Y⟫],
        database.Entails claim := by
    ...
    """
    if not isinstance(certificate, Certificate | Mapping):
        certificate = Certificate.load(certificate)
    verify(certificate)
    data = certificate.data if isinstance(certificate, Certificate) else certificate
    return translate(data, name=name, compiled=compiled)


def translate(content: Mapping[str, Any], *, name: str, compiled: bool | None) -> TheoremFile:
    """Return the theorems that a well-formed certificate claims. If it is wrong, Lean rejects them."""
    data = upgraded(content)
    database = stored_database(data)
    theorems, left_out = _by_models(data, database)
    theorems += _by_steps(data, database)
    statement = Statement(database, [claim for theorem in theorems for claim in theorem.claims])
    fast = [
        theorem.name
        for theorem in theorems
        if (theorem.evidence.work > MAX_KERNEL_WORK if compiled is None else compiled)
    ]
    space = namespace(name)
    paragraphs = [
        "\n".join([_MARK, *map(comment, _preface(fast, left_out))]),
        "import Factored",
        f"namespace {space}\nopen Factored",
        "set_option maxHeartbeats 0\nset_option maxRecDepth 100000",
        *statement.definitions(),
        *(_source(theorem, statement, is_compiled=theorem.name in fast) for theorem in theorems),
        f"end {space}",
        "\n".join(f"#print axioms {space}.{theorem.name}" for theorem in theorems),
    ]
    return TheoremFile(
        text="\n\n".join(paragraphs).rstrip() + "\n",
        theorems=tuple((f"{space}.{theorem.name}", theorem.says) for theorem in theorems),
        compiled=tuple(f"{space}.{name}" for name in fast),
        left_out=tuple(left_out),
    )


def _by_steps(data: Mapping[str, Any], database: Database) -> Iterator[_Theorem]:
    if data.get("inconsistent"):
        evidence = proof_evidence(data, database)
        yield _Theorem("inconsistent", "the rules have no model", [], "¬ database.Consistent", evidence)
    if claims := [database.language.question(entry["claim"]) for entry in data.get("proved", [])]:
        says = f"every model satisfies {_summary(claims)}"
        yield _Theorem("proved", says, claims, "database.Entails claim", proof_evidence(data, database))


def _by_models(data: Mapping[str, Any], database: Database) -> tuple[list[_Theorem], list[str]]:
    """Return the theorems that rest on models, and what rests on those that are too large."""
    grids = [listed_model(entry, database) for entry in data.get("models", [])]
    listed = {number: grid for number, grid in enumerate(grids) if grid is not None}
    left_out = ["the rules have a model"] if grids and not listed else []
    claims: list[Claim] = []
    refutes = defaultdict(list)
    for entry in data.get("refuted", []):
        claim = database.language.question(entry["claim"])
        if entry["model"] in listed:
            refutes[entry["model"]].append(len(claims))
            claims.append(claim)
        else:
            left_out.append(f"{claim} does not follow")
    theorems = []
    if listed:
        # One model would do, but this way Lean checks each: `refuted` has the rest.
        spare = [(grid, list[int]()) for number, grid in listed.items() if number not in refutes]
        smallest = min(listed.values(), key=lambda grid: len(grid.outcomes))
        evidence = model_evidence(spare or [(smallest, [])], database)
        theorems.append(_Theorem("consistent", "the rules have a model", [], "database.Consistent", evidence))
    if claims:
        evidence = model_evidence([(listed[n], positions) for n, positions in refutes.items()], database)
        says = f"a model refutes {_summary(claims)}"
        theorems.append(_Theorem("refuted", says, claims, "¬ database.Entails claim", evidence))
    return theorems, left_out


def _summary(claims: list[Claim]) -> str:
    return claims[0].text if len(claims) == 1 else f"each of {len(claims):,} claims"


def _left_out(count: int) -> str:
    return (
        f"Left out for Lean: {counted(count, 'finding')} that only `factored verify` has checked, by models "
        f"of more than {MAX_FACTORS} factors or {MAX_POINTS:,} points."
    )


def _preface(compiled: list[str], left_out: list[str]) -> Iterator[str]:
    yield "Its terms are defined in Factored/Definitions.lean. To check it, write that library with"
    yield "`--lean-library FOLDER`, and run `lake -d FOLDER lean` on this file."
    if compiled:
        yield (
            f"COMPILED EVALUATION proves {', '.join(f'`{name}`' for name in compiled)}. That adds an axiom, "
            "which trusts Lean's compiler. For the kernel alone, write `certificate` for "
            "`compiled_certificate`."
        )
    else:
        yield "Lean's kernel alone checks any theorem below."
    if left_out:
        yield _left_out(len(left_out))


def _source(theorem: _Theorem, statement: Statement, *, is_compiled: bool) -> str:
    start = f"theorem {theorem.name} :"
    if theorem.claims:
        start = listing(f"{start} ∀ claim ∈", map(statement.claim, theorem.claims), indent=6) + ",\n   "
    tactic = "compiled_certificate" if is_compiled else "certificate"
    return f'{start} {theorem.conclusion} := by\n  {tactic} r#"{theorem.evidence.text}"#'
