"""The Lean library that theorem files import, as a package for Lake."""

from pathlib import Path

from factored.base.errors import InputError
from factored.base.files import PathLike, write_text

__all__ = ["write_library"]

_TOP_FILES = ("lakefile.toml", "lean-toolchain", "Factored.lean")


def _sources() -> dict[Path, str]:
    """Return the library's files. A wheel has them beside this module, and a checkout in proofs/lean."""
    here = Path(__file__).parent
    root = here / "library" if (here / "library").is_dir() else here.parents[1] / "proofs" / "lean"
    files = [*(root / name for name in _TOP_FILES), *sorted((root / "Factored").rglob("*.lean"))]
    return {file.relative_to(root): file.read_text(encoding="utf-8") for file in files}


def write_library(folder: PathLike) -> None:
    """Write the Lean library into a folder, which is made if need be.

    Then ``lake -d FOLDER lean FILE.lean`` checks a file that `export` wrote. The library is about thirty
    small files, and needs nothing but the release of Lean that its ``lean-toolchain`` names.

    Parameters
    ----------
    folder
        It may hold the same library already, and any other files.

    Raises
    ------
    InputError
        If a file there would be replaced by a different one. Nothing is written then.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_library(folder)
    ...     print(*sorted(path.name for path in Path(folder).iterdir()))
    Factored Factored.lean lakefile.toml lean-toolchain
    """
    targets = {Path(folder, name): text for name, text in _sources().items()}
    try:
        for target, text in targets.items():
            if target.exists() and target.read_bytes() != text.encode():
                raise InputError(
                    f"{target}: not written, since it differs from this version's Lean library; "
                    "choose another folder, or delete it"
                )
        for target, text in targets.items():
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                write_text(target, text)
    except OSError as error:
        raise InputError(f"{folder}: cannot write the Lean library: {error.strerror}") from None
