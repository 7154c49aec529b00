"""Instances of the laws. Each is proved in proofs/laws.md, under the same name."""

from collections.abc import Sequence
from itertools import product

from factored.databases.events import Split, split_of
from factored.databases.listed_claim import ListedClaim
from factored.inference import costs
from factored.inference.prover.theory import Theory

__all__ = ["Laws"]


class Laws:
    """Adds instances of the laws to a theory.

    A *table* is two splits of one event, its rows and its columns. A *square* has two of each.
    """

    def __init__(self, theory: Theory, everything: int) -> None:
        self.theory, self.everything = theory, everything
        self.squares: list[tuple[Split, Split]] = []
        self._done: set[tuple[object, ...]] = set()

    def _is_new(self, *key: object) -> bool:
        count = len(self._done)
        self._done.add(key)
        return len(self._done) > count

    def frame(self, split: Split) -> Split:
        """Return the split of all outcomes by whether they are in this one."""
        return split_of([sum(split), ~sum(split)], self.everything)

    def rule(self, rule: ListedClaim) -> None:
        """A rule of the database."""
        self.theory.assumed(rule)

    def function(self, split: Split, *arguments: Split) -> None:
        """The history of a function of some variables lies within theirs."""
        if len(split) > 1 and split not in arguments:
            self.theory.state([-self.theory.varies(split), *map(self.theory.varies, arguments)], "closure")

    def refinement(self, joint: Split, parts: Sequence[Split]) -> None:
        """The history of a common refinement is the union of its parts' histories."""
        self.function(joint, *parts)
        for part in parts:
            self.function(part, joint)

    def separation(self, split: Split) -> None:
        """If a block and the rest both occur, the history is not empty."""
        if len(split) > 1 and self._is_new("separation", split):
            theory, whole = self.theory, sum(split)
            nonempty = theory.some(theory.varies(split))
            for block in split:
                both = [-theory.occurs(block), -theory.occurs(whole ^ block)]
                theory.state([*both, nonempty], "separation", split)

    def restriction(self, split: Split, part: Split) -> None:
        """If a variable is not constant on a part of an event, its histories on the two meet."""
        theory, whole = self.theory, sum(part)
        for block in part:
            both = [-theory.occurs(block), -theory.occurs(whole ^ block)]
            theory.state([*both, theory.tied(split, part)], "restriction", split, part)

    def orthogonality(self, rows: Split, columns: Split) -> None:
        """What holds if rows and columns are orthogonal, and what holds of their histories in any case."""
        if len(rows) < 2 or len(columns) < 2 or not self._is_new("orthogonality", *sorted([rows, columns])):
            return
        if len(rows) * len(columns) * max(self.everything.bit_length(), 4096) > costs.MAX_TABLE_BITS:
            return
        theory = self.theory
        state, occurs = theory.state, theory.occurs
        tied = theory.tied(rows, columns)
        for row in rows:
            theory.deadline.check()
            for column in columns:
                state([tied, -occurs(row), -occurs(column), occurs(row & column)], "support", rows, columns)
        self.invariance(rows, columns)
        self.invariance(columns, rows)

    def invariance(self, variable: Split, condition: Split) -> None:
        """How a history relates to those inside the blocks of a condition, orthogonal to it or not."""
        theory = self.theory
        state, occurs, varies = theory.state, theory.occurs, theory.varies
        tied, whole, deciding = theory.tied(variable, condition), varies(variable), varies(condition)
        within = [varies(split_of(variable, block)) for block in condition]
        state([-whole, deciding, *within], "closure")
        for block, part in zip(condition, within, strict=True):
            state([-part, whole, deciding], "closure")
            state([tied, -part, whole], "invariance", variable, condition)
            state([tied, -occurs(block), -whole, part], "invariance", variable, condition)

    def square(self, rows: Split, columns: Split) -> None:
        """The mixture law, and the ways in which three parallel pairs of cells make all four parallel."""
        if not self._is_new("square", *sorted([rows, columns])):
            return
        self.squares.append((rows, columns))
        self.orthogonality(rows, columns)
        theory = self.theory
        state, occurs, varies = theory.state, theory.occurs, theory.varies
        tied = theory.tied(rows, columns)
        for first, second in ((rows, columns), (columns, rows)):
            within = [varies(split_of(first, block)) for block in second]
            state([-varies(second), varies(first), *within, -tied], "mixture", first, second)
            for block in first:
                cells = split_of(second, block)
                if len(cells) == 2:
                    links = [-occurs(cell) for cell in cells]
                    for target in (first, second):
                        state([-varies(target), varies(cells), *within, *links], "closure")

    def diagonal(self, rows: Split, columns: Split) -> None:
        """In an orthogonal square, whatever decides between the diagonals is in the history inside each."""
        theory = self.theory
        a, b, c, d = cells = [row & column for row, column in product(rows, columns)]
        if all(cells):
            tied, between = theory.tied(rows, columns), theory.varies(split_of([a | d, b | c]))
            for ends in ((a, d), (b, c)):
                both = [-theory.occurs(end) for end in ends]
                theory.state(
                    [tied, *both, -between, theory.varies(split_of(ends))], "diagonal", rows, columns
                )

    def layers(self, rows: Split, columns: Split, layers: Split) -> None:
        """Three orthogonalities give the fourth: of a square, its two layers, and a side with the layers."""
        if layers in (rows, columns) or not self._is_new("layers", *sorted([rows, columns]), layers):
            return
        theory = self.theory
        tables = [(rows, columns), *((split_of(rows, z), split_of(columns, z)) for z in layers)]
        main = [theory.tied(*table) for table in tables]
        sides = [theory.tied(rows, layers), theory.tied(columns, layers)]
        theory.state([*main, *(-side for side in sides)], "layers", rows, columns, layers)
        for side, position in product(sides, range(3)):
            others = main[:position] + main[position + 1 :]
            theory.state([side, *others, -main[position]], "layers", rows, columns, layers)

    def entanglement(self, rows: Split, columns: Split) -> None:
        """In a full square that is not orthogonal, some factor varies inside a row and inside a column."""
        theory = self.theory
        in_rows = [theory.varies(split_of(columns, row)) for row in rows]
        in_columns = [theory.varies(split_of(rows, column)) for column in columns]
        crossings = [theory.some(*pair) for pair in product(in_rows, in_columns)]
        full = [-theory.occurs(row & column) for row, column in product(rows, columns)]
        theory.state([-theory.tied(rows, columns), *full, *crossings], "entanglement", rows, columns)

    def knot(self, rows: Split, columns: Split, diagonal: Split, other: Split) -> None:
        """The history of a diagonal of an orthogonal square is one component: `other` takes all or none."""
        theory = self.theory
        all_or_none = [-theory.tied(diagonal, other), -theory.varies(diagonal), theory.varies(other)]
        theory.state([theory.tied(rows, columns), *all_or_none], "knot", rows, columns, other)

    def complement(self, split: Split, first: Split, second: Split) -> None:
        """Inside one of two complementary events their history is one component, which nothing can part."""
        theory = self.theory
        varies = theory.varies(split)
        parted = [
            -theory.some(varies, sign * theory.varies(other)) for other in (first, second) for sign in (1, -1)
        ]
        theory.state([theory.tied(split, self.frame(split)), *parted], "complement", split, first, second)

    def edge(self, split: Split, blockers: Sequence[Split], absent: Sequence[int]) -> None:
        """A free factor in a history changes the variable by itself, and so changes one of the blockers."""
        theory = self.theory
        ways_out = [*map(theory.varies, [self.frame(split), *blockers]), *map(theory.occurs, absent)]
        theory.state([-theory.varies(split), *ways_out], "edge", split)

    def corner(
        self,
        split: Split,
        condition: Split,
        other: Split,
        inside: bool,
        blockers: Sequence[Split],
        absent: Sequence[int],
    ) -> None:
        """As `edge`, within the block of `condition` that factors outside the split's history can force."""
        theory = self.theory
        side, varies = theory.varies(other) if inside else -theory.varies(other), theory.varies(split)
        forced = [-theory.some(theory.varies(condition), side), theory.some(varies, side)]
        ways_out = [*map(theory.varies, blockers), *map(theory.occurs, absent)]
        theory.state([-varies, *forced, *ways_out], "corner", split, condition, other)
