"""From decided rules to an order: proofs on small sets of columns, and models of the whole."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline, OutOfTimeError
from factored.base.progress import Progress, silent
from factored.data.candidates import pattern
from factored.data.findings import Finding, Survey
from factored.data.surveying import Scope, subsets
from factored.data.testing.evidence import Decision
from factored.databases.database import Database
from factored.inference.engine import DEFAULT_TIME_LIMIT, Budget, settle
from factored.inference.knowledge import Knowledge, Pair
from factored.inference.minimal import needed_rules
from factored.inference.prover.proof import Proof
from factored.inference.run import decide
from factored.inference.search.schedule import Search
from factored.sat.shield import shielded

__all__ = [
    "MAX_SUBSET_OUTCOMES",
    "MAX_WHOLE_OUTCOMES",
    "Deductions",
    "Grid",
    "can_seek_models",
    "reason",
]

MAX_SUBSET_OUTCOMES = 4096
"""The most outcomes of a set of columns on which proofs are sought."""
MAX_WHOLE_OUTCOMES = 2**18
"""The most outcomes of a table for which models are sought."""

_MAX_RULE_BITS = 2**31
_CONFLICTS_FOR_A_PLAINER_PROOF = 1000
_CONFLICTS_PER_SUBSET = 30_000
_CONFLICTS_PER_TABLE = 100_000


class Grid(NamedTuple):
    """A model: the sizes of its factors, and the number of each point's outcome."""

    sizes: list[int]
    outcomes: list[int]


@dataclass
class Deductions:
    """What follows from some rules.

    Attributes
    ----------
    proofs
        The rules that each of some proved pairs needs. Transitivity gives the other proved pairs.
    refuted
        The position in `models` of each refuted pair's countermodel.
    conflict
        Rules that have no model, if any were found.
    """

    proofs: dict[Pair, tuple[Finding, ...]] = field(default_factory=dict)
    models: list[Grid] = field(default_factory=list)
    refuted: dict[Pair, int] = field(default_factory=dict)
    conflict: tuple[Finding, ...] | None = None
    conflict_is_minimal: bool = False
    out_of_time: bool = False

    def paths(self) -> dict[Pair, tuple[str, ...]]:
        """Return a shortest chain of `proofs` for every proved pair."""
        laters = defaultdict(list)
        for earlier, later in self.proofs:
            laters[earlier].append(later)
        paths = {}
        for start in list(laters):
            queue: list[tuple[str, ...]] = [(start,)]
            for path in queue:
                for later in laters[path[-1]]:
                    if (start, later) not in paths:
                        paths[start, later] = (*path, later)
                        queue.append(paths[start, later])
        return paths

    def rules_along(self, path: Sequence[str]) -> tuple[Finding, ...]:
        """Return the rules that a chain of proofs needs."""
        return tuple(dict.fromkeys(rule for step in pairwise(path) for rule in self.proofs[step]))


def can_seek_models(survey: Survey) -> bool:
    """Return whether the whole database is small enough to search. Each rule holds a bit for each outcome."""
    return survey.size <= MAX_WHOLE_OUTCOMES and survey.size * len(survey.rules) <= _MAX_RULE_BITS


def reason(survey: Survey, deadline: Deadline, progress: Progress) -> Deductions:
    """Return what follows from a survey's rules."""
    if not any(rule.is_independence for rule in survey.rules):
        return Deductions() if survey.is_partial else _one_factor(survey)
    found = _unless_cyclic(survey, _on_subsets(survey, deadline, progress), deadline)
    if found.conflict is None and can_seek_models(survey) and not deadline.expired:
        proved = found.paths()
        pairs = [pair for pair in permutations(survey.asked, 2) if pair not in proved]
        whole = _solve(survey, survey.columns, survey.rules, pairs, deadline, _CONFLICTS_PER_TABLE, progress)
        if whole.conflict is None:
            whole.proofs |= found.proofs
        found = _unless_cyclic(survey, whole, deadline)
    if survey.is_partial:
        found.models, found.refuted = [], {}
    found.out_of_time |= deadline.expired
    return found


def _one_factor(survey: Survey) -> Deductions:
    """Return the model whose one factor is the row. It puts nothing before anything.

    Two variables are orthogonal in it only where one is constant, and every dependence was seen in the rows.
    """
    table = survey.table
    numbers = np.zeros(len(table.weights), dtype=np.intp if survey.size < 2**62 else object)
    for name in survey.columns:
        numbers = numbers * len(table.columns[name].values) + table.columns[name].codes.astype(numbers.dtype)
    outcomes = list(range(len(numbers))) if survey.only_possible else numbers.tolist()
    refuted = dict.fromkeys(permutations(survey.asked, 2), 0)
    return Deductions(models=[Grid([len(outcomes)], outcomes)], refuted=refuted)


