"""Saying why a claim is false in a network model."""

from collections.abc import Sequence

from factored.base.claim import Claim, Relation
from factored.base.html import abridged
from factored.base.statement import quoted
from factored.databases.column import spelled
from factored.databases.networks.judge import Failure

__all__ = ["reason"]


def reason(claim: Claim, failure: Failure | None, factor_names: Sequence[str]) -> str:
    """Return a sentence that names the factors for which a claim fails."""
    if claim.relation is Relation.OCCURS:
        return "No point has that outcome, or every point has."
    first, second = (f"h({', '.join(map(quoted, side))})" for side in (claim.left, claim.right))
    if failure is None:
        given = ", ".join(map(quoted, claim.given))
        return f"Given any value of {given}, no factor is in both {first} and {second}."

    def subject(mask: int) -> str:
        names = [name for number, name in enumerate(factor_names) if mask >> number & 1]
        return f"the factor {names[0]} is" if len(names) == 1 else f"the factors {abridged(names, str)} are"

    left_only, right_only = failure.left & ~failure.right, failure.right & ~failure.left
    if claim.relation is Relation.ORTHOGONAL:
        text = f"{subject(failure.left & failure.right)} in both {first} and {second}"
    elif claim.relation is Relation.NOT_ORTHOGONAL:
        text = f"no factor is in both {first} and {second}"
    elif left_only:
        text = f"{subject(left_only)} in {first} and not in {second}"
    elif claim.relation is Relation.NEVER_BEFORE:
        text = f"all of {first} is in {second}, and {subject(right_only)} in {second} alone"
    elif right_only:
        text = f"{subject(right_only)} in {second} and not in {first}"
    else:
        text = f"the histories {first} and {second} are equal"
    given = ", ".join(f"{quoted(name)} = {spelled(value)}" for name, value in failure.event)
    return f"Given {given}, {text}." if given else f"{text[0].upper()}{text[1:]}."
