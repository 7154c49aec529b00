"""Whether a database leaves anything unsaid."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, combinations_with_replacement, islice

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import UNSET, TimeLimit
from factored.base.errors import LimitError
from factored.base.progress import Progress, silent
from factored.base.text import counted, printable
from factored.base.verdict import Verdict
from factored.databases.database import Database
from factored.databases.events import Split, split_of
from factored.databases.language import Language
from factored.databases.window import Window
from factored.inference import costs
from factored.inference.answers import Answer
from factored.inference.api import checked_database
from factored.inference.engine import Budget
from factored.inference.evidence.naming import Namer
from factored.inference.run import decide
from factored.lattice import partitions
from factored.lattice.bitsets import from_mask, to_mask
from factored.lattice.labels import canonical
from factored.lattice.partition import Partition, partition_on

__all__ = ["MAX_STATEMENTS", "Completeness", "Determination", "determines", "is_complete"]

MAX_STATEMENTS = 20_000
"""The most statements that `determines` looks at. Those of 34 variables fit."""


@dataclass(frozen=True)
class Completeness:
    """Whether every triple of partitions has a rule. True in an ``if`` exactly when none is `missing`.

    Attributes
    ----------
    missing
        Two sides and a condition that have no rule: named variables and no condition, where possible. Past
        65,536 outcomes, they are partitions of the outcomes of the first few variables.
    statement
        That triple in the database's names.
    """

    missing: tuple[Partition, Partition, Partition] | None
    statement: str = ""

    def __bool__(self) -> bool:
        return self.missing is None

    def __str__(self) -> str:
        if self.missing is None:
            return "Complete: every triple of partitions has a rule."
        return f"Not complete: no rule says whether {printable(self.statement)}."


def is_complete(database: Database) -> Completeness:
    """Return whether the database is complete in the paper's sense, and if not, a triple without a rule.

    That is so if for all partitions X, Y, Z of the sample space, named or not, it has the rule that X and Y
    are orthogonal given Z, or that they are not. A rule counts for its mirror image too. See `determines` for
    what the rules imply.

    Examples
    --------
    >>> bool(is_complete(Database(outcomes=["only"], derived={"X": [0]}, orthogonal=["X _|_ X"])))
    True
    """
    window = _first_variables(checked_database(database).language)
    scopes = ((rule, database.language.scope_of(rule)) for rule in database.rules)
    rules = [window.listed(rule) for rule, scope in scopes if set(window.scope).issuperset(scope)]
    listed = {(frozenset([rule.left.blocks, rule.right.blocks]), rule.events) for rule in rules}
    trivial, names = (window.everything,), Namer(window)
    named = list(dict.fromkeys(filter(None, map(window.blocks_within_limit, range(len(window.names))))))
    # A rule covers one triple, and n partitions make over n^3 / 2. So these few show a gap, if there is one.
    others = islice(_splits(window.space.size), round((2 * len(rules)) ** (1 / 3)) + 2)
    for sides in (named, list(dict.fromkeys([*named, *others]))):
        for z in dict.fromkeys([trivial, *sides]):
            for x, y in chain(combinations(sides, 2), zip(sides, sides, strict=True)):
                if (frozenset([x, y]), z) not in listed:
                    left, right, given = (
                        "a constant" if s == trivial else names.variable(s) for s in (x, y, z)
                    )
                    first, second, third = (_partition(window, split) for split in (x, y, z))
                    condition = "" if z == trivial else f" | {given}"
                    return Completeness((first, second, third), f"{left} ⊥ {right}{condition}")
    return Completeness(None)


def _first_variables(language: Language) -> Window:
    """Return the whole sample space, or a part that already has far more triples than there can be rules."""
    scope = list(language.space.domains)
    while scope[1:] and language.space.count(scope) > costs.MAX_OUTCOMES_FOR_COMPLETENESS:
        scope.pop()
    return language.window(scope)


def _splits(size: int) -> Iterator[Split]:
    """Yield the partitions of a few outcomes, with all further outcomes in the block of the first."""
    varied = min(size, 16)
    for partition in partitions(varied):
        labels = np.pad(partition.labels, (0, size - varied))
        yield split_of(from_mask(labels == label) for label in range(len(partition)))


def _partition(window: Window, split: Split) -> Partition:
    labels = np.zeros(window.space.size, dtype=np.intp)
    for label, block in enumerate(split):
        labels[to_mask(block, len(labels))] = label
    return partition_on(window.space.ground, canonical(labels))


@dataclass(frozen=True)
class Determination:
    """Whether all models agree on the orthogonalities among named variables.

    Attributes
    ----------
    answers
        For each statement, the answer on the side that one model takes. The rules leave a refuted one open.
    consistent
        True if a model of the rules is known, and None if not.
    """

    verdict: Verdict
    answers: tuple[Answer, ...]
    consistent: bool | None

    def __bool__(self) -> bool:
        return bool(self.verdict)

    def __str__(self) -> str:
        if self.verdict is Verdict.PROVED:
            return f"The rules settle all {counted(len(self.answers), 'statement')} about named variables."
        if self.verdict is Verdict.UNKNOWN:
            return "Whether the rules settle every statement about named variables is unknown."
        left_open = [answer for answer in self.answers if answer.verdict is Verdict.REFUTED]
        return (
            f"Models disagree on at least {len(left_open):,} of {len(self.answers):,} statements about named "
            f"variables, such as {printable(left_open[0].question)}."
        )


def determines(
    database: Database,
    *,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    progress: Progress = silent,
) -> Determination:
    """Decide whether the rules settle each ``X ⊥ Y`` and ``X ⊥ Y | Z`` among the named variables.

    The limits are those of `infer`. Past `MAX_STATEMENTS` the verdict can only be refuted or unknown.

    Examples
    --------
    >>> from factored.gallery import database
    >>> determines(database("two-bits")).verdict
    <Verdict.REFUTED: 'refuted'>
    """
    budget, language = Budget(time_limit, conflicts), checked_database(database).language
    first = decide(database, [], budget, progress)
    first.check_consistent()
    knowledge = first.knowledge
    if not knowledge.models:
        return Determination(Verdict.UNKNOWN, (), None)
    statements, examined = _statements(database.names), []
    for statement in (asked := list(islice(statements, MAX_STATEMENTS))):
        with suppress(LimitError):
            examined.append(language.checked(statement))
    false = set(knowledge.models[0].violations(examined))
    claims = [
        replace(claim, relation=Relation.NOT_ORTHOGONAL) if claim in false else claim for claim in examined
    ]
    patience = costs.CONFLICTS_FOR_MANY_STATEMENTS if len(claims) > costs.MANY_STATEMENTS else math.inf
    run = decide(database, claims, budget, progress, knowledge.models, patience)
    if run.knowledge.open and patience < math.inf and len(run.knowledge.models) == len(knowledge.models):
        run = decide(database, claims, budget, progress, knowledge.models)
    answers = tuple(map(run.answer, claims))
    if any(answer.verdict is Verdict.REFUTED for answer in answers):
        return Determination(Verdict.REFUTED, answers, True)
    is_settled = not run.knowledge.open and len(claims) == len(asked) and next(statements, None) is None
    return Determination(Verdict.PROVED if is_settled else Verdict.UNKNOWN, answers, True)


def _statements(names: Sequence[str]) -> Iterator[Claim]:
    for given in [(), *((name,) for name in names)]:
        for x, y in combinations_with_replacement([name for name in names if name not in given], 2):
            yield Claim((x,), Relation.ORTHOGONAL, (y,), given)
