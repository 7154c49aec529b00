"""Interchanges, a sweep and subspace search on real networks, against pyvene. It downloads GPT-2."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks._harness import RACE_HEADER, Table, race
from factored import Circuit
from factored.abstraction import Hypothesis, interchange
from factored.causal import batched
from factored.neural import Site, find_subspaces, from_torch, sweep

TOKENS, MIDDLE, PEER_BATCH = 16, 6, 32
WIDTH, HIDDEN, SIZE, STEPS, CASES = 4, 16, 4, 600, 128


def timed(job: Callable[[], object]):
    start = time.process_time()
    return job(), time.process_time() - start


def difference(y):
    logits = y.logits[:, -1]
    return logits[:, 1000] - logits[:, 2000]


def pyvene_outputs(model, layer, positions, bases, sources):
    """Return the outputs for each position and pair. pyvene, too, computes only the last logits."""
    import pyvene
    import torch

    patcher = pyvene.IntervenableModel({"layer": layer, "component": "block_output"}, model=model)
    outputs = []
    for position in positions:
        for base, source in zip(bases.split(PEER_BATCH), sources.split(PEER_BATCH), strict=True):
            base, source = ({"input_ids": each, "logits_to_keep": 1} for each in (base, source))
            with torch.no_grad():
                outputs.append(difference(patcher(base, [source], {"sources->base": position})[1]))
    return torch.cat(outputs).reshape(len(positions), -1).numpy()


def interchange_race(model, title, bases, sources):
    def ours():
        low = from_torch(model, {"h": Site(f"transformer.h.{MIDDLE}", position=-1)}, output=difference)
        high = Circuit({"x": None}, {"h": lambda x: 0.0, "out": lambda h: h})
        report = interchange(Hypothesis(low, high), pairs=(bases, sources), by_input=True)
        return [figures.expectation for figures in report.by_input.values()]

    found, our_time = timed(ours)
    expected, their_time = timed(lambda: pyvene_outputs(model, MIDDLE, [TOKENS - 1], bases, sources))
    np.testing.assert_allclose(found, expected[0], atol=2e-3)
    return race(title, our_time, "pyvene", their_time)


def sweep_race(model, bases, sources):
    layers, positions = range(model.config.n_layer), range(bases.shape[1])

    def site(layer, position):
        return Site(f"transformer.h.{layer}", position=position)

    axes = {"layer": layers, "position": positions}
    found, our_time = timed(lambda: sweep(model, site, axes, pairs=(bases, sources), output=difference))
    expected, their_time = timed(
        lambda: [pyvene_outputs(model, n, positions, bases, sources) for n in layers]
    )
    np.testing.assert_allclose(found.outputs, expected, atol=2e-3)
    title = f"Sweep of {len(layers)} layers and {len(positions)} positions, {len(bases)} pairs"
    return race(title, our_time, "pyvene", their_time)


def equality_inputs(count):
    import torch

    objects = torch.rand(count, 4, WIDTH) * 2 - 1
    for first in (0, 2):
        is_equal = torch.rand(count) < 0.5
        objects[is_equal, first + 1] = objects[is_equal, first]
    return objects.flatten(1)


def is_equal(x, pair):
    first = 2 * pair * WIDTH
    return x[:, first] == x[:, first + WIDTH]


def equality_network():
    """Train pyvene's own small network on hierarchical equality, with no interventions."""
    import torch
    from pyvene.models.mlp.modelings_mlp import MLPConfig, MLPForClassification

    model = MLPForClassification(MLPConfig(h_dim=HIDDEN, n_layer=3, activation_function="relu", pdrop=0.0))
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.reset_parameters()
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for x in equality_inputs(512 * 4000).split(512):
        optimiser.zero_grad()
        equality_loss(model(inputs_embeds=x), x, x).backward()
        optimiser.step()
    return model.requires_grad_(False).eval()


def equality_loss(y, left, right):
    from torch.nn.functional import cross_entropy

    return cross_entropy(y[0], (is_equal(left, 0) == is_equal(right, 1)).long())


