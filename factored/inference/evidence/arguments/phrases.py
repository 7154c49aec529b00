"""What claims say of histories, in the words that all parts of an explanation share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from factored.base.claim import Claim, Relation
from factored.base.statement import quoted

__all__ = ["beyond", "conjunction", "histories", "listing", "places", "statements", "within"]


def listing(items: Iterable[str], word: str = "and") -> str:
    """Return one or more items as in "a, b and c", each once."""
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} {word} {last}" if first else last


def conjunction(statements: Sequence[str]) -> str:
    """Return that all of some statements hold, with a comma where one of them has an "and" of its own."""
    return (
        listing(statements, "and")
        if not any(" and " in each for each in statements)
        else ", and ".join(statements)
    )


def histories(claim: Claim) -> tuple[str, str]:
    """Return the history of each side, given the claim's conditions, as in ``h(X, Y | Z=0)``."""
    conditions = ", ".join(f"{quoted(name)}={value}" for name, value in claim.conditions)
    given = f" | {conditions}" if conditions else ""
    left, right = (f"h({', '.join(map(quoted, side))}{given})" for side in (claim.left, claim.right))
    return left, right


def within(inner: str, outer: str) -> str:
    """Return that one history lies within another."""
    return f"{inner} ⊆ {outer}"


def beyond(first: str, second: str) -> str:
    """Return that some factor is in one history and not in another."""
    return f"{first} ⊈ {second}"


def places(inside: Sequence[str], outside: Sequence[str]) -> str:
    """Return where a factor is, as in "in h(X) and not in h(Y) or h(Z)"."""
    parts = [f"in {listing(inside)}"] if inside else []
    if outside:
        parts.append(f"not in {listing(outside, 'or')}")
    return " and ".join(parts)


def statements(claim: Claim) -> list[tuple[str, ...]]:
    """Return what must be shown for a claim to hold. Each statement comes in all its wordings, best first."""
    left, right = histories(claim)
    match claim.relation:
        case Relation.WEAKLY_BEFORE:
            return [(within(left, right),)]
        case Relation.BEFORE:
            return [(within(left, right),), (beyond(right, left),)]
        case Relation.SAME_HISTORY:
            return [(within(left, right),), (within(right, left),)]
        case Relation.OCCURS | Relation.NEVER_BEFORE:
            return [(claim.text,)]
    if claim.left == claim.right and not claim.given:
        return [
            (f"{left} is {'empty' if claim.relation is Relation.ORTHOGONAL else 'not empty'}", claim.text)
        ]
    return [(claim.text, replace(claim, left=claim.right, right=claim.left).text)]
