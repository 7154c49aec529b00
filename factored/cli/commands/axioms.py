"""``factored axioms``: check, closure, implies, count and list."""

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from factored.base.errors import InputError
from factored.base.statement import SIGN
from factored.base.text import counted, printable
from factored.cli.clock import time_left
from factored.cli.options import open_database, time_limit_option
from factored.cli.terminal import note, print_lines, progress_bar

if TYPE_CHECKING:
    from factored.base.claim import Claim

__all__ = ["command"]

_AXIOM_HELP = (
    "Axioms or systems, with commas: symmetry, decomposition, weak-union, contraction, composition, "
    "intersection, semigraphoid, graphoid, compositional-semigraphoid, compositional-graphoid"
)
_MANY_ELEMENTARY = 20_000
"""Past so many elementary statements, a whole closure has about a million or more."""

_statements = click.argument("statements", nargs=-1)
_file = click.option(
    "--file", "-f", metavar="FILE", help="A statement on each line, or a database; - is standard input."
)
_variables = click.option("--variables", metavar="A,B,C", help="The variables, if not all those named.")
_time_limit = time_limit_option()
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_size = click.argument("size", metavar="N", type=click.IntRange(min=0))
_relabelling = click.option(
    "--up-to-relabelling",
    "--up-to-relabeling",
    is_flag=True,
    help="Treat structures that differ by a permutation of the variables as one.",
)


def _rules(default: str | None, more: str = "") -> Callable[[Any], Any]:
    help_text = f"{_AXIOM_HELP}{more}."
    return click.option(
        "--rules", multiple=True, default=[default] if default else [], show_default=True, help=help_text
    )


