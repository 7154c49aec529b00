"""A model with its sites, and one forward pass that reads and patches them."""

import copy
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from factored.base.errors import FactoredError, InputError
from factored.causal.circuits.batch import call
from factored.causal.circuits.prompts import as_array, as_rows
from factored.neural.engine.batches import Batcher
from factored.neural.engine.logits import DeferredLogits
from factored.neural.engine.order import guessed_order, observed_order
from factored.neural.engine.places import Place, SitePatch, check_disjoint
from factored.neural.engine.taps import Tap, forward_replaced
from factored.neural.outputs import main_tensor
from factored.neural.sites import Site

__all__ = ["Pass", "Resumption", "SitedModel"]


@dataclass
class Pass:
    """What a forward pass gave.

    Attributes
    ----------
    result
        What the model returned, unless it was stopped.
    values
        The sites that were read, before any patch of their own.
    shapes
        Each tap that was reached, in order, with the shape of its tensor.
    hidden
        What went into a language model's last matrix.
    """

    result: Any = None
    values: dict[Any, Tensor] = field(default_factory=dict)
    shapes: dict[Tap, torch.Size] = field(default_factory=dict)
    hidden: Tensor | None = None


@dataclass(frozen=True)
class Resumption:
    """How a language model's pass starts after its first `start` positions, whose final states are known."""

    start: int = 0
    hidden: Tensor | None = None
    keywords: Mapping[str, Any] = field(default_factory=dict)


class _AllReadError(FactoredError):
    """Ends a pass whose remaining layers are not needed."""


