"""Where in a network a node is."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from factored.causal.circuits.prompts import Prompt

__all__ = ["Prompt", "Site"]


@dataclass(frozen=True, eq=False)
class Site:
    """A module's output, or a part of it. It is narrowed in the order of the parameters.

    Parameters
    ----------
    module
        Its name in ``model.named_modules()``. Where it returns several things, the site is in the first.
    position
        Along the axis after the batch: an index, several, or a slice. For a position of each input's own,
        the name of a column of the prompts, or a function of the input. Padding is not counted, so -1 is
        the last token of every prompt.
    head
        One attention head, or several. In an attention module or its output projection, it is the head's
        result before that projection. In another part of the module, such as the queries, it is a slice.
    units
        Their indices, or a slice.
    subspace
        A matrix whose rows span it. The site holds the coordinates along those rows, and a patch leaves all
        that is orthogonal to them as it is.
    axis
        The axis that units and directions lie along: the last, or 1 for the channels of a convolution.

    Examples
    --------
    >>> Site("transformer.h.9.attn", position=-1, head=6)
    Site('transformer.h.9.attn', position=-1, head=6)
    """

    module: str
    _: KW_ONLY
    position: int | Iterable[int] | slice | str | Callable[[Any], Any] | None = None
    head: int | Iterable[int] | None = None
    units: int | Iterable[int] | slice | None = None
    subspace: Any = None
    axis: int = -1

    def __repr__(self) -> str:
        narrowing = {"position": self.position, "head": self.head, "units": self.units}
        parts = [f"{name}={value!r}" for name, value in narrowing.items() if value is not None]
        if self.subspace is not None:
            parts.append(f"subspace=<{len(self.subspace)} directions>")
        if self.axis != -1:
            parts.append(f"axis={self.axis}")
        return f"Site({', '.join([repr(self.module), *parts])})"
