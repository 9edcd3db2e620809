"""Install this checkout and an earlier one without extras, and compare their size and import time.

Each goes into a fresh virtual environment, with the versions that pip chooses today. To compare
with release 0.1.0::

    mkdir ../release && git archive 03ebdeb | tar -x -C ../release
    python examples/benchmarks/footprint.py ../release
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SIZES = """
import importlib.metadata, json
def size(package):
    return sum(path.stat().st_size for file in package.files if (path := file.locate()).is_file())
print(json.dumps({p.name.lower(): size(p) / 2**20 for p in importlib.metadata.distributions()}))
"""
IMPORT = """
import json, sys, time
wall, processor = time.perf_counter(), time.process_time()
import linkagekit
print(json.dumps({
    "import, s": time.perf_counter() - wall,
    "import, processor s": time.process_time() - processor,
    "modules loaded": len(sys.modules),
}))
"""


def install(checkout, folder):
    """Give the Python of an environment that has the checkout, its dependencies, and no pip."""
    venv.create(folder)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
    subprocess.run([*pip, checkout.resolve()], check=True)
    return python


def ask(python, program):
    # -I keeps a checkout in the working directory, or on PYTHONPATH, from being imported instead.
    found = subprocess.run([python, "-I", "-c", program], stdout=subprocess.PIPE, check=True)
    return json.loads(found.stdout)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("earlier", type=Path, help="the folder of the earlier checkout")
    parser.add_argument("--repeats", type=int, default=11, help="imports of each, taken in turn")
    arguments = parser.parse_args()
    if not (arguments.earlier / "pyproject.toml").is_file():
        parser.error(f"{arguments.earlier} is no checkout: it has no pyproject.toml.")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1.")
    with tempfile.TemporaryDirectory() as folder:
        checkouts = {"earlier": arguments.earlier, "this": Path(__file__).resolve().parents[2]}
        pythons = [install(path, Path(folder, name)) for name, path in checkouts.items()]
        sizes = [ask(python, SIZES) for python in pythons]
        # The first round only fills the file cache.
        _, *rounds = ([ask(p, IMPORT) for p in pythons] for _ in range(arguments.repeats + 1))
    rows = {
        "packages": [len(own) for own in sizes],
        "installed, MiB": [sum(own.values()) for own in sizes],
        "linkagekit alone, MiB": [own["linkagekit"] for own in sizes],
    }
    for name in rounds[0][0]:
        rows[name] = [statistics.median(both[k][name] for both in rounds) for k in (0, 1)]
    print(f"{'':22}{'earlier':>9}{'this':>9}{'ratio':>7}")
    for name, (earlier, this) in rows.items():
        print(f"{name:22}{earlier:9.4g}{this:9.4g}{this / earlier:7.2f}")
    for word, (own, other) in {"Added": sizes[::-1], "Dropped": sizes}.items():
        names = (f"{name} ({own[name]:.1f} MiB)" for name in sorted(own.keys() - other.keys()))
        print(f"{word}: {', '.join(names) or 'none'}")


if __name__ == "__main__":
    main()
