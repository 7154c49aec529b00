"""Runs of a network, numbered. A run is an input and some patches, each of which takes its value from a run.

A site's column holds the numbers of runs, not tensors. So the methods can list and merge a great many cases
in little memory, and the model is called only for the distinct runs whose values are needed, in batches.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from factored.base.errors import InputError
from factored.base.progress import Progress
from factored.causal.circuits.prompts import as_array, object_rows
from factored.lattice.ground import Indices
from factored.neural.engine.batches import groups_of
from factored.neural.engine.network import Pass, SitedModel
from factored.neural.engine.places import SitePatch
from factored.neural.engine.recordings import Recording

__all__ = ["CHECKPOINT_BYTES", "Runs"]

CHECKPOINT_BYTES = 2**29
"""The most memory that checkpoints hold, beside the newest."""

_TOKENS_OF_A_PASS = 16
"""Reading the weights for one more pass costs about as much as this many more tokens in a pass."""

_NONE = -1
_FIELDS = np.dtype(
    [
        ("root", np.intp),  # The unpatched run on the same input. A constant has none.
        ("previous", np.intp),  # The run without the last patch.
        ("site", np.intp),  # The last patch: where it is,
        ("source", np.intp),  # and the run that gives its value.
        ("recording", np.intp),  # For an unpatched run that has been made: its batch,
        ("row", np.intp),  # and its row there.
        ("output", np.intp),  # Its row among the outputs computed so far.
    ]
)

_Pieces = Iterator[tuple[Indices, Tensor]]
"""Positions in a list of runs, each with the values there."""


class Runs:
    """The runs met in one piece of work, during which the model's weights do not change."""

    def __init__(self, network: SitedModel, progress: Progress) -> None:
        self.network, self._progress = network, progress
        self._names = list(network.places)
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._table, self._size = np.empty(0, _FIELDS), 0
        self._by_input: dict[Any, int] = {}
        self._by_patch: dict[tuple[int, int, int], int] = {}
        # The input of each unpatched run, and the value of each constant.
        self._given: dict[int, Any] = {}
        self._outputs: list[NDArray[Any]] = []
        self._single_passes: dict[int, Pass] = {}
        self.recordings: list[Recording] = []

    def unpatched(self, x: NDArray[Any]) -> Indices:
        """Return the run on each input."""
        rows = list(x)
        is_listed = x.dtype == object
        keys = rows if is_listed else [(x.dtype.char, x.shape[1:], row.tobytes()) for row in rows]
        runs, fresh = self._numbered(self._by_input, keys)
        self._table["root"][runs[fresh]] = runs[fresh]
        self._given |= {int(runs[row]): rows[row] for row in fresh.tolist()}
        return runs

    def constants(self, values: Sequence[Any] | NDArray[Any]) -> Indices:
        """Return a stand-in for a run, for each value that is given outright."""
        runs = self._added(len(values))
        self._given |= dict(zip(runs.tolist(), values, strict=True))
        return runs

    def patched(self, runs: Indices, name: Any, sources: Indices) -> Indices:
        """Return the runs with one more patch, after their others: the value of a site in `sources`."""
        site = self._numbers[name]
        keys = [(run, site, source) for run, source in zip(runs.tolist(), sources.tolist(), strict=True)]
        longer, fresh = self._numbered(self._by_patch, keys)
        table, new = self._table, longer[fresh]
        table["root"][new], table["previous"][new] = table["root"][runs[fresh]], runs[fresh]
        table["site"][new], table["source"][new] = site, sources[fresh]
        return longer

    def outputs(self, runs: Indices) -> NDArray[Any]:
        """Return the output of each run. No run is made twice."""
        places = self._table["output"]
        missing = np.unique(runs[places[runs] == _NONE])
        count = sum(map(len, self._outputs))
        for positions, rows in self._computed_outputs(missing):
            if self._outputs and rows.shape[1:] != self._outputs[0].shape[1:]:
                shapes = self._outputs[0].shape[1:], rows.shape[1:]
                raise InputError(
                    f"output has the shape {shapes[0]} for one input and {shapes[1]} for another; "
                    "with prompts of unequal length, take one position, as output=next_token does"
                )
            places[missing[positions]] = count + np.arange(len(rows))
            count += len(rows)
            self._outputs.append(rows)
        if len(self._outputs) != 1:
            self._outputs = [np.concatenate(self._outputs)] if self._outputs else []
        return self._outputs[0][places[runs]] if self._outputs else np.empty(0)

    def array(self, name: Any, runs: Indices) -> NDArray[Any]:
        """Return a site's value in each run. Values of unequal shapes are rows of type object."""
        distinct, copies = np.unique(runs, return_inverse=True)
        pieces = [(positions, as_array(values)) for positions, values in self._values(name, distinct)]
        if not pieces:
            return np.empty(0)
        is_ragged = len({values.shape[1:] for _, values in pieces}) > 1
        joined = np.concatenate([object_rows(list(values)) if is_ragged else values for _, values in pieces])
        return joined[np.argsort(np.concatenate([positions for positions, _ in pieces]))[copies]]

    def tensor(self, name: Any, runs: Indices) -> Tensor:
        """Return a site's value in each run, on the model's device."""
        distinct, copies = np.unique(runs, return_inverse=True)
        positions, values = zip(*self._values(name, distinct), strict=True)
        if len({each.shape[1:] for each in values}) > 1:
            raise InputError(
                f"site {name!r} has values of several shapes; prompts of unequal length need position="
            )
        joined = torch.cat([each.to(values[0].device) for each in values])
        return joined[np.argsort(np.concatenate(positions))[copies]]

    def recorded(self, roots: Indices) -> tuple[Indices, Indices]:
        """Return the recording and the row of each unpatched run, making those that are new."""
        table, batcher = self._table, self.network.batcher
        missing = np.unique(roots[table["recording"][roots] == _NONE])
        inputs, done = [self._given[run] for run in missing.tolist()], 0
        for group in batcher.by_shape(inputs):
            for batch in _batches(group, batcher.rows_for(inputs[group[0]])):
                self._progress("running the inputs", done, len(missing))
                recording = Recording(
                    self.network, batcher.stacked([inputs[each] for each in batch.tolist()])
                )
                table["recording"][missing[batch]] = len(self.recordings)
                table["row"][missing[batch]] = np.arange(len(batch))
                self.recordings.append(recording)
                self._make_room(recording)
                done += len(batch)
        return table["recording"][roots], table["row"][roots]

    def _computed_outputs(self, runs: Indices) -> Iterator[tuple[Indices, NDArray[Any]]]:
        if self._is_single(runs):
            done, x = self._single_pass(int(runs[0]))
            with torch.no_grad():
                rows = self.network.output(done.result, x)
            yield np.zeros(1, np.intp), rows
            return
        is_root = self._table["root"][runs] == runs
        for positions, recording, rows in self._by_recording(runs, np.flatnonzero(is_root)):
            yield positions, recording.outputs[rows]
        for positions, done, x in self._passes(runs, np.flatnonzero(~is_root), None):
            with torch.no_grad():
                rows = self.network.output(done.result, x)
            yield positions, rows

    def _values(self, name: Any, runs: Indices) -> _Pieces:
        """Yield a site's values in distinct runs."""
        roots, batcher = self._table["root"][runs], self.network.batcher
        constants = np.flatnonzero(roots == _NONE)
        values = [self._given[run] for run in runs[constants].tolist()]
        for group in batcher.by_shape(values):
            yield constants[group], torch.tensor(np.array([values[each] for each in group.tolist()]))
        if self._is_single(runs):
            yield np.zeros(1, np.intp), self._single_pass(int(runs[0]))[0].values[name]
            return
        for positions, recording, rows in self._by_recording(runs, np.flatnonzero(roots == runs)):
            yield positions, recording.values[name][rows]
        for positions, done, _ in self._passes(
            runs, np.flatnonzero((roots != runs) & (roots != _NONE)), name
        ):
            yield positions, done.values[name]

    def _is_single(self, runs: Indices) -> bool:
        """Return whether the work is on one case alone, as when a counterexample is made or replayed."""
        return len(self._by_input) == 1 and len(runs) == 1 and self._table["root"][runs[0]] != _NONE

    def _single_pass(self, run: int) -> tuple[Pass, NDArray[Any]]:
        """Return a plain pass, which reads every site and takes no shortcut, and its input."""
        x = self.network.batcher.stacked([self._given[int(self._table["root"][run])]])
        if run not in self._single_passes:
            patches = self._patches(self._sources(np.array([run])), np.zeros(1, np.intp))
            self._progress("running one case", 0, None)
            with torch.no_grad():
                self._single_passes[run] = self.network.forward(x, patches, self.network.places)
        return self._single_passes[run], x

    def _by_recording(
        self, runs: Indices, positions: Indices
    ) -> Iterator[tuple[Indices, Recording, Indices]]:
        """Yield some positions in `runs` by the recording of their inputs, with their rows in it."""
        numbers, rows = self.recorded(self._table["root"][runs[positions]])
        for group in groups_of(numbers):
            yield positions[group], self.recordings[numbers[group[0]]], rows[group]

    def _passes(
        self, runs: Indices, positions: Indices, read: Any
    ) -> Iterator[tuple[Indices, Pass, NDArray[Any]]]:
        """Make the patched runs at some positions, in batches that can skip the same work."""
        done = 0
        for own, recording, rows in self._by_recording(runs, positions):
            if recording.checkpoint is None and len(rows) > 2 * len(recording.x):
                recording.record()
                self._make_room(recording)
            sources = self._sources(runs[own])
            levels, starts = np.full((2, len(own)), 2**30 - 1)
            for name, source in sources.items():
                at = np.flatnonzero(source != _NONE)
                levels[at] = np.minimum(levels[at], self.network.levels[name])
                starts[at] = np.minimum(
                    starts[at], 0 if read is not None else recording.first_positions(name, rows[at])
                )
            for group in _sharing_a_pass(levels, starts):
                for batch in _batches(group, self.network.batcher.rows_for(recording.x[0])):
                    self._progress("running the patches", done, len(positions))
                    patches = self._patches(sources, batch)
                    with torch.no_grad():
                        result = recording.patched(rows[batch], patches, read)
                    yield own[batch], result, recording.x[rows[batch]]
                    done += len(batch)

    def _sources(self, runs: Indices) -> dict[Any, Indices]:
        """Return, for each site that any of the runs patches, the source of each run's patch there."""
        sources: dict[Any, Indices] = {}
        positions, links = np.arange(len(runs)), self._table[runs]
        while (has_patch := links["site"] != _NONE).any():
            positions, links = positions[has_patch], links[has_patch]
            for group in groups_of(links["site"]):
                name = self._names[links["site"][group[0]]]
                if name not in sources:
                    sources[name] = np.full(len(runs), _NONE)
                sources[name][positions[group]] = links["source"][group]
            links = self._table[links["previous"]]
        return sources

    def _patches(self, sources: dict[Any, Indices], batch: Indices) -> dict[Any, SitePatch]:
        rows = {name: np.flatnonzero(source[batch] != _NONE) for name, source in sources.items()}
        return {
            name: SitePatch(at, self.tensor(name, sources[name][batch[at]]))
            for name, at in rows.items()
            if len(at)
        }

    def _make_room(self, newest: Recording) -> None:
        """Drop the latest other checkpoints that are past the limit, so that the first stay of use."""
        held = 0
        for recording in self.recordings:
            if recording.checkpoint and recording is not newest:
                held += recording.checkpoint.bytes
                recording.checkpoint = recording.checkpoint if held <= CHECKPOINT_BYTES else None

    def _numbered(self, known: dict[Any, int], keys: Sequence[Any]) -> tuple[Indices, Indices]:
        """Return the run of each key, and the positions of the keys whose runs are new."""
        first, offset = self._size, self._size - len(known)
        runs = np.array([known.setdefault(key, offset + len(known)) for key in keys], np.intp)
        self._added(offset + len(known) - first)
        return runs, np.flatnonzero(runs >= first)

    def _added(self, count: int) -> Indices:
        self._size += count
        if self._size > len(self._table):
            blank = np.full(self._size, _NONE, _FIELDS)
            self._table = np.concatenate([self._table, blank])
        return np.arange(self._size - count, self._size)


def _sharing_a_pass(levels: Indices, starts: Indices) -> Iterator[Indices]:
    """Group runs by their first level and position. A few may start early, to save a pass of their own."""
    for of_level in groups_of(levels):
        group, first = np.empty(0, np.intp), 0
        for members in reversed(groups_of(starts[of_level])):
            start = int(starts[of_level[members[0]]])
            if len(group) * (first - start) > _TOKENS_OF_A_PASS:
                yield group
                group = group[:0]
            group, first = np.append(group, of_level[members]), start
        yield group


def _batches(positions: Indices, most: int) -> list[Indices]:
    """Return the positions in as few batches as hold them, all of about one size."""
    return np.array_split(positions, -(-len(positions) // most))
