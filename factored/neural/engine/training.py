"""Gradient descent on interchange interventions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from factored.abstraction.experiments.case_tables import Urn, shares
from factored.abstraction.experiments.options import Options
from factored.abstraction.experiments.trial import Trial
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.inputs import decoded
from factored.base.errors import InputError
from factored.causal.circuits.batch import call
from factored.causal.circuits.prompts import as_array
from factored.lattice.count import whole_number
from factored.lattice.ground import Indices
from factored.neural.engine.network import SitedModel
from factored.neural.engine.nodes import Feed, TorchNode
from factored.neural.engine.places import SitePatch
from factored.neural.engine.runs import Runs
from factored.neural.outputs import main_tensor
from factored.neural.sites import Site

__all__ = ["Schedule", "learned_subspaces", "network_of", "trained_weights"]


@dataclass(frozen=True)
class Schedule:
    """How to descend."""

    steps: int
    cases: int
    learning_rate: float
    loss: Callable[[Any, Any], Any] | None
    options: Options

    def __post_init__(self) -> None:
        whole_number(self.steps, "steps", least=1)
        whole_number(self.cases, "cases", least=1)
        if not (isinstance(self.learning_rate, Real) and 0 < self.learning_rate < math.inf):
            raise InputError(f"learning_rate is a number above 0, not {self.learning_rate!r}")

    def descend(self, parameters: Sequence[Tensor], step: Callable[[], tuple[Any, Tensor]]) -> list[float]:
        """Run Adam, and return the losses. `step` gives the model's result on new cases, and the targets."""
        optimiser, losses = torch.optim.Adam(parameters), []
        gradients = [each.grad for each in parameters]
        try:
            for done in range(self.steps):
                self.options.advance("learning", done, self.steps)
                optimiser.param_groups[0]["lr"] = self.learning_rate * (1 - done / self.steps)
                optimiser.zero_grad()
                with torch.enable_grad():
                    loss = call("loss", self.loss or _cross_entropy, step())
                if not (isinstance(loss, Tensor) and loss.numel() == 1 and loss.requires_grad):
                    raise InputError("loss must give one number, as a tensor that depends on what is learned")
                losses.append(float(loss.detach()))
                if not math.isfinite(losses[-1]):
                    raise InputError(f"the loss is {losses[-1]} at step {done}; try a smaller learning_rate")
                torch.autograd.backward(loss, inputs=list(parameters))
                optimiser.step()
        finally:
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter.grad = gradient
        return losses


def network_of(hypothesis: Hypothesis) -> tuple[SitedModel, Feed]:
    """Return what a hypothesis's low circuit was made from."""
    if not isinstance(hypothesis, Hypothesis):
        raise InputError(f"expected a Hypothesis, not {type(hypothesis).__name__}")
    functions = [node.function for node in hypothesis.low.nodes.values()]
    if not all(isinstance(each, TorchNode) for each in functions):
        raise InputError("the low circuit must be one that from_torch returned")
    assert isinstance(functions[0], TorchNode)
    return functions[0].network, functions[0].feed


def learned_subspaces(
    hypothesis: Hypothesis, name: Any, sizes: Mapping[Any, int], schedule: Schedule
) -> tuple[dict[Any, Site], list[float]]:
    """Return orthogonal parts of a site, one for each high node in `sizes`, and the losses."""
    teacher, seed = _Teacher(hypothesis, schedule), schedule.options.seed
    runs = Runs(teacher.network, schedule.options.advance)
    roots = runs.unpatched(teacher.x)
    recordings, rows = runs.recorded(roots)
    batches, site = teacher.grouped(recordings), teacher.network.places[name].site
    example, everything = runs.tensor(name, roots[:1]), np.arange(schedule.cases)
    if example.ndim < 2 or sum(sizes.values()) > example.shape[-1]:
        raise InputError(
            f"{sum(sizes.values())} directions do not fit in a site of shape {tuple(example.shape[1:])}"
        )
    # Any matrix stands for the orthonormal frame that QR makes of it, so Adam needs no constraint.
    start = torch.randn(example.shape[-1], sum(sizes.values()), generator=torch.Generator().manual_seed(seed))
    free = torch.linalg.qr(start).Q.contiguous().to(example.device).requires_grad_()

    def step() -> tuple[Any, Tensor]:
        bases, shapes = teacher.drawn(batches), teacher.shapes if site.position is None else None
        sources = {each: teacher.drawn(shapes, bases[0]) for each in sizes}
        patched = teacher.coins(list(sizes), at_least_one=True)
        inputs = np.concatenate([bases, *(np.where(patched[each], sources[each], bases) for each in sizes)])
        own, *others = torch.split(runs.tensor(name, roots[inputs]).float(), len(bases))
        frames, value = torch.linalg.qr(free).Q.split(list(sizes.values()), dim=1), own
        for other, frame in zip(others, frames, strict=True):
            value = value + (other - own) @ frame @ frame.T
        done = runs.recordings[recordings[bases[0]]].patched(
            rows[bases], {name: SitePatch(everything, value)}
        )
        return done.result, teacher.targets(bases, sources, patched)

    losses = schedule.descend([free], step)
    directions = as_array(torch.linalg.qr(free.detach().cpu().double()).Q.T)
    if site.subspace is not None:
        directions = directions @ as_array(site.subspace)
    parts = np.split(directions, np.cumsum(list(sizes.values()))[:-1])
    return {each: replace(site, subspace=part) for each, part in zip(sizes, parts, strict=True)}, losses


