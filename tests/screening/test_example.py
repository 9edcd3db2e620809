import io
import re
import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

from linkagekit.screening import ActiveScreener

EXAMPLE = Path(__file__).parents[2] / "examples" / "screen_abstracts.py"


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(*arguments):
        output = tmp_path / "list.csv"
        monkeypatch.setattr(sys, "argv", [*map(str, [EXAMPLE, *arguments, "--output", output])])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
        return pd.read_csv(output)

    return run


def test_the_stand_in_gives_each_unread_paper_once_in_order(run, capsys):
    ranked = run()
    assert capsys.readouterr().out.splitlines()[1].split() == ["identified", "700"]
    assert len(ranked) == ranked["title"].str.lower().str.rstrip(".").nunique() == 300
    assert ranked["score"].is_monotonic_decreasing
    assert ranked["read"].is_monotonic_decreasing
    assert 0 < ranked["read"].sum() < 300


def test_real_exports_keep_one_record_for_each_doi(run, benchmark_data):
    pytest.importorskip("Bio")
    pytest.importorskip("rispy")
    ranked = run(*sorted((benchmark_data / "exports").glob("*.ris")), "--topic", "feathers")
    assert len(ranked) == ranked["doi"].str.lower().nunique() == 81
    assert "feather" in ranked["title"][0].lower()


@pytest.mark.filterwarnings("ignore:.*can't be told apart")
def test_screened_papers_leave_a_list_of_titles_and_abstracts(run, papers, tmp_path):
    papers.loc[["p0", "p1", "p100"], "title"] = "=Editorial"
    ranked = run(*screened_files(papers, papers[:40], tmp_path))
    assert sorted(ranked["abstract"]) == sorted(papers["abstract"][40:])
    assert "'=Editorial" in ranked["title"].tolist()


@pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
def test_a_console_that_lacks_a_letter(run, papers, tmp_path, monkeypatch):
    table = papers[["title", "abstract"]].assign(title="β blockers " + papers["title"])
    table.to_csv(tmp_path / "all", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert run(tmp_path / "all", "--topic", "blockers")["title"][0].startswith("β")


def screened_files(papers, screened, folder):
    tables = {"all": papers, "yes": screened[screened["label"]], "no": screened[~screened["label"]]}
    for name, table in tables.items():
        table[["title", "abstract"]].to_csv(folder / name, index=False)
    return folder / "all", "--included", folder / "yes", "--excluded", folder / "no"


def counts(printed):
    return {name: int(n) for name, n in re.findall(r"^([a-z ]+?) +(\d+)$", printed, re.M)}


@pytest.mark.filterwarnings("ignore::linkagekit.errors.ModelWarning")
def test_a_cut_has_a_guarantee_only_if_the_sample_is_said_to_be_random(
    run, papers, tmp_path, capsys
):
    arguments = *screened_files(papers, papers[:60], tmp_path), "--recall", 0.7
    marked, printed = run(*arguments), capsys.readouterr().out
    assert 0 < marked["read"].sum() < 60
    assert "only as good as" in printed
    assert "confidence" not in printed
    assert run(*arguments, "--random-sample").equals(marked)
    assert "recall to 0.7 at 95% confidence" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::linkagekit.errors.ModelWarning")
def test_no_cut_from_the_top_of_a_ranking(run, papers, tmp_path, capsys):
    top = papers.loc[ActiveScreener(papers, topic="agx ahx aix ajx akx alx amx anx").ask(45)]
    assert run(*screened_files(papers, top, tmp_path), "--recall", 0.7)["read"].all()
    printed = capsys.readouterr().out
    assert "differ from the rest in their words" in printed
    assert "confidence" not in printed


def test_no_cut_from_a_file_with_unsure_papers(run, papers, tmp_path):
    answers = [*papers["label"][:60], "unsure", *[None] * 59]
    papers[["title", "abstract"]].assign(decision=answers).to_csv(tmp_path / "all", index=False)
    with pytest.raises(SystemExit, match="1 of the sample's papers are unsure"):
        run(tmp_path / "all", "--random-sample")


def test_rounds_until_the_stop(run, papers, tmp_path, capsys):
    pd.concat([papers, papers[:5]])[["title", "abstract"]].to_csv(tmp_path / "all", index=False)
    folder, truth = tmp_path / "review", papers.set_index("abstract")["label"]
    targets = "--recall", 0.8, "--confidence", 0.9, "--batch-size", 30
    run(tmp_path / "all", "--topic", "agx ahx", "--rounds", folder, *targets)
    for answers in (dict.fromkeys(truth.index, "unsure"), truth, truth, truth):
        assert "Keep reading" in capsys.readouterr().out
        sheet = pd.read_csv(path := max(folder.glob("batch-*")))
        sheet.assign(decision=sheet["abstract"].map(answers)).to_csv(path, index=False)
        decided = run("--rounds", folder).dropna(subset="decision")
    printed, found = capsys.readouterr().out, truth[decided["abstract"]]
    assert "You may stop: recall is at least 0.8 at 90% confidence" in printed
    assert (decided["decision"] == "include").tolist() == found.tolist()
    assert list(counts(printed).values()) == [125, 125, 5, 120, 30, 90, sum(~found), sum(found)]
    with pytest.raises(SystemExit, match="began with --recall 0.8"):
        run("--rounds", folder, "--recall", 0.5)

    # Its own output begins another review where this one ended.
    again = run(tmp_path / "list.csv", "--rounds", tmp_path / "again")
    assert again["decision"].dropna().equals(decided["decision"])
    assert counts(capsys.readouterr().out) == counts(printed)
