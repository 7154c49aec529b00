"""Each cell of a sweep is one interchange."""

import itertools
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from numpy import s_

from factored import Circuit, draw
from factored.abstraction import Hypothesis, interchange, split_edge
from factored.base.errors import InputError, LimitError
from factored.neural import Site, from_torch, logit_difference, next_token, sweep
from tests.neural import naive

BASES, SOURCES = naive.prompts([4, 5, 4, 5, 4]), naive.prompts([5, 5, 4, 4, 6], seed=1)
PAIRS, DIFFERENCE = (naive.tokenized(BASES), naive.tokenized(SOURCES)), logit_difference(1, 2)


def head(layer, head):
    return Site(f"transformer.h.{layer}.attn", head=head, position=-1)


@pytest.mark.parametrize("batch_size", [None, 1])
@pytest.mark.parametrize(("kind", "stack"), [("gpt2", "transformer.h"), ("llama", "model.layers")])
def test_layers_and_positions(kind, stack, batch_size):
    model, axes = naive.language_model(kind), {"layer": 3, "position": [0, -2, -1]}
    found = sweep(
        model,
        lambda layer, p: Site(f"{stack}.{layer}", position=p),
        axes,
        pairs=PAIRS,
        output=DIFFERENCE,
        batch_size=batch_size,
    )
    for layer, (column, position) in itertools.product(range(3), enumerate(axes["position"])):
        parts = [(f"{stack}.{layer}", position)]
        logits = np.array(
            [naive.interchanged(model, *pair, parts)[-1] for pair in zip(BASES, SOURCES, strict=True)]
        )
        np.testing.assert_allclose(found.outputs[layer, column], logits[:, 1] - logits[:, 2], atol=1e-4)
    np.testing.assert_allclose(found.scores, (found.outputs - found.expected).mean(-1), atol=1e-6)


def test_paths_to_the_output_are_those_of_split_edge():
    model, cells = naive.language_model("gpt2"), list(itertools.product(range(3), range(2)))
    found = sweep(model, head, {"layer": 3, "head": 2}, pairs=PAIRS, output=DIFFERENCE, to="out")
    low, high = (from_torch(model, sites, output=DIFFERENCE) for sites in ({c: head(*c) for c in cells}, {}))
    for cell in cells:
        report = interchange(
            Hypothesis(split_edge(low, cell, "out", name="path"), high), pairs=PAIRS, patch=["path"]
        )
        assert found.scores[cell] == pytest.approx(report.expectation - report.baseline, abs=1e-4)


def test_paths_to_another_site():
    model, queries = naive.language_model("gpt2"), "transformer.h.2.attn.c_attn"
    options = {"pairs": PAIRS, "output": DIFFERENCE, "to": Site(queries, head=1, position=-1)}
    found = sweep(model, lambda layer: head(layer, 0), {"layer": 3}, **options)
    taps = [f"transformer.h.{layer}.attn.c_proj<" for layer in range(2)]
    held = [
        naive.put(tap, s_[-1, :4], naive.value(model, x, tap))
        for tap, x in zip(taps, (SOURCES[0], BASES[0]), strict=True)
    ]
    received = naive.put(queries, s_[-1, 4:8], naive.value(model, BASES[0], queries, held))
    logits = naive.run(model, BASES[0], [received])[-1]
    assert found.outputs[0, 0] == pytest.approx(float(logits[1] - logits[2]), abs=1e-4)
    assert found.scores[0] != 0 == found.scores[2]


def test_accuracy_against_a_high_circuit_and_the_share_of_changed_labels():
    model, inputs = torch.nn.Sequential(torch.nn.Identity()), torch.tensor([[1.0, 1], [-1, 1], [1, -1]])
    high = Circuit({"x": None}, {"sign": lambda x: x[1] > 0, "out": lambda sign: sign})
    job = model, lambda unit: Site("0", units=unit), {"unit": 2}
    options = {"pairs": list(itertools.product(inputs, repeat=2)), "output": lambda y: y[:, 1] > 0}
    assert sweep(*job, **options, high=high, node="sign").scores == pytest.approx([5 / 9, 1])
    assert str(sweep(*job, **options)).split() == "unit share changed 1 0.444 0 0".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("axes", "options", "message"),
    [
        ({}, {}, "each axis its size"),
        ({"layer": 4, "head": 1}, {}, r"site \(3, 0\): unknown module"),
        ({"layer": 1}, {}, "site: the function failed"),
        ({"layer": 1, "head": 1}, {"to": "logits"}, 'to is "out"'),
        ({"layer": 1, "head": 1}, {"node": "a"}, "give both"),
        ({"layer": 1000, "head": 1000}, {}, "100,000 cells"),
    ],
)
def test_mistakes_are_named(axes, options, message):
    with pytest.raises(InputError, match=message):
        sweep(naive.language_model("gpt2"), head, axes, pairs=PAIRS, output=next_token, **options)


def test_a_heat_map_names_its_axes_and_its_strongest_cell():
    model = naive.language_model("gpt2")
    for output in (DIFFERENCE, next_token):
        found = sweep(model, head, {"layer": 3, "head": 4}, pairs=PAIRS, output=output)
        ((layer, number), score), *_ = found.strongest().items()
        assert abs(score) == np.abs(found.scores).max()
        texts = [text.get_text() for text in draw.heat_map(found).axes[0].texts]
        assert {"layer", "head", f"layer {layer}, head {number}: {score:.3g}"} <= set(texts)
    draw.heat_map(sweep(model, lambda n: head(0, n), {"head": 4}, pairs=PAIRS, output=DIFFERENCE))
    with pytest.raises(LimitError):
        draw.heat_map(sweep(model, lambda n: head(0, 0), {"copy": 251}, pairs=PAIRS, output=DIFFERENCE))


class WordTokenizer:
    """Stands in for GPT-2's, which would have to be downloaded."""

    def encode(self, text):
        return [sum(word.encode()) % naive.VOCABULARY for word in text.split()]

    def __call__(self, texts):
        return {"input_ids": list(map(self.encode, texts))}


def test_the_name_mover_example_finds_a_planted_head(monkeypatch, capsys, tmp_path):
    model = naive.language_model.__wrapped__("gpt2")
    for block in model.transformer.h:
        block.attn.c_proj.weight.data[:8] = 0
        block.attn.c_proj.weight.data[12:] = 0
    for block in model.transformer.h[:2]:
        block.attn.c_proj.weight.data[8:12] = 0
    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", lambda name: model)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", lambda name: WordTokenizer())
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "heads.svg")])
    found = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "name_movers.py"))["effects"]
    assert [cell for cell, change in found.strongest().items() if abs(change) > 1e-4] == [(2, 2)]
    assert "name movers:" in capsys.readouterr().out
    assert (tmp_path / "heads.svg").exists()
