import ast
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import networkx as nx
import pytest

import factored as ff

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NAMESPACES = sorted(".".join(p.parent.relative_to(ROOT).parts) for p in ROOT.glob("factored/**/__init__.pyi"))
USERS_EXTRAS = ["plot", "tables", "dask", "neural"]


def distributions(requirements):
    return {re.match(r"[\w-]+", line)[0] for line in requirements}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, check=True)


def test_the_wheel_holds_the_databases_the_types_and_the_lean_library(tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    files = [path for path in ROOT.glob("factored/**/*.*") if "__pycache__" not in path.parts]
    library = {name for name in held if name.startswith("factored/lean/library/")}
    assert "factored/lean/library/Factored/Definitions.lean" in library
    assert held - library == {path.relative_to(ROOT).as_posix() for path in files}
    assert {"factored/py.typed", "factored/__init__.pyi", "factored/gallery/databases/three-bits.toml"} < held


@pytest.mark.parametrize("arguments", [["-c", "import factored"], ["-m", "factored", "--help"]], ids=" ".join)
def test_starting_imports_nothing_heavy(arguments):
    imported = set(re.findall(r"\| +(\w+)", python("-X", "importtime", *arguments).stderr))
    assert "factored" in imported
    heavy = {"matplotlib", "networkx", "numpy", "pandas", "pysat", "rich", "scipy", "sympy", "torch"}
    assert not imported & heavy


def test_the_dependencies_are_what_the_package_imports():
    source = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("factored/**/*.py"))
    imported = set(re.findall(r"^ *(?:import|from(?= [\w.]+ import )) (\w+)", source, re.M))
    providers = packages_distributions()
    needed = {providers[name][0] for name in imported - sys.stdlib_module_names - {"factored"}}
    extras = PROJECT["optional-dependencies"]
    required = distributions(PROJECT["dependencies"])
    optional = distributions(line for extra in USERS_EXTRAS for line in extras[extra])
    assert required <= {name.replace("_", "-") for name in needed} <= required | optional


@pytest.mark.parametrize("name", NAMESPACES)
def test_public_names_are_documented_and_hide_no_module(name):
    namespace = importlib.import_module(name)
    modules = {module.name for module in pkgutil.iter_modules(namespace.__path__)}
    for public in set(namespace.__all__) - {"__version__"}:
        value = getattr(namespace, public)
        assert value.__doc__, public
        assert inspect.ismodule(value) == (public in modules), public


def test_abstraction_offers_all_of_its_stochastic_half():
    assert set(ff.abstraction.stochastic.__all__) < set(ff.abstraction.__all__)


def test_the_version_is_the_same_everywhere():
    assert f"\nversion: {ff.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert (
        re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.M)[1]
        == ff.__version__
    )


def imports_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_modules_import_each_other_even_for_types():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("factored/**/*.py")
    }
    graph = nx.DiGraph((module, other) for module, path in paths.items() for other in imports_in(path))
    assert graph.has_edge("factored.cli.main", "factored.cli.clock")
    assert [group for group in nx.strongly_connected_components(graph) if len(group) > 1] == []
