"""Optional dependencies."""

from importlib.util import find_spec

from factored.base.errors import FactoredError

__all__ = ["MissingExtraError", "require"]


class MissingExtraError(FactoredError, ImportError):
    """An optional dependency is not installed."""


def require(module: str, *, needed_by: str, extra: str) -> None:
    """Say how to install a module, if it is missing. `needed_by` is a plural, such as "pictures"."""
    if find_spec(module) is None:
        package = module.replace("_", "-")
        raise MissingExtraError(
            f"{needed_by} need {package}: pip install {package}, or factored's extra [{extra}]"
        )
