"""The option that names models to start from."""

from collections.abc import Sequence
from typing import Any

import click

from factored.base.errors import InputError
from factored.cli.options import InputFile

__all__ = ["read_models", "starting_models"]

starting_models = click.option(
    "--model",
    "model_files",
    type=InputFile("model"),
    multiple=True,
    metavar="FILE",
    help="Start from this model: in JSON, a network model or a list of edges [parent, child].",
)


def read_models(files: Sequence[str]) -> list[Any]:
    """Return the content of each file, as `infer` takes a model."""
    from factored.checker.certificate import read_json

    models = [read_json(file) for file in files]
    for file, model in zip(files, models, strict=True):
        if not isinstance(model, list) and not (isinstance(model, dict) and "nodes" in model):
            raise InputError(f'{file}: expected {{"nodes": [...]}} or a list of edges')
    return models
