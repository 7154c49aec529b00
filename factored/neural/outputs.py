"""Ready outputs for language models."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from factored.base.errors import InputError
from factored.causal.circuits.prompts import Prompt
from factored.lattice.count import whole_number

__all__ = ["TokenChoice", "logit_difference", "main_tensor", "next_token"]

TokenChoice: TypeAlias = int | str | Callable[[Any], int]


def next_token(y: Any) -> Any:
    """Return the likeliest next token after each prompt. Give this function as `output`.

    Parameters
    ----------
    y
        What a language model returns: its logits, or a record that has them.

    Returns
    -------
    Tensor
        One token for each prompt.
    """
    return main_tensor(y)[:, -1].argmax(-1)


def logit_difference(right: TokenChoice, wrong: TokenChoice) -> Callable[[Any, Any], Any]:
    """Return the `output` that is one token's logit less another's, after the last token of each prompt.

    Parameters
    ----------
    right, wrong
        Each a token, the name of a column of the prompts that holds one, or a function of the input. Under a
        patch, the tokens are those of the base.

    Returns
    -------
    callable

    Raises
    ------
    InputError
        When the output is computed, if a token is not in the vocabulary or a column is missing.

    References
    ----------
    Wang, Variengien, Conmy, Shlegeris and Steinhardt, "Interpretability in the wild" (2022).
    """

    def difference(y: Any, x: Any) -> Any:
        logits, rows = main_tensor(y)[:, -1].float(), np.arange(len(x))
        first, second = ([_token(choice, each, logits.shape[-1]) for each in x] for choice in (right, wrong))
        return logits[rows, first] - logits[rows, second]

    return difference


def main_tensor(y: Any) -> Any:
    """Return the logits among what a model returns, or else the first thing."""
    if isinstance(y, Mapping):
        return y["logits"] if "logits" in y else next(iter(y.values()))
    return y[0] if isinstance(y, tuple | list) else y


def _token(choice: TokenChoice, x: Any, vocabulary: int) -> int:
    if isinstance(choice, str) and not isinstance(x, Prompt):
        raise InputError(
            f"{choice!r} names a column, so the inputs must be a tokenizer's output with that column"
        )
    token = whole_number(
        x[choice] if isinstance(choice, str) else choice(x) if callable(choice) else choice, "a token"
    )
    if token >= vocabulary:
        raise InputError(f"the token {token} is outside the vocabulary of {vocabulary:,}")
    return token
