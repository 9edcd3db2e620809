"""Each part of the package imports only from the layers above it, and only what they offer."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import linkagekit

PACKAGE = Path(linkagekit.__file__).parent
LAYERS = [
    ["errors"],
    ["_read_only", "_support"],
    ["_threads"],
    ["_clients", "_html", "_intervals", "_pairs", "_parts", "_plotting", "_storage"],
    ["_learning", "_strings"],
    ["_values"],
    ["_files", "fields"],
    ["_columns"],
    ["records"],
    ["_stages"],
    ["blockers", "metrics"],
    ["comparators", "corruptors"],
    ["classifiers", "datasets", "resolvers", "review"],
    ["_pipeline"],
    ["linking"],
    ["analysis", "entities", "experiments", "screening", "testing"],
    ["__init__"],
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
# pandas loads pyarrow by itself, where it is installed.
OPTIONAL = {"Bio", "dask", "distributed", "jax", "keras", "matplotlib", "openpyxl", "polars"}
OPTIONAL |= {"bibtexparser", "pylatexenc", "pyreadstat", "recordlinkage", "rispy", "statsmodels"}


def imported(source, package):
    """List the dotted names that a module imports from linkagekit, even inside a function."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = list(package[: len(package) + 1 - node.level]) if node.level else []
            start += node.module.split(".") if node.module else []
            modules += [[*start, alias.name] for alias in node.names]
    return [module[1:] for module in modules if module[0] == "linkagekit"]


def imported_parts(source, package):
    ours = ([*module, "__init__"][0] for module in imported(source, package))
    return {name if name in DEPTH else "__init__" for name in ours}


def trespasses(source, package):
    """List the imports of another package's underscored names, or of those it doesn't export."""
    found = []
    for part, *inner in filter(None, imported(source, package)):
        if part in package[1:2] or not inner:
            continue
        exported = getattr(importlib.import_module(f"linkagekit.{part}"), "__all__", None)
        if any(name[0] == "_" for name in inner) or (exported and inner[0] not in exported):
            found.append(".".join([part, *inner]))
    return found


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("import linkagekit.linking._linker", "linking"),
        ("from linkagekit import linking", "linking"),
        ("def f():\n    from linkagekit.linking import Linker", "linking"),
        ("from ..linking import Linker", "linking"),
        ("from . import _keys", "blockers"),
        ("from linkagekit import Linker", "__init__"),
        ("import linkagekit", "__init__"),
    ],
)
def test_every_form_of_import_is_seen(source, part):
    assert imported_parts(source, ("linkagekit", "blockers")) == {part}


def test_imports_point_upwards():
    seen, wrong = set(), []
    for path in PACKAGE.rglob("*.py"):
        place = path.relative_to(PACKAGE.parent)
        own = place.parts[1].removesuffix(".py")
        assert own in DEPTH, f"Give {own} a place in LAYERS."
        seen.add(own)
        others = imported_parts(path.read_text(encoding="utf-8"), place.parent.parts) - {own}
        wrong += [f"{place} imports {other}" for other in others if DEPTH[other] >= DEPTH[own]]
    assert not wrong
    assert seen == set(DEPTH)


@pytest.mark.parametrize(
    "source",
    [
        "from linkagekit.records._tables import Tables",
        "from linkagekit.records import _tables",
        "import linkagekit._storage._atomic",
        "def f():\n    from ..fields._lookup import BUILT_IN",
        "from linkagekit._support import _PACKAGE",
    ],
)
def test_every_form_of_trespass_is_seen(source):
    assert trespasses(source, ("linkagekit", "blockers"))


def test_no_package_imports_the_private_module_of_another():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        for name in trespasses(
            path.read_text("utf-8"), path.relative_to(PACKAGE.parent).parent.parts
        )
    ]
    assert not wrong


def test_importing_the_package_loads_no_extra_and_no_plotting():
    shown = "print(*sys.modules)"
    script = f"import sys, linkagekit; {shown}; from linkagekit import *; {shown}"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    at_first, loaded = (set(line.split()) for line in run.stdout.splitlines())
    assert {f"linkagekit.{name}" for name in LAYERS[-2]} <= loaded - at_first
    assert not loaded & OPTIONAL
