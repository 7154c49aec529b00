"""What is known, as the search for listed models sees it: on the window of all variables."""

from collections.abc import Collection, Iterator

import numpy as np

from factored.databases.listed_claim import ListedClaim
from factored.databases.model import GridModel
from factored.inference.knowledge import Knowledge
from factored.lattice.ground import Indices

__all__ = ["ListedKnowledge"]


class ListedKnowledge:
    """The rules and the open claims with their events listed, and those models that list their points."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self.window = knowledge, knowledge.language.whole
        self.rules = list(map(self.window.listed, knowledge.rules))
        self.open = _OpenListedClaims(knowledge)

    @property
    def has_model(self) -> bool:
        """Whether a model of any kind is known."""
        return bool(self._knowledge.models)

    @property
    def models(self) -> list[GridModel]:
        """The known models that list their points."""
        return [model for model in self._knowledge.models if isinstance(model, GridModel)]

    def open_pairs(self) -> Indices:
        """Return the open claims "earlier before later", as rows of two positions among the names."""
        return np.argwhere(self._knowledge.undecided)

    def record_model(self, model: GridModel) -> None:
        """Keep a model of the rules, if it is the first or refutes something."""
        self._knowledge.record_model(model)


class _OpenListedClaims(Collection[ListedClaim]):
    def __init__(self, knowledge: Knowledge) -> None:
        self._open, self._window = knowledge.open, knowledge.language.whole

    def __len__(self) -> int:
        return len(self._open)

    def __iter__(self) -> Iterator[ListedClaim]:
        return map(self._window.listed, self._open)

    def __contains__(self, claim: object) -> bool:
        return isinstance(claim, ListedClaim) and claim.claim in self._open
