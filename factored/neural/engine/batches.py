"""Inputs of one shape, as the arguments of a forward pass. Prompts are batched by length, so never padded."""

import inspect
import itertools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from factored.base.errors import InputError
from factored.causal.circuits.prompts import Prompt, object_rows
from factored.lattice.count import whole_number
from factored.lattice.ground import Indices
from factored.lattice.labels import encode

__all__ = ["Batcher", "groups_of"]

_TOKENS, _NUMBERS, _MOST_ROWS = 2**11, 2**21, 2**12
"""What a batch holds by default: enough to keep a processor busy, and a few hundred megabytes for GPT-2."""


class Batcher:
    """Makes batches for one model."""

    def __init__(self, model: nn.Module, batch_size: int | None) -> None:
        self._model = model
        self._size = None if batch_size is None else whole_number(batch_size, "batch_size", least=1)
        self.keywords = frozenset(inspect.signature(model.forward).parameters)

    @property
    def dtype(self) -> torch.dtype:
        """The type of the model's floats."""
        floats = (each.dtype for each in self._model.parameters() if each.is_floating_point())
        return next(floats, torch.get_default_dtype())

    @property
    def device(self) -> torch.device:
        """Where the model's first weights are."""
        tensors = itertools.chain(self._model.parameters(), self._model.buffers())
        return next((each.device for each in tensors), torch.device("cpu"))

    def rows_for(self, x: Any) -> int:
        """Return how many inputs like `x` make a batch."""
        if self._size:
            return self._size
        is_text = isinstance(x, Prompt) or np.asarray(x).dtype.kind == "i"
        size = len(x) if isinstance(x, Prompt) else np.size(x)
        return int(np.clip((_TOKENS if is_text else _NUMBERS) // max(size, 1), 1, _MOST_ROWS))

    def by_shape(self, inputs: Sequence[Any]) -> list[Indices]:
        """Return the positions of the inputs that can share a batch."""
        return groups_of(self.shape_labels(inputs)) if inputs else []

    def shape_labels(self, inputs: Sequence[Any]) -> Indices:
        """Return labels that are equal for the inputs that can share a batch."""
        return encode([self._shape(x) for x in inputs])

    def stacked(self, inputs: Sequence[Any]) -> NDArray[Any]:
        """Return inputs of one shape as an array."""
        return object_rows(inputs) if isinstance(inputs[0], Prompt) else np.array(inputs)

    def arguments(self, x: NDArray[Any]) -> tuple[Tensor, dict[str, Any]]:
        """Return the model's first argument, and the columns of the prompts that it takes by name."""
        if not isinstance(x[0], Prompt):
            return self.tensor(x), {}
        named = [name for name in x[0].entries if name in self.keywords]
        columns = {name: self.tensor(np.array([each[name] for each in x])) for name in named}
        return self.tensor(np.array([each.tokens for each in x])), columns

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """Return a copy of an array for the model, which may change it in place."""
        if array.dtype.kind not in "biuf":
            raise InputError(f"a network takes numbers or a tokenizer's output, not {array.flat[0]!r:.80}")
        dtype = {"f": self.dtype, "i": torch.long}.get(array.dtype.kind)
        return torch.from_numpy(array.copy()).to(self.device, dtype)

    def _shape(self, x: Any) -> Hashable:
        if not isinstance(x, Prompt):
            return tuple(np.shape(x))
        return "tokens", len(x), *((n, np.shape(each)) for n, each in x.entries.items() if n in self.keywords)


def groups_of(labels: Indices) -> list[Indices]:
    """Return the positions of each label, in ascending order of both."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(order) else []
