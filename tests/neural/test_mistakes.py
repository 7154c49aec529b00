"""Bad sites and inputs are named, and the model is left as it was."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from factored.abstraction import Hypothesis, interchange
from factored.base import extras
from factored.base.errors import InputError, UndecidedError
from factored.neural import Site, from_torch, logit_difference, next_token
from tests.neural import naive

X, TEXT = torch.ones(2, 6), naive.tokenized(naive.prompts([3, 4]))


def run(sites, x=X, **options):
    return from_torch(naive.mlp(), dict(zip("ab", sites, strict=False)), **options).evaluate_batch({"x": x})


def read(site, x=TEXT, output=next_token):
    return from_torch(naive.language_model("gpt2"), {"a": site}, output=output).evaluate_batch(x)


def itself(model, sites, inputs, **options):
    low = from_torch(model, sites, **options)
    return Hypothesis(low, low, inputs=inputs)


class Tangled(nn.Module):
    """Its modules run in another order than they are defined in, and tracing cannot follow it."""

    def __init__(self):
        super().__init__()
        self.second, self.first, self.twice, self.never = (nn.Identity() for _ in range(4))

    def forward(self, x):
        return self.twice(self.twice(self.second(self.first(x)))) if x.sum() > 0 else x


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: from_torch(print, {}), "expected a torch module"),
        (lambda: run(["0"]), "site 'a': expected a Site"),
        (lambda: read(Site("transformer.h.1.atn")), "did you mean 'transformer.h.1.attn'"),
        (lambda: from_torch(naive.mlp(), {"out": Site("0")}), "cannot be called 'out'"),
        (lambda: run([Site("0", units=[8])]), "site 'a': there is no unit 8 among 8"),
        (lambda: run([Site("0", units=[0.5])]), "units is an index"),
        (lambda: run([Site("0", position=0)]), "with no positions"),
        (lambda: run([Site("0", head=0)]), "has no heads"),
        (lambda: read(Site("transformer.h.0.mlp.c_proj", head=0)), "has no heads"),
        (lambda: read(Site("transformer.h.0.attn", head=4)), "no head 4 among 4"),
        (lambda: read(Site("transformer.h.0", position=3)), "no position 3 among 3"),
        (
            lambda: read(Site("transformer.h.0", position="subject")),
            "unknown column of the prompts: 'subject'",
        ),
        (lambda: read(Site("transformer.h.0"), output=None), "take one position"),
        (lambda: read(Site("transformer.h.0"), output=logit_difference(1, 99)), "outside the vocabulary"),
        (lambda: read(Site("transformer.h.0"), {"input_ids": [1, 2]}), "a list of texts"),
        (lambda: read(Site("transformer.h.0"), {**TEXT, "right": [1]}), "one entry for each of the 2"),
        (lambda: read(Site("transformer.h.0"), {"x": ["Hello"]}), "numbers or a tokenizer's output"),
        (
            lambda: interchange(
                itself(naive.language_model("gpt2"), {"a": Site("transformer.h.0")}, TEXT, output=next_token)
            ),
            "need position=",
        ),
        (lambda: run([Site("0", subspace=np.eye(8)[:, :2])]), "transpose"),
        (lambda: run([Site("0", subspace=np.eye(3))]), "3 columns, for 8 units"),
        (lambda: run([Site("0"), Site("0", units=[1])]), "overlaps"),
        (lambda: run([Site("0", units=[0]), Site("0", subspace=np.ones((1, 8)))]), "overlaps"),
        (lambda: run([], x=torch.ones(2, 5)), "the model: the function failed"),
        (lambda: run([], output=torch.sum), "one row for each case"),
        (lambda: run([], batch_size=0), "batch_size must be 1 or more"),
        (lambda: run([], inputs=X), "data go to Hypothesis"),
        (lambda: from_torch(Tangled(), {"a": Site("twice")}).evaluate({"x": X[0]}), "more than once"),
        (lambda: from_torch(Tangled(), {"a": Site("never")}).evaluate({"x": X[0]}), "never called"),
        (
            lambda: from_torch(Tangled(), {"a": Site("first"), "b": Site("second")}).evaluate({"x": X[0]}),
            "example=",
        ),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_an_example_gives_the_order():
    low = from_torch(Tangled(), {"b": Site("second"), "a": Site("first")}, example=X)
    assert low.evaluate({"x": X[0]}, do={"a": 2 * X[0]})["b"].tolist() == [2] * 6


def state(model):
    hooks = [
        (m.training, len(m._forward_hooks), len(m._forward_pre_hooks), sorted(vars(m)))
        for m in model.modules()
    ]
    return hooks, [(each.grad, each.requires_grad, each.tolist()) for each in model.parameters()]


@pytest.mark.parametrize("error", [None, ZeroDivisionError, KeyboardInterrupt])
@pytest.mark.parametrize("good_calls", [0, 1, 2])
def test_no_hook_or_mode_is_left_behind(error, good_calls):
    model, calls, inputs = naive.residual().train(), [], torch.eye(6)
    model.blocks[1].eval()

    def fail(module, args):
        calls.append(None)
        if error and len(calls) > good_calls:
            raise error

    model.head.register_forward_pre_hook(fail)
    before = state(model)
    h = itself(model, {"h": Site("blocks.1")}, inputs)
    if error:
        with pytest.raises(KeyboardInterrupt if error is KeyboardInterrupt else InputError):
            interchange(h)
    else:
        assert interchange(h)
    assert (state(model), torch.is_grad_enabled(), inputs.tolist()) == (before, True, torch.eye(6).tolist())


def test_a_circuit_follows_the_model_s_weights():
    model = naive.mlp()
    low = from_torch(model, {"h": Site("0")})
    before = low.evaluate({"x": X[0]})["out"]
    model[4].bias.data += 1
    assert low.evaluate({"x": X[0]})["out"] == pytest.approx(before + 1)


def test_time_limits_and_progress_reach_the_batches():
    h, seen = itself(naive.mlp(), {"h": Site("0")}, torch.eye(6), batch_size=2), []
    interchange(h, progress=lambda task, done, total: seen.append(task))
    assert seen.count("running the patches") > 10
    with pytest.raises(UndecidedError, match="time limit"):
        interchange(h, time_limit=0)


def test_a_missing_torch_is_named(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"pip install torch, or factored's extra \[neural\]"):
        from_torch(None, {})


def test_the_public_names_import_no_torch():
    code = "from factored.neural import *; from factored.draw import *; import sys; "
    code += "print('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
