"""What a certificate was found to show, and what its words mean."""

from dataclasses import dataclass, field

from factored.base.html import Cells, Displayable, Parts
from factored.base.text import counted

__all__ = ["Verification"]


@dataclass(frozen=True)
class Verification(Displayable):
    """What a certificate was found to show. It prints all of that, with the meaning of each name.

    Attributes
    ----------
    consistent
        True if it holds a model of the rules, False if it proves that there is none, and otherwise None.
    proved, refuted
        The claims that hold in every model, and those that are false in one.
    rules
        The rules that its proofs use.
    meanings
        Each variable that those claims and rules mention or read, with its values or its definition.
    where
        What the sample space is restricted to, if anything.
    is_tied_to_database
        Whether the claims were found to hold of a given database too, and not only of the certificate's copy.
    is_randomised
        Whether an orthogonality in a network model was checked with random weights. A false one then passes
        with a chance below 2^-100.
    """

    consistent: bool | None
    proved: tuple[str, ...]
    refuted: tuple[str, ...]
    rules: tuple[str, ...]
    steps: int
    models: int
    meanings: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    where: str | None = None
    is_tied_to_database: bool = field(default=False, compare=False)
    is_randomised: bool = False

    def _parts(self) -> Parts:
        yield f"Verified: {counted(self.steps, 'step')} and {counted(self.models, 'model')}."
        yield {
            True: "The rules have a model.",
            False: "The rules have no model.",
            None: "It gives no model of the rules, so its proofs may be vacuous.",
        }[self.consistent]
        sections = ("Proved", self.proved), ("Rules used", self.rules), ("Does not follow", self.refuted)
        for title, entries in sections:
            if entries:
                yield from (f"{title}:", Cells([], list(zip(entries)), indent=2))
        if self.meanings:
            yield from ("The names mean:", Cells([], self.meanings, indent=2))
        if self.where is not None:
            yield f"Only outcomes count where {self.where}"
        if self.is_randomised:
            yield "Network models were checked with random weights. The chance of an error is below 2^-100."
        if self.is_tied_to_database:
            yield "All of this holds of the given database too."
        else:
            yield "This speaks of the certificate's own copy of the database. No other was compared with it."
