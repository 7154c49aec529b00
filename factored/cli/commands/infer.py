"""``factored infer``."""

import json
from typing import TYPE_CHECKING

import click

from factored.base.errors import UndecidedError, located
from factored.base.text import printable
from factored.cli.clock import time_left
from factored.cli.model_files import read_models, starting_models
from factored.cli.options import InputFile, OutputFile, inference_time_left, limits, open_database, spreading
from factored.cli.terminal import printing_afterwards, progress_bar
from factored.cli.workers import workers

if TYPE_CHECKING:
    from factored.inference.result import Inference


@click.command("infer")
@click.argument("files", type=InputFile("database"), metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: one line for each file.")
@click.option("--explain", nargs=2, metavar="X Y", help="Give the reason for the verdict on X before Y.")
@click.option(
    "--certificate",
    type=OutputFile("certificate"),
    metavar="OUT",
    help="Save all proofs and models, for `factored verify`.",
)
@click.option("--plot", type=OutputFile("picture"), metavar="OUT", help="Draw the order, as SVG, PNG or PDF.")
@starting_models
@limits
@click.option("--max-points", type=click.IntRange(min=1), metavar="N", help="The largest model to try.")
@spreading
def command(
    files: tuple[str, ...],
    as_json: bool,
    explain: tuple[str, str] | None,
    certificate: str | None,
    plot: str | None,
    jobs: int | None,
    dask: str | None,
    model_files: tuple[str, ...],
    conflicts: int | None,
    max_points: int | None,
) -> None:
    """Infer which variables of a database are before which.

    FILE is a TOML database, or an example: example:two-bits and example:three-bits are the paper's, and
    example:alarm has 37 variables.
    """
    from factored.inference.api import infer
    from factored.inference.tools.parallel import infer_each

    if len(files) > 1 and (explain or certificate or plot):
        raise click.UsageError("--explain, --certificate and --plot take a single FILE")
    if model_files and (len(files) > 1 or dask):
        raise click.UsageError("--model takes a single FILE, and no --dask")
    databases = list(map(open_database, files))
    if explain:
        with located(files[0]):
            databases[0].language.pair(*explain)
    with workers(jobs, dask, len(files)) as (executor, at_once), progress_bar() as progress:
        if len(files) > 1 or dask:
            results = infer_each(
                databases,
                executor=executor,
                total_time_limit=time_left(),
                workers=at_once,
                progress=progress,
                conflicts=conflicts,
                max_points=max_points,
            )
        else:
            with located(files[0]):
                pairs = [explain] if explain and not (plot or as_json) else None
                results = [
                    infer(
                        databases[0],
                        pairs=pairs,
                        time_limit=inference_time_left(),
                        progress=progress,
                        conflicts=conflicts,
                        max_points=max_points,
                        models=read_models(model_files),
                    )
                ]
        explanation = None
        if explain:
            progress("explaining", 0, None)
            explanation = str(results[0].explain(*explain, time_limit=time_left()))
    reports = [
        _report(result, file if len(files) > 1 else None, as_json, explanation)
        for file, result in zip(files, results, strict=True)
    ]
    with printing_afterwards("\n".join(reports)):
        if certificate and results[0].certificate:
            results[0].certificate.save(certificate)
        if plot:
            from factored import draw

            draw.order(results[0], path=plot)
        if certificate and results[0].certificate is None:
            raise UndecidedError(f"{certificate}: not written, since nothing was decided")


def _report(result: "Inference", file: str | None, as_json: bool, explanation: str | None) -> str:
    if as_json:
        extras = {"file": file, "explanation": explanation}
        return json.dumps({key: value for key, value in extras.items() if value} | result.to_dict())
    return f"== {printable(file)}\n{result}\n" if file else explanation or str(result)
