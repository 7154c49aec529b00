"""A model's circuit gives what plain hooks give."""

import itertools
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import torch
from numpy import s_
from torch import nn

from factored import Circuit
from factored.abstraction import Hypothesis, Outcome, compare, interchange, scrub, split_edge, split_node
from factored.causal import batched
from factored.neural import Site, from_torch, logit_difference, next_token
from factored.neural.engine import runs
from tests.neural import naive

VECTORS = torch.randn(6, 6, generator=torch.Generator().manual_seed(1))
RAGGED, EVEN = naive.prompts([5, 3, 5, 4, 3, 5]), naive.prompts([5] * 6)
GPT2, LLAMA, BERT = "transformer.h", "model.layers", "bert.encoder.layer"


def last_logits(y):
    return y.logits[:, -1]


def paired_outputs(low, inputs, patch):
    """Return the outputs on all pairs of inputs, as the methods compute them."""
    seen = []
    high = Circuit({"x": None}, {"out": batched(lambda x: np.arange(len(x)))})
    pairs = inputs(np.repeat(np.arange(6), 6)), inputs(np.tile(np.arange(6), 6))
    spy = batched(lambda found, expected: seen.append(found) or np.zeros(len(found)))
    interchange(Hypothesis(low, high), pairs=pairs, patch=patch, distance=spy, by_input=True)
    return seen[0]


def assert_as_hooks(low, model, rows, parts, *, inputs, pick=lambda y: y, atol=1e-4):
    expected = [
        pick(naive.interchanged(model, b, s, parts)).float() for b, s in itertools.product(rows, repeat=2)
    ]
    assert np.ptp(np.reshape(expected, (6, 6, -1)), axis=1).max() > 2 * atol
    found = paired_outputs(low, lambda chosen: inputs([rows[i] for i in chosen]), list(low.nodes)[:-1])
    np.testing.assert_allclose(found, expected, atol=atol)


@pytest.mark.parametrize("batch_size", [None, 4])
@pytest.mark.parametrize(
    ("build", "sites", "parts"),
    [
        (naive.mlp, [Site("0", units=range(3))], [("0", s_[:3])]),
        (
            naive.mlp,
            [Site("3", units=[7, 1]), Site("1", units=slice(2, 6))],
            [("3", s_[[7, 1]]), ("1", s_[2:6])],
        ),
        (naive.residual, [Site("blocks.1")], [("blocks.1", s_[:])]),
        (naive.residual, [Site("head", units=0), Site("blocks.0.0")], [("head", 0), ("blocks.0.0", s_[:])]),
        (
            naive.residual,
            [Site("blocks.2", units=[0]), Site("blocks.2", units=[-1])],
            [("blocks.2", s_[[0, 5]])],
        ),
    ],
)
def test_vector_models(build, sites, parts, batch_size):
    model = build()
    low = from_torch(model, dict(enumerate(sites)), batch_size=batch_size)
    assert_as_hooks(low, model, VECTORS, parts, inputs=torch.stack)


@pytest.mark.parametrize(
    ("kind", "rows", "sites", "parts"),
    [
        ("gpt2", RAGGED, [Site(f"{GPT2}.1", position=-1)], [(f"{GPT2}.1", -1)]),
        (
            "gpt2",
            RAGGED,
            [Site(f"{GPT2}.1.attn", position=[1, 2], head=2)],
            [(f"{GPT2}.1.attn.c_proj<", s_[1:3, 8:12])],
        ),
        ("gpt2", EVEN, [Site(f"{GPT2}.0.attn.c_proj", head=[0, 1])], [(f"{GPT2}.0.attn.c_proj<", s_[:, :8])]),
        ("gpt2", EVEN, [Site("transformer.wte", position=2)], [("transformer.wte", 2)]),
        ("gpt2", EVEN, [Site("lm_head", position=-1, units=[3])], [("lm_head", s_[-1, 3])]),
        (
            "llama",
            RAGGED,
            [Site(f"{LLAMA}.1.mlp", position=-1), Site(f"{LLAMA}.1.input_layernorm", position=-2)],
            [(f"{LLAMA}.1.mlp", -1), (f"{LLAMA}.1.input_layernorm", -2)],
        ),
        (
            "llama",
            RAGGED,
            [Site(f"{LLAMA}.2.self_attn", position=-1, head=3)],
            [(f"{LLAMA}.2.self_attn.o_proj<", s_[-1, 12:])],
        ),
        (
            "llama",
            EVEN,
            [Site(f"{LLAMA}.1.self_attn.k_proj", position=slice(2, None), head=1)],
            [(f"{LLAMA}.1.self_attn.k_proj", s_[2:, 4:])],
        ),
        (
            "bert",
            RAGGED,
            [Site(f"{BERT}.1.attention", position=1, head=0)],
            [(f"{BERT}.1.attention.self", s_[1, :4])],
        ),
    ],
)
def test_language_models_on_prompts_of_any_length(kind, rows, sites, parts):
    model = naive.language_model(kind)
    low = from_torch(model, dict(enumerate(sites)), output=last_logits)
    assert_as_hooks(
        low, model, rows, parts, inputs=lambda r: naive.tokenized(r, "left"), pick=lambda y: y[-1]
    )
    assert False not in low.nodes["out"].function.network.shortcuts.values()


