"""``factored factorizations``: list, count or sample the factorizations of a set."""

import math
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any

import click

from factored.base.deadline import OutOfTimeError
from factored.base.errors import InputError, LimitError
from factored.base.progress import silent
from factored.cli.clock import is_late
from factored.cli.options import OutputFile, time_limit_option
from factored.cli.terminal import note, print_lines, progress_bar

if TYPE_CHECKING:
    from factored.lattice.dictionary_order import Batch
    from factored.lattice.partition import Partition
    from factored.sets.enumeration import FactorizationFamily

__all__ = ["command"]

MAX_FILE_BYTES = 10**12
_ANNOUNCED_BYTES = 10**8
_MOST_DIGITS = 200_000


class _WholeNumber(click.ParamType):  # type: ignore[type-arg]
    """A number such as 12 or 1e80, of more digits than ``int`` will read."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = Decimal(value)
            if number >= 0 and number == number.to_integral_value() and number.adjusted() < _MOST_DIGITS:
                return int(number)
        except (InvalidOperation, OverflowError):
            pass
        raise click.BadParameter(f"{value!r} is not a whole number of at most {_MOST_DIGITS:,} digits")


@click.command("factorizations")
@click.argument("size", metavar="N", type=_WholeNumber())
@click.option("--count", is_flag=True, help="Print only how many there are.")
@click.option("--by-shape", is_flag=True, help="Print how many there are of each shape.")
@click.option("--shape", metavar="SIZES", help="Only those with these factor sizes, such as 2,2,3 or 2x2x3.")
@click.option("--containing", metavar="LABELS", help="Only those with this factor, such as a,a,b,b.")
@click.option("--sample", type=_WholeNumber(), help="Print this many, drawn uniformly and independently.")
@click.option("--seed", type=_WholeNumber(), help="Make the sample repeatable.")
@click.option("--start", type=_WholeNumber(), help="Begin at this rank; the first is 0.")
@click.option("--limit", type=_WholeNumber(), help="Print at most this many.")
@click.option("--json", "as_json", is_flag=True, help="Print each line as JSON.")
@time_limit_option()
@click.option("--plot", type=OutputFile("picture"), metavar="FILE", help="Draw them too, as SVG, PNG or PDF.")
def command(
    size: int,
    count: bool,
    by_shape: bool,
    shape: str | None,
    containing: str | None,
    sample: int | None,
    seed: int | None,
    start: int | None,
    limit: int | None,
    as_json: bool,
    plot: str | None,
) -> None:
    """List, count or sample the factorizations of the set 0..N-1.

    Each line is one factorization: its factors, each as its blocks.
    """
    from factored.lattice.count import roughly
    from factored.sets.enumeration import FactorizationFamily

    wants_count, wants_sample = count or by_shape, sample is not None
    wants_range = start is not None or limit is not None
    if [wants_count, wants_sample, wants_range].count(True) > 1:
        raise click.UsageError("choose one of counting, --sample, and a range (--start, --limit)")
    if seed is not None and not wants_sample:
        raise click.UsageError("--seed goes with --sample")
    if plot is not None and wants_count:
        raise click.UsageError("--plot draws a list or a sample, not a count")
    sizes, factor = _read_shape(shape), _read_factor(containing, size)
    family = FactorizationFamily(size, shape=sizes, containing=factor)
    if factor is not None and not family.count:
        reason = f"no factorization has the factor {containing}: {_why_no_factor(factor)}"
        if not wants_count:
            raise InputError(reason)
        note(f"note: {reason}")
    if by_shape:
        print_lines(_shape_line(*entry, as_json) for entry in family.count_by_shape().items())
    elif count:
        click.echo(str(family.count))
    elif sample is not None:
        length = _text_length(family.count_by_shape(), 0, family.count) * sample // family.count
        _write(_drawn(_sampled(family, sample, seed), sample, size, plot), sample, length, as_json)
    else:
        first = start or 0
        if first >= family.count:
            raise InputError(f"--start must be below {roughly(family.count)}, the number of factorizations")
        stop = family.count if limit is None else min(first + limit, family.count)
        batches = _drawn(family.batches(first, stop), stop - first, size, plot)
        _write(batches, stop - first, _text_length(family.count_by_shape(), first, stop), as_json)


def _why_no_factor(factor: "Partition") -> str:
    block_sizes = sorted(set(map(len, factor.blocks)))
    if len(factor) == 1:
        return "a factor has at least two blocks"
    if len(block_sizes) > 1:
        least, *_, most = block_sizes
        return f"a factor's blocks are all of one size, and these have {least} and {most} elements"
    return f"it has {len(factor)} blocks, and --shape has no factor of that size"


def _shape_line(sizes: Sequence[int], count: int, as_json: bool) -> str:
    # The json module refuses an integer of more than 4,300 digits.
    if as_json:
        return f'{{"shape": {list(sizes)}, "count": {count}}}'
    return f"{'x'.join(map(str, sizes)) or '()'}\t{count}"


def _read_shape(text: str | None) -> list[int] | None:
    if text is None:
        return None
    try:
        return list(map(int, text.lower().translate(str.maketrans("x×*,()[]", " " * 8)).split()))
    except ValueError:
        raise InputError(f"--shape takes sizes such as 2,2,3, not {text!r}") from None


def _read_factor(text: str | None, size: int) -> "Partition | None":
    from factored.lattice.partition import Partition

    if text is None:
        return None
    labels = text.replace(",", " ").split()
    if len(labels) != size or set(text) & set("{}[]()"):
        raise InputError(f"--containing takes one label for each of the {size} elements, such as a,a,b,b")
    return Partition.from_labels(labels)


def _sampled(family: "FactorizationFamily", count: int, seed: int | None) -> Iterator["Batch"]:
    import random

    import numpy as np

    generator = random.Random(seed)
    for _ in range(count):
        (drawn,) = family.sample(1, seed=generator)
        labels = [factor.labels for factor in drawn.factors.values()]
        yield np.array(labels, dtype=np.intp).reshape(1, len(labels), len(drawn))


def _drawn(batches: Iterable["Batch"], count: int, size: int, plot: str | None) -> Iterable["Batch"]:
    """Draw the factorizations if a picture is asked for, and pass them on."""
    if plot is None:
        return batches
    from factored.draw.grids import MAX_CELLS, factorizations
    from factored.lattice.partition import Partition
    from factored.sets.factored_set import FactoredSet

    if count * size > MAX_CELLS or count > MAX_CELLS:
        raise LimitError(f"a picture holds at most {MAX_CELLS:,} elements in all; use --limit or --sample")
    kept = list(batches)
    factorizations(
        (FactoredSet(map(Partition.from_labels, rows)) for batch in kept for rows in batch), path=plot
    )
    return kept


def _text_length(counts: Mapping[tuple[int, ...], int], start: int, stop: int) -> int:
    """Return how many bytes the lines of a range of ranks take. Those of one shape are equally long."""
    length = 0
    for sizes, count in counts.items():
        if (lines := min(stop, count) - max(start, 0)) > 0:
            size = math.prod(sizes)
            digits = size + sum(max(size - 10**power, 0) for power in range(1, len(str(size))))
            length += lines * (len(_template(sizes, False)) + len(sizes) * (digits - 2 * size))
        start, stop = start - count, stop - count
    return length


def _template(sizes: Sequence[int], as_json: bool) -> str:
    def collection(members: Iterable[str]) -> str:
        return ("[%s]" if as_json else "{%s}") % ", ".join(members)

    size = math.prod(sizes)
    return collection(collection([collection(["%d"] * (size // max(k, 1)))] * k) for k in sizes) + "\n"


def _text(batch: "Batch", as_json: bool) -> str:
    template = _template([int(labels.max(initial=-1)) + 1 for labels in batch[0]], as_json)
    return (template * len(batch)) % tuple(batch.argsort(kind="stable").ravel().tolist())


def _write(batches: Iterable["Batch"], total: int, length: int, as_json: bool) -> None:
    from factored.lattice.count import roughly

    to_file = _output_is_a_file()
    request = f"{roughly(total)} factorizations take {roughly(length)} bytes"
    if to_file and length > MAX_FILE_BYTES:
        raise LimitError(f"{request}, past the limit of 1 TB for a file; use --limit, --sample or --count")
    if length > _ANNOUNCED_BYTES:
        note(f"note: {request}; --limit, --sample and --count give less")
    done = 0
    with progress_bar() if to_file else nullcontext(silent) as progress:
        for batch in batches:
            if is_late():
                raise OutOfTimeError(f"the time limit passed after {done:,} of {roughly(total)} lines")
            click.echo(_text(batch, as_json), nl=False, color=True)
            done += len(batch)
            progress("factorizations", done, total)


def _output_is_a_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False
