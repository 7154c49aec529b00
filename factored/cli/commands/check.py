"""``factored check``."""

import click

from factored.base.errors import located
from factored.cli.options import inference_time_left, limits, open_database
from factored.cli.terminal import progress_bar


@click.command("check")
@click.argument("file")
@limits
def command(file: str, conflicts: int | None) -> None:
    """Say whether a database is consistent and complete.

    For an inconsistent one, list its largest consistent sets of orthogonality rules and what each proves.
    These jobs share the time limit, and each has the whole budget of conflicts.
    """
    from factored.inference.answers import NO_MODEL, InconsistentError
    from factored.inference.tools.completeness import determines, is_complete
    from factored.inference.tools.repair import repairs

    database = open_database(file)
    with progress_bar() as progress, located(file):
        try:
            settled = determines(
                database, time_limit=inference_time_left(), progress=progress, conflicts=conflicts
            )
            consistency = "The rules have a model." if settled.consistent else NO_MODEL
            report = [consistency, is_complete(database), settled]
        except InconsistentError as error:
            report = [
                error.conflict,
                repairs(database, time_limit=inference_time_left(), progress=progress, conflicts=conflicts),
            ]
    click.echo("\n".join(map(str, report)))
