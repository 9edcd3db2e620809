import io
import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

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
    screened = papers[:40]
    tables = {"all": papers, "yes": screened[screened["label"]], "no": screened[~screened["label"]]}
    for name, table in tables.items():
        table[["title", "abstract"]].to_csv(tmp_path / name, index=False)
    ranked = run(tmp_path / "all", "--included", tmp_path / "yes", "--excluded", tmp_path / "no")
    assert sorted(ranked["abstract"]) == sorted(papers["abstract"][40:])
    assert "'=Editorial" in ranked["title"].tolist()


@pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
def test_a_console_that_lacks_a_letter(run, papers, tmp_path, monkeypatch):
    table = papers[["title", "abstract"]].assign(title="β blockers " + papers["title"])
    table.to_csv(tmp_path / "all", index=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert run(tmp_path / "all", "--topic", "blockers")["title"][0].startswith("β")


@pytest.mark.filterwarnings("ignore::linkagekit.errors.ModelWarning")
def test_no_guarantee_from_decisions_of_unknown_origin(run, papers, tmp_path, capsys):
    top = papers[:60]
    for name, table in {"all": papers, "yes": top[top["label"]], "no": top[~top["label"]]}.items():
        table[["title", "abstract"]].to_csv(tmp_path / name, index=False)
    screened = ["--included", tmp_path / "yes", "--excluded", tmp_path / "no"]
    assert run(tmp_path / "all", *screened, "--recall", 0.6)["read"].all()
    assert "confidence" not in capsys.readouterr().out


def test_rounds_until_the_stop(run, papers, tmp_path, capsys):
    papers[["title", "abstract"]].to_csv(tmp_path / "all", index=False)
    folder, truth = tmp_path / "review", papers.set_index("abstract")["label"]
    rounds = ["--rounds", folder, "--recall", 0.8, "--batch-size", 30]
    run(tmp_path / "all", "--topic", "agx ahx", *rounds)
    for _ in range(3):
        assert "Keep reading" in capsys.readouterr().out
        sheet = pd.read_csv(path := max(folder.glob("batch-*")))
        sheet.assign(decision=sheet["abstract"].map(truth)).to_csv(path, index=False)
        decided = run(*rounds).dropna(subset="decision")
    assert "You may stop" in capsys.readouterr().out
    assert len(decided) == 90
    assert (decided["decision"] == "include").tolist() == truth[decided["abstract"]].tolist()
