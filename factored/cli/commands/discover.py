"""``factored discover``: temporal inference from a table."""

import json
from typing import TYPE_CHECKING, Any

import click

from factored.base.errors import UndecidedError
from factored.cli.clock import time_left
from factored.cli.options import InputFile, OutputFile, time_limit_option
from factored.cli.terminal import printing_afterwards, progress_bar

if TYPE_CHECKING:
    from factored.data.result import Discovery

_ONLY_FOR_SAMPLES = {"counts", "missing", "max_values", "confidence"}
_ONLY_FOR_DISTRIBUTIONS = {"tolerance"}


@click.command("discover")
@click.argument("table", type=InputFile("table"))
@click.option("--counts", metavar="COLUMN", help="The column that says how often each row was seen.")
@click.option(
    "--probabilities", metavar="COLUMN", help="The column that makes the table an exact distribution."
)
@click.option("--tolerance", type=float, help="With --probabilities: the relative error of rounded figures.")
@click.option("--columns", metavar="A,B", help="Use only these columns. Backticks quote a name with a comma.")
@click.option(
    "--missing",
    type=click.Choice(["refuse", "drop", "category"], case_sensitive=False),
    help="What to do about empty cells; refuse by default.",
)
@click.option("--max-values", type=int, metavar="N", help="Allow columns with so many values.")
@click.option("--confidence", type=float, metavar="P", help="What each claim must reach; 0.95 by default.")
@click.option(
    "--randomised",
    "--randomized",
    "randomised",
    metavar="A,B",
    multiple=True,
    help="Columns that nothing else in the table can have influenced.",
)
@click.option("--rule", "rules", metavar="RULE", multiple=True, help='A known rule, such as "A _|_ B | C".')
@click.option(
    "--feature", "features", metavar="NAME=EXPRESSION", multiple=True, help="Try this variable too."
)
@click.option(
    "--differences/--no-differences", default=True, help="Look for noise variables and copies (default)."
)
@click.option("--subset-size", type=int, metavar="N", help="Give no column more than N - 1 parents.")
@time_limit_option("Seconds; 30 by default. What is not decided by then is unknown.")
@click.option("--conflicts", type=click.IntRange(min=1), metavar="N", help="The budget of the inference.")
@click.option("--explain", nargs=2, metavar="X Y", help="Give the reason for the verdict on X before Y.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--save",
    type=OutputFile("database"),
    metavar="OUT",
    help="Write the rules as a database, to edit and give to `factored infer`.",
)
@click.option(
    "--certificate",
    type=OutputFile("certificate"),
    metavar="OUT",
    help="Save all proofs and models, for `factored verify`.",
)
@click.option("--plot", type=OutputFile("picture"), metavar="OUT", help="Draw the order, as SVG, PNG or PDF.")
@click.option("--plot-fit", type=OutputFile("picture"), metavar="OUT", help="Draw the fitted model.")
def command(
    table: str,
    columns: str | None,
    randomised: tuple[str, ...],
    features: tuple[str, ...],
    explain: tuple[str, str] | None,
    as_json: bool,
    save: str | None,
    certificate: str | None,
    plot: str | None,
    plot_fit: str | None,
    **options: Any,
) -> None:
    """Find which variables of a table are before which.

    TABLE is a CSV, TSV, Parquet, Excel or JSON Lines file, or - for standard input.
    """
    from factored.data.api import discover, discover_exact
    from factored.inference.api import DEFAULT_TIME_LIMIT

    options = {key: value for key, value in options.items() if value is not None}
    is_exact = "probabilities" in options
    for key in sorted(options.keys() & (_ONLY_FOR_SAMPLES if is_exact else _ONLY_FOR_DISTRIBUTIONS)):
        raise click.UsageError(
            f"--{key.replace('_', '-')} {'cannot go' if is_exact else 'goes'} with --probabilities"
        )
    with progress_bar() as progress:
        result = (discover_exact if is_exact else discover)(
            table,
            columns=None if columns is None else _read_names(columns),
            randomised=[name for names in randomised for name in _read_names(names)],
            features=_read_features(features),
            time_limit=time_left(default=DEFAULT_TIME_LIMIT),
            progress=progress,
            **options,
        )
    with printing_afterwards(_report(result, explain, as_json)):
        _write(result, save, certificate, plot, plot_fit)


def _report(result: "Discovery", explain: tuple[str, str] | None, as_json: bool) -> str:
    explanation = None if explain is None else str(result.explain(*explain, time_limit=time_left()))
    if as_json:
        return json.dumps(({"explanation": explanation} if explanation else {}) | result.to_dict())
    return explanation or str(result)


def _write(
    result: "Discovery", save: str | None, certificate: str | None, plot: str | None, plot_fit: str | None
) -> None:
    from factored import draw

    if save:
        result.save(save)
    if certificate and result.certificate:
        result.certificate.save(certificate)
    if plot:
        draw.order(result, path=plot)
    if plot_fit:
        draw.fit(result, path=plot_fit)
    if certificate and result.certificate is None:
        raise UndecidedError(f"{certificate}: not written, since nothing was decided")


def _read_names(text: str) -> list[str]:
    from factored.base.statement import split_names

    return list(split_names(text)) if "`" in text else [name.strip() for name in text.split(",")]


def _read_features(definitions: tuple[str, ...]) -> dict[str, str]:
    features = {}
    for definition in definitions:
        name, sign, expression = map(str.strip, definition.partition("="))
        if not (name and sign) or expression.startswith("=") or name in features:
            raise click.UsageError(f"--feature takes NAME=EXPRESSION, each name once, not {definition!r}")
        features[name] = expression
    return features
