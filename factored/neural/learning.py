"""Learning by gradient: the subspaces that high nodes stand for, or weights that fit a high circuit."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from factored.abstraction.experiments.averages import Mean
from factored.abstraction.experiments.options import Options
from factored.abstraction.hypothesis import Hypothesis
from factored.abstraction.inputs import decoded
from factored.abstraction.methods.interventions import interchange
from factored.abstraction.report import Report
from factored.base.errors import InputError, unknown_name
from factored.base.html import Displayable, Parts
from factored.base.progress import Progress, silent
from factored.base.text import counted
from factored.causal.circuits.codecs import row_labels
from factored.lattice.count import whole_number
from factored.lattice.labels import block_count
from factored.neural.circuits import require_torch
from factored.neural.sites import Site

__all__ = ["Training", "find_subspaces", "train_interchanges"]


@dataclass(frozen=True, eq=False)
class Training(Displayable):
    """What was learned, and how well it does on inputs that played no part in that.

    Attributes
    ----------
    hypothesis
        The claim, on the held-out inputs.
    report
        Of interchange on those, over the non-empty sets of the nodes that were trained.
    sites
        Those of the low circuit. A learned one has orthonormal rows as its `subspace`.
    losses
        The loss at each step.
    """

    hypothesis: Hypothesis
    report: Report
    sites: Mapping[Any, Site]
    losses: Sequence[float] = field(repr=False)

    @property
    def accuracy(self) -> Mean:
        """The interchange intervention accuracy on the held-out inputs."""
        return self.report.accuracy

    def _parts(self) -> Parts:
        yield (
            f"after {counted(len(self.losses), 'step')}, the accuracy on "
            f"{counted(self.hypothesis.size, 'held-out input')} is {self.report.output.shown_accuracy}"
        )


def find_subspaces(
    hypothesis: Hypothesis,
    site: Hashable,
    dimensions: Mapping[Any, int],
    *,
    held_out: Any = 0.2,
    steps: int = 500,
    cases: int = 128,
    learning_rate: float = 0.05,
    loss: Callable[[Any, Any], Any] | None = None,
    samples: int = 5000,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Training:
    """Distributed alignment search: learn orthogonal subspaces of a site for high nodes to stand for.

    Each step patches a random, non-empty set of the subspaces, each from its own source, and turns them so
    that the network's output comes nearer to the high circuit's. The weights do not change. The sources are
    run once for all steps, and a step runs only the layers and positions after the site.

    Parameters
    ----------
    hypothesis
        Its low circuit is from `from_torch`, and its inputs are the data.
    site
        The name of the site to search in.
    dimensions
        For each high node to look for, the size of its subspace.
    held_out
        The share of the distinct inputs that is kept for the score, or other inputs to score on.
    steps, cases, learning_rate
        Of Adam: how many steps, how many interchanges in each, and the first rate, which falls to 0.
    loss
        Takes what the model returns and a tensor of the high outputs, and gives one number. By default the
        cross-entropy of the logits, at the last position if they have positions.
    samples
        The most cases that the score is taken on.
    seed, time_limit, progress
        As in `Options`.

    Returns
    -------
    Training
        In its hypothesis the subspaces replace the site, under the names of their high nodes.

    Raises
    ------
    InputError
        If a name is unknown, the subspaces do not fit in the site, or there are too few inputs to hold out.
    UndecidedError
        Past `time_limit`.

    References
    ----------
    Geiger, Wu, Potts, Icard and Goodman, "Finding alignments between interpretable causal variables and
    distributed neural representations" (2024).
    """
    require_torch()
    from factored.neural.engine.nodes import circuit_of
    from factored.neural.engine.training import Schedule, learned_subspaces, network_of

    options = Options(samples=samples, seed=seed, time_limit=time_limit, progress=progress)
    network, feed = network_of(hypothesis)
    if site not in network.places:
        raise unknown_name("site", site, network.places)
    if not isinstance(dimensions, Mapping) or not dimensions:
        raise InputError('dimensions gives high nodes the sizes of their subspaces, such as {"left": 4}')
    high = hypothesis.high
    for name in dimensions:
        if name not in high.nodes or name == high.output:
            raise unknown_name("middle high node", name, [each for each in high.nodes if each != high.output])
        if name in hypothesis.low and name != site:
            raise InputError(f"the low circuit has a node {name!r} already")
    sizes = {
        name: whole_number(dimensions[name], f"the size for {name!r}", least=1)
        for name in high.in_order(dimensions)
    }
    fitting, scoring = _split(hypothesis, held_out, options.seed)
    schedule = Schedule(steps, cases, learning_rate, loss, options)
    parts, losses = learned_subspaces(fitting, site, sizes, schedule)
    network = network.split(site, parts)
    alignment: dict[Any, Any] = dict.fromkeys(high.names)
    alignment |= {name: list(group) for name, group in hypothesis.alignment.items() if site not in group}
    found = Hypothesis(
        circuit_of(network, feed),
        high,
        alignment | {name: [name] for name in sizes},
        inputs=decoded(scoring.low, scoring.columns),
        weights=scoring.counts,
        tau={name: tau for name, tau in hypothesis.tau.items() if alignment[name] and name not in sizes},
    )
    sites = {name: place.site for name, place in network.places.items()}
    return Training(found, _score(found, list(sizes), options), sites, losses)


def train_interchanges(
    hypothesis: Hypothesis,
    *,
    held_out: Any = 0.2,
    steps: int = 1000,
    cases: int = 128,
    learning_rate: float = 0.003,
    loss: Callable[[Any, Any], Any] | None = None,
    samples: int = 5000,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress = silent,
) -> Training:
    """Interchange intervention training: change a network's weights, in place, so that a hypothesis holds.

    Each aligned middle node is patched with probability 1/2, from its own source, and the output is pulled
    towards the high circuit's. Cases with no patch teach the task itself. Gradients flow through the sources
    too. Dropout is off and running statistics stay fixed, as they are when the hypothesis is tested.

    Parameters
    ----------
    hypothesis
        Its low circuit is from `from_torch`. The parameters that require a gradient are trained.
    held_out, steps, cases, learning_rate, loss, samples, seed, time_limit, progress
        As for `find_subspaces`.

    Returns
    -------
    Training

    Raises
    ------
    InputError
        If no middle node is aligned, or no parameter requires a gradient.
    UndecidedError
        Past `time_limit`. The steps made until then stay in the weights.

    References
    ----------
    Geiger and others, "Inducing causal structure for interpretable neural networks" (2022).
    """
    require_torch()
    from factored.neural.engine.training import Schedule, network_of, trained_weights

    options = Options(samples=samples, seed=seed, time_limit=time_limit, progress=progress)
    network, _ = network_of(hypothesis)
    if not hypothesis.middle:
        raise InputError("no middle node of the high circuit is aligned with a site")
    fitting, scoring = _split(hypothesis, held_out, options.seed)
    losses = trained_weights(fitting, Schedule(steps, cases, learning_rate, loss, options))
    sites = {name: place.site for name, place in network.places.items()}
    return Training(scoring, _score(scoring, hypothesis.middle, options), sites, losses)


def _split(hypothesis: Hypothesis, held_out: Any, seed: int) -> tuple[Hypothesis, Hypothesis]:
    """Return the hypothesis on the inputs to learn from, and on those to score on. Copies go to one side."""
    if not isinstance(held_out, Real):
        return hypothesis, hypothesis.with_inputs(held_out)
    used = np.flatnonzero(hypothesis.counts)
    labels = row_labels((column[used] for column in hypothesis.columns.values()), len(used))
    distinct = block_count(labels)
    count = round(distinct * float(held_out)) if 0 < float(held_out) < 1 else 0
    if min(count, distinct - count) < 2:
        raise InputError(
            f"held_out={held_out!r} must leave 2 or more of the {distinct:,} inputs on each side"
        )
    is_held = np.random.default_rng(seed).permutation(distinct)[labels] < count
    values, counts = decoded(hypothesis.low, hypothesis.columns), hypothesis.counts

    def on(rows: Any) -> Hypothesis:
        return hypothesis.with_inputs(
            {name: each[rows] for name, each in values.items()}, [counts[i] for i in rows]
        )

    return on(used[~is_held]), on(used[is_held])


def _score(hypothesis: Hypothesis, names: Sequence[Any], options: Options) -> Report:
    is_small = hypothesis.size * (hypothesis.size + 1) ** len(names) <= options.sample_size
    keywords = options.keywords()
    keywords["samples"] = None if is_small else options.samples
    return interchange(hypothesis, patch=names, size=range(1, len(names) + 1), **keywords)
