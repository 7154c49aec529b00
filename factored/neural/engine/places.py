"""Reading a site off its tap's tensor, and writing to it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from factored.base.errors import InputError, located
from factored.causal.circuits.prompts import Prompt, as_array, hashable
from factored.lattice.ground import Indices
from factored.neural.engine.taps import locate
from factored.neural.sites import Site

__all__ = ["Place", "SitePatch", "check_disjoint"]


@dataclass(frozen=True)
class SitePatch:
    """New values for a site, in some rows of a batch."""

    rows: Indices
    values: Tensor


class Place:
    """A site in one model.

    In each method, `x` holds the inputs of the batch, and `start` is how many positions the tensor lacks at
    its beginning.
    """

    def __init__(self, model: nn.Module, name: Any, site: Site) -> None:
        self.site, self.owner = site, f"site {name!r}"
        with located(self.owner):
            if not isinstance(site, Site):
                raise InputError(f"expected a Site, not {site!r}")
            self.tap, self._heads = locate(model, site)
            is_own = isinstance(site.position, str) or callable(site.position)
            self._position = site.position if is_own else _indices(site.position, "position")
            self._head, self._units = _indices(site.head, "head"), _indices(site.units, "units")
            self._frame = None if site.subspace is None else _frame(site.subspace)
        self._columns: dict[int, Indices | None] = {}

    def positions(self, x: NDArray[Any], length: int) -> Indices | None:
        """Return each input's position, or a row of them, counted from the first. None is all."""
        chosen: Any = self._position
        if chosen is None:
            return None
        if not (isinstance(chosen, str) or callable(chosen)):
            shared = _within(chosen, length, "position")
            return np.tile(shared, (len(x), 1)).reshape(len(x), *shared.shape)
        if isinstance(chosen, str) and not isinstance(x[0], Prompt):
            raise InputError(
                f"position={chosen!r} names a column, so the inputs must be a tokenizer's output"
            )
        own = [hashable(each[chosen] if isinstance(chosen, str) else chosen(each)) for each in x]
        if len(set(map(np.shape, own))) > 1 or np.asarray(own).dtype.kind not in "iu" or np.ndim(own) > 2:
            raise InputError(
                f"each input needs a position, or as many as the others; the first has {own[0]!r}"
            )
        return _within(np.array(own), length, "position")

    def read(self, tensor: Tensor, x: NDArray[Any], start: int = 0) -> Tensor:
        """Return a copy of the site's values."""
        with located(self.owner):
            view, index, columns = self._parts(tensor, x, np.arange(len(x)), start)
            part = view[index] if columns is None else view[index][..., columns]
            return part if self._frame is None else self._coordinates(part)

    def write(self, tensor: Tensor, x: NDArray[Any], patch: SitePatch, start: int = 0) -> None:
        """Change the site's values in place."""
        with located(self.owner):
            view, index, columns = self._parts(tensor, x, patch.rows, start)
            region = view[index]
            part = region if columns is None else region[..., columns]
            old = part if self._frame is None else self._coordinates(part)
            if patch.values.shape != old.shape:
                raise InputError(
                    f"a value of shape {tuple(patch.values.shape[1:])} cannot replace one of shape "
                    f"{tuple(old.shape[1:])}; prompts of unequal length need position="
                )
            new = patch.values.to(old)
            if self._frame is not None:
                new = (part + (new - old) @ self._frame[0].to(old)).to(part.dtype)
            if columns is not None:
                region[..., columns] = new
            view[index] = new if columns is None else region

    def _parts(
        self, tensor: Tensor, x: NDArray[Any], rows: Indices, start: int
    ) -> tuple[Tensor, tuple[Any, ...], Any]:
        """Return a view with the units last, the index of the rows and positions, and that of the units."""
        axis = self.site.axis
        if axis != -1 and not 0 < abs(axis) < tensor.ndim:
            raise InputError(f"the module's output has no axis {axis} beside the batch")
        view = tensor if axis == -1 else tensor.movedim(axis, -1)
        if self._position is not None and view.ndim < 3:
            raise InputError(f"the module's output has the shape {tuple(view.shape[1:])}, with no positions")
        if view.shape[-1] not in self._columns:
            self._columns[view.shape[-1]] = self._chosen_columns(view.shape[-1])
        columns = self._columns[view.shape[-1]]
        if self._position is None:
            return view, (rows,), columns
        positions: Any = self.positions(x[rows], view.shape[1] + start)
        return view, (rows if positions.ndim == 1 else rows[:, None], positions - start), columns

    def _chosen_columns(self, width: int) -> Indices | None:
        columns = np.arange(width)
        if self._heads:
            by_head = columns.reshape(-1, self._heads.size_in(width))
            columns = by_head[_within(self._head, len(by_head), "head")].ravel()
        if self._units is not None:
            columns = columns[_within(self._units, len(columns), "unit")].ravel()
        if self._frame is not None and self._frame[0].shape[1] != len(columns):
            raise InputError(f"the subspace has {self._frame[0].shape[1]} columns, for {len(columns)} units")
        return None if self._head is None and self._units is None else columns

    def _coordinates(self, part: Tensor) -> Tensor:
        assert self._frame is not None
        wide = part.to(torch.promote_types(part.dtype, torch.float32))
        return wide @ self._frame[1].to(wide)


