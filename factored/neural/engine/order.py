"""The order in which taps run. A circuit needs it before any input is seen; each pass then checks it."""

import copy
import itertools
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from torch import Tensor, fx, nn

from factored.neural.engine.taps import Tap

__all__ = ["guessed_order", "observed_order"]


def observed_order(model: nn.Module, taps: Collection[Tap], run: Callable[[], object]) -> list[Tap]:
    """Return the taps as they come in a run of the model, and then those that do not."""
    fired: list[Tap] = []

    def note(tap: Tap, tensor: Tensor) -> Tensor:
        fired.append(tap)
        return tensor

    with ExitStack() as stack:
        for tap in taps:
            stack.enter_context(tap.hooked(model, partial(note, tap)))
        run()
    return _ranked(taps, fired)


def guessed_order(model: nn.Module, taps: Collection[Tap]) -> list[Tap]:
    """Return the taps as a symbolic run meets them or, if the model allows none, as they were defined."""
    # Tracing fails in many ways, wherever the model's control flow depends on data.
    with suppress(Exception):
        weights = {id(each): each for each in itertools.chain(model.parameters(), model.buffers())}
        tracer = _OrderTracer()
        tracer.trace(copy.deepcopy(model, weights))
        if set(taps) <= set(tracer.fired):
            return _ranked(taps, tracer.fired)
    return _ranked(taps, _as_defined("", model))


class _OrderTracer(fx.Tracer):
    def __init__(self) -> None:
        super().__init__()
        self.fired: list[Tap] = []

    def call_module(self, m: nn.Module, forward: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        name = self.path_of_module(m)
        self.fired.append(Tap(name, is_input=True))

        result = super().call_module(m, forward, args, kwargs)
        # The tracer does not look inside torch's own modules.
        self.fired += _as_defined(name, m) if self.is_leaf_module(m, name) else [Tap(name)]
        return result


def _as_defined(name: str, module: nn.Module) -> list[Tap]:
    inside = (_as_defined(f"{name}.{own}".lstrip("."), child) for own, child in module.named_children())
    return [Tap(name, is_input=True), *itertools.chain.from_iterable(inside), Tap(name)]


def _ranked(taps: Collection[Tap], order: Iterable[Tap]) -> list[Tap]:
    return list(dict.fromkeys([*(tap for tap in order if tap in taps), *taps]))
