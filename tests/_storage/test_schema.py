"""The stored schema changes only on purpose."""

import json
import zipfile
from pathlib import Path

import pytest

import linkagekit as lk
from linkagekit._storage._registry import SCHEMAS
from linkagekit.errors import FileFormatError

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_no_stored_name_goes():
    for name in lk.__all__:  # some packages load only when they are named
        getattr(lk, name)
    now = {s.name: {*s.settings, *s.later, *s.learned} for s in SCHEMAS.values()}
    released = json.loads((FIXTURES / "schema-v2.json").read_text())
    assert not {
        name: set(own) - now[name] for name, own in released.items() if set(own) - now[name]
    }


def parts(node):
    if isinstance(node, dict) and node.get("type") == "part":
        yield node
    for inner in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        yield from parts(inner)


def test_the_schema_names_all_that_a_part_holds(tmp_path):
    seen = set()
    for folder, cls in {"linkers": lk.Linker, "screeners": lk.screening.Screener}.items():
        for path in (FIXTURES / "release-0.1.0" / folder).glob("*.lk"):
            if json.loads(zipfile.ZipFile(path).read("object.json"))["custom"]:
                continue
            if b'"estimator"' in zipfile.ZipFile(path).read("object.json"):
                continue  # which may warn of another scikit-learn
            cls.load(path).save(tmp_path / "again.lk")
            cls.load(tmp_path / "again.lk")
            found = [*parts(json.loads(zipfile.ZipFile(tmp_path / "again.lk").read("object.json")))]
            assert not [(part["class"], *part["notes"]) for part in found if "notes" in part]
            seen |= {part["class"] for part in found}
    assert len(seen) > 50


def test_state_from_a_newer_release_is_refused(tmp_path, monkeypatch):
    schema = SCHEMAS[lk.Linker]
    linker = lk.Linker()
    linker.novelty = 1
    with monkeypatch.context() as newer:
        newer.setitem(SCHEMAS, lk.Linker, schema._replace(later=(*schema.later, "novelty")))
        linker.save(tmp_path / "newer.lk")
    with pytest.raises(FileFormatError, match="'novelty', which this release does not know"):
        lk.Linker.load(tmp_path / "newer.lk")
    linker.save(tmp_path / "noted.lk")
    assert lk.Linker.load(tmp_path / "noted.lk").novelty == 1
