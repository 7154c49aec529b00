"""``factored verify``."""

from pathlib import Path

import click

from factored.base.errors import located
from factored.base.files import input_name
from factored.base.text import printable
from factored.cli.options import InputFile, OutputFile, open_database
from factored.cli.terminal import note, printing_afterwards


@click.command("verify")
@click.argument("certificate", type=InputFile("certificate"))
@click.option(
    "--database",
    metavar="FILE",
    type=InputFile("database"),
    help="Check also that the claims hold of this database.",
)
@click.option(
    "--lean", metavar="OUT.lean", type=OutputFile("Lean proof"), help="Write what it shows as Lean theorems."
)
@click.option("--lean-library", metavar="FOLDER", help="Write the Lean library that those theorems import.")
@click.option(
    "--kernel-only", is_flag=True, help="With --lean: use no compiled evaluation, however large the proof."
)
def command(
    certificate: str, database: str | None, lean: str | None, lean_library: str | None, kernel_only: bool
) -> None:
    """Check a certificate, without a solver.

    The exit status is 0 if it is valid and 1 if it is rejected.
    """
    from factored.checker.certificate import Certificate, CertificateError
    from factored.checker.replay import verify
    from factored.lean.package import write_library
    from factored.lean.theorems import translate

    if kernel_only and lean is None:
        raise click.UsageError("--kernel-only needs --lean")
    other = open_database(database) if database else None
    loaded = Certificate.load(certificate)
    try:
        with located(input_name(certificate)):
            verification = verify(loaded, database=other)
    except CertificateError as error:
        note(f"error: {printable(error)}")
        raise SystemExit(1) from None
    theorems = None
    with printing_afterwards(verification):
        if lean is not None:
            with located(input_name(certificate)):
                theorems = translate(
                    loaded.data, name=Path(lean).stem, compiled=False if kernel_only else None
                )
            theorems.save(lean)
        if lean_library is not None:
            write_library(lean_library)
    if theorems is not None:
        click.echo(theorems)