def pyvene_subspaces(model, inputs, seed, learning_rate=0.05):
    """Return the directions that pyvene's rotation learns, with the same cases, steps and falling rate."""
    import pyvene
    import torch

    torch.manual_seed(seed)
    parts = [[0, SIZE], [SIZE, 2 * SIZE]]
    site = {"layer": 0, "component": "block_output", "subspace_partition": parts, "intervention_link_key": 0}
    config = pyvene.IntervenableConfig([site, dict(site)], intervention_types=pyvene.RotatedSpaceIntervention)
    patcher = pyvene.IntervenableModel(config, model, use_fast=True)
    rotation = next(iter(patcher.interventions.values()))
    optimiser = torch.optim.Adam(rotation.parameters(), learning_rate)
    places, subspaces = [[[0]] * CASES] * 2, [[[0]] * CASES, [[1]] * CASES]
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - step / STEPS)
        base, *sources = (inputs[torch.randint(len(inputs), (CASES,))] for _ in range(3))
        spared = torch.randint(3, (CASES, 1))
        sources = [torch.where(spared == pair, base, source) for pair, source in enumerate(sources)]
        first, *others = ({"inputs_embeds": x[:, None]} for x in (base, *sources))
        y = patcher(first, others, {"sources->base": (places, places)}, subspaces=subspaces)[1]
        optimiser.zero_grad()
        equality_loss(y, *sources).backward()
        optimiser.step()
    return rotation.rotate_layer.weight.detach().T[: 2 * SIZE].split(SIZE)


def search_race():
    import torch

    torch.manual_seed(0)
    model, inputs, held_out = equality_network(), equality_inputs(10_000), equality_inputs(2000)
    nodes = {
        name: batched(lambda x, pair=pair: is_equal(x, pair), domain=2) for pair, name in enumerate("lr")
    }
    high = Circuit({"x": None}, nodes | {"out": lambda l, r: int(l == r)})  # noqa: E741

    network = torch.nn.Sequential(*model.mlp.h, model.score)

    def claim(sites, data):
        return Hypothesis(from_torch(network, sites, output=lambda y: y.argmax(-1)), high, inputs=data)

    def ours(seed):
        sizes, h = {"l": SIZE, "r": SIZE}, claim({"h": Site("0")}, inputs)
        return find_subspaces(h, "h", sizes, held_out=held_out, steps=STEPS, cases=CASES, seed=seed).sites

    def theirs(seed):
        return {
            n: Site("0", subspace=rows)
            for n, rows in zip("lr", pyvene_subspaces(model, inputs, seed), strict=True)
        }

    accuracies, times = [], []
    for search in (ours, theirs):
        found, seconds = zip(*(timed(lambda s=seed, f=search: f(s)) for seed in range(5)), strict=True)
        reports = [
            interchange(claim(sites, held_out), patch="middle", size=[1, 2], samples=20_000)
            for sites in found
        ]
        accuracies.append(
            " ".join(f"{report.accuracy:.3f}" for report in sorted(reports, key=lambda r: r.accuracy))
        )
        times.append(float(np.median(seconds)))
    return (*race("Two subspaces of 4 in 16 units", times[0], "pyvene", times[1]), *accuracies)


def run() -> Iterator[Table]:
    import pyvene  # noqa: F401  (so that importing it is not timed)
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_num_threads(1)
    model = AutoModelForCausalLM.from_pretrained("openai-community/gpt2").eval()
    prompts = torch.randint(model.config.vocab_size, (64, TOKENS), generator=torch.Generator().manual_seed(0))
    model(prompts[:1])  # So that neither side pays for reading the weights from disk.
    bases, sources = prompts[:16].repeat_interleave(16, dim=0), prompts[:16].repeat(16, 1)
    yield Table(
        "Interventions on GPT-2",
        f"GPT-2 small in float32 on one thread, with prompts of {TOKENS} random tokens (10 in the sweep). "
        f"The interchanges patch the output of layer {MIDDLE} at the last position. Ours is a whole call, "
        "with its report and counterexample. Both sides compute logits at the last position only, and every "
        "output is checked to be the same. Our gain comes from running each prompt once, so it is small "
        "where no prompt is used twice.",
        RACE_HEADER,
        [
            interchange_race(model, "All 256 pairs of 16 prompts", bases, sources),
            interchange_race(model, "32 pairs, no prompt used twice", prompts[:32], prompts[32:]),
            sweep_race(model, prompts[:4, :10], prompts[4:8, :10]),
        ],
    )
    yield Table(
        "Subspace search",
        "Distributed alignment search for both equalities, in the first hidden layer of a network trained on "
        f"hierarchical equality. Each side takes {STEPS} steps of {CASES} interchanges with the same falling "
        "rate, from five seeds. Times are medians, and ours includes its held-out score. The accuracies are "
        "on the same 20,000 interchanges of held-out inputs.",
        (*RACE_HEADER, "Our accuracies", "Peer's accuracies"),
        [search_race()],
    )
