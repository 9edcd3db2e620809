"""Adding, updating, deciding and refitting, and the ids through all of them."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.entities._identity import inherited
from linkagekit.errors import DataWarning, InputError, MissingColumnError

ZOE = "QUILLFEATHER, ZOE", "03/17/1961", "h9001"
UMA = "WINTERBOURNE, UMA", "11/23/1994", "h9002"


def strangers(batch):
    names = [f"{name[::-1]}X" for name in batch["Patient Name"].str.replace(", ", " ,")]
    return batch.assign(DOB=batch["DOB"].str[:6] + "1890", **{"Patient Name": names})


def test_a_batch_gives_what_a_fresh_build_does_and_keeps_the_ids(index, tables, f1, tmp_path):
    before, batch = index.entities, tables["clinic"][-50:]
    untouched = batch.copy()
    changes = index.add("clinic", batch)
    after = index.entities
    fresh = lk.EntityIndex.create(
        tmp_path / "fresh.db", {s: tables[s] for s in ("clinic", "survey")}
    )
    assert f1(index) > 0.98
    assert f1(index) == pytest.approx(f1(fresh), abs=0.005)
    assert after.loc[before.index].tolist() == before.tolist()
    assert (changes.inserted, changes.updated, changes.doubts) == (50, 0, [])
    assert changes.moves["after"].to_dict() == after.drop(before.index).to_dict()
    assert changes.joins.isin(before).all()
    assert set(changes.new) == set(after) - set(before)
    pd.testing.assert_frame_equal(batch, untouched)


def test_adding_a_batch_twice_changes_nothing(index, path, tables, as_dtype):
    index.add("clinic", tables["clinic"][-5:])
    stored = path.read_bytes()
    changes = index.add(
        "clinic", as_dtype(tables["clinic"][-9:][::-1][:5]).rename(columns=str.lower)
    )
    assert not changes
    assert not len(changes.moves)
    assert path.read_bytes() == stored


def test_a_batch_is_compared_with_itself(index, visit):
    changes = index.add("clinic", visit(("x", *ZOE), ("y", *UMA), ("z", *ZOE)))
    own = index.entities["clinic"]
    assert own["x"] == own["z"] != own["y"]
    assert set(changes.new) == {own["x"], own["y"]}


def test_an_entity_may_outgrow_every_block(path, tables, visit):
    lk.EntityIndex.open(path).refit(
        blocker=lk.blockers.Exact("birth_date", max_block=3), columns={"birth_date": "DOB"}
    )
    index = lk.EntityIndex.open(path)
    index.add("clinic", visit(*((f"x{k}", *ZOE) for k in range(8))))
    index.add("clinic", visit(("last", *ZOE)))
    assert index.entities["clinic"].iloc[-9:].nunique() == 1


def test_an_update_merges_and_splits_and_a_retired_id_follows_its_records(index, visit):
    index.add("clinic", visit(("x", *ZOE), ("y", *UMA)))
    zoe, uma = index.entities["clinic"][["x", "y"]]
    merged = index.add("clinic", visit(("y", *ZOE)))
    assert (merged.updated, merged.merges.to_dict()) == (1, {uma: zoe})
    assert merged.joins.to_dict() == {("clinic", "y"): zoe}
    assert index.successor(uma) == zoe
    parted = index.add("clinic", visit(("y", *UMA)))
    own = index.entities["clinic"]
    assert own["x"] == zoe
    assert own["y"] > max(zoe, uma)
    assert parted.splits.to_dict() == {own["y"]: zoe}
    assert index.successor([uma, zoe]).tolist() == [own["y"], zoe]
    assert index.remove("clinic", ["y"]).merges.isna().tolist() == [True]
    assert index.successor(uma) is None
    assert index.history["action"].tolist() == ["create", "add", "add", "add", "remove"]
    with pytest.raises(InputError, match="never an entity"):
        index.successor(10**6)


@pytest.mark.parametrize(
    ("before", "label", "ids"),
    [
        ([5, 7, 7], [0, 0, 0], [7]),
        ([7, 5], [0, 0], [5]),
        ([5, 5, 5, 0], [0, 1, 1, 2], [0, 5, 0]),
        ([5, 5, 5, 7, 7], [0, 0, 0, 0, 1], [5, 7]),
    ],
)
def test_an_id_goes_with_most_of_its_records(before, label, ids):
    assert inherited(np.array(before), np.array(label), np.ones(len(label))).tolist() == ids


def test_decisions_hold_through_batches_removals_and_a_refit(index, visit):
    index.add("clinic", visit(("x", *ZOE), ("y", *ZOE), ("u", *UMA)))
    other = "survey", 1000
    decisions = {
        (("clinic", "x"), ("clinic", "y")): False,
        (("clinic", "x"), ("clinic", "u")): "match",
        ("clinic:u", "survey:1000"): True,
    }
    assert len(index.decide(decisions).merges) == 1
    assert not index.decide(decisions)
    index.add("clinic", visit(("z", *ZOE)))
    index.remove("clinic", ["u"])
    before = index.entities
    index.refit()
    for own in (before, index.entities):
        assert own[other] == own["clinic", "x"] != own["clinic", "y"]
    assert (index.entities == before).mean() > 0.99


def test_a_match_merges_whole_entities(index, visit):
    index.add("clinic", visit(*((id, *ZOE) for id in "abc"), *((id, *UMA) for id in "xyz")))
    assert len(index.decide({("clinic:a", "clinic:x"): True}).merges) == 1
    assert index.entities["clinic"][[*"abcxyz"]].nunique() == 1


def test_a_later_answer_replaces_an_earlier_and_a_contradiction_is_refused(index, visit):
    index.add("clinic", visit(("x", *ZOE), ("y", *ZOE), ("u", *UMA)))
    index.decide({("clinic:x", "clinic:y"): False, ("clinic:x", "clinic:u"): True})
    before = index.entities
    with pytest.raises(InputError, match="contradict.*'clinic:x' and 'clinic:y'"):
        index.decide({("clinic:y", "clinic:u"): True})
    pd.testing.assert_series_equal(index.entities, before)
    index.decide({("clinic:y", "clinic:x"): "unsure", ("clinic:u", "clinic:x"): False})
    own = index.entities["clinic"]
    assert own["x"] == own["y"] != own["u"]
    with pytest.warns(DataWarning, match="not in the index"):
        assert not index.decide({("clinic:x", "clinic:nobody"): True})


def test_a_review_goes_out_as_a_sheet_and_comes_back(index, visit, tmp_path):
    index.add("clinic", visit(("x", *ZOE), ("y", *ZOE), ("u", *UMA)))
    index.decide({("clinic:x", "clinic:u"): True})
    review = index.review(band=lk.review.Band(0.01, 0.99))
    reasons = {frozenset(pair): why for pair, why in review.table["reason"].items()}
    assert reasons[frozenset(["clinic:y", "clinic:u"])] == "suspect entity"
    review.write(tmp_path / "sheet.csv", reviewer="first")
    sheet = pd.read_csv(tmp_path / "sheet.csv", dtype=str).assign(decision="unsure")
    sheet.loc[sheet["left id"] + sheet["right id"] == "clinic:yclinic:u", "decision"] = "non-match"
    sheet.to_csv(tmp_path / "back.csv", index=False)
    index.decide(lk.review.read_decisions(tmp_path / "back.csv"))
    own = index.entities["clinic"]
    assert own["x"] == own["u"] != own["y"]
    assert not set(index.review(band=lk.review.Band(0.01, 0.99)).pairs) & set(review.pairs)


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda t: t.drop(columns="DOB"), MissingColumnError, "No column 'DOB' in the batch"),
        (lambda t: pd.concat([t, t[:1]]), InputError, "occurs more than once"),
        (lambda t: t.set_axis([7, "7", *t.index[2:]]), InputError, "occurs more than once"),
        (lambda t: t.set_axis([None, *t.index[1:]]), InputError, "has no id"),
        (lambda t: t.assign(Sex="\udcff"), InputError, "bytes that are no text"),
        (lambda t: t.to_dict(), InputError, "must be a DataFrame"),
    ],
)
def test_a_bad_batch_is_refused_whole(index, path, tables, spoil, error, message):
    stored = path.read_bytes()
    with pytest.raises(error, match=message):
        index.add("clinic", spoil(tables["clinic"][-5:]))
    assert path.read_bytes() == stored


def test_ids_are_the_same_whatever_their_type(index, tables):
    survey = tables["survey"][:5]
    assert not index.add("survey", survey.set_axis(survey.index.astype(str)))
    assert not index.add("survey", survey.set_axis(survey.index.astype(float)))
    with pytest.raises(InputError, match="whole numbers, and 'a' is not"):
        index.add("survey", survey.set_axis([*"abcde"]))


def test_ids_of_other_types_lose_nothing(index, tables):
    people = tables["survey"][:60].rename_axis("key")
    times = pd.date_range("2020-01-01 09:00", periods=60, freq="h", tz="UTC")
    index.add("timed", people.set_axis(times))
    assert index.remove("timed", times[:2]).removed == 2
    index.add("decimal", people.set_axis([Decimal(k) for k in range(60)]))
    index.add("padded", people.set_axis([f"{k:03} " for k in range(60)]))
    assert index.entities["decimal"].index.tolist() == [*range(60)]
    assert index.entities["padded"].index[7] == "007 "
    with pytest.raises(InputError, match="lost any leading zeros"):
        index.add("padded", people)
    with pytest.raises(InputError, match="are bytes"):
        index.add("clinic", tables["clinic"][:2].set_axis([b"\x81", b"\x91"]))


def test_row_numbers_do_not_overwrite_other_records(index, tables):
    survey = tables["survey"]
    index.add("survey", survey[:3].reset_index(drop=True))
    with pytest.raises(InputError, match="row numbers, so it would overwrite"):
        index.add("survey", survey[3:7].reset_index(drop=True).iloc[[2, 0, 3]])
    assert not index.add("survey", survey[3:7].reset_index())
    assert index.add("survey", survey[:2].assign(key=[5, 6]), id="key").inserted == 2
    with pytest.warns(DataWarning, match="not used before for others"):
        index.add("survey", survey[:20].set_axis(survey.index[20:40]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.assign(Sex=None), "'Sex' is blank in 100%"),
        (lambda t: t.assign(DOB=pd.to_datetime(t["DOB"])), "'DOB' has changed its format"),
        (strangers, "0% of the 50 new records matched"),
        (lambda t: t.assign(ward="A"), r"\['ward'\] are new"),
    ],
)
def test_a_batch_unlike_the_fit_draws_a_warning(index, tables, spoil, message):
    batch, size = spoil(tables["clinic"][-50:]), len(index.entities)
    with pytest.raises(DataWarning):  # as warnings are errors here
        index.add("clinic", batch)
    assert len(index.entities) == size
    with pytest.warns(DataWarning) as caught:
        changes = index.add("clinic", batch)
    assert changes.doubts == [str(warning.message) for warning in caught]
    assert pd.Series(changes.doubts).str.contains(message).any()
