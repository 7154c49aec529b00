"""The nodes of a network's circuit."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, located
from factored.base.progress import silent
from factored.causal.circuits.batch import ColumnFunction, Evaluator, SelfEvaluating, call
from factored.causal.circuits.circuit import Circuit
from factored.causal.circuits.codecs import Codec, NodeColumn, row_labels
from factored.causal.circuits.nodes import DomainLike, Node
from factored.causal.circuits.prompts import as_array, as_rows, object_rows
from factored.lattice.ground import Indices
from factored.lattice.labels import first_positions
from factored.neural.engine.network import SitedModel
from factored.neural.engine.runs import Runs

__all__ = ["OUTPUT", "Feed", "TorchNode", "circuit_of"]

OUTPUT = "out"


@dataclass(frozen=True)
class Feed:
    """A circuit's inputs, and the function that makes the model's input from them."""

    inputs: Mapping[Any, DomainLike]
    encode: Callable[..., Any] | None

    @staticmethod
    def of(inputs: Mapping[Any, DomainLike] | None, encode: Callable[..., Any] | None) -> "Feed":
        """Check the arguments of `from_torch`."""
        if inputs is not None and not (isinstance(inputs, Mapping) and inputs):
            raise InputError("inputs maps names to domains, as in Circuit; data go to Hypothesis(inputs=...)")
        return Feed(Circuit(inputs or {"x": None}, {}).inputs, encode)

    def __call__(self, *arrays: NDArray[Any]) -> NDArray[Any]:
        if self.encode is None:
            return arrays[0] if len(arrays) == 1 else np.stack(arrays, axis=1)
        with located("encode"):
            x = as_rows(call("the function", self.encode, arrays))
            if x.shape[:1] != (len(arrays[0]),):
                raise InputError(f"expected {len(arrays[0])} rows, and got the shape {x.shape}")
        return x


def circuit_of(network: SitedModel, feed: Feed) -> Circuit:
    """Return the circuit in which each node reads the inputs, and the sites of all earlier taps."""
    if OUTPUT in network.places:
        raise InputError(f"a site cannot be called {OUTPUT!r}, which is the output's name")
    nodes = {}
    for name in (*network.places, OUTPUT):
        level = network.levels.get(name, len(network.taps))
        earlier = [each for each in network.places if network.levels[each] < level]
        function = TorchNode(network, feed, name, earlier)
        nodes[name] = Node(function, [*feed.inputs, *earlier], batched=True, categorical=name == OUTPUT)
    return Circuit(feed.inputs, nodes, output=OUTPUT)


@dataclass(frozen=True, eq=False)
class TorchNode(SelfEvaluating):
    """The function of a site or of the output: of the inputs, and of the `earlier` sites."""

    network: SitedModel
    feed: Feed
    name: Any
    earlier: Sequence[Any]

    def __call__(self, *arrays: NDArray[Any]) -> NDArray[Any]:
        runs, count = Runs(self.network, silent), len(self.feed.inputs)
        run = runs.unpatched(self.feed(*arrays[:count]))
        for name, values in zip(self.earlier, arrays[count:], strict=True):
            run = runs.patched(run, name, runs.constants(values))
        return runs.outputs(run) if self.name == OUTPUT else runs.array(self.name, run)

    def bind(
        self, evaluator: Evaluator, owner: str, parents: Sequence[Codec]
    ) -> tuple[Codec, ColumnFunction]:
        """Return the codec and the function of columns. All nodes of a network share their runs."""
        if self.network not in evaluator.shared:
            evaluator.shared[self.network] = Runs(self.network, evaluator.progress)
        runs = evaluator.shared[self.network]
        reached = partial(self._reached, runs, parents)
        if self.name != OUTPUT:
            return _SiteCodec(owner, runs, self.name), reached
        codec = _NetworkCodec(owner, runs)
        return codec, lambda columns, size: codec.encode(runs.outputs(reached(columns, size)))

    def _reached(
        self, runs: Runs, codecs: Sequence[Codec], columns: Sequence[NodeColumn], size: int
    ) -> Indices:
        """Return, for each case, the run in which the earlier sites have the values in their columns."""
        count = len(self.feed.inputs)
        labels = row_labels(columns[:count], size)
        distinct = first_positions(labels)
        x = self.feed(
            *(codec.array(column[distinct]) for codec, column in zip(codecs, columns[:count], strict=False))
        )
        run = runs.unpatched(x)[labels]
        sites = zip(self.earlier, codecs[count:], columns[count:], strict=True)
        for _, of_one_tap in itertools.groupby(sites, key=lambda site: self.network.levels[site[0]]):
            # A site whose value is that of the run so far is not patched.
            so_far = run.copy()
            for name, codec, column in of_one_tap:
                is_own = isinstance(codec, _SiteCodec) and codec.runs is runs and codec.name == name
                sources = column if is_own else _as_constants(runs, codec.array(column))
                if len(differs := np.flatnonzero(sources != so_far)):
                    run[differs] = runs.patched(run[differs], name, sources[differs])
        return run


class _NetworkCodec(Codec):
    """Knows the precision of a model, which a conversion to numpy's types may hide."""

    def __init__(self, owner: str, runs: Runs) -> None:
        super().__init__(owner, real=True)
        self.runs = runs

    def bits(self, column: NodeColumn) -> int:
        return self.runs.network.bits


class _SiteCodec(_NetworkCodec):
    """Holds a site's value as the number of a run in which the site has it."""

    by_reference = True

    def __init__(self, owner: str, runs: Runs, name: Any) -> None:
        super().__init__(owner, runs)
        self.name = name

    def encode(self, values: Any) -> NodeColumn:
        rows = [as_array(each) for each in values]
        if any(row.dtype.kind not in "biuf" for row in rows):
            raise InputError(f"{self.owner}: the values must be numbers")
        is_ragged = len({row.shape for row in rows}) > 1
        return _as_constants(self.runs, object_rows(rows) if is_ragged else super().encode(rows))

    def array(self, column: NodeColumn) -> NDArray[Any]:
        return self.runs.array(self.name, column)


def _as_constants(runs: Runs, values: NDArray[Any]) -> Indices:
    labels = row_labels([values], len(values))
    return runs.constants(values[first_positions(labels)])[labels]
