"""Reading a first sketch off the rules."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from factored.databases.networks.model import NetworkModel
from factored.inference.search import costs
from factored.inference.search.networks.sketches.mechanism import RANDOM, SUM, Mechanism
from factored.inference.search.networks.sketches.problem import Problem
from factored.inference.search.networks.sketches.sketch import Sketch

__all__ = ["first_guess", "outline"]


def first_guess(problem: Problem) -> Sketch:
    """Return a sketch with noise where the rules name it, and elsewhere the parents that screen most off."""
    guess = _Guess(problem)
    guess.take_stated_noise()
    guess.take_orthogonal_roots()
    guess.take_screens()
    guess.take_ties()
    sketch = Sketch.of(
        problem, [guess.chosen.get(variable, Mechanism(variable)) for variable in problem.declared]
    )
    assert sketch is not None
    return sketch


def outline(problem: Problem, model: NetworkModel) -> Sketch | None:
    """Return a sketch that is like a model: with its graph, its rows where it can, and its named noise."""
    declared = {problem.names[variable]: variable for variable in problem.declared}
    sizes = {node.name: node.size for node in model.nodes}
    reads: dict[str, set[str]] = {}
    for node in model.nodes:
        own = {node.name} if node.factors and node.name not in declared else set()
        reads[node.name] = own.union(*({name} if name in declared else reads[name] for name in node.parents))
    readers = Counter(name for variable in declared for name in reads[variable] if name not in declared)
    common = sorted(name for name, count in readers.items() if count > 1)
    numbers = declared | dict(zip(common, problem.hidden, strict=False))
    mechanisms = {}
    for node in (node for node in model.nodes if node.name in declared):
        variable, parents = declared[node.name], sorted(numbers[n] for n in reads[node.name] if n in numbers)
        mechanisms[variable] = Mechanism(variable, tuple(parents))
        if all(name in declared for name in node.parents):
            rows = np.arange(len(node.rows)).reshape([sizes[name] for name in node.parents])
            rows = rows.transpose(np.argsort([declared[name] for name in node.parents]).tolist())
            listed = tuple(node.rows[row] for row in rows.ravel())
            mechanisms[variable] = Mechanism.with_rows(variable, tuple(parents), listed, node.size)
        elif not node.factors and (noise := _named_noise(problem, variable, parents)) is not None:
            mechanisms[variable] = Mechanism(noise)
    return Sketch.of(problem, [mechanisms[variable] for variable in problem.declared])


def _named_noise(problem: Problem, variable: int, parents: Iterable[int]) -> int | None:
    """Return a derived variable that looks like the noise of a variable with these parents."""
    scope = {variable, *parents}
    noises = [noise for noise in problem.noises[variable] if scope == set(problem.formulas[noise].arguments)]
    best = max(noises, key=lambda noise: problem.orthogonal[noise].bit_count(), default=None)
    return best if best is not None and problem.orthogonal[best] else None


class _Guess:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.chosen: dict[int, Mechanism] = {}
        self._sources: set[int] = set()
        self._children: list[list[int]] = [[] for _ in problem.declared]

    def _take(self, variable: int, mechanism: Mechanism) -> None:
        """Give a variable a mechanism, unless it has one or that would close a cycle."""
        problem, source = self._problem, mechanism.source
        if variable in self.chosen or source in self._sources:
            return
        inputs: set[int] = set()
        for node in mechanism.inputs(problem, variable):
            inputs.update(problem.formulas[node].arguments if node in problem.formulas else [node])
        if not inputs.isdisjoint(self._descendants(variable)):
            return
        self.chosen[variable] = mechanism
        self._sources.add(source)
        for node in inputs:
            self._children[node].append(variable)

    def _descendants(self, variable: int) -> set[int]:
        below, seen = [variable], {variable}
        for node in below:
            new = [child for child in self._children[node] if child not in seen]
            seen.update(new)
            below += new
        return seen

    def take_stated_noise(self) -> None:
        """A derived variable that is orthogonal to all of its scope but one is that one's noise."""
        problem = self._problem
        for derived, formula in sorted(problem.formulas.items(), key=lambda item: -len(item[1].arguments)):
            rest = [node for node in formula.arguments if not problem.orthogonal[derived] >> node & 1]
            if len(rest) == 1 and len(formula.arguments) > 1 and rest[0] in problem.solves(derived):
                self._take(rest[0], Mechanism(derived))

    def take_orthogonal_roots(self) -> None:
        """Where as many variables are pairwise orthogonal as are declared, compute the rest from them."""
        problem, roots = self._problem, list[int]()
        candidates = (1 << len(problem.names)) - 1
        for node in sorted(range(len(problem.names)), key=lambda n: -problem.orthogonal[n].bit_count()):
            if candidates >> node & 1:
                roots.append(node)
                candidates &= problem.orthogonal[node]
        if len(roots) < len(problem.declared):
            return
        known = [node for node in roots if node in problem.declared]
        missing = {node: set(problem.formulas[node].arguments) for node in roots if node in problem.formulas}
        for variable in known:
            for derived, scope in missing.items():
                if variable in scope:
                    scope.remove(variable)
                    if (
                        len(scope) == 1
                        and (last := min(scope)) in problem.solves(derived)
                        and last not in known
                    ):
                        self._take(last, Mechanism(derived))
                        known.append(last)

    def take_screens(self) -> None:
        """The parents of a node screen it off from all that came before it."""
        problem = self._problem
        functions = {
            (node, tuple(sorted(set(rule.given))))
            for rule in problem.rules
            if rule.is_orthogonal
            for node in rule.left
            if node in rule.right
        }
        candidates = [
            (-count, len(parents), variable, parents)
            for variable in problem.declared
            for parents, count in problem.screens[variable].items()
            if count > 1 or (variable, parents) in functions
        ]
        for _, _, variable, parents in sorted(candidates):
            if problem.rows(parents) > costs.MOST_ROWS_HINTED:
                continue
            if (noise := _named_noise(problem, variable, parents)) is not None:
                self._take(variable, Mechanism(noise))
            self._take(
                variable, Mechanism(variable, parents, SUM if (variable, parents) in functions else RANDOM)
            )

    def take_ties(self) -> None:
        """Of two variables that ``where`` ties together, one reads the other."""
        for one, other in self._problem.ties:
            parent, child = (other, one) if one in self._descendants(other) else (one, other)
            if child not in self._children[parent] or parent not in self.chosen[child].parents:
                self.chosen[child] = self.chosen.get(child, Mechanism(child)).adding(parent)
                self._children[parent].append(child)
