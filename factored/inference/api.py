"""Asking what follows from a database."""

import math
from collections.abc import Iterable
from itertools import permutations
from typing import TypeVar

from factored.base.deadline import Deadline
from factored.base.errors import InputError, LimitError
from factored.base.progress import Progress, silent
from factored.databases.claim import Claim
from factored.databases.database import Database
from factored.databases.model import GridModel
from factored.inference.answers import Answer, Conflict, InconsistentError
from factored.inference.engine import Budget, Effort, settle
from factored.inference.evidence.explanation import Explanation
from factored.inference.knowledge import Knowledge
from factored.inference.minimal import needed_rules
from factored.inference.result import Inference, Pair

__all__ = [
    "MAX_VARIABLES_FOR_ALL_PAIRS",
    "ask",
    "ask_many",
    "checked_database",
    "decide",
    "explain",
    "infer",
    "infer_within",
    "several",
]

MAX_VARIABLES_FOR_ALL_PAIRS = 200

Item = TypeVar("Item")


def decide(
    database: Database,
    claims: Iterable[Claim],
    budget: Budget,
    progress: Progress,
    models: Iterable[GridModel] = (),
    at_most: float = math.inf,
) -> tuple[Knowledge, Effort, Conflict | None]:
    """Settle claims, starting from known models. If the rules have none, find few that conflict."""
    knowledge = Knowledge(database.language, database.rules, claims)
    for model in models:
        knowledge.record_model(model)
    effort = settle(knowledge, budget, progress, at_most=at_most)
    if knowledge.contradiction is None:
        return knowledge, effort, None
    needed = needed_rules(database.language, knowledge.contradiction, None, budget, progress, database.rules)
    return knowledge, effort, Conflict.of(database, needed)


def checked_database(database: Database) -> Database:
    """Return the argument, if it is a database."""
    if not isinstance(database, Database):
        raise InputError(f"expected a Database, not {database!r:.60}; read a file with load_database")
    return database


def several(items: Iterable[Item], what: str) -> Iterable[Item]:
    """Return the argument, if it is a collection and not one thing that happens to have parts."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError(f"expected a list of {what}, not {items!r:.60}")
    return items


def _checked_pair(pair: Pair) -> Pair:
    if not isinstance(pair, tuple | list) or len(pair) != 2 or not all(isinstance(x, str) for x in pair):
        raise InputError(f"expected a pair of names such as ('X', 'Y'), not {pair!r:.60}")
    return pair[0], pair[1]


def infer(
    database: Database,
    *,
    time_limit: float | None = None,
    conflicts: int | None = None,
    max_points: int | None = None,
    pairs: Iterable[Pair] | None = None,
    progress: Progress = silent,
) -> Inference:
    """Decide, for each ordered pair of named variables, whether the first is before the second.

    X is *before* Y when, in every model of the rules, X's history is a proper subset of Y's. A prover
    shows that by laws that hold in all models, and a search refutes it with a model. What neither settles
    within the limits is unknown.

    Parameters
    ----------
    database
    time_limit
        Seconds. The default is 30, or no limit if `conflicts` is given.
    conflicts
        A budget of solver conflicts, other work counted at a fixed rate. The same on any machine.
    max_points
        The size of the largest model to try.
    pairs
        The (earlier, later) pairs to decide, if not all.
    progress
        Called now and then with the task, how many pairs are decided, and their number.

    Examples
    --------
    >>> from factored.gallery import database
    >>> result = infer(database("three-bits"))
    >>> result.order()
    [('X', 'Y'), ('V', 'Y'), ('Y', 'Z')]
    >>> result.before("Z", "X").verdict
    <Verdict.REFUTED: 'refuted'>
    """
    return infer_within(
        checked_database(database), Budget(time_limit, conflicts, max_points), pairs, progress
    )


def infer_within(
    database: Database,
    budget: Budget,
    pairs: Iterable[Pair] | None = None,
    progress: Progress = silent,
    models: Iterable[GridModel] = (),
    at_most: float = math.inf,
) -> Inference:
    """`infer`, on a budget that other work shares."""
    if pairs is None:
        if len(database.names) > MAX_VARIABLES_FOR_ALL_PAIRS:
            raise LimitError(
                f"all pairs of {len(database.names):,} variables are past the limit of "
                f"{MAX_VARIABLES_FOR_ALL_PAIRS} variables; ask about chosen pairs"
            )
        pairs = permutations(database.names, 2)
    claims = {pair: database.language.pair(*pair) for pair in map(_checked_pair, several(pairs, "pairs"))}
    return Inference(database, claims, *decide(database, claims.values(), budget, progress, models, at_most))


def ask(
    database: Database,
    question: str,
    *,
    time_limit: float | None = None,
    conflicts: int | None = None,
    max_points: int | None = None,
    progress: Progress = silent,
) -> Answer:
    """Decide whether one claim is true in every model of the rules. The limits are those of `infer`.

    Parameters
    ----------
    database
    question
        ``X before Y``, ``X weakly before Y``, ``X never before Y`` or ``X same history as Y``, each perhaps
        given an event as in ``X before Y | Z = 1``; or ``X _|_ Y | Z``, or ``X not _|_ Y | Z``.

    Raises
    ------
    InconsistentError
        If the rules have no model.

    Examples
    --------
    >>> from factored.gallery import database
    >>> print(ask(database("two-bits"), "X before Y"))
    X before Y: proved.
    """
    return ask_many(
        database,
        [question],
        time_limit=time_limit,
        conflicts=conflicts,
        max_points=max_points,
        progress=progress,
    )[0]


def ask_many(
    database: Database,
    questions: Iterable[str],
    *,
    time_limit: float | None = None,
    conflicts: int | None = None,
    max_points: int | None = None,
    progress: Progress = silent,
) -> list[Answer]:
    """`ask` several questions at once. They share the limits, the models and what the prover learns."""
    budget = Budget(time_limit, conflicts, max_points)
    read = checked_database(database).language.question
    claims = list(map(read, several(questions, "questions")))
    knowledge, effort, conflict = decide(database, claims, budget, progress)
    if conflict is not None:
        raise InconsistentError(conflict)
    return [Answer(database, claim, knowledge, effort) for claim in claims]


def explain(
    database: Database,
    question: str,
    later: str | None = None,
    *,
    time_limit: float | None = None,
    conflicts: int | None = None,
    max_points: int | None = None,
) -> Explanation:
    """Return the reason for the answer to a question, or to "the first name before the second".

    For a proof, that is the rules that it needs and an argument in the database's own names. The
    limits are those of `infer`, and a time limit covers the writing too.

    Examples
    --------
    >>> from factored.gallery import database
    >>> [str(rule) for rule in explain(database("two-bits"), "X", "Y").rules]
    ['X ⊥ V', 'V not ⊥ V']
    """
    deadline = Deadline(time_limit)
    subject: Answer | Conflict
    if later is not None:
        question = checked_database(database).language.pair(question, later).text
    try:
        subject = ask(database, question, time_limit=time_limit, conflicts=conflicts, max_points=max_points)
    except InconsistentError as error:
        subject = error.conflict
    return subject.explain(time_limit=deadline.remaining)
