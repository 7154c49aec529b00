"""Learned subspaces and trained networks, judged on inputs that they have not seen."""

import numpy as np
import pytest
import torch
from torch import nn

from factored import Circuit
from factored.abstraction import Hypothesis, coarsest_abstraction, coarsest_screen, interchange, scrub
from factored.base.errors import InputError, UndecidedError
from factored.gallery.hypotheses import hierarchical_equality
from factored.neural import Site, find_subspaces, from_torch, next_token, train_interchanges
from tests.neural import naive

TURN = torch.linalg.qr(torch.randn(6, 6, generator=torch.Generator().manual_seed(0))).Q
POINTS = torch.randn(400, 6, generator=torch.Generator().manual_seed(1))
SIGNS = Circuit(
    {"x": None}, {"a": lambda x: x[0] > 0, "b": lambda x: x[1] > 0, "out": lambda a, b: 2 * a + b}
)


class Turned(nn.Module):
    """Holds its input in a turned frame, and tells the signs of the first two entries."""

    def __init__(self):
        super().__init__()
        self.hidden, self.last = nn.Linear(6, 6, bias=False), nn.Linear(6, 4, bias=False)
        self.hidden.weight.data = TURN.T.clone()
        self.last.weight.data = 10 * torch.tensor([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]) @ TURN[:2]

    def forward(self, x):
        return self.last(self.hidden(x))


def claim(model=None, high=SIGNS, inputs=POINTS):
    low = from_torch(model or Turned(), {"h": Site("hidden")}, output=lambda y: y.argmax(-1))
    return Hypothesis(low, high, inputs=inputs)


def test_the_search_finds_planted_directions_and_leaves_the_model_alone():
    model = Turned()
    found = find_subspaces(claim(model), "h", {"b": 1, "a": 1}, steps=150, samples=1000)
    for name, direction in zip("ab", TURN.numpy(), strict=False):
        assert abs(found.sites[name].subspace[0] @ direction) > 0.999
    assert (found.accuracy > 0.98, found.hypothesis.size, found.hypothesis.middle) == (True, 80, ["a", "b"])
    assert found.accuracy == interchange(found.hypothesis, patch="middle", size=[1, 2], samples=1000).accuracy
    assert [(each.grad, each.requires_grad) for each in model.parameters()] == [(None, True)] * 2
    assert torch.equal(model.hidden.weight, TURN.T)
    assert "80 held-out inputs" in str(found)


def test_the_seed_decides_and_copies_of_an_input_are_held_out_together():
    h = claim(inputs=torch.cat([POINTS[:20]] * 3))
    first, again, other = (find_subspaces(h, "h", {"a": 2}, steps=3, seed=seed) for seed in (0, 0, 1))
    assert first.losses == again.losses != other.losses
    assert (first.hypothesis.size, len(np.unique(first.hypothesis.columns["x"], axis=0))) == (12, 4)
    assert find_subspaces(h, "h", {"a": 2}, steps=1, held_out=POINTS[-7:]).hypothesis.size == 7


def test_a_variable_that_is_not_there_scores_at_chance():
    high = Circuit({"x": None}, {"a": lambda x: x[2] * x[3] > 0, "out": lambda a, x: 2 * a + (x[1] > 0)})
    assert find_subspaces(claim(high=high), "h", {"a": 2}, steps=60, samples=1000).accuracy < 0.65


def test_a_search_in_a_language_model_follows_the_gradient_through_the_shortcuts():
    model, rows = naive.language_model("llama"), naive.prompts([4, 5] * 10)
    high = Circuit({"x": None}, {"last": lambda x: x[-1], "out": lambda last: last})
    site = {"h": Site("model.layers.1", position=-1)}
    h = Hypothesis(from_torch(model, site, output=next_token), high, inputs=naive.tokenized(rows))
    fast = find_subspaces(h, "h", {"last": 4}, steps=5, cases=8)
    network = h.low.nodes["out"].function.network
    assert network.shortcuts == {(0, True): True}
    network.shortcuts |= {(0, True): False, (0, False): False}
    plain = find_subspaces(h, "h", {"last": 4}, steps=5, cases=8)
    np.testing.assert_allclose(fast.sites["last"].subspace, plain.sites["last"].subspace, atol=1e-3)
    assert (
        len(
            train_interchanges(
                Hypothesis(
                    from_torch(naive.language_model.__wrapped__("llama"), site, output=next_token),
                    high,
                    {"last": "h"},
                    inputs=naive.tokenized(rows),
                ),
                steps=2,
                cases=4,
            ).losses
        )
        == 2
    )


def test_training_puts_each_variable_where_the_hypothesis_says():
    model = Turned()
    sites = {"a": Site("hidden", units=[0, 1]), "b": Site("hidden", units=[2])}
    h = Hypothesis(from_torch(model, sites, output=lambda y: y.argmax(-1)), SIGNS, inputs=POINTS)
    assert interchange(h, patch="middle", samples=1000).patched_accuracy < 0.8
    assert train_interchanges(h, steps=200, learning_rate=0.05, samples=1000).accuracy > 0.9
    assert (model.training, model.last.weight.grad) == (True, None)


def test_the_equality_variable_of_a_trained_network():
    class Towers(nn.Module):
        def __init__(self):
            super().__init__()
            self.left, self.right = (
                nn.Sequential(nn.Linear(6, 16), nn.ReLU(), nn.Linear(16, 2)) for _ in "lr"
            )

        def forward(self, x):
            return (self.left(x[:, :6]) * self.right(x[:, 6:])).sum(-1)

    torch.manual_seed(0)
    high = hierarchical_equality(3).high
    low = from_torch(
        Towers(),
        {"left": Site("left"), "right": Site("right")},
        output=lambda y: y > 0,
        inputs=high.inputs,
        encode=lambda *objects: np.hstack([np.eye(3)[each] for each in objects]),
    )
    h = Hypothesis(low, high)
    assert train_interchanges(h, steps=150, learning_rate=0.03, samples=500).accuracy == 1
    assert (low.history("left"), len(low.partition("left"))) == ({"w", "x"}, 9)
    assert coarsest_screen(low, "left", "out") == high.partition("left")
    assert coarsest_abstraction(low).high.domain("right") == (0, 1)
    assert scrub(h, measure="samplewise", samples=300).passed


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: find_subspaces(claim(), "hidden", {"a": 1}), "unknown site"),
        (lambda: find_subspaces(claim(), "h", {"out": 1}), "unknown middle high node"),
        (lambda: find_subspaces(claim(), "h", {"a": 4, "b": 3}), "7 directions do not fit"),
        (lambda: find_subspaces(claim(), "h", {"a": 1}, held_out=0), "must leave 2 or more"),
        (lambda: find_subspaces(claim(), "h", {"a": 1}, learning_rate=0), "above 0"),
        (lambda: find_subspaces(claim(), "h", {"a": 1}, loss=lambda y, target: 1), "loss must give"),
        (
            lambda: find_subspaces(
                claim(high=SIGNS.extended({"z": lambda out: -out}, output="z")), "h", {"a": 1}
            ),
            "give loss=",
        ),
        (lambda: find_subspaces(hierarchical_equality(), "left", {"left": 1}), "from_torch"),
        (lambda: train_interchanges(claim()), "no middle node"),
        (
            lambda: train_interchanges(claim(Turned().requires_grad_(False)).with_alignment({"a": "h"})),
            "no parameter",
        ),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_the_time_limit():
    with pytest.raises(UndecidedError):
        find_subspaces(claim(), "h", {"a": 1}, steps=10**9, time_limit=0.05)
