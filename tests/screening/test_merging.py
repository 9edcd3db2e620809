import warnings

import pandas as pd
import pytest

from linkagekit.errors import DataWarning, InputError, ModelWarning
from linkagekit.screening import merge_citations, prisma_counts, read_citations, write_citations

ASPIRIN, ZINC = "Aspirin after a minor stroke", "Zinc against diarrhoea in calves"
PUBMED = pd.DataFrame(
    {"title": [ASPIRIN, ZINC, "Gout today"], "abstract": "", "source": "PubMed", "cited": [1, 2, 3]}
)
EMBASE = pd.DataFrame(
    {"Title": [ASPIRIN.upper()], "abstract": "It helps.", "source": "Embase; Ovid", "cited": 4}
)


def titled(*titles, **columns):
    return pd.DataFrame({"title": titles, **columns})


def decisions(papers):
    return papers["decision"].dropna().to_dict()


def test_the_fullest_copy_takes_the_decision_and_the_counts_are_the_searchs():
    before = PUBMED.copy()
    papers = merge_citations(
        [PUBMED, EMBASE], included=titled(ASPIRIN), excluded=[titled("GOUT TODAY.")]
    )
    assert papers["abstract"].tolist() == ["It helps.", "", ""]
    assert papers["cited"].tolist() == [4, 2, 3]
    assert papers["copies"].tolist() == [2, 1, 1]
    assert decisions(papers) == {0: "include", 2: "exclude"}
    assert prisma_counts(papers).to_dict() == {
        "identified": 4,
        "identified from PubMed": 3,
        "identified from Embase, Ovid": 1,
        "duplicates removed": 1,
        "after duplicates": 3,
        "not screened": 1,
        "screened": 2,
        "excluded": 1,
        "included": 1,
    }
    assert PUBMED.equals(before)


@pytest.mark.parametrize("name", ["decisions.ris", "decisions.csv"])
def test_our_own_file_keeps_its_decisions_alone_or_beside_the_exports(tmp_path, name):
    pytest.importorskip("rispy")
    first = merge_citations([PUBMED, EMBASE], included=titled(ZINC), excluded=titled("Gout today"))
    write_citations(first, tmp_path / name)
    own = read_citations(tmp_path / name)
    assert decisions(merge_citations(own)) == {1: "include", 2: "exclude"}
    assert prisma_counts(merge_citations([own, PUBMED, EMBASE])).equals(prisma_counts(first))


def test_a_screened_paper_that_the_search_missed_is_identified_from_its_file():
    papers = merge_citations(PUBMED, included=titled("Old news", source="known"))
    assert prisma_counts(papers)[:3].tolist() == [4, 3, 1]
    assert decisions(papers) == {3: "include"}


@pytest.mark.filterwarnings("ignore::linkagekit.errors.ModelWarning")
def test_short_titles_join_only_the_rows_that_they_repeat():
    export = titled("Editorial", "Editorial", issue=["1", "2"])
    assert decisions(merge_citations(export, excluded=export[1:])) == {1: "exclude"}
    one = titled("Editorial")
    twins = merge_citations([one, one], included=one, excluded=one)
    assert decisions(twins) == {0: "include", 1: "exclude"}
    with pytest.warns(DataWarning, match="1 of the papers .* fit several .*Editorial"):
        papers = merge_citations(export, excluded=one)
    assert (len(papers), decisions(papers)) == (2, {})


def test_disagreements_and_foreign_decisions_are_told():
    with pytest.warns(DataWarning, match="both included and excluded.*Zinc"):
        papers = merge_citations(PUBMED, included=titled(ZINC, decision="no"))
    assert decisions(papers) == {1: "include"}
    with pytest.warns(DataWarning, match="of 'PubMed' was left as text.*Accepted"):
        papers = merge_citations(PUBMED.assign(decision="Accepted"))
    assert (decisions(papers), set(papers["original decision"])) == ({}, {"Accepted"})


def test_a_doubtful_duplicate_is_named_by_its_place(monkeypatch):
    def dedupe(records, **options):
        warnings.warn(repr(records.index.tolist()), ModelWarning, stacklevel=1)
        return pd.Series(range(len(records)), records.index)

    monkeypatch.setattr("linkagekit.screening._merge.dedupe_citations", dedupe)
    with pytest.warns(ModelWarning, match="'PubMed #3', 'Embase; Ovid #1', '#1'"):
        merge_citations([PUBMED, EMBASE, titled(ZINC)])


@pytest.mark.parametrize("exports", [[], PUBMED[:0], "pubmed.ris"])
def test_nothing_to_merge(exports):
    with pytest.raises(InputError):
        merge_citations(exports)
