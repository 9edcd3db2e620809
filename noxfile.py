"""The project's checks. ``nox`` runs them all; ``nox -s tests`` runs one."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import nox

nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"

EXTRAS = "dask,files,keras,recordlinkage,screening,test"
# pytest has a process on each core already.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@nox.session
def lint(session):
    """Ruff on all code, and strict mypy on the source."""
    session.install("-e", ".[dev]")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")


@nox.session
def tests(session):
    """Every test, with every extra; recordlinkage holds pandas at version 2."""
    # Playwright can't drive a stock Firefox; Mozilla's own client can.
    session.install("-e", f".[{EXTRAS}]", "marionette_driver>=3.7")
    if not shutil.which("chromium"):
        session.run("playwright", "install", "chromium")
    session.run("pytest", "-q", "-n", "auto", *session.posargs, env=ONE_THREAD)


@nox.session
def core(session):
    """Every fourth test that needs no extra, on pandas 3."""
    session.install("-e", ".[test]", "pandas>=3")
    # These are slow, depend little on pandas, and run in the tests session.
    slow = "workers_give or hash_seed or real_corpora or scikit_learn_checks or test_page"
    session.run(
        "pytest",
        "-q",
        "-n",
        "auto",
        "-k",
        f"not ({slow})",
        "--one-in=4",
        *session.posargs,
        env=ONE_THREAD,
    )


@nox.session(venv_backend="uv", reuse_venv=False)
def lowest(session):
    """Every eighth test, with each direct dependency at its lower bound."""
    session.install("--resolution", "lowest-direct", "-e", f".[{EXTRAS}]")
    # These are slow, say little of the libraries, and run in the tests session.
    slow = "workers_give or hash_seed or real_corpora or test_page or test_guarantees"
    # This sample holds an estimator of a later scikit-learn, which an older one can't run.
    newer = "--deselect=tests/release/test_saved_files.py::test_a_linker_gives_its_answers[scikit"
    # Old matplotlib itself uses what pyparsing and NumPy have deprecated.
    theirs = [
        "-Wignore::pyparsing.warnings.PyparsingDeprecationWarning",
        "-Wignore:Conversion of an array:DeprecationWarning:matplotlib.cbook",
    ]
    session.run(
        "pytest",
        "-q",
        "-n",
        "auto",
        "-k",
        f"not ({slow})",
        "--one-in=8",
        newer,
        *theirs,
        *session.posargs,
        env=ONE_THREAD,
    )


@nox.session
def docs(session):
    """Build the manual with warnings as errors; run its examples, the notebook and the scripts."""
    session.install("-e", f".[{EXTRAS},docs]", "splink>=5,<6")
    # Start afresh, as Sphinx would keep old plots and not repeat old warnings.
    for folder in ("docs/_build", "docs/generated"):
        shutil.rmtree(folder, ignore_errors=True)

    def manual():
        for builder in ("html", "doctest"):  # -M shares the parsed pages, so plots are drawn once
            session.run("sphinx-build", "-M", builder, "docs", "docs/_build", "-W", env=ONE_THREAD)

    def examples(folder):
        # The README's first command, on one cell of its grid.
        cell = ["--rates", "0.6", "--train-sizes", "200", "--repeats", "1", "--output", folder]
        for command in (
            ["jupyter", "execute", "examples/tour.ipynb"],
            ["python", "examples/link_files.py", "--output", f"{session.create_tmp()}/links.csv"],
            ["python", "examples/splink_linker.py", "--size", "300"],
            ["python", "examples/benchmark_classifiers.py", *cell],
        ):
            session.run(*command, env=ONE_THREAD)

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        for job in (pool.submit(manual), pool.submit(examples, folder)):
            job.result()
