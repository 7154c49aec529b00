"""The proofs of facts, worked out on request by going through the step that found each one again."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias

from factored.base.claim import Claim, Relation
from factored.databases.language import Language
from factored.inference.prover.placements import Kind, Log, Placements, Relations
from factored.inference.prover.proof import Chain, ChainTerm, Difference, Link, Proof
from factored.inference.prover.sums import Multiple, Sums

__all__ = ["Chains", "WitnessFactor"]

_Fact: TypeAlias = tuple[Kind, int, int]
_Argued: TypeAlias = tuple[Chain | None, list[Proof]]
_RELATIONS = {Kind.APART: Relation.ORTHOGONAL, Kind.WITHIN: Relation.WEAKLY_BEFORE}


class WitnessFactor(NamedTuple):
    """A proof that some factor is in the histories of `inside`, and not in those of `outside`."""

    proof: Proof
    inside: tuple[int, ...]
    outside: tuple[int, ...]

    def complexity(self) -> tuple[int, int]:
        """Rank witnesses for a reader: rules before lemmas, and one variable before two."""
        return self.proof.is_lemma, len(self.inside) + len(self.outside)


class _ChainProof(Proof):
    def __init__(self, claim: Claim | None, argue: Callable[[], _Argued]) -> None:
        super().__init__(claim)
        self._argue = argue

    @cached_property
    def _argued(self) -> _Argued:
        return self._argue()

    @property
    def argument(self) -> Chain | None:
        return self._argued[0]

    @property
    def premises(self) -> Sequence[Proof]:
        return self._argued[1]


class Chains:
    """Remembers where each fact came from, and turns that into its proof."""

    def __init__(self, language: Language, relations: Relations) -> None:
        self.language, self.relations = language, relations
        self.placements: Placements | None = None
        self._proofs: dict[_Fact, Proof] = {}
        self._origins: dict[int, tuple[int, bool]] = {}
        self._logs: dict[int, Log] = {}
        self._multiples: dict[int, dict[int, Multiple]] = {}

    @cached_property
    def sums(self) -> Sums:
        """The sums among the derived variables."""
        return Sums(self.language)

    def note_stated(self, kind: Kind, first: int, second: int, proof: Proof) -> None:
        """Remember the rule or lemma that states a fact."""
        self._proofs[_key(kind, first, second)] = proof

    def note_found(self, source: int, *, by_sums: bool) -> None:
        """Remember from which variable, and how, the facts of the present time were found."""
        self._origins[self.relations.time] = source, by_sums

    def fact(self, kind: Kind, first: int, second: int) -> Proof:
        """Return the proof of a known fact about two variables."""
        if (key := _key(kind, first, second)) not in self._proofs:
            time = int(self.relations.times[kind][first, second])
            source, by_sums = self._origins[time]
            other = second if first == source else first
            claim = Claim((self.language.names[source],), _RELATIONS[kind], (self.language.names[other],))
            argue = self._by_sums if by_sums else self._by_dependences
            self._proofs[key] = _ChainProof(claim, partial(argue, kind, source, other, time))
        return self._proofs[key]

    def restated(self, claim: Claim, facts: Iterable[_Fact]) -> Proof:
        """Return the proof of a claim that says no more than some facts."""
        premises = self._premises(facts)
        if len(premises) == 1 and premises[0].claim == claim:
            return premises[0]
        return _ChainProof(claim, partial(_without_chain, premises))

    def _premises(self, facts: Iterable[_Fact]) -> list[Proof]:
        return [self.fact(kind, a, b) for kind, a, b in facts if kind is Kind.APART or a != b]

    def witnessed(
        self,
        claim: Claim | None,
        witness: WitnessFactor,
        inside: Sequence[int],
        outside: Sequence[int],
        facts: Sequence[_Fact] = (),
    ) -> Proof:
        """Return a claim's proof from some facts, and from the histories that a witness is in and not in."""
        if witness.proof.claim == claim:
            return witness.proof
        argue = partial(self._by_witness, witness, inside, outside, facts, self.relations.time + 1)
        return _ChainProof(claim, argue)

    def _by_witness(
        self,
        witness: WitnessFactor,
        inside: Sequence[int],
        outside: Sequence[int],
        facts: Sequence[_Fact],
        time: int,
    ) -> _Argued:
        chain = _Builder(self, time, witness.inside, witness.outside)
        for variable in inside:
            chain.place_inside(variable)
        for variable in outside:
            chain.place_outside(variable, witness.inside)
        is_contradiction = inside == outside
        shows = None if is_contradiction else (chain.named(inside), chain.named(outside))
        finished, premises = chain.finish(witness.proof, shows)
        return finished, [*self._premises(facts), *premises]

    def _by_dependences(self, kind: Kind, source: int, other: int, time: int) -> _Argued:
        assert self.placements is not None
        if time not in self._logs:
            self._logs[time] = {}
            self.placements.explore(source, self.relations.masks_before(time), self._logs[time])
        case = other if kind is Kind.WITHIN else self.placements.plain_case
        chain = _Builder.against(self, time, kind, source, other)
        above = [source, *self.relations.seconds_before(Kind.WITHIN, source, time)]

        def arguments(variable: int) -> tuple[int, ...] | None:
            found = (
                dependence for cases, dependence in self._logs[time].get(variable, ()) if cases >> case & 1
            )
            return next((dependence.arguments for dependence in found), None)

        varying = [other, *above] if kind is Kind.APART else above
        clash = next(v for v in varying if arguments(v) is not None or chain.can_place_outside(v, above))
        chain.place_inside(clash)
        for variable in _leaves_first(clash, lambda v: arguments(v) or ()):
            if (given := arguments(variable)) is None:
                chain.place_outside(variable, above)
            else:
                chain.links.append(Link(self.language.names[variable], False, chain.named(given)))
        return chain.finish()

    def _by_sums(self, kind: Kind, source: int, other: int, time: int) -> _Argued:
        if time not in self._multiples:
            steady = self.relations.seconds_before(Kind.APART, source, time)
            self._multiples[time] = self.sums.multiples(source, steady)
        multiples, names = self._multiples[time], self.language.names

        def term(variable: int) -> ChainTerm:
            factor = multiples[variable].factor if variable in multiples else 0
            return Difference(names[variable], factor, names[source]) if factor else names[variable]

        def arguments(variable: int) -> list[int]:
            return [v for v in multiples[variable].others if v != source] if variable in multiples else []

        chain = _Builder.against(self, time, kind, source, other)
        for variable in _leaves_first(other, arguments):
            if variable in multiples:
                chain.links.append(Link(term(variable), False, tuple(map(term, arguments(variable)))))
            else:
                chain.place_outside(variable, [source])
        if kind is Kind.WITHIN:
            chain.links.append(Link(names[source], False, (term(other), names[other])))
        return chain.finish()


