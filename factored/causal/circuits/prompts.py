"""Real values as users hand them over: arrays, tensors, and a tokenizer's prompts of unequal length."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factored.base.errors import InputError, unknown_name
from factored.base.html import abridged

__all__ = ["Prompt", "as_array", "as_rows", "hashable", "is_preprocessed", "is_tokenized", "object_rows"]

# A tokenizer pads these along with the tokens.
_PADDED = frozenset({"token_type_ids", "position_ids", "special_tokens_mask", "offset_mapping"})


@dataclass(frozen=True, repr=False)
class Prompt:
    """One row of a tokenizer's output: its tokens without padding, and its entry in each further column.

    It is indexed by position for a token, and by name for such an entry.

    Examples
    --------
    >>> prompt = Prompt((464, 3290, 318), {"subject": 1})
    >>> len(prompt), prompt[-1], prompt[prompt["subject"]]
    (3, 318, 3290)
    """

    tokens: tuple[int, ...]
    entries: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __getitem__(self, key: int | slice | str) -> Any:
        if not isinstance(key, str):
            return self.tokens[key]
        if key not in self.entries:
            raise unknown_name("column of the prompts:", key, self.entries)
        return self.entries[key]

    def __iter__(self) -> Iterator[int]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        return f"[{abridged(self.tokens)}]"


def is_tokenized(values: object) -> bool:
    """Return whether `values` is what a Hugging Face tokenizer returns."""
    return isinstance(values, Mapping) and "input_ids" in values


def is_preprocessed(values: object) -> bool:
    """Return whether `values` is what a Hugging Face processor returns for images or for sound."""
    return isinstance(values, Mapping) and list(values) in (
        ["pixel_values"],
        ["input_values"],
        ["input_features"],
    )


def as_array(values: Any) -> NDArray[Any]:
    """Return an array, also for a tensor on any device. numpy has no bfloat16, which widens to float32."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        values = values.float() if str(values.dtype) == "torch.bfloat16" else values
    return np.asarray(values)


def as_rows(values: Any) -> NDArray[Any]:
    """Return one row for each value. Prompts, and arrays of unequal shapes, are rows of type object."""
    if is_tokenized(values):
        return object_rows(_prompts(values))
    if isinstance(values, Mapping):
        raise InputError(f"expected an array or a tokenizer's output, not a mapping of {list(values)}")
    if not isinstance(values, Sequence) or not values:
        return as_array(values)
    if is_tokenized(values[0]):
        return object_rows([_one_prompt(each) for each in values])
    if isinstance(values[0], Prompt):
        return object_rows(values)
    rows = [as_array(each) for each in values] if hasattr(values[0], "detach") else values
    try:
        return np.asarray(rows)
    except ValueError:
        if not all(np.ndim(row) == 1 and as_array(row).dtype.kind in "iu" for row in rows):
            raise InputError("the values differ in shape") from None
        return object_rows([Prompt(hashable(row)) for row in rows])


def object_rows(values: Sequence[Any]) -> NDArray[Any]:
    """Return an array that holds each value whole."""
    return np.fromiter(values, object, len(values))


def hashable(value: Any) -> Any:
    """Return a value with its arrays and lists turned into tuples."""
    value = value.tolist() if isinstance(value, np.ndarray) or hasattr(value, "detach") else value
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def _prompts(batch: Mapping[str, Any]) -> list[Prompt]:
    columns = {name: hashable(column) for name, column in batch.items()}
    if not all(isinstance(row, tuple) for row in columns["input_ids"]):
        raise InputError(
            "input_ids needs a list of tokens for each prompt; give the tokenizer a list of texts"
        )
    size = len(columns["input_ids"])
    for name, column in columns.items():
        if not isinstance(column, tuple | range) or len(column) != size:
            raise InputError(f"the column {name!r} needs one entry for each of the {size:,} prompts")
    return [_unpadded({name: column[row] for name, column in columns.items()}) for row in range(size)]


def _one_prompt(row: Mapping[str, Any]) -> Prompt:
    if np.ndim(hashable(row["input_ids"])) == 1:
        return _unpadded({name: hashable(entry) for name, entry in row.items()})
    prompts = _prompts(row)
    if len(prompts) != 1:
        raise InputError(f"expected one prompt, not {len(prompts):,}")
    return prompts[0]


def _unpadded(row: dict[str, Any]) -> Prompt:
    tokens = row.pop("input_ids")
    mask = row.pop("attention_mask", [True] * len(tokens))
    if len(mask) != len(tokens) or not any(mask):
        raise InputError("each prompt needs a token, and an attention_mask as long as its input_ids")

    def kept(padded: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(each for each, is_token in zip(padded, mask, strict=True) if is_token)

    return Prompt(kept(tokens), {name: kept(each) if name in _PADDED else each for name, each in row.items()})
