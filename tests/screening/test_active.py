from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linkagekit.errors import FileFormatError, InputError
from linkagekit.screening import ActiveScreener, Screener, simulate
from linkagekit.screening._ranker import Ranker, count_terms
from linkagekit.screening._words import Words

FIXTURES = Path(__file__).parents[1] / "fixtures"


def rounds(screener, papers, count):
    for _ in range(count):
        screener.teach(papers["label"][screener.ask()])
    return screener.labels


def test_the_model_is_the_default_screeners(papers):
    """Their terms and IDF agree once every paper is taught."""
    scores = Ranker(*count_terms(papers, None)).scores(np.arange(120), papers["label"].to_numpy())
    expected = Screener().fit(papers, papers["label"]).decision_function(papers)
    np.testing.assert_allclose(scores, expected, atol=0.02)


@pytest.mark.parametrize(
    "start", [{}, {"topic": "agx ahx aix ajx akx alx amx anx"}, {"known": ["p0", "p3"]}]
)
def test_every_start_beats_random_order(papers, start):
    run = simulate(papers, papers["label"], **start)
    assert sorted(run.order) == sorted(papers.index)
    assert run.labels.equals(papers["label"][run.order].rename("relevant"))
    assert run.read_to(0.9) < 70
    assert run.labels[:10].sum() >= (8 if start else 1)


def test_a_label_changes_nothing_until_it_is_asked_for(papers):
    order = simulate(papers, papers["label"]).order
    flipped = papers["label"] ^ papers.index.isin(order[40:])
    other = simulate(papers.assign(label=flipped), flipped).order
    assert other[:50].equals(order[:50])
    assert not other.equals(order)


def test_a_simulation_stops_where_a_reader_would(papers):
    run, screener = (
        simulate(papers, papers["label"], recall=0.8),
        ActiveScreener(papers, recall=0.8),
    )
    while not screener.stopping():
        rounds(screener, papers, 1)
    assert screener.labels.index.equals(run.order[: run.stopped_at])
    assert run.stopped_at < 120
    assert run.recall == screener.labels.sum() / 40 == run.curve["recall"].iloc[run.stopped_at - 1]
    assert run.labels[: run.read_to(0.5)].sum() == 20 > run.labels[: run.read_to(0.5) - 1].sum()
    pyplot = pytest.importorskip("matplotlib.pyplot")
    figure = run.plot()
    assert figure.axes[0].lines[-1].get_xdata()[0] == pytest.approx(100 * run.stopped_at / 120)
    pyplot.close(figure)


def test_ties_fall_by_the_seed_and_not_by_the_rows(papers):
    first, again, other = (ActiveScreener(papers, seed=seed).ask().tolist() for seed in (0, 0, 1))
    assert first == again != other
    assert first != papers.index[:10].tolist()


def test_unanswered_papers_come_back_and_answers_can_change(papers):
    screener = ActiveScreener(papers)
    a, b, c, d = screener.ask(4)
    screener.teach({d: "Include", c: 0, b: "unsure", a: np.nan})
    assert screener.ask(3)[:2].tolist() == [a, b]
    screener.teach({c: True})
    assert list(screener.labels.items()) == [(c, True), (d, True)]
    screener.teach(papers["label"])
    assert screener.ask().empty
    assert screener.ranking.empty
    assert screener.stopping()


def test_unsure_withdraws_a_decision_and_a_blank_does_not(papers):
    screener, fresh = ActiveScreener(papers), ActiveScreener(papers)
    screener.teach(papers["label"][:9])
    screener.ask(1)
    screener.teach({"p1": "unsure", "p2": None, "p50": "unsure"})
    fresh.teach(papers["label"][:9].drop("p1"))
    assert screener.labels.equals(fresh.labels)
    assert screener.ranking.equals(fresh.ranking)
    assert screener.ask(1).tolist() == ["p1"]


def test_the_targets_and_the_batch_size_are_saved(papers, tmp_path):
    screener = ActiveScreener(papers, recall=0.8, confidence=0.9, batch_size=3)
    assert len(screener.ask()) == 3
    screener.batch_size = 7
    screener.save(tmp_path / "review.lk")
    resumed = ActiveScreener.load(tmp_path / "review.lk")
    assert (resumed.stopping().recall, resumed.stopping().confidence) == (0.8, 0.9)
    assert len(resumed.ask()) == 7
    with pytest.raises(InputError, match="batch_size"):
        resumed.batch_size = 0


def test_resuming_changes_nothing_and_reads_no_text(papers, tmp_path, monkeypatch):
    whole, part = (ActiveScreener(papers, topic="agx") for _ in range(2))
    monkeypatch.delattr(Words, "of")
    rounds(part, papers, 2)
    part.ask()
    part.save(tmp_path / "review.lk")
    resumed = ActiveScreener.load(tmp_path / "review.lk")
    assert rounds(resumed, papers, 4).equals(rounds(whole, papers, 6))
    assert resumed.stopping() == whole.stopping()
    assert resumed.papers.equals(papers)


def test_the_first_version_of_the_file_and_its_sheet():
    screener = ActiveScreener.load(FIXTURES / "active-screener-v1.lk")
    assert screener.labels.to_dict() == {"a": True, "b": False}
    assert screener.ranking.round(6).to_dict() == {"c": 0.894277, "e": 0.592119, "d": -1.33927}
    assert (screener.stopping().recall, screener.stopping().confidence) == (0.9, 0.99)
    assert screener.ask().tolist() == ["c", "e"]
    answers = screener.read_sheets(FIXTURES / "screening-sheet-v1.csv")
    assert answers.to_dict() == {"c": True, "e": False}
    assert screener.ask().tolist() == ["d"]


def test_a_file_whose_parts_disagree(papers, tmp_path):
    screener = ActiveScreener(papers)
    screener._state.order = np.array([500])
    screener.save(tmp_path / "review.lk")
    with pytest.raises(FileFormatError, match="damaged"):
        ActiveScreener.load(tmp_path / "review.lk")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([True], "Series or dict"),
        ({"p0": 1, "q": 1}, "No paper has the id 'q'"),
        ({"p0": 1, "p1": 2}, "on paper 'p1' is '2'"),
        (pd.Series([1, 0], index=["p0", "p0"]), "both included and excluded"),
    ],
)
def test_bad_labels_teach_nothing(papers, labels, message):
    screener = ActiveScreener(papers)
    with pytest.raises(InputError, match=message):
        screener.teach(labels)
    assert screener.labels.empty


def test_bad_papers_and_topics(papers):
    for table, topic, message in [
        (papers[:0], None, "no papers"),
        (papers.iloc[[0, 0]], None, "more than once"),
        (papers, "zebra", "any word of the topic"),
        (papers, ["agx"], "must be text"),
        (papers.assign(title="", abstract=None), None, "nothing to learn"),
    ]:
        with pytest.raises(InputError, match=message):
            ActiveScreener(table, topic=topic)


@pytest.mark.parametrize("column", ["title", "abstract"])
def test_titles_or_abstracts_alone(papers, column):
    assert simulate(papers["abstract"].to_frame(column), papers["label"]).labels[:60].sum() > 30
