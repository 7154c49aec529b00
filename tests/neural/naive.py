"""Small models, and interventions on them by plain hooks, one input at a time."""

from functools import cache

import torch
import transformers
from torch import nn

VOCABULARY = 23


class Residual(nn.Module):
    def __init__(self, width=6):
        super().__init__()
        self.head = nn.Linear(width, 3)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(inplace=True), nn.Dropout(0.5)) for _ in range(3)
        )

    def forward(self, x):
        for block in self.blocks:
            x = x + block(x)
        return self.head(x)


def mlp():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(6, 8), nn.ReLU(inplace=True), nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 3))


def residual():
    torch.manual_seed(0)
    return Residual()


@cache
def language_model(kind, dtype=torch.float32):
    torch.manual_seed(0)
    shared = {"vocab_size": VOCABULARY, "initializer_range": 0.3, "bos_token_id": 0, "eos_token_id": 0}
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 24}
    if kind == "gpt2":
        model = transformers.GPT2LMHeadModel(
            transformers.GPT2Config(n_embd=16, n_layer=3, n_head=4, **shared)
        )
    elif kind == "llama":
        model = transformers.LlamaForCausalLM(
            transformers.LlamaConfig(num_key_value_heads=2, **sizes, **shared)
        )
    else:
        model = transformers.BertForMaskedLM(transformers.BertConfig(**sizes, **shared))
    return model.to(dtype).eval()


def prompts(lengths, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randint(1, VOCABULARY, (length,), generator=generator) for length in lengths]


def tokenized(rows, side="right"):
    """Pad as a tokenizer does."""
    width = max(map(len, rows))

    def padded(row):
        blank = torch.zeros(width - len(row), dtype=torch.long)
        return torch.cat([row, blank] if side == "right" else [blank, row])

    masks = [padded(torch.ones_like(row)) for row in rows]
    return transformers.BatchEncoding(
        {"input_ids": torch.stack(list(map(padded, rows))), "attention_mask": torch.stack(masks)}
    )


def run(model, x, edits):
    """Return the output on one input. Each edit takes a module's tensor, without the batch, and returns it.

    A name that ends in "<" stands for the module's input.
    """

    def edited(edit, value):
        if isinstance(value, tuple):
            return edited(edit, value[0]), *value[1:]
        return edit(value[0].clone())[None]

    handles, was_training = [], model.training
    for name, edit in edits:
        module = model.get_submodule(name.rstrip("<"))
        if name.endswith("<"):
            handles.append(module.register_forward_pre_hook(lambda _, args, e=edit: edited(e, args)))
        else:
            handles.append(module.register_forward_hook(lambda _, args, out, e=edit: edited(e, out)))
    with torch.no_grad():
        result = model.eval()(x[None].clone())
    model.train(was_training)
    for handle in handles:
        handle.remove()
    return getattr(result, "logits", result)[0]


def value(model, x, name, edits=()):
    """Return a module's tensor on one input."""
    seen = []
    run(model, x, [(name, lambda tensor: seen.append(tensor.clone()) or tensor), *edits])
    return seen[0]


def put(name, index, tensor, source_index=None):
    """Return the edit that copies a part of another tensor."""

    def edit(own):
        own[index] = tensor[index if source_index is None else source_index]
        return own

    return name, edit


def interchanged(model, base, source, parts):
    """Return the output on `base`, with each (module, index) as it is on `source`."""
    return run(model, base, [put(name, index, value(model, source, name)) for name, index in parts])
