"""What an unpatched pass leaves behind, so that a patched one can start where the patch is.

Layers that finish before the first patch return what they returned before. A causal language model also keeps
the keys and values of the positions before the first patch, and runs only on the rest.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from factored.lattice.ground import Indices
from factored.neural.engine.network import Pass, Resumption, SitedModel
from factored.neural.engine.taps import forward_replaced

__all__ = ["Checkpoint"]

_CACHE_NAMES = ("cache", "past_key_values")
"""What versions of transformers call the keys and values."""


class Checkpoint:
    """The layers' outputs on one batch of inputs, and a causal language model's keys and values."""

    def __init__(self, network: SitedModel, size: int) -> None:
        self._network, self._size = network, size
        self._cache_name = _cache_name(network)
        # For each layer, the first level that comes after it and its output; or None if it must always run.
        self._layers: dict[nn.Module, tuple[int, Any] | None] = {}
        self._attention: list[tuple[Tensor, Tensor]] = []
        self._hidden: Tensor | None = None

    @property
    def has_positions(self) -> bool:
        """Whether a pass can start after the first position."""
        return bool(self._attention)

    @property
    def bytes(self) -> int:
        """Roughly the memory held."""
        outputs = (
            each for kept in self._layers.values() if kept for each in _parts(kept[1]) if each is not None
        )
        return sum(each.nbytes for each in (*outputs, *(each for pair in self._attention for each in pair)))

    @contextmanager
    def recording(self, done: Pass) -> Iterator[Resumption]:
        """Record the pass that fills in `done`. It must read all sites, and take what this yields."""

        def keep(layer: nn.Module, args: Any, output: Any) -> None:
            level = len(done.shapes)
            has_rows = all(
                each is None or (isinstance(each, Tensor) and each.shape[:1] == (self._size,))
                for each in _parts(output)
            )
            is_usable = has_rows and layer not in self._layers and level < len(self._network.taps)
            self._layers[layer] = (level, _taken(output, slice(None), 0)) if is_usable else None

        with ExitStack() as stack:
            for layer in () if _shows_its_insides(self._network) else _stacked_layers(self._network.model):
                stack.enter_context(layer.register_forward_hook(keep, prepend=True))
            yield Resumption(keywords={"use_cache": True} if self._cache_name else {})
        if self._cache_name and done.hidden is not None:
            self._hidden = done.hidden
            self._attention = _keys_and_values(done.result.get(self._cache_name), done.hidden.shape[1])

    def saves_work(self, level: int, start: int) -> bool:
        """Return whether anything comes before a level or a position."""
        return start > 0 or any(kept and kept[0] <= level for kept in self._layers.values())

    @contextmanager
    def resumed(self, rows: Indices, level: int, start: int) -> Iterator[Resumption]:
        """Skip, for some rows of the batch, the layers before a level and the positions before `start`."""
        skipped = {layer: kept[1] for layer, kept in self._layers.items() if kept and kept[0] <= level}
        with ExitStack() as stack:
            for layer, output in skipped.items():
                stack.enter_context(forward_replaced(layer, partial(_recalled, output, rows, start)))
            if not start:
                yield Resumption()
                return
            from transformers import DynamicCache

            assert self._cache_name and self._hidden is not None
            cache = DynamicCache()
            idle = {getattr(module, "layer_idx", None) for layer in skipped for module in layer.modules()}
            for number, pair in enumerate(self._attention):
                # Of a layer that is skipped, only the length is ever looked at.
                keys, values = (
                    each[:1, :, :start] if number in idle else each[:, :, :start][rows] for each in pair
                )
                cache.update(keys, values, number)
            yield Resumption(
                start, self._hidden[:, :start][rows], {self._cache_name: cache, "use_cache": True}
            )


def _stacked_layers(module: nn.Module) -> list[nn.Module]:
    """Return the members of the outermost lists of modules."""
    children = list(module.children())
    if isinstance(module, nn.ModuleList | nn.Sequential):
        return children
    return list(dict.fromkeys(layer for child in children for layer in _stacked_layers(child)))


def _shows_its_insides(network: SitedModel) -> bool:
    """Return whether a Hugging Face model returns something of every layer, so that none may be skipped."""
    config = getattr(network.model, "config", None)
    return any(getattr(config, name, False) for name in ("output_hidden_states", "output_attentions"))


def _cache_name(network: SitedModel) -> str | None:
    """Return the argument for keys and values, if no position can depend on a later one or on the length."""
    modules, config = list(network.model.modules()), getattr(network.model, "config", None)
    directions = [module.is_causal for module in modules if hasattr(module, "is_causal")]
    hooks = [
        h
        for module in modules
        for h in (*module._forward_hooks.values(), *module._forward_pre_hooks.values())
    ]
    # A user's own hook may count positions.
    has_foreign_hooks = any(not getattr(hook, "__module__", "").startswith("transformers") for hook in hooks)
    is_text_alone = not any(getattr(config, name, None) for name in ("is_encoder_decoder", "text_config"))
    if network.head is None or not directions or not all(directions) or has_foreign_hooks:
        return None
    if not is_text_alone or _shows_its_insides(network) or not getattr(config, "return_dict", False):
        return None
    return next((name for name in _CACHE_NAMES if name in network.batcher.keywords), None)


def _keys_and_values(cache: Any, length: int) -> list[tuple[Tensor, Tensor]]:
    """Return them for each layer, or nothing if the cache is of another kind or has dropped positions."""
    if type(cache).__name__ != "DynamicCache" and not isinstance(cache, tuple):
        return []
    if any(not hasattr(layer, "keys") for layer in getattr(cache, "layers", ())):
        return []
    pairs = [(layer[0], layer[1]) for layer in cache]
    is_whole = all(torch.is_tensor(keys) and keys.ndim == 4 and keys.shape[2] == length for keys, _ in pairs)
    return pairs if is_whole else []


def _parts(output: Any) -> tuple[Any, ...]:
    return tuple(each for part in output for each in _parts(part)) if type(output) is tuple else (output,)


def _taken(output: Any, rows: Any, start: int) -> Any:
    """Return a copy of some rows of a layer's output, since later layers may work in place."""
    if type(output) is tuple:
        return tuple(_taken(each, rows, start) for each in output)
    if output is None:
        return None
    taken = (output[:, start:] if start else output)[rows]
    return taken.clone() if isinstance(rows, slice) else taken


def _recalled(output: Any, rows: Indices, start: int, *args: Any, **kwargs: Any) -> Any:
    return _taken(output, rows, start)
