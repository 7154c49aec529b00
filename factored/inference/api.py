"""Asking what follows from a database."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from factored.base.claim import Claim
from factored.base.deadline import UNSET, Deadline, TimeLimit
from factored.base.errors import InputError, LimitError, located
from factored.base.progress import Progress, silent
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.inference.answers import Answer, Conflict, InconsistentError
from factored.inference.engine import DEFAULT_TIME_LIMIT, Budget
from factored.inference.evidence.explanation import Explanation
from factored.inference.result import Inference, Pair
from factored.inference.run import decide
from factored.inference.search.given_models import bound_model

__all__ = [
    "DEFAULT_TIME_LIMIT",
    "MAX_VARIABLES_FOR_ALL_PAIRS",
    "Budget",
    "ask",
    "ask_many",
    "checked_database",
    "explain",
    "infer",
    "infer_within",
    "several",
]

MAX_VARIABLES_FOR_ALL_PAIRS = 2500

Item = TypeVar("Item")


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
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    max_points: int | None = None,
    pairs: Iterable[Pair] | None = None,
    models: Iterable[Any] = (),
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
        Seconds, or None for no limit. The default is 30, or no limit if `conflicts` is given.
    conflicts
        A budget of solver conflicts, other work counted at a fixed rate. The same on any machine.
    max_points
        The size of the largest listed model to try. Below 4,096, no networks are tried either, unless the
        sample space is too large to list.
    pairs
        The (earlier, later) pairs to decide, if not all.
    models
        Models of the rules to start from: each a `Model`, a `NetworkModel`, a `BayesianNetwork`, or a
        directed acyclic graph (networkx, or a list of edges). Other nodes than variables are hidden.
    progress
        Called now and then with the task, how many pairs are decided, and their number.

    Returns
    -------
    Inference
        The verdict on each pair with its evidence, and the pairs that are proved never to be in that order.

    Raises
    ------
    InputError
        If one of `models` breaks a rule, which it names.
    LimitError
        If all pairs of more than 2,500 variables are asked for.

    References
    ----------
    Garrabrant, *Temporal Inference with Finite Factored Sets*, arXiv 2109.11513, section 6.

    Examples
    --------
    >>> from factored.gallery import database
    >>> result = infer(database("three-bits"))
    >>> result.order()
    [('X', 'Y'), ('V', 'Y'), ('Y', 'Z')]
    >>> result.before("Z", "X").verdict
    <Verdict.REFUTED: 'refuted'>
    """
    budget = Budget(time_limit, conflicts, max_points)
    return infer_within(checked_database(database), budget, pairs, progress, _starting(database, models))


def _starting(database: Database, models: Iterable[Any]) -> list[BoundModel]:
    bound: list[BoundModel] = []
    if not isinstance(models, list | tuple | Iterator):
        raise InputError(f"models must be a list, as in models=[model], not {models!r:.60}")
    for position, model in enumerate(models):
        with located(f"models[{position}]"):
            bound.append(candidate := bound_model(model, database.language))
            if broken := candidate.violations(database.rules):
                raise InputError(
                    f"it is no model of the database, since it breaks the rule {broken[0].text!r}"
                )
    return bound


def infer_within(
    database: Database,
    budget: Budget,
    pairs: Iterable[Pair] | None = None,
    progress: Progress = silent,
    models: Iterable[BoundModel] = (),
    at_most: float = math.inf,
) -> Inference:
    """`infer`, on a budget that other work shares."""
    claims = None
    if pairs is not None:
        claims = [database.language.pair(*_checked_pair(pair)) for pair in several(pairs, "pairs")]
    elif len(database.names) > MAX_VARIABLES_FOR_ALL_PAIRS:
        raise LimitError(
            f"all pairs of {len(database.names):,} variables are past the limit of "
            f"{MAX_VARIABLES_FOR_ALL_PAIRS:,} variables; ask about chosen pairs"
        )
    return Inference(decide(database, claims, budget, progress, models, at_most, never_before=True))


def ask(
    database: Database,
    question: str | Claim,
    *,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    max_points: int | None = None,
    models: Iterable[Any] = (),
    progress: Progress = silent,
) -> Answer:
    """Decide whether one claim is true in every model of the rules. The options are those of `infer`.

    Parameters
    ----------
    database
    question
        ``X before Y``, ``X weakly before Y``, ``X never before Y`` or ``X same history as Y``, each perhaps
        given an event as in ``X before Y | Z = 1``; or ``X _|_ Y | Z``, or ``X not _|_ Y | Z``.

    Returns
    -------
    Answer
        Proved, refuted or unknown, with the evidence.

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
        models=models,
        progress=progress,
    )[0]


def ask_many(
    database: Database,
    questions: Iterable[str | Claim],
    *,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    max_points: int | None = None,
    models: Iterable[Any] = (),
    progress: Progress = silent,
) -> list[Answer]:
    """`ask` several questions at once. They share the limits, the models and what the prover learns."""
    budget = Budget(time_limit, conflicts, max_points)
    read = checked_database(database).language.question
    claims = list(map(read, several(questions, "questions")))
    run = decide(database, claims, budget, progress, _starting(database, models))
    run.check_consistent()
    return list(map(run.answer, claims))


def explain(
    database: Database,
    question: str,
    later: str | None = None,
    *,
    time_limit: TimeLimit = UNSET,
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
    return subject.explain(time_limit=None if deadline.seconds is None else deadline.remaining)
