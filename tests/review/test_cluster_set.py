import itertools
import json
import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkagekit.errors import InputError
from linkagekit.review import ClusterSet, ReviewSet, _cluster_set, read_decisions

TABLE = pd.DataFrame({"name": list("ABCDEFGH"), "truth": "secret"}, index=[*"abcdefg", "007"])
CLUSTERS = pd.Series(list("xyxyxzww"), TABLE.index)


@pytest.fixture
def clusters():
    return ClusterSet(CLUSTERS, TABLE, columns=["name"])


def answered(review, answers, path):
    """Stand in for the page, with an answer for each of the first pairs."""
    review.write(page := path.with_suffix(".html"))
    tokens = json.loads(re.search(r'"tokens": (\[.*?\])', page.read_text("utf-8"))[1])
    pd.DataFrame({"pair": tokens[: len(answers)], "decision": [*answers]}).to_csv(path, index=False)
    return path


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["p", "q", "r", None]), max_size=8), st.integers(0, 3))
def test_pairs_and_slices_against_brute_force(labels, cut):
    given = pd.Series(labels, TABLE.index[::-1][: len(labels)], dtype=object)
    review = ClusterSet(given, TABLE, columns=["name"])
    members = given.dropna().index
    expected = [{a, b} for a, b in itertools.combinations(members, 2) if given[a] == given[b]]
    assert sorted(map(sorted, review.pairs)) == sorted(map(sorted, expected))
    assert [*review[:cut].pairs, *review[cut:].pairs] == review.pairs.tolist()
    assert review.clusters.to_dict().items() <= given.to_dict().items()
    assert review.table["name"].to_dict().items() <= TABLE["name"].to_dict().items()


def test_the_largest_come_first_or_the_least_sure(clusters):
    assert clusters.clusters.tolist() == list("xxxyyww")
    assert repr(clusters) == "<ClusterSet: 3 clusters, 7 records>"
    scores = pd.Series({("a", "c"): 0.9, ("e", "c"): 0.9, ("b", "d"): 0.7, ("g", "007"): 0.5})
    scored = ClusterSet(CLUSTERS.astype("category"), TABLE, columns=["name"], scores=scores)
    assert scored.clusters.tolist() == list("wwxxxyy")


@pytest.mark.filterwarnings("ignore:.*both a match and a non-match")
def test_a_disputed_cluster_goes_out_whole(clusters, tmp_path):
    files = [answered(clusters, a, tmp_path / f"{a}.csv") for a in ("mmmm", "mnnm")]
    disputed = clusters.conflicts(read_decisions(files, review=clusters))
    assert disputed.table.index.tolist() == ["a", "c", "e"]
    doubter = read_decisions([files[0], answered(clusters, "unu", tmp_path / "bo.csv")])
    clusters.conflicts(doubter).write(tmp_path / "doubt.html")
    assert "bo: split into #1 | #3, unsure of #2" in (tmp_path / "doubt.html").read_text("utf-8")
    files.append(answered(disputed, "nnm", tmp_path / "third.csv"))
    assert "mmmm: all the same; mnnm: split into #1 #2 | #3" in (tmp_path / "third.html").read_text(
        "utf-8"
    )
    decisions = read_decisions(files, review=clusters)
    assert decisions.pending.tolist() == [("g", "007")]
    assert set(decisions.reasons) == {"cluster"}
    merged = decisions.clusters(pd.Series(0.9, clusters.pairs), TABLE.index)
    assert merged.tolist() == [0, 1, 2, 1, 2, 3, 4, 4]
    assert len(clusters.conflicts(decisions)) == 0


def test_only_what_was_asked_for_is_written(tmp_path):
    scores = pd.Series({("g", "007"): 0.4321})
    review = ClusterSet(CLUSTERS, TABLE, columns=["name"], scores=scores)
    for shown in (True, False):
        review.write(tmp_path / "page.html", show_ids=shown, show_scores=shown)
        text = (tmp_path / "page.html").read_text("utf-8")
        assert ['"007"' in text, "0.4321" in text, "secret" in text] == [shown, shown, False]


def test_limits_and_bad_arguments(clusters, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Series of cluster ids"):
        ClusterSet([0, 0], TABLE, columns=["name"])
    with pytest.raises(InputError, match="the id 0, which is not in the table"):
        ClusterSet(pd.Series([0, 0]), TABLE, columns=["name"])
    with pytest.raises(InputError, match="end .* in .html"):
        clusters.write(tmp_path / "clusters.csv")
    scores = pd.Series({("a", "c"): 0.9})
    assert len(ReviewSet(scores, TABLE, columns=["name"], pairs={"cluster": clusters.pairs})) == 5
    monkeypatch.setattr(_cluster_set, "MAX_PAIRS", 4)
    with pytest.raises(InputError, match=r"review\[:2\]"):
        clusters.write(tmp_path / "clusters.html")
    with pytest.raises(InputError, match="Cluster 0 has 8 records"):
        ClusterSet(pd.Series(0, TABLE.index), TABLE, columns=["name"])