def _on_subsets(survey: Survey, deadline: Deadline, progress: Progress) -> Deductions:
    """Collect the proofs of each set of columns. They hold for the whole table, and its models do not."""
    by_scope, variables_by_scope = defaultdict(list), defaultdict(list)
    for rule in survey.rules:
        by_scope[survey.scope(rule.names)].append(rule)
    for name in survey.asked:
        variables_by_scope[survey.by_name[name].columns].append(survey.by_name[name])
    found = Deductions()
    solved: dict[object, tuple[list[str], list[Finding], Deductions]] = {}
    for done, columns in enumerate(survey.scopes):
        if deadline.expired:
            break
        if columns == survey.columns or math.prod(survey.table.shape(columns)) > MAX_SUBSET_OUTCOMES:
            continue
        rules = [rule for part in subsets(columns) for rule in by_scope.get(part, ())]
        if not any(rule.is_independence for rule in rules):
            continue
        progress("proving on sets of columns", done, len(survey.scopes))
        variables = [variable for part in subsets(columns) for variable in variables_by_scope.get(part, ())]
        names = [variable.name for variable in variables]
        # Most sets repeat an earlier one under other names.
        key = pattern(columns, variables), _rule_pattern(names, rules)
        if key not in solved or survey.only_possible:
            pairs = list(permutations(names, 2))
            solved[key] = names, rules, _solve(survey, columns, rules, pairs, deadline, _CONFLICTS_PER_SUBSET)
        old_names, old_rules, known = solved[key]
        if known.conflict is not None:
            return known  # The first set of its pattern, or the work would have ended there.
        new_name = dict(zip(old_names, names, strict=True))
        for (earlier, later), needed in known.proofs.items():
            renamed = tuple(rules[old_rules.index(rule)] for rule in needed)
            found.proofs.setdefault((new_name[earlier], new_name[later]), renamed)
    return found


def _rule_pattern(names: list[str], rules: Iterable[Finding]) -> tuple[object, ...]:
    position = {name: number for number, name in enumerate(names)}
    return tuple(
        (r.decision, r.value, len(r.left), len(r.right), *[position.get(name, name) for name in r.names])
        for r in rules
    )


def _solve(
    survey: Survey,
    columns: Scope,
    rules: Sequence[Finding],
    pairs: Iterable[Pair],
    deadline: Deadline,
    conflicts: int,
    progress: Progress = silent,
) -> Deductions:
    """Run the prover and the search on some columns."""
    database = survey.database(columns, rules)
    in_order = sorted(rules, key=lambda rule: rule.decision is not Decision.ORTHOGONAL)
    finding = dict(zip(database.rules, in_order, strict=True))

    def findings(claims: Iterable[Claim]) -> tuple[Finding, ...]:
        chosen = set(claims)
        return tuple(rule for claim, rule in finding.items() if claim in chosen)

    def budget(share: float) -> Budget:
        if deadline.remaining == math.inf:
            return Budget(None, conflicts)
        patience = max(1, (deadline.seconds or 0) / DEFAULT_TIME_LIMIT)
        return Budget(share * deadline.remaining, int(patience * conflicts))

    claims = {database.language.pair(*pair): pair for pair in pairs}
    # Some time is kept for finding which rules the proofs need.
    allowed = budget(0.8)
    if database.language.space.count(database.language.space.domains) <= MAX_SUBSET_OUTCOMES:
        _, knowledge, _, conflict = decide(database, claims, allowed, progress)
    else:
        knowledge, conflict = _search(database, claims, allowed, progress), None
    if conflict is not None:
        return Deductions(conflict=findings(conflict), conflict_is_minimal=conflict.is_minimal)
    found = Deductions(
        models=[Grid(**model.to_dict()) for model in knowledge.models],
        refuted={
            pair: at for claim, pair in claims.items() if (at := knowledge.countermodel(claim)) is not None
        },
        out_of_time=allowed.deadline.expired and not knowledge.settled,
    )
    proved = {pair for claim, pair in claims.items() if knowledge.proof(claim)}
    for claim, (earlier, later) in claims.items():
        between = (b for a, b in proved if a == earlier and (b, later) in proved and (later, a) not in proved)
        if (proof := knowledge.proof(claim)) and not any(between):
            found.proofs[earlier, later] = findings(_needed(database, claim, proof, budget(1)))
    return found


def _needed(database: Database, claim: Claim, proof: Proof, budget: Budget) -> tuple[Claim, ...]:
    """Return few rules that prove a claim. That a variable varies is certain, so those rules come first."""
    certain = [rule for rule in database.rules if rule.left == rule.right and not rule.is_conditional]
    orthogonal = [rule for rule in proof.rules if rule.relation is Relation.ORTHOGONAL]
    plainer = Knowledge(database.language, dict.fromkeys(orthogonal + certain), [claim], needs_model=False)
    settle(plainer, budget, at_most=_CONFLICTS_FOR_A_PLAINER_PROOF)
    return needed_rules(database.language, plainer.proof(claim) or proof, budget).rules


def _search(database: Database, claims: Iterable[Claim], budget: Budget, progress: Progress) -> Knowledge:
    """Look only for models, in a sample space whose outcomes are too many for the prover."""
    knowledge = Knowledge(database.language, database.rules, claims)
    total = len(knowledge.open)

    def work() -> None:
        with suppress(OutOfTimeError):
            for cost in Search(knowledge, budget.deadline, budget.max_points).run():
                progress("looking for models", total - len(knowledge.open), total)
                budget.spend(cost)
                if knowledge.settled:
                    return

    shielded(work, budget.deadline)
    return knowledge


def _unless_cyclic(survey: Survey, found: Deductions, deadline: Deadline) -> Deductions:
    """Return what was found, or if its proofs form a cycle, the conflict among their rules."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for earlier, later in found.proofs:
        sorter.add(later, earlier)
    try:
        sorter.prepare()
    except CycleError as error:
        rules = found.rules_along(error.args[1])
    else:
        return found
    columns = survey.scope(name for rule in rules for name in rule.names)
    if math.prod(survey.table.shape(columns)) <= MAX_SUBSET_OUTCOMES:
        fewer = _solve(survey, columns, rules, [], deadline, _CONFLICTS_PER_SUBSET)
        if fewer.conflict is not None:
            return fewer
    return Deductions(conflict=rules)
