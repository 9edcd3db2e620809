import numpy as np
import pandas as pd
import pytest

from linkagekit import metrics, read_table
from linkagekit.errors import InputError, ModelWarning
from linkagekit.screening import dedupe_citations

T = "Aspirin and the risk of bleeding after a minor stroke"
PAPER = {"title": T, "authors": "Lee, Ann; Roy, Ben", "journal": "Stroke", "year": "2020"}
PLACE = {"volume": "51", "pages": "101-109"}
TWO = [
    ({"doi": "10.1000/a1"}, {"doi": "10.1000/a2"}),
    ({"pmid": "11"}, {"pmid": "12"}),
    ({"title": f"{T}. Part I"}, {"title": f"{T}. Part II"}),
    ({"title": f"{T}, part 1: 2 cases"}, {"title": f"{T}, part two: 1 case"}),
    ({"title": f"{T} (Part A)"}, {"title": f"{T} (Part B)"}),
    ({"title": f"{T}. I. Methods"}, {"title": f"{T}. II. Methods"}),
    ({"title": f"{T}: 1-year results"}, {"title": f"{T}: five-year results"}),
    *(({}, {"title": f"{notice} {T}"}) for notice in ["Erratum:", "Corrigendum to", "Re:"]),
    *(({}, {"title": f"{notice}: {T}"}) for notice in ["Author Correction", "Retraction Note"]),
    *(({}, {"title": f"{T} {end}"}) for end in ["[Erratum]", "- Reply", "(vol 51, pg 101, 2020)"]),
    ({}, {"title": f"{T} (Stroke (2020) 51 (101-109))"}),
    ({}, {"abstract": "[This corrects the article DOI: 10.1000/a1.]"}),
    ({"doi": "10.1000/a1"}, {"doi": "10.1000/a1", "title": f"Correction to: {T}"}),
    ({"title": f"Correction of {T}"}, {"title": f"Correction: Correction of {T}"}),
    (PLACE, {"volume": "49", "pages": "S12"}),
    (PLACE, {"volume": "51", "pages": "230", "authors": "Okafor, C"}),
    (PLACE | {"title": f"{T} in adults"}, {"pages": "110", "title": f"{T} in children"}),
    ({"title": f"{T} in adults"}, {"title": f"{T} in children", "year": "2021"}),
    ({"title": f"{T} in adults"}, {"title": f"{T} in children", "authors": "Lee, Ann; Wu, Xi"}),
    ({"title": "Editorial", "issue": "1"}, {"title": "Editorial", "issue": "2"}),
    ({"title": "Editorial", "authors": "", "journal": "", "year": ""},) * 2,
    ({"title": "Editorial", "authors": ""}, {"title": "Editorial", "journal": ""}),
    ({"pmid": "12"}, {"pmid": "12", "title": "Gout in cats", "authors": "Wu, X", "year": "1999"}),
    ({"pmid": "12"}, {"pmid": "12", "title": "Gout in cats", "authors": "", "year": "1999"}),
    ({"doi": "10.1000/s"}, {"doi": "10.1000/s", "title": "Gout in cats", "authors": "Wu, X"}),
]
ONE = [
    ({}, {"title": T.upper() + ".", "authors": "Lee A, Roy B.", "journal": ""}),
    ({"authors": "Ann Lee, Ben Roy"}, {"authors": "Ben Roy, Ann Lee"}),
    ({"doi": "10.1000/ab"}, {"doi": "https://doi.org/10.1000%2FAB", "year": "2021"}),
    ({"pmid": "11"}, {"pmid": 11.0, "title": "Aspirine et saignement"}),
    (PLACE, {"volume": "51", "pages": "101--9", "title": f"<i>{T}</i>"}),
    ({}, {"title": f"{T}.[Erratum appears in Stroke. 2021;52:9]"}),
    ({}, {"title": f"RETRACTED: {T}"}),
    ({"title": f"{T}. Part II"}, {"title": f"{T}, part 2"}),
    ({"volume": "51", "issue": "1"}, {"volume": "51", "issue": "1", "year": "2019"}),
    ({"title": f"Erratum: {T}"}, {"title": f"Correction to: {T}"}),
    (PLACE | {"title": "Stroke"}, PLACE | {"title": "STROKE"}),
    ({"title": "阿司匹林与卒中后出血风险"}, {"title": "阿司匹林与卒中后出血风险。"}),
]
# One group's papers, whose titles a likeness of letters would confuse.
SIBLINGS = [
    ("vitamin D", "vitamin E"),
    ("hepatitis A and B", "hepatitis B"),
    ("male rats", "female rats"),
    ("preoperative anaemia", "postoperative anaemia"),
    ("hip abduction", "hip adduction"),
    ("small cell cancer", "non-small cell cancer"),
    ("HER2+ cancer", "HER2- cancer"),
    ("those with gout", "those without gout"),
    ("gout after dialysis", "dialysis after gout"),
    ("gout", "gout: study protocol"),
]
ABSTRACTS = "We will recruit two hundred farmers.", "Pain fell by twelve points with the drug."


