"""Order from contexts: X is weakly before Y if, in contexts that are orthogonal to X, Y gives X away.

A *context* is an event that some named variables have given values. A factor in X's history is in none of
theirs, so it still changes X inside each context that occurs. If it is not in Y's history either, it changes
nothing that Y shows there. That covers a noisy copy, and any noise that only permutes Y's values.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from factored.base.claim import Claim, Relation
from factored.base.deadline import Deadline
from factored.databases.events import Split, refined, split_of
from factored.databases.language import Language
from factored.databases.listed_claim import ListedClaim
from factored.databases.window import Window
from factored.inference import costs
from factored.inference.prover.facts import Facts
from factored.inference.prover.laws import Laws
from factored.inference.prover.proof import Proof, RuleProof, WindowArgument
from factored.inference.prover.theory import Theory
from factored.lattice.bitsets import union

__all__ = ["Contexts"]


class Contexts:
    """The contexts that the rules show to occur, since a variable is not orthogonal to something inside."""

    def __init__(self, language: Language, rules: Iterable[Claim]) -> None:
        self._language = language
        self._waiting: dict[tuple[str, frozenset[str]], list[Claim]] = defaultdict(list)
        for rule in rules:
            if rule.relation is Relation.NOT_ORTHOGONAL and rule.conditions and not rule.given:
                for name in dict.fromkeys([*rule.left, *rule.right]):
                    self._waiting[name, frozenset(dict(rule.conditions))].append(rule)

    def proofs(self, facts: Facts) -> Iterator[Proof | None]:
        """Try the variables that are now known to be orthogonal to their contexts. None is a pause."""
        language = self._language
        for (earlier, given), rules in list(self._waiting.items()):
            apart = [language.pair(earlier, name, Relation.ORTHOGONAL) for name in sorted(given)]
            if not all(map(facts.proves, apart)):
                continue
            del self._waiting[earlier, given]
            scope = language.scope(name for rule in rules for name in rule.names)
            if language.space.count(scope) > costs.MAX_OUTCOMES_FOR_DEPENDENCES:
                continue
            window, premises = language.window(scope), list(filter(None, map(facts.proof, apart)))
            for later in filter(window.can_list, window.names):
                claim = language.pair(earlier, later, Relation.WEAKLY_BEFORE)
                if not facts.proves(claim) and (needed := _telling(window, claim, rules)):
                    yield _ContextProof(window, claim, premises, needed)
                yield None


def _shown(claim: ListedClaim, context: int) -> Split:
    """Return the finest function of the left side that is, inside a context, a function of the right side."""
    groups = list(claim.left.blocks)
    for block in split_of(claim.right.blocks, context):
        groups = [*(g for g in groups if not g & block), union(g for g in groups if g & block)]
    return split_of(groups)


def _telling(window: Window, claim: Claim, rules: Sequence[Claim]) -> list[Claim]:
    """Return few rules whose contexts together tell all values of the left side apart, or else none."""
    listed = window.listed(claim)
    shown = {rule: _shown(listed, *window.events(rule)) for rule in rules}
    known: Split = (window.everything,)
    needed = []
    for rule in sorted(rules, key=lambda rule: -len(shown[rule])):
        if (finer := refined(known, shown[rule])) != known:
            known = finer
            needed.append(rule)
    return needed if known == listed.left.blocks else []


class _ContextProof(Proof):
    def __init__(self, window: Window, claim: Claim, apart: Sequence[Proof], rules: Sequence[Claim]) -> None:
        super().__init__(claim)
        self._window, self._apart, self._occurring = window, apart, list(map(RuleProof, rules))

    @property
    def premises(self) -> Sequence[Proof]:
        return [*self._apart, *self._occurring]

    @cached_property
    def argument(self) -> WindowArgument:
        window, laws = self._window, Laws(Theory(Deadline()), self._window.everything)
        theory = laws.theory
        claim, *premises = (window.listed(proof.claim) for proof in (self, *self.premises) if proof.claim)
        for premise in premises:
            laws.rule(premise)
        apart, occurring = premises[: len(self._apart)], premises[len(self._apart) :]
        earlier, later = claim.left.blocks, claim.right.blocks
        deciding = [window.operand((name,)).blocks for name, _ in occurring[0].claim.conditions]
        doubts = [theory.tied(premise.left.blocks, premise.right.blocks) for premise in apart]
        parts, excuses = [], list(doubts)
        for rule in occurring:
            (context,) = rule.events
            parts.append(part := _shown(claim, context))
            excuses += _follow_into(laws, context, part, claim, deciding, doubts)
            for block in split_of(rule.left.blocks, context):
                theory.state([-theory.occurs(context ^ block), theory.occurs(context)], "cover")
        laws.function(earlier, *parts)
        beyond = theory.some(theory.varies(earlier), -theory.varies(later))
        theory.state([-beyond, *excuses], "discharge", beyond)
        return WindowArgument(window, theory, tuple(premises))


def _follow_into(
    laws: Laws, context: int, part: Split, claim: ListedClaim, deciding: list[Split], doubts: list[int]
) -> list[int]:
    """State that a factor which changes a part of the left side changes the right. Return the ways out."""
    theory, question = laws.theory, laws.frame((context,))
    inside, tied = split_of(part, context), theory.tied(part, question)
    laws.function(part, claim.left.blocks)
    laws.function(question, *deciding)
    theory.state([-tied, *doubts], "discharge", tied)
    if len(question) > 1:
        missing = -theory.occurs(context)
        theory.state(
            [tied, missing, -theory.varies(part), theory.varies(inside)], "invariance", part, question
        )
    laws.function(inside, claim.right.blocks, question)
    return [tied, -theory.occurs(context)]
