"""The file: transactions, other processes, erasure, and its released sample."""

import io
import os
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.errors import BusyError, DataWarning, FileFormatError, InputError

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRET = "QUILLFEATHER, ZEPHYRINE", "03/17/1861", "h9001x"

# Forking spares an import for each kill. Only the time in the history may differ between runs.
KILLER = """
import os, random, shutil, signal, sqlite3, sys, time
import pandas as pd
import linkagekit as lk
from linkagekit.entities._store import database

database._CACHE_KIB = 16  # so that pages spill to the disk before the commit
source, folder = sys.argv[1:]
batch = pd.read_pickle(f"{folder}/batch.pickle")

def run(name, delay):
    path = shutil.copy(source, f"{folder}/{name}.db")
    index = lk.EntityIndex.open(path)
    start = time.perf_counter()
    if not (child := os.fork()):
        index.add("clinic", batch)
        os._exit(0)
    if delay is not None:
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return time.perf_counter() - start

random.seed(0)
whole = run("whole", None)
for k in range(12):
    run(f"killed-{k}", whole * (k + random.random()) / 10)
"""


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = [
            name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        ]
        found = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in tables}
    return found | {"changes": [row[:1] + row[2:] for row in found["changes"]]}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills forked processes")
def test_a_kill_leaves_the_file_wholly_before_or_after(built, tables, tmp_path):
    tables["clinic"][-50:].to_pickle(tmp_path / "batch.pickle")
    subprocess.run([sys.executable, "-c", KILLER, built, tmp_path], check=True, timeout=300)
    before, after = contents(built), contents(tmp_path / "whole.db")
    assert before != after
    killed = sorted(tmp_path.glob("killed-*.db"))
    assert len(killed) == 12
    assert all(contents(path) in (before, after) for path in killed)
    lk.EntityIndex.open(killed[0]).add("clinic", tables["clinic"][-50:])
    assert contents(killed[0]) == after


def test_a_second_writer_waits_or_is_told_and_readers_go_on(index, path, tables):
    before, batch = index.entities, tables["clinic"][-5:]
    with (
        closing(sqlite3.connect(path, isolation_level=None)) as other,
        ThreadPoolExecutor() as pool,
    ):
        other.execute("BEGIN IMMEDIATE")
        other.execute("DELETE FROM records")
        with pytest.raises(BusyError, match="Another program is writing"):
            lk.EntityIndex.open(path, timeout=0.05).add("clinic", batch)
        waiting = pool.submit(index.add, "clinic", batch)
        pd.testing.assert_series_equal(index.entities, before)
        assert len(index.search(tables["survey"].iloc[0]))
        assert not waiting.done()
        other.execute("ROLLBACK")
        assert waiting.result().inserted == 5
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def everything_in(path):
    """Give the bytes of the file and its log, and those of the model once it is unpacked."""
    with closing(sqlite3.connect(path)) as db:
        model = zipfile.ZipFile(io.BytesIO(db.execute("SELECT container FROM model").fetchone()[0]))
    files = (file.read_bytes() for file in path.parent.glob(f"{path.name}*"))
    return b"".join([*files, *map(model.read, model.namelist())]).lower()


def test_removed_records_leave_no_value_even_in_the_model(index, path, visit):
    ids = [f"mrn-77{k}" for k in range(3)]
    index.add("clinic", visit(*((id, *SECRET) for id in ids)))
    index.refit()  # the model now counts these values
    index.add("clinic", visit(*((id, "OTHERWISE, ZEPHYRINE", *SECRET[1:]) for id in ids)))
    index.decide({("clinic:mrn-770", "survey:1000"): False})
    traces = [
        b"quillfeather",
        b"otherwise",
        b"zephyrine",
        b"18610317",
        b"1861-03",
        b"h9001x",
        b"mrn-77",
    ]
    assert all(trace in everything_in(path) for trace in traces)
    first = contents(path)["records"][-3][0]
    assert index.remove("clinic", ids).removed == 3
    assert not [trace for trace in traces if trace in everything_in(path)]
    left = contents(path)
    assert max(record for *_, record in left["keys"]) < first
    assert not left["decisions"]
    with pytest.warns(DataWarning, match="3 of the 3 ids to remove"):
        assert not index.remove("clinic", ids)


def test_a_reader_that_delays_the_erasure_is_reported(path, visit):
    index = lk.EntityIndex.open(path, timeout=0.05)
    index.add("clinic", visit(("x", *SECRET)))
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM records").fetchone()
        with pytest.warns(DataWarning, match="bytes may still be in"):
            index.remove("clinic", "x")
        reader.execute("COMMIT")
        index.remove("clinic", [])
        assert b"quillfeather" not in everything_in(path)


def test_other_files_are_refused_and_left_alone(path, tables, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        lk.EntityIndex.create(path, tables)
    with pytest.raises(InputError, match="There is no file"):
        lk.EntityIndex.open(tmp_path / "absent.db")
    for content in (b"", b"id,name\n" * 50, path.read_bytes()[:9000]):
        (other := tmp_path / "other.db").write_bytes(content)
        with pytest.raises(FileFormatError, match="no entity index"):
            lk.EntityIndex.open(other)
        assert other.read_bytes() == content
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(FileFormatError, match="newer release"):
        lk.EntityIndex.open(path)


def test_the_sample_of_version_1_opens_and_keeps_its_scores(tmp_path):
    with zipfile.ZipFile(FIXTURES / "entity-index-v1.zip") as sample:
        sample.extractall(tmp_path)
    index = lk.EntityIndex.open(tmp_path / "index.db")
    expected = pd.read_csv(tmp_path / "searches.csv")
    for record in expected.to_dict("records"):
        entity, score = record.pop("entity"), record.pop("score")
        found = index.search(record, source="clinic", min_score=0).iloc[0]
        assert (found["entity"], found["score"]) == (entity, pytest.approx(score, abs=1e-5))
    assert index.history["action"].tolist() == ["create", "add", "decide", "remove"]
    before = index.entities
    assert before["clinic", "c1"] == before["clinic", "c2"] == index.successor(3)
    changes = index.add("clinic", pd.read_csv(tmp_path / "batch.csv", index_col="id"))
    assert changes.moves["after"].tolist() == pd.read_csv(tmp_path / "added.csv")["after"].tolist()
    index.refit()
    assert (index.entities.loc[before.index] == before).mean() > 0.98
