"""Each part of the package imports only from the layers above it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import linkagekit

PACKAGE = Path(linkagekit.__file__).parent
LAYERS = [
    ["errors"],
    ["_support"],
    ["_html", "_parts", "_plotting", "_storage", "_strings"],
    ["records"],
    ["_clustering", "_competition"],
    ["blockers", "metrics"],
    ["comparators", "corruptors"],
    ["classifiers", "datasets", "resolvers", "review"],
    ["linking"],
    ["experiments", "screening", "testing"],
    ["__init__"],
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
# pandas loads pyarrow by itself, where it is installed.
OPTIONAL = {"Bio", "dask", "distributed", "jax", "keras", "matplotlib", "openpyxl", "polars"}
OPTIONAL |= {"recordlinkage", "rispy"}


def imported_parts(source, package):
    """Name the parts of linkagekit that a module imports, even inside a function."""
    modules = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = list(package[: len(package) + 1 - node.level]) if node.level else []
            start += node.module.split(".") if node.module else []
            modules += [[*start, alias.name] for alias in node.names]
    ours = ([*module, "__init__"][1] for module in modules if module[0] == "linkagekit")
    return {name if name in DEPTH else "__init__" for name in ours}


@pytest.mark.parametrize(
    ("source", "part"),
    [
        ("import linkagekit.linking._job", "linking"),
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


def test_importing_the_package_loads_no_extra_and_no_plotting():
    script = "import sys, linkagekit; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "linkagekit.testing" in loaded
    assert not loaded & OPTIONAL