@pytest.mark.parametrize(("kind", "layer"), [("gpt2", f"{GPT2}.1"), ("llama", f"{LLAMA}.1")])
def test_only_later_layers_and_positions_are_run_and_any_output_is_still_right(kind, layer):
    model, tokens = naive.language_model(kind), []
    mlps = [module for name, module in model.named_modules() if name.endswith("mlp")]
    low = from_torch(model, {"h": Site(layer, position=3)}, output=lambda y: y.logits.log_softmax(-1))
    assert_as_hooks(low, model, EVEN, [(layer, 3)], inputs=torch.stack, pick=lambda y: y.log_softmax(-1))
    with pytest.MonkeyPatch.context() as patch:
        for mlp in mlps:
            patch.setitem(vars(mlp), "forward", lambda h, f=mlp.forward: tokens.append(h.shape[:2]) or f(h))
        paired_outputs(low, lambda rows: torch.stack(EVEN)[rows], ["h"])
    assert tokens == [(6, 5)] * 3 + [(30, 2)]


def test_bfloat16():
    model = naive.language_model("gpt2", torch.bfloat16)
    low = from_torch(model, {"h": Site(f"{GPT2}.1", position=-1)}, output=last_logits)
    assert_as_hooks(
        low, model, RAGGED, [(f"{GPT2}.1", -1)], inputs=naive.tokenized, pick=lambda y: y[-1], atol=0.1
    )
    for output in (last_logits, next_token):
        same = [
            from_torch(model, {"h": Site(f"{GPT2}.1", position=-1)}, output=output, batch_size=n)
            for n in (2, 9)
        ]
        assert interchange(Hypothesis(*same, inputs=naive.tokenized(RAGGED))).passed


def test_a_position_for_each_input_and_the_logit_difference():
    model, places, right = naive.language_model("gpt2"), [1, 2, 4, 0, 1, 3], [1, 2, 3, 4, 5, 6]
    inputs = {**naive.tokenized(RAGGED), "place": places, "right": torch.tensor(right)}
    sources = {
        name: column.flip(0) if torch.is_tensor(column) else column[::-1] for name, column in inputs.items()
    }
    expected = []
    for i, base in enumerate(RAGGED):
        edit = naive.put(
            f"{GPT2}.0", places[i], naive.value(model, RAGGED[5 - i], f"{GPT2}.0"), places[5 - i]
        )
        logits = naive.run(model, base, [edit])[-1]
        expected.append(float(logits[right[i]] - logits[7]))
    output = logit_difference("right", 7)
    for position in ("place", lambda x: x["place"] - len(x)):
        low = from_torch(model, {"h": Site(f"{GPT2}.0", position=position)}, output=output)
        unpatched = Hypothesis(low, from_torch(model, {}, output=output))
        report = interchange(unpatched, pairs=(inputs, sources), patch=["h"], by_input=True)
        assert [each.expectation for each in report.by_input.values()] == pytest.approx(expected, abs=1e-4)
        assert report.counterexample.replay()


def test_a_subspace_is_patched_as_split_node_does():
    model, directions = naive.mlp(), np.array([[1, 1, 0, 0, 0, 0, 0, 2], [0, 1, 0, 0, 3, 0, 0, 0]])
    direct = from_torch(model, {"part": Site("2", subspace=directions)})
    split = split_node(from_torch(model, {"h": Site("2")}), "h", {"part": directions})
    found, expected = (paired_outputs(low, VECTORS.__getitem__, ["part"]) for low in (direct, split))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    h, onto = [naive.value(model, x, "2") for x in VECTORS[:2]], np.linalg.pinv(directions) @ directions
    moved = h[0] + (h[1] - h[0]) @ torch.tensor(onto).float()
    np.testing.assert_allclose(found[1], naive.run(model, VECTORS[0], [("2", lambda _: moved)]), atol=1e-5)


