"""Forward chaining, on all conditions at once.

An axiom's Z passes through it unchanged, so one instance on X, Y and W is a few shifts and ANDs on the
integers of `StatementRows`. A semigraphoid is fixed by its elementary statements (Matúš 1992), so under those
axioms only these are kept, and only instances on single variables are tried.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factored.axioms.bits import avoiding, singles, splits
from factored.axioms.rules import DECOMPOSITION, SYMMETRY, WEAK_UNION, Axiom, ThreeSets, includes_semigraphoid
from factored.axioms.statements import VariableOrder
from factored.axioms.structure import StatementRows, Structure, rows_hold
from factored.base.claim import Claim
from factored.base.deadline import Deadline
from factored.base.errors import LimitError
from factored.base.progress import Progress

__all__ = ["Firing", "Saturation"]

MAX_VARIABLES = 18
MAX_VARIABLES_WITHOUT_SEMIGRAPHOID = 10


class Firing(NamedTuple):
    """An axiom on X, Y and W added the conditions `added`, which are its Z together with `extra`."""

    axiom: Axiom
    x: int
    y: int
    w: int
    extra: int
    added: int


class Saturation:
    """The statements that follow from some, found a row at a time. With `record`, `log` says how."""

    def __init__(self, names: VariableOrder, axioms: Sequence[Axiom], *, record: bool = False) -> None:
        self.names = names
        self.elementary = includes_semigraphoid(axioms)
        _require_feasible(len(names), self.elementary)
        self.log: dict[tuple[int, int], list[Firing]] = defaultdict(list)
        self._record = record
        self._symmetric = SYMMETRY in axioms
        self._splitting = [axiom for axiom in axioms if axiom in {DECOMPOSITION, WEAK_UNION}]
        self._merging = [axiom for axiom in axioms if axiom not in {SYMMETRY, *self._splitting}]
        self._rows: StatementRows = defaultdict(dict)
        self._queue: deque[tuple[int, int]] = deque()
        self._queued: set[tuple[int, int]] = set()

    def assume(self, premises: Iterable[ThreeSets], deadline: Deadline) -> None:
        """Take some statements as given."""
        size = len(self.names)
        for x, y, z in premises:
            deadline.check()
            if not self.elementary:
                self._add(x, y, 1 << z)
                continue
            # Each pair a, b is independent given z and any of the other variables of the two sides.
            outside = (1 << size) - 1 & ~(x | y)
            for a in singles(x):
                for b in singles(y):
                    family = avoiding(size, outside | a | b) << z
                    self._add(a, b, family)
                    self._add(b, a, family)

    def holds(self, triple: ThreeSets) -> bool:
        """Return whether the statement has been derived."""
        return rows_hold(self._rows, triple, elementary=self.elementary)

    def structure(self, left_out: tuple[Claim, ...]) -> Structure:
        """Return what has been derived, with the rules that were not taken as given."""
        return Structure(
            self.names,
            dict(self._rows),
            symmetric=self._symmetric,
            elementary=self.elementary,
            left_out=left_out,
        )

    def run(self, deadline: Deadline, progress: Progress, *, until: ThreeSets | None = None) -> None:
        """Apply the axioms until nothing is new, or the statement `until` is derived."""
        done = 0
        while self._queue and not (until and self.holds(until)):
            deadline.check()
            if done % 64 == 0:
                progress("applying the axioms", done, done + len(self._queue))
            done += 1
            x, right = self._queue.popleft()
            self._queued.remove((x, right))
            for axiom, y, w in self._instances(x, right):
                self._fire(axiom, x, y, w)

    def _instances(self, x: int, right: int) -> Iterator[tuple[Axiom, int, int]]:
        """Yield each axiom, Y and W that have a premise in the row of `x` against `right`."""
        if self._symmetric and not self.elementary:
            yield SYMMETRY, right, 0
        for y, w in splits(right) if self._splitting else ():
            for axiom in self._splitting:
                yield axiom, y, w
        for other in [other for other in self._rows[x] if not other & right] if self._merging else ():
            for axiom in self._merging:
                yield axiom, right, other
                yield axiom, other, right

    def _fire(self, axiom: Axiom, x: int, y: int, w: int) -> None:
        premises, conclusion = axiom.instance(x, y, w, 0)
        conditions = avoiding(len(self.names), x | y | w)
        for left, right, extra in premises:
            conditions &= self._rows[left][right] >> extra
        if not conditions:
            return
        consequences = [(x, y, 0), (x, y, w), (x, w, 0), (x, w, y)] if self.elementary else [conclusion]
        for left, right, extra in consequences:
            if added := self._add(left, right, conditions << extra):
                if self.elementary:
                    self._add(right, left, added)
                if self._record:
                    self.log[left, right].append(Firing(axiom, x, y, w, extra, added))

    def _add(self, left: int, right: int, family: int) -> int:
        known = self._rows[left].get(right, 0)
        grown = known | family
        if grown == known:
            return 0
        self._rows[left][right] = grown
        if (left, right) not in self._queued:
            self._queued.add((left, right))
            self._queue.append((left, right))
        return grown ^ known


def _require_feasible(size: int, elementary: bool) -> None:
    limit = MAX_VARIABLES if elementary else MAX_VARIABLES_WITHOUT_SEMIGRAPHOID
    if size > limit:
        count = f"{size * (size - 1) // 2:,} x 2^{size - 2} elementary" if elementary else f"about 4^{size}"
        proviso = "" if elementary else f" ({MAX_VARIABLES} with all four semigraphoid axioms)"
        raise LimitError(
            f"{size:,} variables have {count} statements; the limit is {limit} variables{proviso}"
        )
