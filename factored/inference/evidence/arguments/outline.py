"""An argument as passages that cite rules and one another, and how it is laid out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from factored.base.claim import Claim
from factored.inference.evidence.arguments.deduction import used_first
from factored.inference.evidence.arguments.phrases import conjunction, statements

__all__ = ["NO_MODEL", "Layout", "Lead", "Line", "Outline", "Passage"]

_MAX_MERGED_LINES = 10
"""A lemma that one passage alone cites becomes part of it, unless that would then be longer than this."""

NO_MODEL = "the rules have no model"


class Lead(StrEnum):
    """How a line begins."""

    SUPPOSE = "Suppose that"
    TAKE = "Take any factor b"
    THERE_IS = "There is a factor b"
    THEN = "Then"
    BUT = "But"


class Line(NamedTuple):
    """One sentence.

    Attributes
    ----------
    reason
        What follows the fact, from its comma on.
    against
        For a contradiction: the rule or lemma that says the opposite, if the passage itself does not.
    """

    lead: Lead
    fact: str
    reason: str = ""
    cites: Sequence["Passage"] = ()
    against: "Passage | None" = None


@dataclass(eq=False)
class Passage:
    """A statement and the lines that show it. A rule has none.

    Attributes
    ----------
    conclusion
        The statement without its hypotheses, if it has any.
    notes
        Sentences on its notation. For a rule: what else it says, where that is used.
    shown_in
        The lemma that shows it along with other statements, if it has no lines of its own.
    """

    statement: str
    lines: list[Line] = field(default_factory=list)
    conclusion: str | None = None
    notes: list[str] = field(default_factory=list)
    shown_in: "Passage | None" = None

    @property
    def home(self) -> "Passage":
        """The passage that is cited for this one."""
        return self.shown_in or self

    @property
    def cited(self) -> list["Passage"]:
        """The rules and lemmas that it cites, each once."""
        return list(dict.fromkeys(p.home for line in self.lines for p in (*line.cites, line.against) if p))

    @property
    def supposes_nothing(self) -> bool:
        """Whether it is a lemma each of whose lines is true outright."""
        return bool(self.lines) and all(line.lead is Lead.THEN for line in self.lines)


class Outline:
    """The passages so far, by what they state. So nothing is shown twice, and nothing from itself."""

    def __init__(self, rules: Iterable[Claim]) -> None:
        self.rules = {rule: Passage(rule.text) for rule in rules}
        self.passages: list[Passage] = []
        self._shown: dict[str, Passage] = {}
        for rule, passage in self.rules.items():
            self.record(rule, [passage for _ in statements(rule)])

    def find(self, *wordings: str) -> Passage | None:
        """Return the rule or lemma that shows a statement, given in one or more wordings."""
        return next(filter(None, map(self._shown.get, wordings)), None)

    def show(self, statement: str, write: Callable[[], Passage]) -> Passage:
        """Return the passage that shows a statement, which is written now if there is none."""
        if statement not in self._shown:
            self.passages.append(passage := write())
            self._shown[statement] = passage
        return self._shown[statement]

    def one_liner(self, fact: str, reason: str, cites: Sequence[Passage] = ()) -> Passage:
        """Return the passage that shows a fact, which takes one sentence if it is new."""
        return self.show(fact, lambda: Passage(fact, [Line(Lead.THEN, fact, reason, cites)]))

    def remember(self, wording: str, passage: Passage) -> None:
        """Note something else that a passage shows."""
        self._shown.setdefault(wording, passage)

    def record(self, claim: Claim, passages: Sequence[Passage]) -> None:
        """Note the passages that show a claim, one for each of its `statements`."""
        for wordings, passage in zip(statements(claim), passages, strict=True):
            for wording in wordings:
                self.remember(wording, passage)

    def parts(self, claim: Claim) -> list[Passage] | None:
        """Return the passages that together show a claim, or None if some part of it is not shown yet."""
        found = [self.find(*wordings) for wordings in statements(claim)]
        return None if None in found else list(filter(None, found))


class Layout:
    """The passages that some last ones rest on, numbered, each after those that it cites.

    Attributes
    ----------
    rules
        The rules that are cited, in the outline's order.
    """

    def __init__(self, outline: Outline, last: Sequence[Passage]) -> None:
        self._last, self._outline = list(dict.fromkeys(last)), outline
        homes = [passage.home for passage in self._last]
        needed = used_first(homes, lambda passage: passage.cited)
        self.rules = tuple(rule for rule, passage in outline.rules.items() if passage in needed)
        self._notes = dict.fromkeys(note for passage in needed if passage.lines for note in passage.notes)
        self._lines = _merged([passage for passage in needed if passage.lines], keep=homes)
        self._labels = {outline.rules[rule]: str(number) for number, rule in enumerate(self.rules, 1)}
        self._labels |= {passage: f"L{number}" for number, passage in enumerate(self._lines, 1)}
        self._ranks = {passage: rank for rank, passage in enumerate(self._labels)}

    def remarks(self, rule: Claim) -> list[str]:
        """Return what a rule says besides its text, as far as that is used."""
        return list(dict.fromkeys(self._outline.rules[rule].notes))

    def text(self, claim: str) -> Iterator[str]:
        """Yield the lines of the argument, which ends in a claim."""
        yield from self._notes
        is_one_proof = len(self._last) == 1 and self._last[0] in self._lines
        for passage, lines in self._lines.items():
            is_the_proof = is_one_proof and passage is self._last[0]
            title = "Proof:" if is_the_proof else f"Lemma {self._labels[passage]}:"
            if len(lines) == 1 and passage.supposes_nothing:
                text = [f"{title} {self._sentence(lines[0])}"]
            else:
                text = [
                    title if is_the_proof else f"{title} {passage.statement}.",
                    *self._argued(passage, lines),
                ]
            if is_the_proof and passage.statement != claim:
                text[-1] += f" Hence {claim}."
            yield from text
        if not is_one_proof:
            yield self._last_line(claim)

    def _last_line(self, claim: str) -> str:
        parts = [passage.statement for passage in self._last]
        if parts == [claim]:
            return f"That is the rule{self._citation(self._last)}."
        return f"Hence {claim}, since {conjunction(parts)}{self._citation(self._last)}."

    def _argued(self, passage: Passage, lines: Sequence[Line]) -> list[str]:
        """Return the lines of a passage. The last one says what it has shown."""
        conclusion, leads = passage.conclusion or passage.statement, [str(line.lead) for line in lines]
        if leads[0] == Lead.THEN:
            leads[0] = "First,"
        ending = f" So {conclusion}."
        if lines[-1].lead is Lead.BUT:
            opposite = self._citation(filter(None, [lines[-1].against]))
            ending = (f" This contradicts{opposite}." if opposite else " Contradiction.") + ending
        elif lines[-1].fact == conclusion:
            leads[-1], ending = "So", ""
        *first, final = (f"  {lead} {self._sentence(line)}" for lead, line in zip(leads, lines, strict=True))
        return [*first, final + ending]

    def _sentence(self, line: Line) -> str:
        return f"{line.fact}{line.reason}{self._citation(line.cites)}."

    def _citation(self, passages: Iterable[Passage]) -> str:
        numbered = sorted(
            self._ranks.keys() & {passage.home for passage in passages}, key=self._ranks.__getitem__
        )
        return f" ({', '.join(map(self._labels.__getitem__, numbered))})" if numbered else ""


def _merged(lemmas: Sequence[Passage], keep: Sequence[Passage]) -> dict[Passage, list[Line]]:
    """Return the lines of each lemma, after plain ones have moved into the only passage that cites them."""
    citations = Counter(cited for lemma in lemmas for cited in lemma.cited)
    lines: dict[Passage, list[Line]] = {}
    for lemma in lemmas:
        preface: list[Line] = []
        for cited in lemma.cited:
            can_move = cited.supposes_nothing and citations[cited] == 1 and cited not in keep
            if can_move and len(preface) + len(lines[cited]) + len(lemma.lines) <= _MAX_MERGED_LINES:
                preface += lines.pop(cited)
        lines[lemma] = [*preface, *lemma.lines]
    return lines