def test_channels_and_the_heads_of_torch_s_own_attention():
    torch.manual_seed(0)
    images, net = torch.randn(6, 1, 4, 4), nn.Sequential(nn.Conv2d(1, 3, 2), nn.BatchNorm2d(3), nn.Flatten())
    low = from_torch(net, {"h": Site("0", units=[1], axis=1)})
    assert_as_hooks(low, net, images, [("0", 1)], inputs=lambda rows: {"pixel_values": torch.stack(rows)})

    class Attending(nn.Module):
        def __init__(self, batch_first):
            super().__init__()
            self.attention = nn.MultiheadAttention(4, 2, batch_first=batch_first)

        def forward(self, x):
            x = x if self.attention.batch_first else x.transpose(0, 1)
            y = self.attention(x, x, x)[0]
            return y if self.attention.batch_first else y.transpose(0, 1)

    x = torch.randn(3, 3, 4)
    for model in map(Attending, (True, False)):
        run = from_torch(model, {"h": Site("attention", head=1, position=2)}).evaluate_batch({"x": x})
        before_projection = torch.linalg.solve(model.attention.out_proj.weight, model(x)[:, 2].T).T
        np.testing.assert_allclose(run["h"], before_projection[:, 2:].detach(), atol=1e-4)
        np.testing.assert_allclose(run["out"], model(x).detach(), atol=1e-5)


def test_a_later_site_follows_an_earlier_patch_in_every_way_of_running():
    model = naive.residual()
    low = from_torch(model, {"late": Site("blocks.2"), "early": Site("blocks.0")})
    assert (low.names, low.parents("late")) == (("x", "early", "late", "out"), ("x", "early"))
    edit = [("blocks.0", lambda _: VECTORS[5])]
    late, out = naive.value(model, VECTORS[0], "blocks.2", edit), naive.run(model, VECTORS[0], edit)
    one = low.evaluate({"x": VECTORS[0]}, do={"early": VECTORS[5]})
    many = low.evaluate_batch({"x": VECTORS}, do={"early": VECTORS.flip(0)})
    for found in (
        (one["late"], one["out"]),
        (many["late"][0], many["out"][0]),
        (low.apply("late", one), low.apply("out", one)),
    ):
        np.testing.assert_allclose(np.concatenate(found), torch.cat([late, out]), atol=1e-5)


def test_a_path_is_patched_with_the_other_heads_frozen():
    model, names = naive.language_model("gpt2"), [f"{GPT2}.{layer}.attn" for layer in range(3)]
    low = from_torch(
        model, {i: Site(name, head=range(4)) for i, name in enumerate(names)}, output=last_logits
    )
    found = paired_outputs(split_edge(low, 0, "out"), lambda rows: torch.stack(EVEN)[rows], ["0->out"])
    taps = [f"{name}.c_proj<" for name in names]
    edits = [naive.put(tap, s_[:], naive.value(model, EVEN[int(tap == taps[0])], tap)) for tap in taps]
    np.testing.assert_allclose(found[1], naive.run(model, EVEN[0], edits)[-1], atol=1e-4)


def test_scrubbing_walks_the_tree_through_skip_connections():
    model, rows = naive.residual(), VECTORS[:4]
    low = from_torch(model, {"a": Site("blocks.0"), "b": Site("blocks.2")}, output=lambda y: y[:, 0])
    high = Circuit({"x": None}, {"a": lambda x: x[0] > 0, "b": lambda a: a, "out": lambda b: b})
    pool = [[j for j in range(4) if (rows[j, 0] > 0) == (rows[i, 0] > 0)] for i in range(4)]
    a, mean = [naive.value(model, x, "blocks.0") for x in rows], 0
    for base, beside_b, beside_out in itertools.product(range(4), repeat=3):
        for source in pool[base]:
            b = naive.value(model, rows[beside_b], "blocks.2", [naive.put("blocks.0", s_[:], a[source])])
            # The input of a comes from the pool of its own value, which is itself.
            mean += (
                float(naive.run(model, rows[beside_out], [naive.put("blocks.2", s_[:], b)])[0])
                / 64
                / len(pool[base])
            )
    report = scrub(Hypothesis(low, high, inputs=rows), measure="samplewise")
    assert report.expectation == pytest.approx(mean, abs=1e-5)
    assert report.counterexample.replay()