@pytest.fixture(scope="module")
def others():
    """100 papers, and copies of 40 with a typing error, from which the linker can learn."""
    rng = np.random.default_rng(0)

    def text(length):
        return " ".join("".join(rng.choice([*"abdeghklmnoprstu"], 7)) for _ in range(length))

    rows = [
        {
            "title": text(7),
            "authors": text(3).replace(" ", "; "),
            "journal": text(1),
            "year": str(rng.integers(1990, 2025)),
            "volume": str(rng.integers(1, 60)),
            "pages": str(rng.integers(2, 900)),
        }
        for _ in range(100)
    ]
    return rows + [row | {"title": row["title"][1:]} for row in rows[:40]]


@pytest.mark.parametrize(("changes", "count"), [*((c, 2) for c in TWO), *((c, 1) for c in ONE)])
def test_two_records_alone(changes, count):
    assert dedupe_citations(pd.DataFrame([PAPER | own for own in changes])).nunique() == count


def among(others, cases):
    """Give each case words, authors and identifiers of its own, and tell which were joined."""
    rows = []
    for case, model in zip(cases, others[40:], strict=False):
        for own in case:
            row = model | {"year": "2020", "volume": "51", "pages": ""} | own
            row["title"] = row["title"].replace(T, model["title"])
            rows.append(row | {"doi": own.get("doi") and f"10.1000/{model['journal']}"})
    with pytest.warns(ModelWarning) as caught:
        clusters = dedupe_citations(pd.DataFrame(rows + others[:40] + others[100:])).to_numpy()
    named = [f"({i}, {i + 1})" in str(caught[0].message) for i in range(0, len(rows), 2)]
    return (clusters[: len(rows) : 2] == clusters[1 : len(rows) : 2]).tolist(), named


def siblings(first, second):
    return [
        (first | {"title": f"{T} in {one}"}, second | {"title": f"{T} in {other}"})
        for one, other in SIBLINGS
    ]


def test_one_groups_papers_stay_apart_if_anything_else_differs(others):
    cases = [
        *siblings({"pages": "201-207"}, {"pages": "208-215"}),
        *siblings({"issue": "3"}, {"issue": "7"}),
        *siblings(*({"abstract": text} for text in ABSTRACTS)),
        *siblings({"doi": "s", "pages": "S4"}, {"doi": "s", "pages": "S5"}),
        ({"title": f"Two-year {T} in type 1"}, {"title": f"Two-year {T} in type 2"}),
        ({"title": T}, {"title": f"{T}: 10-year follow-up", "year": "2030", "volume": "61"}),
        ({"title": T}, {"title": T, "year": "2023"}),
        ({"title": T}, {"title": T, "volume": "52"}),
        ({"doi": "s"}, {"doi": "s", "title": "Phosphate binders and vascular calcification"}),
        ({"pages": "S45"}, {"pages": "S45", "title": "Delirium after cardiac bypass operations"}),
    ]
    assert among(others, cases)[0] == [False] * len(cases)


