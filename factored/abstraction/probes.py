"""Linear probes: a tau for real values, which can be judged on inputs that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError
from factored.lattice.ground import Floats, Indices

__all__ = ["HeldOutProbe", "LinearProbe"]

_FOLDS = 10
_SKETCH = 4
"""Values are recognised by this many random projections."""
_SAME_VALUE = 1e-4
"""The distance, relative to the values' size, within which a value is one that was fitted to."""


@dataclass(frozen=True)
class _Affine:
    weights: Floats
    offsets: Floats

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights + self.offsets


class LinearProbe:
    """An affine map of real low values, on batches: the class with the top score, or else the scores.

    Parameters
    ----------
    low
        For each low node, its values on the inputs to fit to.
    targets
        For each of those inputs, the position of its class in `classes` or, without those, its real value.
    classes
        With them the fit is by logistic regression, and without them by least squares.
    shares
        The inputs' weights.
    alone
        For each input, a label that it shares with its copies; or -1 if another input has its low value too.
    """

    def __init__(
        self,
        low: Sequence[NDArray[Any]],
        targets: NDArray[Any],
        classes: NDArray[Any] | None,
        shares: Floats,
        alone: Indices,
    ) -> None:
        self.features, self.targets, self.classes = _features(low), targets, classes
        self.shares, self.alone = shares, alone
        self.affine = self.fitted(np.ones(len(targets), np.bool_))

    def __call__(self, *low: NDArray[Any]) -> NDArray[Any]:
        return self.read(self.affine(_features(low)))

    def read(self, scores: Floats) -> NDArray[Any]:
        """Return the high values that rows of scores stand for."""
        if self.classes is None:
            return scores.reshape(-1, *self.targets.shape[1:])
        return np.asarray(self.classes[scores.argmax(axis=1)])

    def fitted(self, rows: NDArray[np.bool_]) -> _Affine:
        """Return the best map for some of the inputs."""
        if self.classes is None:
            return _least_squares(self.features[rows], _features([self.targets])[rows], self.shares[rows])
        return _logistic(self.features[rows], self.targets[rows], len(self.classes), self.shares[rows])


class HeldOutProbe:
    """A probe that has never seen the value that it is asked about.

    The inputs that a probe was fitted to are dealt into ten folds. A value from one of them is mapped by a
    probe fitted to the other nine, and any other value by the probe itself. So a probe with many units
    gains nothing from learning few inputs by heart.

    Attributes
    ----------
    was_needed
        Whether it has met a value that the probe was fitted to.
    """

    def __init__(self, probe: LinearProbe) -> None:
        from scipy.spatial import KDTree

        self.probe, self.was_needed = probe, False
        self._directions = np.random.default_rng(0).normal(size=(probe.features.shape[1], _SKETCH))
        sketches = probe.features @ self._directions
        self._known, self._radius = KDTree(sketches), _SAME_VALUE * float(np.abs(sketches).mean())
        self._maps = {-1: probe.affine}

    def __call__(self, *low: NDArray[Any]) -> NDArray[Any]:
        return self.probe.read(self._scores(_features(low)))

    def beats_a_guess(self, confidence: float) -> bool:
        """Return whether it does clearly better than the best constant, on the inputs of the fit."""
        from scipy.special import bdtrc

        probe, scores = self.probe, self._scores(self.probe.features)
        if probe.classes is None:
            targets = _features([probe.targets])
            return bool(((scores - targets) ** 2).sum() < ((targets - targets.mean(axis=0)) ** 2).sum() / 2)
        right, size = int((scores.argmax(axis=1) == probe.targets).sum()), len(scores)
        return bool(bdtrc(right - 1, size, np.bincount(probe.targets).max() / size) < 1 - confidence)

    @cached_property
    def _folds(self) -> Indices:
        """Each input's fold, or -1 for none. Every class is spread evenly over the folds."""
        probe = self.probe
        labels, first, copies = np.unique(probe.alone, return_index=True, return_inverse=True)
        by_class = (
            np.arange(len(labels)) if probe.classes is None else probe.targets[first].argsort(kind="stable")
        )
        folds = np.where(labels < 0, -1, by_class.argsort() % _FOLDS)
        return np.asarray(folds[copies]) if len(labels) > 1 else np.full(len(copies), -1)

    def _scores(self, features: Floats) -> Floats:
        distances, nearest = self._known.query(features @ self._directions)
        folds = np.where(distances <= self._radius, self._folds[nearest], -1)
        scores = self.probe.affine(features)
        for fold in np.unique(folds[folds >= 0]).tolist():
            self.was_needed = True
            if fold not in self._maps:
                self._maps[fold] = self.probe.fitted(self._folds != fold)
            scores[folds == fold] = self._maps[fold](features[folds == fold])
        return scores


def _logistic(features: Floats, labels: Indices, classes: int, shares: Floats) -> _Affine:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    centre, spread = features.mean(axis=0), features.std(axis=0)
    spread[spread < 1e-9] = 1
    design = np.column_stack([(features - centre) / spread, np.ones(len(features))])
    wanted = (labels[:, None] == np.arange(classes)) * shares[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(design @ flat.reshape(-1, classes), axis=1)
        return -(wanted * logs).sum(), (design.T @ (np.exp(logs) * shares[:, None] - wanted)).ravel()

    start = np.zeros(design.shape[1] * classes)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 500, "gtol": 1e-8})
    solution = best.x.reshape(-1, classes)
    weights = solution[:-1] / spread[:, None]
    return _Affine(weights, solution[-1] - centre @ weights)


def _least_squares(features: Floats, targets: Floats, shares: Floats) -> _Affine:
    root = np.sqrt(shares)[:, None]
    design = np.column_stack([features, np.ones(len(features))])
    solution = np.asarray(np.linalg.lstsq(design * root, targets * root)[0], dtype=np.float64)
    return _Affine(solution[:-1], solution[-1])


def _features(arrays: Sequence[NDArray[Any]]) -> Floats:
    try:
        return np.column_stack([np.asarray(a, dtype=np.float64).reshape(len(a), -1) for a in arrays])
    except (TypeError, ValueError):
        raise InputError(
            "a linear tau needs numbers, as many for each input; give tau for this node"
        ) from None
