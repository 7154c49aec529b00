"""One batch of inputs: its unpatched pass, and patched passes that reuse it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from factored.base.errors import InputError, located
from factored.causal.circuits.prompts import Prompt
from factored.lattice.ground import Indices
from factored.neural.engine.checkpoints import Checkpoint
from factored.neural.engine.network import Pass, SitedModel
from factored.neural.engine.places import SitePatch
from factored.neural.outputs import main_tensor

__all__ = ["Recording"]

_CLOSE = {64: 1e-9, 32: 1e-4, 16: 5e-2}
"""For each width of floats, how near a shortcut must come to the plain pass, relative to the top value."""


class Recording:
    """The sites' values and the outputs on inputs of one shape.

    Attributes
    ----------
    checkpoint
        What lets patched passes skip work. It is large, and may be dropped.
    """

    def __init__(self, network: SitedModel, x: NDArray[Any]) -> None:
        self.network, self.x = network, x
        self.checkpoint: Checkpoint | None = None
        done = self.record()
        self.values, self._shapes = done.values, done.shapes
        with torch.no_grad():
            self.outputs = network.output(done.result, x)
        trace = _trace(done)
        self._first_trace = None if trace is None else trace[0].clone()

    def record(self) -> Pass:
        """Run the batch unpatched, and keep a checkpoint."""
        network, done = self.network, Pass()
        with torch.no_grad():
            if not network.places:
                return network.forward(self.x, {})
            checkpoint = Checkpoint(network, len(self.x))
            with checkpoint.recording(done) as resumption:
                network.forward(self.x, {}, network.places, resumption=resumption, done=done)
        self.checkpoint = checkpoint
        return done

    def first_positions(self, name: Any, rows: Indices) -> Indices:
        """Return, for some rows, the first token that a patch of a site changes; or 0 if that is unknown."""
        place, x = self.network.places[name], self.x
        shape = self._shapes[place.tap]
        is_plain_text = (
            self.network.batcher.keywords.isdisjoint(x[0].entries)
            if isinstance(x[0], Prompt)
            else x.ndim == 2
        )
        if self.checkpoint and self.checkpoint.has_positions and is_plain_text:
            is_along_tokens = len(shape) > 2 and shape[1] == len(x[0]) and place.site.axis == -1
            with located(place.owner):
                positions = place.positions(x[rows], len(x[0])) if is_along_tokens else None
            if positions is not None:
                return np.asarray(positions.reshape(len(rows), -1).min(axis=1))
        return np.zeros(len(rows), np.intp)

    def patched(self, rows: Indices, patches: Mapping[Any, SitePatch], read: Any = None) -> Pass:
        """Run some rows with patches: to the end, or up to a site to `read`."""
        network, reads = self.network, [] if read is None else [read]
        level, start = min(network.levels[name] for name in patches), 0
        if read is None:
            start = min(
                int(self.first_positions(name, rows[each.rows]).min()) for name, each in patches.items()
            )
        for first in dict.fromkeys([start, 0]):
            if self.checkpoint and self.checkpoint.saves_work(level, first) and self._is_sound(level, first):
                with self.checkpoint.resumed(rows, level, first) as resumption:
                    return network.forward(
                        self.x[rows], patches, reads, stop=bool(reads), resumption=resumption
                    )
        return network.forward(self.x[rows], patches, reads, stop=bool(reads))

    def _is_sound(self, level: int, start: int) -> bool:
        """Return whether skipping up to a level gives the plain result, trying it the first time.

        It does not where layers pass each other things beside their outputs.
        """
        shortcuts, key = self.network.shortcuts, (level, start > 0)
        if key not in shortcuts:
            # What a layer has put aside for a single input would serve for this trial, and hide the fault.
            if self._first_trace is None or len(self.x) < 2:
                return False
            assert self.checkpoint
            shortcuts[key] = False
            with (
                suppress(InputError),
                torch.no_grad(),
                self.checkpoint.resumed(np.zeros(1, np.intp), level, start) as resumption,
            ):
                trace = _trace(self.network.forward(self.x[:1], {}, resumption=resumption))
                allowed = _CLOSE[self.network.bits] * float(self._first_trace.abs().max())
                shortcuts[key] = (
                    trace is not None
                    and trace.shape == (1, *self._first_trace.shape)
                    and torch.allclose(trace[0], self._first_trace, rtol=0, atol=allowed)
                )
        return shortcuts[key]


def _trace(done: Pass) -> Tensor | None:
    """Return floats, with a row for each case, that any fault in a pass would change."""
    trace = main_tensor(done.result) if done.hidden is None else done.hidden
    return trace if isinstance(trace, Tensor) and trace.is_floating_point() and trace.ndim else None