def test_every_doubtful_join_is_named(others):
    cases = [
        *siblings({}, {}),
        *siblings({"pages": "S45"}, {"pages": "S45"}),
        *siblings({"doi": "s"}, {"doi": "s"}),
        ({"pages": "11"}, {"pages": "90"}),
        ({}, {"year": "2021"}),
    ]
    joined, named = among(others, cases)
    assert any(joined)
    assert named == joined


def test_spellings_of_one_title_are_joined_without_doubt(others):
    spellings = [
        ("haemolytic tumours", "hemolytic tumor"),
        ("randomised non-linear centres", "randomized nonlinear centers"),
        ("type II and the liver", "type 2 & liver. [French]"),
    ]
    cases = [[{"title": f"{T} {end}", "pages": "7"} for end in pair] for pair in spellings]
    assert among(others, cases) == ([True] * 3, [False] * 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PAPER, PAPER),
        (PAPER, {"authors": PAPER["authors"]}),
        (PAPER, {"year": "2020", "journal": "Stroke"}),
        ({"journal": "Stroke"}, {"journal": "Stroke"}),
    ],
)
def test_equal_rows_with_a_short_title_are_one_record_and_are_named(first, second):
    papers = pd.DataFrame([first, second], index=["a", "b"]).assign(title="Minor stroke")
    with pytest.warns(ModelWarning, match=r"\[\('a', 'b'\)\]"):
        assert dedupe_citations(papers).tolist() == [0, 0]


def test_the_linker_finds_what_no_rule_does_and_a_vague_record_joins_no_two_papers(others):
    cases = [TWO[0], TWO[2], TWO[7]]
    rows = [
        PAPER
        | PLACE
        | {"title": own.get("title", T).replace("Aspirin", drug)}
        | {"doi": own.get("doi"), "authors": f"{drug}, A", "pages": str(9 + len(drug))}
        for drug, case in zip(["Warfarin", "Clopidogrel", "Heparin"], cases, strict=True)
        for own in (*case, {})
    ]
    with pytest.warns(ModelWarning):  # of the typing errors
        clusters = dedupe_citations(pd.DataFrame(others + rows)).to_numpy()
    assert clusters[:140].tolist() == [*range(100), *range(40)]
    for first, second, vague in clusters[140:].reshape(3, 3):
        assert first != second
        assert vague in (first, second)


def test_ids_headers_and_order_do_not_matter():
    papers = pd.DataFrame(
        {
            "Title": [T, f"{T}.", "Gout in the domestic cat"],
            "author": ["Lee, A. and Roy, B.", "Roy, B.", None],
            "year": [2020, None, 1999],
            "entity": [1, 2, 2],
        },
        index=["b", "a", "c"],
    )
    before = papers.copy()
    for order in "abc", "cba":
        clusters = dedupe_citations(papers.loc[list(order)])
        assert clusters.index.tolist() == list(order)
        assert clusters["a"] == clusters["b"] != clusters["c"]
    assert papers.equals(before)


@pytest.mark.parametrize("titles", [[], [T], ["", ""], [None, "a"], ["Gout", "卒中", "Zinc"]])
def test_tables_with_nothing_to_learn_from(titles):
    clusters = dedupe_citations(pd.DataFrame({"title": titles}))
    assert (clusters.tolist(), clusters.dtype) == (list(range(len(titles))), np.int64)


def test_bad_tables_are_refused():
    with pytest.raises(InputError, match="No column 'title'"):
        dedupe_citations(pd.DataFrame({"name": ["a"]}))
    with pytest.raises(InputError, match="id 0 occurs more than once"):
        dedupe_citations(pd.concat([pd.DataFrame([PAPER])] * 2))


@pytest.mark.filterwarnings("ignore::linkagekit.errors.ModelWarning")
def test_real_search_results(benchmark_data):
    papers = read_table(benchmark_data / "citations" / "records.csv", id="id")
    truth = metrics.true_pairs(papers.pop("entity"))
    assert metrics.evaluate(metrics.true_pairs(dedupe_citations(papers)), truth).f1 >= 0.9
