"""Choosing tau, by SAT, on the low values that only an intervention can give."""

import itertools
from collections.abc import Hashable, Mapping
from typing import Any

from factored.abstraction.experiments.local_steps import LocalStep
from factored.abstraction.experiments.trial import Trial
from factored.abstraction.tau import Tau, ValueMap, packed
from factored.causal.circuits.rounding import Rounding
from factored.sat.solver import FALSE, TRUE, Solver

__all__ = ["completed"]


def completed(
    trial: Trial, steps: Mapping[Any, LocalStep], forced: Mapping[Any, ValueMap]
) -> tuple[bool, dict[Any, dict[Any, Hashable]]]:
    """Return whether the `forced` maps extend so that every step commutes, and the entries to add.

    If they do not, the entries are arbitrary.
    """
    hypothesis, solver = trial.hypothesis, Solver(trial.options.deadline)
    high = hypothesis.high
    unknown: dict[tuple[Any, Any], list[tuple[Any, int]]] = {}

    def candidates(name: Hashable, low: Any) -> list[tuple[Any, int]]:
        """Return each high value that a low value may have, with the literal that says so."""
        tau = hypothesis.tau.get(name) or forced.get(name, packed)
        if name in hypothesis.tau or not isinstance(tau, Tau) or low in tau.mapping:
            return [(tau(*(low if len(hypothesis.alignment[name]) > 1 else [low])), TRUE)]
        if (name, low) not in unknown:
            literals = solver.variables(len(high.domain(name)))
            solver.exactly_one(literals)
            unknown[name, low] = list(zip(high.domain(name), literals, strict=True))
        return unknown[name, low]

    for name, step in steps.items():
        if not step.left_out:
            continue
        columns = step.contexts(trial.allowance(), 1).columns
        values = [trial.decode(each, trial.group(each, columns)) for each in (name, *step.parents)]
        for own, *parents in dict.fromkeys(zip(*values, strict=True)):
            solver.deadline.check()
            for chosen in itertools.product(*map(candidates, step.parents, parents)):
                given, literals = zip(*chosen, strict=True)
                result = high.apply(name, dict(zip(step.parents, given, strict=True)))
                agrees = (
                    literal for value, literal in candidates(name, own) if Rounding().alike(value, result)
                )
                solver.add([next(agrees, FALSE), *(-literal for literal in literals)])
    is_possible = bool(solver.solve())
    spare: dict[Any, dict[Any, Hashable]] = {}
    for (name, low), options in unknown.items():
        spare.setdefault(name, {})[low] = next(
            v for v, literal in options if not is_possible or solver.value(literal)
        )
    return is_possible, spare
