"""Every public name, argument and command-line flag of every release is still there."""

import json
from pathlib import Path

import pytest
from release_api import breaks, describe, describe_script, parameters
from release_files import FOLDER

import linkagekit as lk

API = json.loads((FOLDER / "api.json").read_text(encoding="utf-8"))
SCRIPTS = json.loads((FOLDER / "scripts.json").read_text(encoding="utf-8"))
LATER = sorted(FOLDER.parent.glob("api-*.json"))
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_no_public_name_or_argument_has_gone():
    assert breaks(API, describe(lk)) == []


def test_no_flag_of_an_example_has_gone():
    today = {}
    for script in sorted({name.split()[0] for name in SCRIPTS}):
        today |= describe_script(EXAMPLES / script)
    assert breaks(SCRIPTS, today) == []


@pytest.mark.parametrize("path", LATER, ids=lambda path: path.stem)
def test_nothing_that_a_later_release_promised_has_gone(path):
    held, today = json.loads(path.read_text(encoding="utf-8")), describe(lk)
    for script in {name.split()[0] for name, entry in held.items() if entry["is"] == "flag"}:
        today |= describe_script(EXAMPLES / script)
    assert breaks(held, today) == []


def test_the_loss_of_a_later_name_is_noticed(monkeypatch):
    monkeypatch.delattr(lk.EntityIndex, "history")
    monkeypatch.setattr(lk.EntityIndex, "search", lambda self, record: None)
    monkeypatch.delattr(lk.records.Tables, "try_rules", raising=False)  # which is private
    found = breaks(json.loads(LATER[0].read_text(encoding="utf-8")), describe(lk))
    assert {"EntityIndex.history is gone", "EntityIndex.search: source is gone"} <= set(found)
    assert not any("try_rules" in fault for fault in found)


def test_changes_to_the_package_are_noticed(monkeypatch):
    monkeypatch.setattr(lk.comparators, "soundex", lambda word: word)
    monkeypatch.setattr(lk.Linker, "save", lambda self, *, path: None)
    monkeypatch.setattr(lk.errors, "TooManyPairsError", type("Error", (Exception,), {}))
    monkeypatch.setattr(lk.datasets, "__all__", [n for n in lk.datasets.__all__ if n != "febrl"])
    assert set(breaks(API, describe(lk))) >= {
        "comparators.soundex: name is gone",
        "Linker.save: path is now keyword-only",
        "errors.TooManyPairsError: no longer derives from errors.InputError",
        "errors.TooManyPairsError: no longer derives from builtins.ValueError",
        "datasets.febrl is gone",
    }


def test_changes_to_a_script_are_noticed(tmp_path):
    script = tmp_path / "link_files.py"
    script.write_text(
        "import argparse\n"
        "parser = argparse.ArgumentParser()\n"
        "parser.add_argument('--id', default='id')\n"
        "parser.parse_args()\n"
    )
    assert set(breaks(SCRIPTS, describe_script(script))) >= {
        "link_files.py --ignore is gone",
        "link_files.py --id: default was None, now 'id'",
    }


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda a, b=1, *, c=2: 0, []),
        (lambda a=0, b=1, c=2, *more, d=3, **options: 0, []),
        (lambda a, b=1: 0, ["c is gone"]),
        (lambda a, b=1, **options: 0, ["c is gone"]),
        (lambda a, d=0, b=1, *, c=2: 0, ["b has moved"]),
        (lambda a, *, b=1, c=2: 0, ["b is now keyword-only"]),
        (lambda a, /, b=1, *, c=2: 0, ["a is now positional-only"]),
        (lambda a, b=5, *, c: 0, ["b no longer defaults to 1", "c no longer defaults to 2"]),
        (lambda a, b=1, *, c=2, d: 0, ["d is new and required"]),
    ],
)
def test_a_signature_may_only_grow(changed, faults):
    old, new = (
        {"f": {"is": "function", "parameters": parameters(f)}}
        for f in (lambda a, b=1, *, c=2: 0, changed)
    )
    assert breaks(old, new) == [f"f: {fault}" for fault in faults]
