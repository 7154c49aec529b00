"""``factored axioms``: check, closure, implies, count and list."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from factored.base.errors import InputError, located
from factored.cli.terminal import progress_bar

if TYPE_CHECKING:
    from factored.axioms.statements import Independence

__all__ = ["command"]

_AXIOM_HELP = (
    "Axioms or systems, with commas: symmetry, decomposition, weak-union, contraction, composition, "
    "intersection, semigraphoid, graphoid, compositional-semigraphoid, compositional-graphoid"
)
_LONG_LISTING = 10**6

_statements = click.argument("statements", nargs=-1)
_file = click.option("--file", "-f", metavar="FILE", help="A statement on each line; - is standard input.")
_variables = click.option("--variables", metavar="A,B,C", help="The variables, if not all those named.")
_time_limit = click.option("--time-limit", type=float, metavar="SECONDS", help="Stop after this long.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_size = click.argument("size", metavar="N", type=click.IntRange(min=0))
_relabelling = click.option(
    "--up-to-relabelling",
    "--up-to-relabeling",
    is_flag=True,
    help="Treat structures that differ by a permutation of the variables as one.",
)


def _rules(default: str, more: str = "") -> Callable[[Any], Any]:
    help_text = f"{_AXIOM_HELP}{more}."
    return click.option("--rules", multiple=True, default=[default], show_default=True, help=help_text)


@click.group()
def command() -> None:
    """Check, apply and count models of the semigraphoid axioms.

    A statement is written like "A, B _|_ C | D".
    """


@command.command()
@_statements
@_file
@click.option("--dag", metavar="EDGES", help='A graph, as in "A -> B <- C, B -> D".')
@click.option("--factors", metavar="SIZES", help='A factored set, as in "2,3" (named a, b) or "x=2,v=2".')
@click.option(
    "--probabilities",
    metavar="P,P,...",
    help="A distribution: a fraction, decimal or count for each point of --factors, last factor fastest.",
)
@click.option("--define", multiple=True, metavar="RULE", help='A variable on --factors, as in "y = x ^ v".')
@_variables
@_rules("compositional-graphoid")
@click.option("--exhaustive", is_flag=True, help="Cover every instance, or say how many there are.")
@click.option("--samples", type=int, help="Check this many random draws.")
@click.option("--seed", default=0, show_default=True, help="The seed of the sample.")
@click.option("--one-way", is_flag=True, help="A listed statement does not stand for its mirror image.")
@_time_limit
@_json
def check(
    statements: Sequence[str],
    file: str | None,
    dag: str | None,
    factors: str | None,
    probabilities: str | None,
    define: Sequence[str],
    variables: Any,
    exhaustive: bool,
    one_way: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Check the axioms on statements, a DAG, a factored set or a distribution.

    \b
      factored axioms check "A _|_ B" "A _|_ C"
      factored axioms check --dag "A -> B <- C"
      factored axioms check --factors 2,3
      factored axioms check --probabilities 1/4,1/4,1/4,1/4
    """
    from factored.axioms.checking.check import check_axioms
    from factored.cli import typed_relations as subjects

    on_points = factors is not None or probabilities is not None
    if [bool(statements or file), dag is not None, on_points].count(True) != 1:
        raise InputError("give one thing to check: statements, --dag, --factors or --probabilities")
    if define and factors is None:
        raise InputError("--define needs --factors")
    subject: Any
    if on_points:
        subject, variables = subjects.points(factors, probabilities, define, variables)
    else:
        subject = _read(statements, file) if dag is None else subjects.graph(dag)
    with progress_bar() as progress:
        report = check_axioms(
            subject,
            variables=variables,
            exhaustive=exhaustive or None,
            symmetric=not one_way,
            progress=progress,
            **options,
        )
    click.echo(json.dumps(report.to_dict()) if as_json else report)


@command.command()
@_statements
@_file
@_variables
@_rules("semigraphoid")
@click.option("--elementary", is_flag=True, help="Only statements with one variable on each side.")
@click.option("--count", is_flag=True, help="Print only how many there are.")
@_time_limit
def closure(
    statements: Sequence[str], file: str | None, elementary: bool, count: bool, **options: Any
) -> None:
    """List all that follows from STATEMENTS, one on each line."""
    from factored import axioms

    if not statements and file is None:
        raise InputError("give some statements, or --file")
    with progress_bar() as progress:
        found = axioms.closure(_read(statements, file), progress=progress, **options)
    size = found.elementary_count if elementary else len(found)
    if count:
        click.echo(size)
        return
    if size > _LONG_LISTING:
        click.echo(f"listing {size:,} statements", err=True)
    _print_lines(found.elementary() if elementary else found)


@command.command()
@_statements
@click.option("--conclusion", "-c", required=True, metavar="STATEMENT", help="What is to follow.")
@_file
@_variables
@_rules("semigraphoid")
@_time_limit
@_json
def implies(
    statements: Sequence[str], conclusion: str, file: str | None, as_json: bool, **options: Any
) -> None:
    """Decide whether a conclusion follows from STATEMENTS.

    The answer comes with a derivation or a counter-structure.
    """
    from factored import axioms

    with progress_bar() as progress:
        answer = axioms.implies(_read(statements, file), conclusion, progress=progress, **options)
    click.echo(json.dumps(answer.to_dict()) if as_json else answer)


@command.command()
@_size
@_rules("semigraphoid", "; or gaussoid; or dag")
@_relabelling
@_time_limit
def count(size: int, **options: Any) -> None:
    """Count the structures on N variables that obey the rules."""
    from factored.axioms.census import count_structures

    if options["time_limit"] is not None:
        _announce(size, options["rules"])
    with progress_bar() as progress:
        total = count_structures(size, progress=progress, **options)
    click.echo(total)


@command.command("list")
@_size
@_rules("semigraphoid", "; or gaussoid; or dag")
@_relabelling
@click.option("--limit", type=click.IntRange(0, sys.maxsize), help="Stop after this many.")
@_time_limit
def list_structures(size: int, limit: int | None, **options: Any) -> None:
    """List the structures on N variables that obey the rules.

    Each is on one line. A semigraphoid is shown by its elementary statements, which determine it.
    """
    from factored.axioms.census import structures

    if limit is None:
        _announce(size, options["rules"])
    for found in islice(structures(size, **options), limit):
        click.echo("{" + "; ".join(map(str, found.generators())) + "}")


def _announce(size: int, rules: Sequence[str]) -> None:
    from factored.axioms.census import Census

    census = Census(size, rules)
    if not census.is_small:
        click.echo(f"{census.size}; this may never end", err=True)


def _read(statements: Sequence[str], file: str | None) -> "list[Independence]":
    from factored.axioms.statements import listed_statements, load_statements

    found = listed_statements(statements)
    if file != "-":
        return found if file is None else found + load_statements(file)
    with located("standard input"):
        try:
            return found + listed_statements(sys.stdin.buffer.read().decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"byte {error.start} is not UTF-8 text") from None


def _print_lines(items: Iterable[object]) -> None:
    lines = map(str, items)
    while batch := list(islice(lines, 4096)):
        click.echo("\n".join(batch))
