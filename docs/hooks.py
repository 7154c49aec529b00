"""MkDocs hooks: add the proofs and the API reference to the site."""

import importlib
import inspect
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import factored

ROOT = Path(__file__).parents[1]
NAMESPACES = [
    "factored",
    *(f"factored.{name}" for name in factored.__all__ if inspect.ismodule(getattr(factored, name))),
]


def on_config(config: MkDocsConfig) -> None:
    section = next(entry["Reference"] for entry in config.nav if "Reference" in entry)
    section += [{name: f"reference/{name}.md"} for name in NAMESPACES]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name in NAMESPACES:
        files.append(File.generated(config, f"reference/{name}.md", content=reference(name)))
    for path in ROOT.glob("proofs/*.md"):
        files.append(File.generated(config, f"proofs/{path.name}", abs_src_path=str(path)))


def on_page_markdown(markdown: str, **_: object) -> str:
    """Links are written for the repository: move those between pages, and drop those to other files."""
    markdown = re.sub(r"\]\(\.\./(proofs/[\w-]+\.md)", r"](\1", markdown)
    markdown = re.sub(r"\[([^][]+)\]\((?:\.\./(?!docs/)[^)]+|[\w/-]+\.(?!md\b)\w+)\)", r"\1", markdown)
    markdown = re.sub(r"(?m)^\|.*", lambda row: _without_escaped_bars(row[0]), markdown)
    return markdown.replace("](../docs/", "](../")


def _without_escaped_bars(row: str) -> str:
    """GitHub needs a backslash before a bar in a table's code, and Python-Markdown would show it."""
    return re.sub(r"(`+).+?\1", lambda code: code[0].replace("\\|", "|"), row)


def reference(name: str) -> str:
    """Return a namespace's page. A name that is also at the top level is documented there."""
    namespace = importlib.import_module(name)
    entries, elsewhere = [], []
    for public in namespace.__all__:
        value = getattr(namespace, public)
        if inspect.ismodule(value):
            if not hasattr(value, "__path__"):
                entries.append(f"::: {value.__name__}")
        elif namespace is not factored and getattr(factored, public, None) is value:
            elsewhere.append(f"[`{public}`][{value.__module__}.{public}]")
        elif callable(value):
            entries.append(f"::: {value.__module__}.{public}")
    also = [f"Also here, as at the top level: {', '.join(elsewhere)}."] if elsewhere else []
    return "\n\n".join([f"# {name}", inspect.getdoc(namespace), *also, *entries])
