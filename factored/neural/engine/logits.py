"""Logits that are computed only at the positions that are asked for.

In GPT-2 the last matrix costs as much as six layers, and most outputs read it at one position.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

__all__ = ["DeferredLogits"]

_DESCRIPTIONS = (Tensor.shape.__get__, Tensor.dtype.__get__, Tensor.device.__get__, Tensor.size, Tensor.dim)  # type: ignore[attr-defined]


class DeferredLogits(Tensor):
    """Stands for ``head(hidden)``. Indexing by position computes that part, and any other use all of it."""

    head: Callable[[Tensor], Tensor]
    hidden: Tensor
    computed: Tensor | None

    @staticmethod
    def of(head: Callable[[Tensor], Tensor], hidden: Tensor, vocabulary: int) -> "DeferredLogits":
        """Return the logits of hidden states with the axes batch, position and unit."""
        blank = torch.full((), torch.nan, dtype=hidden.dtype, device=hidden.device)
        logits = blank.expand(*hidden.shape[:2], vocabulary).as_subclass(DeferredLogits)
        logits.head, logits.hidden, logits.computed = head, hidden, None
        return logits

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in _DESCRIPTIONS:
            return super().__torch_function__(func, types, args, kwargs)  # type: ignore[no-untyped-call]
        if func is Tensor.__getitem__ and isinstance(logits := args[0], cls) and logits.computed is None:
            rows, position, *rest = (
                args[1] if isinstance(args[1], tuple) and len(args[1]) > 1 else (None, None)
            )
            picks_rows = isinstance(rows, slice) or getattr(rows, "ndim", None) == 1
            if picks_rows and type(position) in (int, slice):
                kept = [slice(None)] if isinstance(position, slice) else []
                return logits.head(logits.hidden[:, position])[rows, *kept, *rest]
        return func(*_computed(args), **_computed(kwargs or {}))


def _computed(value: Any) -> Any:
    if isinstance(value, DeferredLogits):
        if value.computed is None:
            value.computed = value.head(value.hidden)
        return value.computed
    if isinstance(value, dict):
        return {key: _computed(each) for key, each in value.items()}
    return type(value)(map(_computed, value)) if type(value) in (tuple, list) else value
