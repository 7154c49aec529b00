"""Taps: the tensors of a forward pass that sites are parts of, and the hooks that reach them."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from factored.base.errors import InputError, unknown_name
from factored.neural.sites import Site

__all__ = ["Heads", "Tap", "forward_replaced", "locate"]

# What attention modules call these things, in torch, in transformers and in common hand-written models.
_PROJECTIONS = ("c_proj", "o_proj", "out_proj", "output.dense", "dense", "out_lin", "proj", "o", "wo", "out")
_HEAD_SIZES = ("head_dim", "head_size", "attention_head_size", "key_value_proj_dim", "d_head")
_HEAD_COUNTS = ("num_heads", "num_attention_heads", "n_heads", "n_head", "nhead", "heads")


@dataclass(frozen=True)
class Heads:
    """How a tensor's last axis divides into heads: by their size, or else by their count."""

    size: int | None
    count: int | None

    def size_in(self, width: int) -> int:
        """Return the size of a head, in a tensor of this width."""
        return self.size or width // (self.count or 1)


@dataclass(frozen=True)
class Tap:
    """The output of a module or, where `is_input`, its first argument."""

    name: str
    is_input: bool = False

    @contextmanager
    def hooked(self, model: nn.Module, visit: Callable[[Tensor], Tensor]) -> Iterator[None]:
        """Pass the tensor through `visit`, with the batch as its first axis, whenever it is computed."""
        module, parent = model.get_submodule(self.name), model.get_submodule(self.name.rpartition(".")[0])
        visited = partial(self._visited, visit, _is_sequence_first(model, self.name))
        with ExitStack() as stack:
            if self.is_input:
                stack.enter_context(module.register_forward_pre_hook(lambda _, args: visited(args)))
            else:
                stack.enter_context(module.register_forward_hook(lambda _, args, output: visited(output)))
            if self.is_input and isinstance(parent, nn.MultiheadAttention):
                stack.enter_context(forward_replaced(parent, _projecting_apart(parent)))
            yield

    def _visited(self, visit: Callable[[Tensor], Tensor], is_turned: bool, value: Any) -> Any:
        """Return `value` with its first tensor passed through `visit`."""
        if isinstance(value, Tensor):
            return visit(value.transpose(0, 1)).transpose(0, 1) if is_turned else visit(value)
        if not isinstance(value, tuple | list | Mapping) or not value:
            raise InputError(f"the module {self.name!r} gives no tensor, but {type(value).__name__}")
        if isinstance(value, Mapping):
            record: Any = copy.copy(value)
            first = next(iter(value))
            record[first] = self._visited(visit, is_turned, value[first])
            return record
        parts = [self._visited(visit, is_turned, value[0]), *value[1:]]
        return value._make(parts) if hasattr(value, "_make") else type(value)(parts)


def locate(model: nn.Module, site: Site) -> tuple[Tap, Heads | None]:
    """Return the tensor that a site is part of and, if the site names heads, how it divides into them."""
    modules = dict(model.named_modules(remove_duplicate=False))
    if not isinstance(site.module, str) or site.module not in modules:
        raise unknown_name("module", site.module, modules)
    if site.head is None:
        return Tap(site.module), None
    parent, _, own_name = site.module.rpartition(".")
    if heads := _heads(modules[site.module]):
        inside = (f"{site.module}.{each}".lstrip(".") for each in _PROJECTIONS)
        projection = next((name for name in inside if name in modules), None)
        return Tap(projection, is_input=True) if projection else Tap(site.module), heads
    if (heads := _heads(modules[parent])) and (own_name in _PROJECTIONS or heads.size):
        return Tap(site.module, is_input=own_name in _PROJECTIONS), heads
    raise InputError(f"the module {site.module!r} has no heads; name an attention module, or give units=")


@contextmanager
def forward_replaced(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    """Let a module compute something else for a while. Its hooks still run."""
    attributes = vars(module)
    own = attributes.get("forward")
    attributes["forward"] = forward
    try:
        yield
    finally:
        del attributes["forward"]
        if own is not None:
            attributes["forward"] = own


def _heads(attention: nn.Module) -> Heads | None:
    def number(names: tuple[str, ...]) -> int | None:
        # BERT keeps these numbers one level down.
        values = (
            getattr(each, name, None)
            for each in (attention, getattr(attention, "self", None))
            for name in names
        )
        return next((value for value in values if isinstance(value, int)), None)

    size, count = number(_HEAD_SIZES), number(_HEAD_COUNTS)
    return Heads(size, count) if size or count else None


def _is_sequence_first(model: nn.Module, name: str) -> bool:
    """Return whether a module is, or lies in, one of torch's own that puts the batch second."""
    path = name.split(".")
    for depth in range(len(path), -1, -1):
        module = model.get_submodule(".".join(path[:depth]))
        if isinstance(module, nn.TransformerEncoder | nn.TransformerDecoder):
            module = module.layers[0]
        if hasattr(inner := getattr(module, "self_attn", module), "batch_first"):
            return not inner.batch_first
    return False


def _projecting_apart(attention: nn.MultiheadAttention) -> Callable[..., Any]:
    """Return a forward function that calls the output projection as a module. torch's own fuses it."""
    fused, projection = attention.forward, attention.out_proj
    identity: Any = nn.Module()
    identity.weight = torch.eye(attention.embed_dim).to(projection.weight)
    identity.bias = torch.zeros_like(identity.weight[0])

    def forward(*args: Any, **kwargs: Any) -> Any:
        attention.out_proj = identity
        try:
            results, pattern = fused(*args, **kwargs)
        finally:
            attention.out_proj = projection
        return projection(results), pattern

    return forward
