"""Write tests/fixtures/api-VERSION.json, which holds every later release to this one's API::

    python tests/release/hold_api.py

Run it once for a release that adds public names. It never replaces a file.
"""

import inspect
import json
import re
import tomllib
from pathlib import Path

from release_api import describe, describe_script, exports

import linkagekit as lk

ROOT = Path(__file__).resolve().parents[2]
# The library hands these out, so it may come to give them more.
_NOT_BUILT = {
    *("Changes", "Coded", "ColumnSample", "FieldStatistics", "Merged", "Simulation", "Stopping"),
    "ValueCounts",
}


def _is_promised(owner, name, protocols):
    """Tell whether the manual gives a member: by a docstring, or as an optional method."""
    member = inspect.getattr_static(owner, name, None)
    member = getattr(member, "fget", getattr(member, "func", getattr(member, "__func__", member)))
    if inspect.isfunction(member):
        if text := inspect.getdoc(getattr(owner, name)):
            return ":meta private:" not in text
        return name in protocols or name.startswith("__")
    ours = [base for base in owner.__mro__ if base.__module__.startswith("linkagekit")]
    entries = re.findall(
        r"^\*?(\w+(?:, \w+)*)(?: :.*)?$",
        "\n".join(inspect.getdoc(base) or "" for base in ours),
        re.M,
    )
    return name in protocols or any(name in entry.split(", ") for entry in entries)


def promised():
    """Describe what the manual gives, and the flags of the examples."""
    text = (ROOT / "docs" / "extending.rst").read_text(encoding="utf-8")
    protocols = set(re.findall(r"(?:``|\*\*)(\w+)(?:\(|``|\*\*)", text))
    names, api = dict(exports(lk)), {}
    for name, entry in describe(lk).items():
        owner, _, member = name.rpartition(".")
        if name in names:
            api[name] = entry
            if member in _NOT_BUILT:
                del entry["parameters"]
        elif _is_promised(names[owner], member, protocols):
            api[name] = entry
    for script in sorted((ROOT / "examples").glob("*.py")):
        if "argparse" in script.read_text(encoding="utf-8"):
            api |= describe_script(script)
    return api


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in promised().items()]
    path = ROOT / "tests" / "fixtures" / f"api-{project['version']}.json"
    with path.open("x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