def trained_weights(hypothesis: Hypothesis, schedule: Schedule) -> list[float]:
    """Train a hypothesis's model in place, and return the losses."""
    teacher = _Teacher(hypothesis, schedule)
    network, names = teacher.network, hypothesis.middle
    if not (parameters := [each for each in network.model.parameters() if each.requires_grad]):
        raise InputError("no parameter of the model requires a gradient")

    def step() -> tuple[Any, Tensor]:
        bases = teacher.drawn(teacher.shapes)
        sources, patched = {}, teacher.coins(names, at_least_one=False)
        patches: dict[Any, SitePatch] = {}
        for name in names:
            sites, rows = hypothesis.alignment[name], np.flatnonzero(patched[name])
            needs_same_shape = any(network.places[each].site.position is None for each in sites)
            sources[name] = teacher.drawn(teacher.shapes, bases[0] if needs_same_shape else None)
            if len(rows):
                values = network.forward(teacher.x[sources[name][rows]], {}, sites, stop=True).values
                patches |= {each: SitePatch(rows, values[each]) for each in sites}
        return network.forward(teacher.x[bases], patches).result, teacher.targets(bases, sources, patched)

    return schedule.descend(parameters, step)


@dataclass(frozen=True)
class _Groups:
    """Inputs that can share a pass: each one's group, and an urn with a block for each group."""

    labels: Indices
    urn: Urn


class _Teacher:
    """Draws interchanges by the inputs' weights, and says what the high circuit gives on them."""

    def __init__(self, hypothesis: Hypothesis, schedule: Schedule) -> None:
        self.network, feed = network_of(hypothesis)
        self.x = feed(*decoded(hypothesis.low, hypothesis.columns).values())
        self._trial, self._cases = Trial(hypothesis, schedule.options), schedule.cases
        self.shapes = self.grouped(self.network.batcher.shape_labels(list(self.x)))
        self._everything = self.grouped(np.zeros(len(self.x), np.intp)).urn
        self._rng = np.random.default_rng(schedule.options.seed)

    def drawn(self, groups: _Groups | None = None, like: int | None = None) -> Indices:
        """Draw an input for each case. With `groups`, all from that of `like` or of a random input."""
        if groups is None:
            return self._everything.sample(self._rng, None, self._cases)
        like = self._everything.sample(self._rng, None, 1)[0] if like is None else like
        return groups.urn.sample(self._rng, np.full(self._cases, groups.labels[like]), self._cases)

    def grouped(self, labels: Indices) -> _Groups:
        """Return the inputs by their labels."""
        used = np.flatnonzero(self._trial.counts)
        return _Groups(labels, Urn(used, shares(self._trial.counts)[used], labels[used]))

    def coins(self, names: Sequence[Any], *, at_least_one: bool) -> dict[Any, NDArray[np.bool_]]:
        """Draw, for each node, the cases in which it is patched. Every set allowed is equally likely."""
        patched = self._rng.random((len(names), self._cases)) < 0.5
        while at_least_one and (idle := ~patched.any(axis=0)).any():
            patched[:, idle] = self._rng.random((len(names), idle.sum())) < 0.5
        return dict(zip(names, patched, strict=True))

    def targets(
        self, bases: Indices, sources: Mapping[Any, Indices], patched: Mapping[Any, NDArray[np.bool_]]
    ) -> Tensor:
        """Return the high circuit's outputs."""
        high, evaluator, values = self._trial.hypothesis.high, self._trial.high, self._trial.high_values
        columns: dict[Any, Any] = {}
        for name in high.cone([high.output]):
            is_moved = any(parent in columns for parent in high.parents(name))
            if not (is_moved or name in sources or name == high.output):
                continue
            parents = {
                each: columns[each] if each in columns else values[each][bases] for each in high.parents(name)
            }
            column = evaluator.apply(name, parents, len(bases)) if is_moved else values[name][bases]
            if name in sources:
                is_patched = patched[name].reshape(-1, *[1] * (column.ndim - 1))
                column = np.where(is_patched, values[name][sources[name]], column)
            columns[name] = column
        outputs = evaluator.codecs[high.output].array(columns[high.output])
        if outputs.dtype.kind not in "biuf":
            raise InputError(f"to learn from them, the high outputs must be numbers, not {outputs[0]!r}")
        return self.network.batcher.tensor(outputs)


def _cross_entropy(result: Any, targets: Tensor) -> Tensor:
    logits = main_tensor(result)
    logits = (logits[:, -1] if len(logits.shape) == 3 else logits).float()
    classes = 2 if (is_binary := logits.numel() == len(targets)) else logits.shape[-1]
    if targets.is_floating_point() or targets.ndim != 1 or not 0 <= targets.min() <= targets.max() < classes:
        raise InputError(f"the high outputs are not classes from 0 to {classes - 1}, so give loss=")
    if is_binary:
        return functional.binary_cross_entropy_with_logits(logits.reshape(-1), targets.float())
    return functional.cross_entropy(logits, targets.long())