class SitedModel:
    """A model, its sites in the order in which they run, and the function that makes its output.

    Attributes
    ----------
    levels
        For each site, the place of its tap in that order.
    head
        A language model's last matrix, unless a site is at or after it.
    shortcuts
        For each way of skipping work that has been tried on this model, whether it gave the right result.
    """

    def __init__(
        self,
        model: nn.Module,
        sites: Mapping[Any, Site],
        output: Callable[..., Any] | None,
        batch_size: int | None,
        example: Any = None,
        *,
        may_overlap: bool = False,
    ) -> None:
        if not isinstance(model, nn.Module):
            raise InputError(f"expected a torch module, not {type(model).__name__}")
        if not isinstance(sites, Mapping):
            raise InputError(f"sites is a mapping from names to Site objects, not {sites!r:.80}")
        if not callable(output := main_tensor if output is None else output):
            raise InputError(f"output is a function of what the model returns, not {output!r:.80}")
        self.model, self.batcher = model, Batcher(model, batch_size)
        self._output, self._output_takes_inputs, self._may_overlap = output, _takes_two(output), may_overlap
        self.shortcuts: dict[Any, bool] = {}
        places = {name: Place(model, name, site) for name, site in sites.items()}
        taps = list(dict.fromkeys(place.tap for place in places.values()))
        self.head = _last_matrix(model, taps)
        self.taps = taps if len(taps) < 2 else self._in_order(taps, example)
        self._arrange(places)

    @property
    def bits(self) -> int:
        """The width of the model's floats."""
        return max(torch.finfo(self.batcher.dtype).bits, 16)

    def split(self, name: Any, parts: Mapping[Any, Site]) -> "SitedModel":
        """Return the network in which parts of a site replace it."""
        changed = copy.copy(self)
        kept = {each: place for each, place in self.places.items() if each != name}
        changed._arrange(kept | {each: Place(self.model, each, site) for each, site in parts.items()})
        return changed

    def forward(
        self,
        x: NDArray[Any],
        patches: Mapping[Any, SitePatch],
        reads: Collection[Any] = (),
        *,
        stop: bool = False,
        resumption: Resumption | None = None,
        done: Pass | None = None,
    ) -> Pass:
        """Run the model on inputs of one shape.

        With `stop`, the pass ends once the sites in `reads` are read. It fills in `done` as it goes.
        """
        done, resumption = done or Pass(), resumption or Resumption()
        first, keywords = self.batcher.arguments(x)
        if self.head is not None and "use_cache" in self.batcher.keywords:
            keywords["use_cache"] = False
        by_tap: dict[Tap, list[Any]] = {}
        for name in dict.fromkeys([*reads, *patches]):
            by_tap.setdefault(self.places[name].tap, []).append(name)

        def visit(tap: Tap, tensor: Tensor) -> Tensor:
            tensor = self._checked(tap, tensor, x, done)
            if len(by_tap[tap]) > 1 and len(reads) == len(self.places) and not self._may_overlap:
                check_disjoint({name: self.places[name] for name in by_tap[tap]}, tensor, x)
            done.values |= {name: self.places[name].read(tensor, x) for name in by_tap[tap] if name in reads}
            if stop and len(done.values) == len(reads):
                raise _AllReadError
            if written := [name for name in by_tap[tap] if name in patches]:
                tensor = tensor.clone()
            for name in written:
                self.places[name].write(tensor, x, patches[name], resumption.start)
            return tensor

        with ExitStack() as stack, suppress(_AllReadError):
            stack.enter_context(_evaluating(self.model))
            for tap in by_tap:
                stack.enter_context(tap.hooked(self.model, partial(visit, tap)))
            if self.head is not None:
                deferred = partial(_deferred, self.head, self.head.forward, resumption.hidden, done)
                stack.enter_context(forward_replaced(self.head, deferred))
            model = partial(self.model, **keywords | dict(resumption.keywords))
            done.result = call(
                "the model", model, [first[:, resumption.start :] if resumption.start else first]
            )
        for tap in by_tap:
            if tap not in done.shapes and done.result is not None:
                raise InputError(f"the module {tap.name!r} is never called, so it can hold no site")
        return done

    def output(self, result: Any, x: NDArray[Any]) -> NDArray[Any]:
        """Return the circuit's output, from what the model returned on `x`."""
        rows = as_array(call("output", self._output, [result, x] if self._output_takes_inputs else [result]))
        if rows.shape[:1] != (len(x),):
            raise InputError(f"output must give one row for each case; a batch of {len(x)} gave {rows.shape}")
        return rows.copy()  # A view would keep all of a batch's logits alive.

    def _arrange(self, places: Mapping[Any, Place]) -> None:
        self.levels = {name: self.taps.index(place.tap) for name, place in places.items()}
        self.places = {name: places[name] for name in sorted(places, key=self.levels.__getitem__)}

    def _in_order(self, taps: list[Tap], example: Any) -> list[Tap]:
        if example is not None:
            x = as_rows(example)[:1]
        elif getattr(self.model, "main_input_name", None) == "input_ids":
            x = np.zeros((1, 2), np.int64)
        else:
            return guessed_order(self.model, taps)
        try:
            with torch.no_grad():
                return observed_order(self.model, taps, lambda: self.forward(x, {}))
        except InputError:
            if example is not None:
                raise
            return guessed_order(self.model, taps)

    def _checked(self, tap: Tap, tensor: Tensor, x: NDArray[Any], done: Pass) -> Tensor:
        """Note that a tap is reached, and return its tensor with a row for each case."""
        if tap in done.shapes:
            raise InputError(f"the module {tap.name!r} is called more than once, so it can hold no site")
        for earlier in done.shapes:
            if self.taps.index(earlier) > self.taps.index(tap):
                raise InputError(
                    f"the module {earlier.name!r} runs before {tap.name!r}, which could not be foreseen; "
                    "give from_torch an input as example="
                )
        if tensor.shape[:1] not in ((1,), (len(x),)):
            raise InputError(
                f"the module {tap.name!r} gives the shape {tuple(tensor.shape)} for {len(x)} cases"
            )
        done.shapes[tap] = tensor.shape
        # Position embeddings have one row for all cases.
        return tensor if len(tensor) == len(x) else tensor.expand(len(x), *tensor.shape[1:])


@contextmanager
def _evaluating(model: nn.Module) -> Iterator[None]:
    training = [module for module in model.modules() if module.training]
    try:
        for module in training:
            module.training = False
        yield
    finally:
        for module in training:
            module.training = True


def _last_matrix(model: Any, taps: Collection[Tap]) -> nn.Linear | None:
    head = model.get_output_embeddings() if hasattr(model, "get_output_embeddings") else None
    is_tapped = any(model.get_submodule(tap.name) in (head, model) for tap in taps)
    return head if isinstance(head, nn.Linear) and not is_tapped else None


def _deferred(
    head: nn.Linear, forward: Callable[[Tensor], Tensor], before: Tensor | None, done: Pass, hidden: Tensor
) -> Tensor:
    if hidden.ndim != 3:
        return forward(hidden)
    done.hidden = hidden if before is None else torch.cat([before, hidden], dim=1)
    return DeferredLogits.of(forward, done.hidden, head.out_features)


def _takes_two(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # torch's own functions have no signature.
        return False
    return sum(each.default is each.empty and each.kind < each.VAR_POSITIONAL for each in parameters) == 2