@click.group()
def command() -> None:
    """Check, apply and count models of the semigraphoid axioms.

    A statement is written like "A, B _|_ C | D". In its place may stand a database, as FILE.toml or
    example:NAME, for its rules.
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
@_rules(None, ". By default all six; for a database, compositional-semigraphoid")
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
    rules: Sequence[str],
    exhaustive: bool,
    samples: int | None,
    seed: int,
    one_way: bool,
    as_json: bool,
) -> None:
    """Check the axioms on statements, a database, a DAG, a factored set or a distribution.

    Statements that are not listed count as false. A database leaves them open, so there the check is
    whether the axioms contradict one of its rules.

    \b
      factored axioms check "A _|_ B" "A _|_ C"
      factored axioms check example:three-bits
      factored axioms check --dag "A -> B <- C"
      factored axioms check --factors 2,3
      factored axioms check --probabilities 1/4,1/4,1/4,1/4
    """
    from factored.axioms.checking.check import check_axioms
    from factored.cli import typed_relations

    on_points = factors is not None or probabilities is not None
    if [bool(statements or file), dag is not None, on_points].count(True) != 1:
        raise InputError("give one thing to check: statements, a file, --dag, --factors or --probabilities")
    if define and factors is None:
        raise InputError("--define needs --factors")
    if any(map(_is_database, [*statements, file or ""])):
        if samples is not None or one_way:
            raise InputError("--samples and --one-way do not go with a database")
        _check_database(_read(statements, file), rules or ["compositional-semigraphoid"], variables, as_json)
        return
    subject: Any
    if on_points:
        subject, variables = typed_relations.points(factors, probabilities, define, variables)
    else:
        subject = _read(statements, file) if dag is None else typed_relations.graph(dag)
    with progress_bar() as progress:
        report = check_axioms(
            subject,
            variables=variables,
            rules=rules or "compositional-graphoid",
            exhaustive=exhaustive or None,
            samples=samples,
            seed=seed,
            symmetric=not one_way,
            time_limit=time_left(),
            progress=progress,
        )
    click.echo(json.dumps(report.to_dict()) if as_json else report)


def _check_database(claims: "list[Claim]", rules: Sequence[str], variables: Any, as_json: bool) -> None:
    """Print a derivation against each rule that the axioms contradict, or that there is none."""
    from factored import axioms
    from factored.axioms.rules import chosen_axioms
    from factored.base.claim import Relation

    with progress_bar() as progress:
        found = axioms.closure(
            claims, rules=rules, variables=variables, time_limit=time_left(), progress=progress
        )
    derivations = {
        rule: axioms.implies(
            claims, replace(rule, relation=Relation.ORTHOGONAL), rules=rules, time_limit=time_left()
        )
        for rule in found.contradicted
    }
    names = [axiom.name for axiom in chosen_axioms(rules)]
    if as_json:
        contradicted = {rule.text: answer.to_dict() for rule, answer in derivations.items()}
        click.echo(json.dumps({"axioms": names, "contradicted": contradicted}))
        return
    click.echo(f"checked {counted(len(claims), 'rule')} against {', '.join(names)}")
    for rule, answer in derivations.items():
        click.echo(f'the axioms contradict "{printable(rule)}": {answer}')
    if not derivations:
        click.echo("the axioms contradict no rule; 'factored check' says whether the rules have a model")


@command.command()
@_statements
@_file
@_variables
@_rules("semigraphoid")
@click.option("--elementary", is_flag=True, help="Only statements with one variable on each side.")
@click.option("--count", is_flag=True, help="Print only how many there are.")
@_time_limit
def closure(
    statements: Sequence[str],
    file: str | None,
    variables: str | None,
    rules: Sequence[str],
    elementary: bool,
    count: bool,
) -> None:
    """List all that follows from STATEMENTS, one on each line."""
    from factored import axioms

    if not statements and file is None:
        raise InputError("give some statements, or --file")
    claims = _read(statements, file)
    with progress_bar() as progress:
        found = axioms.closure(
            claims, rules=rules, variables=variables, time_limit=time_left(), progress=progress
        )
    if found.left_out:
        how_many, first = counted(len(found.left_out), "rule"), printable(found.left_out[0])
        note(f"note: left out {how_many} that no axiom starts from, such as {first}")
    for rule in found.contradicted:
        note(f"note: the closure contradicts the rule {printable(rule)}")
    if count:
        click.echo(found.elementary_count if elementary else len(found))
        return
    listing = found.elementary() if elementary else iter(found)
    if found.elementary_count > _MANY_ELEMENTARY and not elementary:
        note(
            f"note: the elementary statements alone are {found.elementary_count:,}; --elementary lists those"
        )
    print_lines(map(printable, listing))


@command.command()
@_statements
@click.option("--conclusion", "-c", required=True, metavar="STATEMENT", help="What is to follow.")
@_file
@_variables
@_rules("semigraphoid")
@_time_limit
@_json
def implies(
    statements: Sequence[str],
    conclusion: str,
    file: str | None,
    variables: str | None,
    rules: Sequence[str],
    as_json: bool,
) -> None:
    """Decide whether a conclusion follows from STATEMENTS.

    The answer comes with a derivation or a counter-structure.
    """
    from factored import axioms

    claims = _read(statements, file)
    with progress_bar() as progress:
        answer = axioms.implies(
            claims, conclusion, rules=rules, variables=variables, time_limit=time_left(), progress=progress
        )
    click.echo(json.dumps(answer.to_dict()) if as_json else answer)


@command.command()
@_size
@_rules("semigraphoid", "; or gaussoid; or dag")
@_relabelling
@_time_limit
def count(size: int, rules: Sequence[str], up_to_relabelling: bool) -> None:
    """Count the structures on N variables that obey the axioms."""
    from factored.axioms.census import count_structures

    if time_left() is not None:
        _announce(size, rules)
    with progress_bar() as progress:
        total = count_structures(
            size, rules=rules, up_to_relabelling=up_to_relabelling, time_limit=time_left(), progress=progress
        )
    click.echo(total)


@command.command("list")
@_size
@_rules("semigraphoid", "; or gaussoid; or dag")
@_relabelling
@click.option("--limit", type=click.IntRange(0, sys.maxsize), help="Stop after this many.")
@_time_limit
def list_structures(size: int, rules: Sequence[str], up_to_relabelling: bool, limit: int | None) -> None:
    """List the structures on N variables that obey the axioms.

    Each is on one line. A semigraphoid is shown by its elementary statements, which determine it.
    """
    from factored.axioms.census import structures

    if limit is None:
        _announce(size, rules)
    found = structures(size, rules=rules, up_to_relabelling=up_to_relabelling, time_limit=time_left())
    print_lines("{" + "; ".join(map(str, each.generators())) + "}" for each in islice(found, limit))


def _announce(size: int, rules: Sequence[str]) -> None:
    from factored.axioms.census import Census

    census = Census(size, rules)
    if not census.is_small:
        note(f"{census.size}; this may never end")


def _read(statements: Sequence[str], file: str | None) -> "list[Claim]":
    """Return the statements that are typed, and those of any file or database that is named."""
    from factored.axioms.statements import listed_claims, load_statements

    claims: list[Claim] = []
    for argument in statements:
        if _is_database(argument):
            claims += open_database(argument).rules
        elif _is_a_name(argument) and os.path.isfile(argument):  # noqa: PTH113
            claims += load_statements(argument)
        else:
            claims += listed_claims([argument])
    if file is not None:
        claims += open_database(file).rules if _is_database(file) else load_statements(file)
    return claims


def _is_a_name(argument: str) -> bool:
    return not re.search(SIGN, argument)


def _is_database(argument: str) -> bool:
    return _is_a_name(argument) and (argument.startswith("example:") or argument.lower().endswith(".toml"))
