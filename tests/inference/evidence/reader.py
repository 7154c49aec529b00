"""Reading an explanation as a referee would, from its text alone."""

import re
from dataclasses import dataclass, field

CITATION = re.compile(r" \((L?\d+(?:, L?\d+)*)\)(?=\.)")
SENTENCE = re.compile(r"  (First,|Then|So|But) (.*?)(, (?:since|by) .*?)?(?: \(L?\d[^()]*\))?\.(?: |$)")
OPENINGS = ("  Suppose that ", "  Take any factor b ", "  There is a factor b in ")


@dataclass
class Part:
    """A rule, a lemma, or the end of the proof."""

    statement: str
    lines: list = field(default_factory=list)

    @property
    def cites(self):
        return {
            label for line in self.lines for found in CITATION.findall(line) for label in found.split(", ")
        }


def parts_of(text):
    """Return the parts by their labels. The last one has the label "end"."""
    heading, *lines = text.splitlines()
    parts = {}
    for line in lines:
        if rule := re.fullmatch(r"  \((\d+)\) (.*)", line):
            parts[rule[1]] = Part(rule[2])
        elif lemma := re.fullmatch(r"Lemma (L\d+): (.*?)(, (since|by) .*)?\.", line):
            parts[lemma[1]] = part = Part(lemma[2], [line] if lemma[3] else [])
        elif line.startswith(("Proof:", "Hence ", "That is ")):
            parts["end"] = part = Part(heading.partition(" follows from")[0], [line])
        elif line.startswith("  "):
            part.lines.append(line)
        else:
            assert line.startswith(("Note that ", "Differences ", "In a difference", "No model of")), line
    return parts


def rests_on(parts, label):
    """Return the labels of the rules that a part cites, itself or through lemmas."""
    return {label} if label.isdigit() else set().union(*(rests_on(parts, c) for c in parts[label].cites))


def check_form(explanation):
    """Assert that an explanation neither repeats itself nor goes in a circle, and return its parts."""
    parts = parts_of(str(explanation))
    labels = list(parts)
    assert labels[-1] == "end"
    rules = [part.statement.removesuffix(", and so does another outcome") for part in parts.values()]
    assert rules[: len(explanation.rules)] == list(map(str, explanation.rules))
    assert set().union(*(part.cites for part in parts.values())) == set(labels[:-1]), "all are cited"
    stated = set()
    for position, (label, part) in enumerate(parts.items()):
        assert part.cites <= set(labels[:position]), f"{label} cites only what is stated earlier"
        assert label == "end" or part.statement not in stated, f"{label} is new"
        _check_lines(part, stated)
        stated.add(part.statement)
    return parts


def _check_lines(part, stated):
    derived = set()
    for line in (line for line in part.lines if line.startswith("  ") and not line.startswith(OPENINGS)):
        lead, fact, reason = SENTENCE.match(line).groups()
        assert not re.search(rf"(since|as|and|,) {re.escape(fact)}(,| and|$)", reason or ""), (
            f"a circle: {line}"
        )
        assert lead == "But" or fact not in derived | stated, f"shown twice: {line}"
        derived.add(fact)
    if part.lines[1:]:
        assert re.search(r"(^  |\. )So ", part.lines[-1]), "it ends by saying what it has shown"