def check_disjoint(places: Mapping[Any, Place], like: Tensor, x: NDArray[Any]) -> None:
    """Refuse sites of one tap if writing to one changes another. `like` is the tap's tensor."""
    scratch, rows = torch.zeros(like.shape), np.arange(len(x))
    generator, written = torch.Generator().manual_seed(0), {}
    for name, place in places.items():
        written[name] = torch.rand(place.read(scratch, x).shape, generator=generator)
        place.write(scratch, x, SitePatch(rows, written[name]))
    for name, place in places.items():
        if not torch.allclose(place.read(scratch, x), written[name], atol=1e-3):
            raise InputError(
                f"{place.owner} overlaps another in the module {place.site.module!r}; "
                "they need other positions or units, or orthogonal subspaces"
            )


def _indices(given: Any, what: str) -> Any:
    """Return None, a slice, or an array of one index or several."""
    if given is None or isinstance(given, slice):
        return given
    is_lazy = isinstance(given, Iterable) and not hasattr(given, "__array__")
    indices = as_array(sorted(given) if isinstance(given, set) else list(given) if is_lazy else given)
    if indices.dtype.kind not in "iu" or indices.ndim > 1 or len(np.unique(indices)) < indices.size:
        raise InputError(f"{what} is an index, a list of distinct ones or a slice, not {given!r:.80}")
    return indices


def _within(chosen: Any, length: int, what: str) -> Indices:
    """Return indices as counted from the first, refusing one that is out of range."""
    indices = np.arange(length)[chosen] if isinstance(chosen, slice) else chosen
    outside = indices[(indices < -length) | (indices >= length)]
    if outside.size or not indices.size:
        raise InputError(f"there is no {what} {outside[0] if outside.size else chosen} among {length:,}")
    return np.asarray(indices % length, dtype=np.intp)


def _frame(subspace: Any) -> tuple[Tensor, Tensor]:
    """Return a subspace's directions, and the matrix that reads a vector's coordinates along them."""
    basis = as_array(subspace)
    if basis.ndim != 2 or basis.dtype.kind not in "iuf" or not basis.size or not np.isfinite(basis).all():
        raise InputError("a subspace is a matrix of finite numbers, with one row for each direction")
    if np.linalg.matrix_rank(basis := basis.astype(np.float64)) < len(basis):
        raise InputError("the subspace's rows are not independent; they are its directions, so transpose it?")
    return torch.tensor(basis), torch.tensor(np.linalg.pinv(basis))
