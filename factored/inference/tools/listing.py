"""The smallest model of a database, and all its models of one shape."""

import itertools
import math
from collections.abc import Generator, Iterable, Iterator
from numbers import Integral

import numpy as np

from factored.base.deadline import UNSET, TimeLimit
from factored.base.errors import InputError, LimitError, UndecidedError
from factored.base.progress import Progress, silent
from factored.databases.bound import BoundModel
from factored.databases.database import Database
from factored.databases.model import GridModel, Model
from factored.inference import costs
from factored.inference.api import checked_database
from factored.inference.engine import MAX_POINTS, Budget
from factored.inference.run import decide
from factored.inference.search.listed.finder import Finder, checking_order
from factored.inference.search.listed.shapes import Shape, contains, descending_shapes
from factored.lattice.count import roughly
from factored.lattice.ground import Indices
from factored.sat.shield import shielded

__all__ = ["MAX_RENAMINGS", "models", "small_model", "smallest_model"]

MAX_RENAMINGS = 100_000
"""The most ways of renaming the factors of a shape, and the values of all but its largest."""


def smallest_model(
    database: Database,
    *,
    time_limit: TimeLimit = UNSET,
    conflicts: int | None = None,
    progress: Progress = silent,
) -> Model:
    """Return a model with the fewest points. Every shape with fewer has been ruled out.

    Raises
    ------
    InconsistentError
        If the database has no model.
    UndecidedError
        If the limits, which are those of `infer`, do not allow showing that a model is smallest, or the
        variables are too many. ``infer(database, pairs=[]).models`` has a model of any size.

    Examples
    --------
    >>> from factored.gallery import database
    >>> smallest_model(database("three-bits")).factored_set.sizes
    (2, 2, 2)
    """
    model, doubt = small_model(checked_database(database), Budget(time_limit, conflicts), progress)
    if doubt:
        raise UndecidedError(doubt)
    assert isinstance(model, GridModel)
    return model.to_model()


def small_model(database: Database, budget: Budget, progress: Progress) -> tuple[BoundModel, str | None]:
    """Return the smallest model that is found, and why it is not known to be smallest, if it is not."""
    _, knowledge, effort, _ = run = decide(database, [], budget, progress)
    run.check_consistent()
    if not knowledge.models:
        raise UndecidedError(f"no model was found. {effort}")
    language, known = database.language, knowledge.models[0]
    size = math.prod(known.sizes if isinstance(known, GridModel) else known.network.sizes)
    is_few = language.space.count(language.space.domains) <= costs.MAX_OUTCOMES_FOR_SMALLEST_MODEL
    if not language.is_listable or not (is_few or size <= MAX_POINTS):
        return known, "a smallest model is not looked for among so many variables"
    window = language.whole
    rules = checking_order(list(map(window.listed, database.rules)))
    for points in range(1, min(size, MAX_POINTS + 1)):
        progress("ruling out smaller models", points, min(size, MAX_POINTS))
        for shape in descending_shapes(points):
            if any(contains(empty, shape) for empty in effort.exhausted):
                continue
            try:
                found = _finished(Finder(window, rules, shape, budget.deadline, []).find(), budget)
            except UndecidedError as error:
                return known, f"{error}; a smallest model has {points} to {roughly(size)} points"
            if found:
                return found, None
    if size > MAX_POINTS:
        return known, f"a smallest model has more than {MAX_POINTS:,} points"
    return (known if isinstance(known, GridModel) else known.network.to_model().on_grid(language)), None


def models(
    database: Database, shape: Iterable[int], *, time_limit: TimeLimit = UNSET, conflicts: int | None = None
) -> Iterator[Model]:
    """Yield each model whose factors have these sizes once, up to renaming factors and their values.

    The factors come largest first. The limits are those of `infer`, and the clock runs from this call. The
    iterator raises `UndecidedError` if one passes before the list is known to be whole.

    Examples
    --------
    >>> from factored.gallery import database
    >>> len(list(models(database("two-bits"), (2, 2))))
    9
    """
    budget, sizes = Budget(time_limit, conflicts), _checked_shape(shape)
    window, renamings = checked_database(database).language.whole, _renamings(sizes)

    def each() -> Iterator[Model]:
        finder = Finder(
            window, checking_order(list(map(window.listed, database.rules))), sizes, budget.deadline
        )
        seen: set[bytes] = set()
        while model := _finished(finder.find(), budget):
            chosen = (x for coordinate in finder.formula.choices for choice in coordinate for x in choice)
            finder.solver.add([-literal for literal in chosen if finder.solver.value(literal)])
            if (key := _canonical(model.numbers, renamings)) not in seen:
                seen.add(key)
                yield model.to_model()

    return each()


def _finished(job: Generator[int, None, GridModel | None], budget: Budget) -> GridModel | None:
    def run() -> GridModel | None:
        try:
            while True:
                budget.spend(next(job))
        except StopIteration as end:
            model: GridModel | None = end.value
            return model

    return shielded(run, budget.deadline)


def _checked_shape(shape: Iterable[int]) -> Shape:
    sizes = list(shape) if isinstance(shape, Iterable) else [None]
    if not all(isinstance(size, Integral) and size >= 2 for size in sizes):
        raise InputError(f"a shape is a list of sizes, each 2 or more, not {shape!r}")
    ordered = tuple(sorted(map(int, sizes), reverse=True))
    if math.prod(ordered) > MAX_POINTS:
        raise LimitError(f"the shape {ordered} is past the limit of {MAX_POINTS:,} points")
    return ordered


def _renamings(sizes: Shape) -> Indices:
    """Return the points under each renaming but of the first factor's values, as rows of that factor."""
    count = math.prod(map(math.factorial, [*sizes[1:], *map(sizes.count, set(sizes))]))
    if count > MAX_RENAMINGS:
        raise LimitError(
            f"the shape {sizes} has {count:,} renamings to compare; the limit is {MAX_RENAMINGS:,}"
        )
    grid = np.arange(math.prod(sizes)).reshape(sizes or (1,))
    images = [grid.transpose(order) for order in itertools.permutations(range(grid.ndim))]
    images = [image for image in images if image.shape == grid.shape]
    for axis, size in enumerate(sizes[1:], 1):
        images = [
            image.take(order, axis) for image in images for order in itertools.permutations(range(size))
        ]
    return np.array(images).reshape(len(images), len(grid), -1)


def _canonical(numbers: Indices, renamings: Indices) -> bytes:
    """Return a key that two models share exactly when one is a renaming of the other."""
    images = np.ascontiguousarray(numbers[renamings])
    rows = np.sort(images.view(f"V{images.shape[2] * images.itemsize}")[:, :, 0], axis=1)
    return min(map(bytes, rows))