class _Builder:
    """Collects the links of one chain, from the facts known before a time."""

    def __init__(self, chains: Chains, time: int, inside: Sequence[int], outside: Sequence[int]) -> None:
        self._chains, self._time, self._inside, self._outside = chains, time, inside, outside
        self._varying = set(inside)
        self._premises: list[Proof] = []
        self.links: list[Link] = []

    @staticmethod
    def against(chains: Chains, time: int, kind: Kind, source: int, other: int) -> "_Builder":
        """Begin with a factor at which a fact would be false."""
        if kind is Kind.WITHIN:
            return _Builder(chains, time, [source], [other])
        return _Builder(chains, time, list(dict.fromkeys([source, other])), [])

    def named(self, variables: Iterable[int]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._chains.language.names[variable] for variable in variables))

    def _held(self, kind: Kind, first: int, second: int) -> bool:
        return self._chains.relations.held(kind, first, second, self._time)

    def _link(self, variable: int, varies: bool, since: int, fact: _Fact) -> None:
        self._premises.append(premise := self._chains.fact(*fact))
        self.links.append(Link(self.named([variable])[0], varies, self.named([since]), premise.claim))

    def place_inside(self, variable: int) -> None:
        if variable not in self._varying:
            below = next(other for other in self._inside if self._held(Kind.WITHIN, other, variable))
            self._link(variable, True, below, (Kind.WITHIN, below, variable))
            self._varying.add(variable)

    def _reason_outside(self, variable: int, varying: Sequence[int]) -> _Fact | None:
        within = ((Kind.WITHIN, variable, other) for other in self._outside)
        apart = ((Kind.APART, variable, other) for other in varying)
        return next((fact for facts in (within, apart) for fact in facts if self._held(*fact)), None)

    def can_place_outside(self, variable: int, varying: Sequence[int]) -> bool:
        return self._reason_outside(variable, varying) is not None

    def place_outside(self, variable: int, varying: Sequence[int]) -> None:
        if variable not in self._outside:
            fact = self._reason_outside(variable, varying)
            assert fact is not None
            if fact[0] is Kind.APART:
                self.place_inside(fact[2])
            self._link(variable, False, fact[2], fact)

    def finish(
        self, witness: Proof | None = None, shows: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    ) -> _Argued:
        inside, outside = self.named(self._inside), self.named(self._outside)
        chain = Chain(inside, outside, tuple(self.links), witness.claim if witness else None, shows)
        return chain, list(dict.fromkeys([witness, *self._premises] if witness else self._premises))


def _without_chain(premises: list[Proof]) -> _Argued:
    return None, premises


def _key(kind: Kind, first: int, second: int) -> _Fact:
    return (kind, second, first) if kind is Kind.APART and second < first else (kind, first, second)


def _leaves_first(root: int, children: Callable[[int], Iterable[int]]) -> list[int]:
    """Return all that is below a node of an acyclic graph, each after its children."""
    graph, pending = {}, [root]
    while pending:
        if (node := pending.pop()) not in graph:
            graph[node] = list(children(node))
            pending += graph[node]
    return list(TopologicalSorter(graph).static_order())
