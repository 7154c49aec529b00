"""Evidence that can be stored, sent and checked."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from factored.base.errors import EvidenceError, InputError, LimitError
from factored.base.files import PathLike, read_text, write_text

__all__ = ["FORMAT", "MAX_FILE_BYTES", "Certificate", "CertificateError", "expect", "fields", "read_json"]

FORMAT = 2
MAX_FILE_BYTES = 2**28


class CertificateError(EvidenceError, InputError):
    """A certificate does not show what it claims."""


def expect(value: Any, kind: type, what: str) -> Any:
    """Return a piece of JSON, if it is of the right kind."""
    if type(value) is not kind:
        raise CertificateError(f"expected {what}, not {value!r:.60}")
    return value


def fields(value: Any, known: Collection[str], what: str) -> dict[str, Any]:
    """Return a JSON object, if it has only known keys. Any other could show what is never checked."""
    if unknown := sorted(map(str, expect(value, dict, what).keys() - known)):
        raise CertificateError(f"unknown key {unknown[0]!r}")
    return dict(value)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise CertificateError(f"rejected: the key {repeated!r} is given twice")
    return entries


def read_json(path: PathLike) -> Any:
    """Return the content of a JSON file in which no key is repeated."""
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except CertificateError as error:
        raise CertificateError(f"{path}: {error}") from None
    except RecursionError:
        raise LimitError(f"{path}: the file nests too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


@dataclass(frozen=True)
class Certificate:
    """A database, claims about it, and the proofs and models that settle them. `factored.verify` checks it.

    Attributes
    ----------
    data
        The content of its JSON file, as the manual's page on file formats describes it.
    """

    data: Mapping[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the content."""
        return dict(json.loads(json.dumps(self.data)))

    def to_json(self) -> str:
        """Return the file's text, with one line for each atom, step and model."""
        entries = []
        for key, value in self.data.items():
            text = json.dumps(value, ensure_ascii=False)
            if isinstance(value, list) and value:
                text = (
                    "[\n" + ",\n".join("  " + json.dumps(item, ensure_ascii=False) for item in value) + "\n ]"
                )
            entries.append(f" {json.dumps(key)}: {text}")
        return "{\n" + ",\n".join(entries) + "\n}\n"

    def save(self, path: PathLike) -> None:
        """Write the certificate as a JSON file, atomically."""
        write_text(path, self.to_json())

    @staticmethod
    def load(path: PathLike) -> "Certificate":
        """Read a certificate from a JSON file, without checking it."""
        return Certificate(read_json(path))

    def __repr__(self) -> str:
        return (
            f"<Certificate of format {self.data.get('format') if isinstance(self.data, Mapping) else None}>"
        )
