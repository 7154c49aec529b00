"""``factored models``."""

import re
from typing import Any

import click

from factored.base.errors import located
from factored.base.text import counted
from factored.cli.options import echo_json, inference_time_left, limits, open_database
from factored.cli.terminal import progress_bar


@click.command("models")
@click.argument("file")
@click.option("--shape", metavar="2x2x3", help="List all models with factors of these sizes, up to renaming.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one line for each model.")
@limits
def command(file: str, shape: str | None, as_json: bool, **budget: Any) -> None:
    """Show a smallest model of a database, or all of one shape."""
    from factored.base.html import as_text
    from factored.inference.evidence.countermodel import describe_model
    from factored.inference.listing import models, smallest_model

    if shape is not None and not re.fullmatch(r"\d{1,6}([x,]\d{1,6})*", shape):
        raise click.BadParameter(f"expected sizes such as 2x2x3, not {shape!r}", param_hint="--shape")
    database = open_database(file)
    with progress_bar() as progress, located(file):
        if shape is None:
            found = iter(
                [smallest_model(database, time_limit=inference_time_left(), progress=progress, **budget)]
            )
        else:
            found = models(
                database, map(int, re.split("[x,]", shape)), time_limit=inference_time_left(), **budget
            )
    count = 0
    for count, model in enumerate((model.on_grid(database.language) for model in found), 1):
        if as_json:
            echo_json(model.to_dict())
        else:
            title = (
                f"Model {count}"
                if shape
                else f"A smallest model, with {counted(len(model.numbers), 'point')}"
            )
            click.echo(f"{title}:\n{as_text(describe_model(model))}")
    if shape and not as_json:
        click.echo(f"{counted(count, 'model')} of shape {shape}, up to renaming factors and values.")
