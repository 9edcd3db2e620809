"""The marking of two values, without the rest of the page."""

import re
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq


@pytest.fixture(scope="module")
def compare(browser):
    page = browser.new_page()
    page.add_script_tag(
        content=files("linkagekit.review._page").joinpath("marks.js").read_text("utf-8")
    )
    yield lambda pairs: page.evaluate("all => all.map((both) => compare(...both))", pairs)
    page.close()


def drawn(pieces):
    return "".join({"": "{}", "differs": "[{}]", "moved": "<{}>"}[m].format(t) for t, m in pieces)


# What differs is in square brackets, and what has moved in pointed ones.
EXAMPLES = [
    ("<Ann Lee>, Bo Diaz", "Bo Diaz, <Ann Lee>", "other order"),
    ("<LEE>, ANN", "Ann[e] <Lee>", "differs"),
    ("The art of war", "[The history of] the art of war [in the West]", "extra words"),
    ("Jon", "JO[H]N", "differs"),
    ("J Smith", "J[ames] Smith", "differs"),
    ("[Smith]", "[Murphy]", "differs"),
    ("Jos[é]", "Jos[e]", "differs"),
    ("[K]atherine Mary Ann", "[C]atherine Maryann", "differs"),
    ("12 Elm St", "12 Elm St[reet]", "differs"),
    (
        "[A] survey of joins in [large] databases",
        "Survey of joins in databases [and beyond]",
        "differs",
    ),
    ("1980-01-[31]", "1980-01-[13]", "differs"),
    ("1980-0[1]-0[2]", "1980-0[2]-0[1]", "differs"),
    ("55512[34]", "55512[43]", "differs"),
    ("08/19/<1950>", "<1950>-08-19", "other order"),
    ("<02/11/1948>", "<19480211>", "other order"),
    ("(781) 224-3102", "+[1]7812243102", "differs"),
    ("[XXX-XX]-2641", "[26581]2641", "differs"),
    ("O[']Brien", "OBrien", "punctuation"),
    ("[-]5", "5", "differs"),
    ("1[.]5", "15", "differs"),
    ("A[+]", "A[-]", "differs"),
    ("O[-]", "O", "differs"),
    ("C[#]", "C", "differs"),
    ("1[.]5", "1[,]5", "punctuation"),
    ("Apt [#]3[,] Lee[-]Diaz", "Apt 3 Lee[ ]Diaz", "punctuation"),
    ("781[.]224[.]3102", "781[-]224[-]3102", "punctuation"),
    ("<1>/11/1980", "11/<1>/1980", "other order"),
    ("[Episcopal] Hospital", "[Medical] Hospital", "differs"),
    ("[+]", "[-]", "differs"),
    ("王[小]明", "王[晓]明", "differs"),
    ("[रा]म", "रम", "differs"),
    ("ΟΔΟΣ", "οδος", "same"),
    ("Ann", "", "missing"),
]


def test_examples(compare):
    found = compare([[re.sub(r"[][<>]", "", text) for text in both] for *both, _ in EXAMPLES])
    assert [(*map(drawn, each["sides"]), each["verdict"]) for each in found] == EXAMPLES


def batches(values):
    return st.lists(st.lists(values, min_size=2, max_size=2), min_size=20, max_size=20)


def unmarked(pieces):
    return [c.lower() for text, mark in pieces if mark != "differs" for c in text if c.isalnum()]


@settings(max_examples=20, deadline=None)
@given(batches(st.text("abA12İß😀李 -", max_size=12)))
def test_the_text_is_kept_and_only_what_agrees_is_left(compare, pairs):
    for (left, right), found in zip(pairs, compare(pairs), strict=True):
        ours, theirs = found["sides"]
        assert ["".join(text for text, _ in side) for side in (ours, theirs)] == [left, right]
        if left and right:
            assert Counter(unmarked(ours)) == Counter(unmarked(theirs))
            assert (found["verdict"] == "same") == (left.lower() == right.lower())
            assert found["verdict"] == "same" or any(mark for _, mark in ours + theirs)


@settings(max_examples=10, deadline=None)
@given(st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=8), st.data())
def test_words_in_any_order_never_differ(compare, words, data):
    orders = data.draw(st.lists(st.permutations(words), min_size=5, max_size=5))
    pairs = [[" ".join(words), " ".join(order)] for order in orders]
    for (left, right), found in zip(pairs, compare(pairs), strict=True):
        if left.replace(" ", "") != right.replace(" ", ""):
            assert found["verdict"] == "other order"


@settings(max_examples=10, deadline=None)
@given(batches(st.text("abc", min_size=3, max_size=8)))
def test_letters_of_similar_words_against_rapidfuzz(compare, pairs):
    for (left, right), found in zip(pairs, compare(pairs), strict=True):
        shared, kept = LCSseq.similarity(left, right), len(unmarked(found["sides"][0]))
        inner, outer = sorted([left, right], key=len)
        inside = inner in outer if len(inner) >= 4 else outer.startswith(inner)
        if inside or 3 * shared >= len(left) + len(right):
            assert kept == shared or (len(left) == len(right) and kept == shared - 1)
        else:
            assert kept == 0


def test_one_change_in_a_long_text(compare):
    words = [f"w{n % 700}x" for n in range(3000)]
    changed = [*words[:1500], "novel", *words[1500:]]
    [found] = compare([[" ".join(words), " ".join(changed)]])
    assert [piece for side in found["sides"] for piece in side if piece[1]] == [
        ["novel", "differs"]
    ]
