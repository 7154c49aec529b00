"""``factored models``."""

import re
from typing import TYPE_CHECKING

import click

from factored.base.errors import located
from factored.base.text import counted
from factored.cli.options import echo_json, inference_time_left, limits, open_database
from factored.cli.terminal import note, progress_bar

if TYPE_CHECKING:
    from factored.databases.bound import BoundModel
    from factored.databases.database import Database


@click.command("models")
@click.argument("file")
@click.option("--shape", metavar="2x2x3", help="List all models with factors of these sizes, up to renaming.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one line for each model.")
@limits
def command(file: str, shape: str | None, as_json: bool, conflicts: int | None) -> None:
    """Show a smallest model of a database, or all of one shape.

    Where the variables or the time do not allow finding a smallest one, it shows some model, and says so.
    """
    if shape is not None and not re.fullmatch(r"\d{1,6}([x,]\d{1,6})*", shape):
        raise click.BadParameter(f"expected sizes such as 2x2x3, not {shape!r}", param_hint="--shape")
    database = open_database(file)
    with located(file):
        if shape is None:
            _show_smallest(database, conflicts, as_json=as_json)
        else:
            _show_all(database, shape, conflicts, as_json=as_json)


def _show_smallest(database: "Database", conflicts: int | None, *, as_json: bool) -> None:
    from factored.databases.model import GridModel
    from factored.inference.api import Budget
    from factored.inference.tools.listing import small_model

    with progress_bar() as progress:
        model, doubt = small_model(database, Budget(inference_time_left(), conflicts), progress)
    if isinstance(model, GridModel) and not doubt:
        _show(model, f"A smallest model, with {counted(len(model.numbers), 'point')}", as_json=as_json)
    else:
        note(f"This model may not be a smallest one: {doubt}.")
        _show(model, "A model", as_json=as_json)


def _show_all(database: "Database", shape: str, conflicts: int | None, *, as_json: bool) -> None:
    from factored.inference.tools.listing import models

    sizes, count = map(int, re.split("[x,]", shape)), 0
    for count, model in enumerate(
        models(database, sizes, time_limit=inference_time_left(), conflicts=conflicts), 1
    ):
        _show(model.on_grid(database.language), f"Model {count}", as_json=as_json)
    if not as_json:
        click.echo(f"{counted(count, 'model')} of shape {shape}, up to renaming factors and values.")


def _show(model: "BoundModel", title: str, *, as_json: bool) -> None:
    from factored.base.html import as_text
    from factored.inference.evidence.countermodel import describe_model

    if as_json:
        echo_json(model.to_dict())
    else:
        click.echo(f"{title}:\n{as_text(describe_model(model))}")