def test_all_four_methods_accept_a_network_that_has_the_high_structure():
    class Signs(nn.Module):
        def __init__(self):
            super().__init__()
            self.signs = nn.Hardtanh()

        def forward(self, x):
            return self.signs(1000 * x)[:, :2].prod(-1)

    low = from_torch(
        Signs(), {"a": Site("signs", units=0), "b": Site("signs", units=1)}, output=lambda y: y > 0
    )
    high = Circuit(
        {"x": None}, {"a": lambda x: x[0] > 0, "b": lambda x: x[1] > 0, "out": lambda a, b: a == b}
    )
    h = Hypothesis(low, high, inputs=torch.cat([VECTORS, -VECTORS])[:8])
    reports = compare(h, variants=True)
    undecided = {name for name, report in reports.items() if report.outcome is not Outcome.ACCEPTED}
    assert undecided == {"causal abstraction", "local consistency, full"}
    assert interchange(h.with_alignment({"a": "b", "b": "a"}), patch=["a"], size=1).accuracy < Fraction(1)


class Stashing(nn.Module):
    """The first layer hands the last one a tensor, beside the outputs."""

    def __init__(self, by_attribute):
        super().__init__()
        self.by_attribute, self.layers = by_attribute, nn.ModuleList(self.Layer() for _ in range(3))

    class Layer(nn.Linear):
        def __init__(self):
            super().__init__(6, 6)

        def forward(self, x, stash):
            self.seen = x
            stash.append(x)
            return super().forward(x)

    def forward(self, x):
        stash = []
        for layer in self.layers:
            x = layer(x, stash)
        return x + (self.layers[0].seen if self.by_attribute else stash[0])


@pytest.mark.parametrize("by_attribute", [False, True])
@pytest.mark.parametrize("batch_size", [None, 1, 5])
def test_layers_with_side_effects_are_not_skipped(by_attribute, batch_size):
    model = Stashing(by_attribute)
    low = from_torch(model, {"h": Site("layers.1", units=[0, 1])}, batch_size=batch_size)
    assert_as_hooks(low, model, VECTORS, [("layers.1", s_[:2])], inputs=torch.stack)


def test_a_hook_of_the_user_s_own_still_acts_once_and_at_its_position():
    model = naive.language_model("llama")
    steering = torch.zeros(5, 16).index_fill(0, torch.tensor([4]), 1.0)
    with model.model.layers[2].mlp.register_forward_hook(lambda _, args, out: out + steering[: out.shape[1]]):
        low = from_torch(model, {"h": Site(f"{LLAMA}.1", position=3)}, output=last_logits)
        assert_as_hooks(low, model, EVEN, [(f"{LLAMA}.1", 3)], inputs=torch.stack, pick=lambda y: y[-1])


def test_an_output_may_read_the_states_of_earlier_layers():
    model = naive.language_model.__wrapped__("gpt2")
    model.config.output_hidden_states = True
    low = from_torch(model, {"h": Site(f"{GPT2}.1", position=3)}, output=lambda y: y.hidden_states[1])
    found = paired_outputs(low, lambda rows: torch.stack(EVEN)[rows], ["h"])
    np.testing.assert_allclose(found[1], naive.value(model, EVEN[0], f"{GPT2}.0"), atol=1e-5)


def test_dropped_checkpoints_change_nothing(monkeypatch):
    monkeypatch.setattr(runs, "CHECKPOINT_BYTES", 0)
    model = naive.language_model("gpt2")
    low = from_torch(model, {"h": Site(f"{GPT2}.1", position=2)}, output=last_logits, batch_size=2)
    assert_as_hooks(low, model, RAGGED, [(f"{GPT2}.1", 2)], inputs=naive.tokenized, pick=lambda y: y[-1])


def test_batch_size_bounds_the_memory():
    torch.manual_seed(0)
    model, rows = nn.Sequential(nn.Linear(1000, 1000), nn.Linear(1000, 2)), []
    model[1].register_forward_pre_hook(lambda _, args: rows.append(len(args[0])))
    low = from_torch(model, {"h": Site("0", units=range(500))}, output=lambda y: y.argmax(-1), batch_size=200)
    high = Circuit({"x": None}, {"h": lambda x: x[0] > 0, "out": lambda h, x: int(h)})
    h = Hypothesis(low, high, inputs=torch.randn(100, 1000))
    tracemalloc.start()
    report = interchange(h, patch=["h"], size=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    one_row_for_each_case = 100 * 100 * 1000 * 4
    assert report.basis == "exact"
    assert max(rows) <= 200
    assert peak < one_row_for_each_case / 3
