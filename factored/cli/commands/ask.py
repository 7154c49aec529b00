"""``factored ask``."""

import json
from typing import TYPE_CHECKING

import click

from factored.base.errors import UndecidedError, located
from factored.cli.clock import time_left
from factored.cli.model_files import read_models, starting_models
from factored.cli.options import InputFile, OutputFile, inference_time_left, limits, open_database, spreading
from factored.cli.terminal import note, printing_afterwards, progress_bar
from factored.cli.workers import workers

if TYPE_CHECKING:
    from factored.databases.database import Database
    from factored.inference.answers import Answer, Conflict


@click.command("ask")
@click.argument("file", type=InputFile("database"))
@click.argument("questions", metavar="QUESTION...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one line for each question.")
@click.option("--explain", is_flag=True, help="For a proof, give the rules it needs and the argument.")
@click.option(
    "--certificate",
    type=OutputFile("certificate"),
    metavar="OUT",
    help="Save the proof or countermodel, for `factored verify`.",
)
@click.option(
    "--plot",
    type=OutputFile("picture"),
    metavar="OUT",
    help="Draw the countermodel, if there is one, as SVG, PNG or PDF.",
)
@starting_models
@limits
@click.option("--max-points", type=click.IntRange(min=1), metavar="N", help="The largest model to try.")
@spreading
def command(
    file: str,
    questions: tuple[str, ...],
    as_json: bool,
    explain: bool,
    certificate: str | None,
    plot: str | None,
    jobs: int | None,
    dask: str | None,
    model_files: tuple[str, ...],
    conflicts: int | None,
    max_points: int | None,
) -> None:
    """Ask whether a claim follows from a database.

    \b
    A QUESTION, in quotes, is one of:
      X before Y             X weakly before Y
      X never before Y       X same history as Y
      X _|_ Y | Z            X not _|_ Y | Z
    Any of them may be given an event, as in "X before Y | Z = 1".
    """
    from factored.inference.answers import InconsistentError
    from factored.inference.api import ask_many
    from factored.inference.tools.parallel import ask_each

    if len(questions) > 1 and any(word.isalnum() for word in questions):
        raise click.UsageError('put each question in quotes, as in "X before Y"')
    if len(questions) > 1 and (certificate or plot):
        raise click.UsageError("--certificate and --plot take a single QUESTION, in quotes")
    if model_files and (jobs or dask):
        raise click.UsageError("--model takes no --jobs and no --dask")
    database = open_database(file)
    try:
        with (
            workers(jobs, dask, len(questions)) as (executor, at_once),
            progress_bar() as progress,
            located(file),
        ):
            if executor is None:
                answers = ask_many(
                    database,
                    questions,
                    time_limit=inference_time_left(),
                    progress=progress,
                    conflicts=conflicts,
                    max_points=max_points,
                    models=read_models(model_files),
                )
            else:
                answers = ask_each(
                    database,
                    questions,
                    executor=executor,
                    total_time_limit=time_left(),
                    workers=at_once,
                    progress=progress,
                    conflicts=conflicts,
                    max_points=max_points,
                )
    except InconsistentError as error:
        explanation = _explanation(error.conflict) if explain else None
        text = f"{error.conflict}\n\n{explanation}" if explanation else error.conflict
        with printing_afterwards(_json(database, error.conflict, explanation) if as_json else text):
            if certificate:
                error.conflict.certificate.save(certificate)
        return
    reports = []
    for answer in answers:
        explanation = _explanation(answer) if explain else None
        reports.append(_json(database, answer, explanation) if as_json else explanation or str(answer))
    with printing_afterwards("\n".join(reports)):
        if certificate:
            if answers[0].certificate is None:
                raise UndecidedError(f"{certificate}: not written, since the answer is unknown")
            answers[0].certificate.save(certificate)
        if plot and answers[0].countermodel:
            from factored import draw

            draw.countermodel(answers[0], path=plot)
    if plot and not answers[0].countermodel:
        note("Nothing is drawn, since there is no countermodel.")


def _explanation(subject: "Answer | Conflict") -> str:
    with progress_bar() as progress:
        progress("explaining", 0, None)
        return str(subject.explain(time_limit=time_left()))


def _json(database: "Database", subject: "Answer | Conflict", explanation: str | None) -> str:
    from factored.inference.result import heading

    reason = {"explanation": explanation} if explanation else {}
    entries = subject.to_dict()
    models = [entries["countermodel"]] if "countermodel" in entries else []
    return json.dumps(heading(database, models) | entries | reason)
