"""must_agree, and the cannot-link constraints behind it, against brute force."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linkagekit as lk
from linkagekit._pairs.clustering import average_linkage, components
from linkagekit._pairs.constraints import CannotLink, constrained, split
from linkagekit.errors import DataWarning, InputError, MissingColumnError

CLASHES = [np.not_equal, np.equal, lambda a, b: abs(a - b) > 1]  # the last is not transitive
FIELDS = {"first_name": "given_name", "last_name": "surname", "birth_date": "date"}


@st.composite
def graphs(draw):
    rows = draw(st.integers(2, 8))
    codes = st.lists(st.integers(-1, 3), min_size=rows, max_size=rows).map(np.array)
    rules = draw(st.lists(st.tuples(codes, st.sampled_from(CLASHES)), min_size=1, max_size=2))
    pairs = draw(st.lists(st.sampled_from([*combinations(range(rows), 2)]), unique=True))
    i, j = np.array(pairs, np.int64).reshape(-1, 2).T
    scores = (np.arange(len(i)) + 1.0)[::-1] / (len(i) + 1)
    return rows, i, j, scores, [CannotLink(own, own, clash) for own, clash in rules]


def groups(label):
    return {frozenset(np.flatnonzero(label == one).tolist()) for one in label}


def valid(group, rules):
    return not any(
        min(rule.left[a], rule.left[b]) >= 0 and rule.clash(rule.left[a], rule.left[b])
        for rule in rules
        for a, b in combinations(group, 2)
    )


@given(graphs())
@settings(deadline=None)
def test_a_split_keeps_the_best_pairs(graph):
    rows, i, j, scores, rules = graph
    expected = {frozenset([row]) for row in range(rows)}
    for pair in zip(i, j, strict=True):  # they are listed best first
        both = {group for group in expected if group & set(pair)}
        if valid(joined := frozenset.union(*both), rules):
            expected = expected - both | {joined}
    assert groups(split(components(i, j, rows), i[::-1], j[::-1], scores[::-1], rules)) == expected


@given(graphs(), st.sampled_from(["average", "chains", "all in one"]))
@settings(deadline=None)
def test_any_clustering_keeps_the_constraints(graph, how):
    rows, i, j, scores, rules = graph

    def cluster(chosen):
        if how == "average":
            return average_linkage(i[chosen], j[chosen], scores[chosen], rows, 0.3)
        return components(i[chosen], j[chosen], rows) * (how == "chains")

    free = cluster(scores > 0)
    found = groups(constrained(cluster, i, j, scores, rules))
    assert all(valid(group, rules) for group in found)
    if all(valid(group, rules) for group in groups(free)) and how != "average":
        assert found == groups(free)


@pytest.fixture(scope="module")
def table():
    """Generated people, of whom a, b and c are alike; a and c differ in ssn, and b has none."""
    people = lk.datasets.population(200, seed=1)[0][[*FIELDS]]
    people = people.assign(ssn=[f"900-{k % 89 + 10}-{7 * k + 1000}" for k in range(len(people))])
    ann = {"first_name": "Annabel", "last_name": "Quigley", "birth_date": "1971-03-09"}
    three = pd.DataFrame(ann | {"ssn": ["811-22-3344", None, "755-66-7788"]}, [*"abc"])
    three.loc["c", "first_name"] = "Anabel"
    twins = people.head(40).rename(lambda id: f"{id} again")
    return pd.concat([people.rename(str), twins, three])


class OneCluster:
    def resolve(self, scores, left, right=None):
        return pd.Series(np.where(left.isin([*"abc"]), "abc", left), left)


@pytest.mark.parametrize(
    "resolver", [None, lk.resolvers.ConnectedComponents(threshold=0.3), OneCluster()]
)
def test_a_blank_record_joins_only_its_best(table, resolver):
    free = lk.dedupe(table, fields=FIELDS, resolver=resolver).clusters
    assert free["a"] == free["b"] == free["c"]
    kept = lk.dedupe(table, fields=FIELDS, resolver=resolver, must_agree=["ssn"]).clusters
    assert kept["a"] == kept["b"] != kept["c"]
    assert kept.nunique() == free.nunique() + 1


def test_a_decision_outranks_a_better_score(table):
    decisions = pd.Series({("b", "c"): True})
    kept = lk.dedupe(table, fields=FIELDS, must_agree=["ssn"], decisions=decisions).clusters
    assert kept["a"] != kept["b"] == kept["c"]


def sides(table):
    right = table[~table.index.str.endswith("again")].drop("b")
    wanted = table.loc[["a"]].assign(ssn="755667788")  # named as a is, with the number of c
    return pd.concat([table.head(100), wanted]), right


def test_a_forbidden_pair_takes_no_partner(table, tmp_path):
    left, right = sides(table)
    assert lk.link(left, right, fields=FIELDS).links["a"].index.tolist() == ["a"]
    lk.Linker(fields=FIELDS, must_agree=["ssn"]).fit(left, right).save(tmp_path / "m.lk")
    result = lk.Linker.load(tmp_path / "m.lk").link(left, right)
    assert result.scores["a"].index.tolist() == ["c"]
    assert result.links["a", "c"] > 0.99
    why = result.explain(("a", "a")).loc["(ssn must agree)"].tolist()
    assert why == ["755667788", "811-22-3344", "different", -np.inf]
    assert "(ssn must agree)" not in result.explain(("a", "c")).index


def test_placeholders_are_missing(table):
    left, right = sides(table)
    left = left.assign(ssn=["000-00-0000"] * 50 + ["unknown"] * 51)
    found = lk.link(left, right, fields=FIELDS, must_agree=["ssn"]).links
    assert found.equals(lk.link(left, right, fields=FIELDS).links)


def test_a_resolver_cannot_add_a_forbidden_link(table):
    class Adds:
        def resolve(self, scores, left, right):
            return pd.Series({("a", "a"): 1.0, ("a", "c"): 1.0})

    links = lk.link(*sides(table), fields=FIELDS, must_agree=["ssn"], resolver=Adds()).links
    assert links.index.tolist() == [("a", "c")]


class Unreached:
    def pairs(self, left, right=None):
        raise AssertionError("The error came late.")


def test_mistakes_are_refused_before_any_work(table):
    options = {"blocker": Unreached(), "must_agree": ["ssn"]}
    with pytest.raises(InputError, match="'a' with 'a', but they differ in 'ssn'"):
        lk.link(*sides(table), decisions=pd.Series({("a", "a"): True}), **options)
    with pytest.raises(InputError, match="through other records, but they differ in 'ssn'"):
        lk.dedupe(table, decisions=pd.Series({("a", "b"): True, ("b", "c"): True}), **options)
    with pytest.raises(InputError, match=r"must_agree=\['ssn'\]"):
        lk.dedupe(table, blocker=Unreached(), must_agree="ssn")
    with pytest.raises(MissingColumnError, match=r"must_agree.*Did you mean 'ssn'"):
        lk.dedupe(table, blocker=Unreached(), must_agree=["sn"])


def test_a_wrong_source_is_refused_before_any_work(table):
    table, late = table.assign(file="one"), {"blocker": Unreached()}
    with pytest.raises(InputError, match="source= is for one table"):
        lk.link(*sides(table), source="file", **late)
    with pytest.raises(MissingColumnError, match=r"source=.*Did you mean 'file'"):
        lk.dedupe(table, source="fille", **late)
    with pytest.raises(InputError, match="the name of one column; got a Series"):
        lk.dedupe(table, source=table["file"], **late)
    with pytest.raises(InputError, match="have no source"):
        lk.dedupe(table.assign(file=None), source="file", **late)


def test_unknown_decisions_warn_once(table):
    with pytest.warns(DataWarning) as caught:
        lk.dedupe(table, must_agree=["ssn"], decisions=pd.Series({("a", "nobody"): True}))
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("column", "ours", "agrees", "differs"),
    [
        ("ssn", "811-22-3344", "XXX-XX-3344", "XXX-XX-3345"),
        ("ssn", "811-22-3344", "811223344", "811-22-3345"),
        ("death_date", "2001-05-06", "2001----", "2001-05-07"),
        ("phone", ["617 555 0142", "617 555 0199"], ["(617) 555-0199"], ["617 555 0143"]),
    ],
)
def test_values_agree_as_their_kind_reads_them(table, column, ours, agrees, differs):
    given = {"a": ours, "b": agrees, "c": differs}
    table = table.assign(**{column: [given.get(id) for id in table.index]})
    left, right = table.drop(["b", "c"]), table.drop("a")
    links = lk.link(left, right, fields=FIELDS, must_agree=[column], compete=False).links
    assert links["a"].index.tolist() == ["b"]


def test_the_column_may_be_aligned_or_ignored(table):
    left, right = sides(table)
    renamed = right.rename(columns={"ssn": "social_security_number"})
    for theirs, options in (renamed, {}), (right, {"ignore": ["ssn"]}):
        linker = lk.Linker(must_agree=["ssn"], **options).fit(left, theirs)
        assert linker.link(left, theirs).links["a"].index.tolist() == ["c"]


@pytest.fixture(scope="module")
def coded():
    people = lk.datasets.population(150, seed=2)[0][[*FIELDS, "sex"]]
    return people.assign(zip=[f"021{k % 60:02}" for k in range(len(people))])


def recoded(table, column):
    if column == "sex":
        return table.assign(sex=table["sex"].map({"M": 1, "F": 2}))
    return table.assign(zip=table["zip"] + np.where(np.arange(len(table)) % 2, "-1234", ""))


@pytest.mark.parametrize(
    ("column", "example"), [("sex", "'[MF]' against '[12]'"), ("zip", "against '021..-1234'")]
)
@pytest.mark.parametrize("fields", [None, FIELDS])
def test_a_column_that_is_coded_differently_draws_a_warning(coded, column, example, fields):
    with pytest.warns(DataWarning, match=f"must_agree forbids.*{example}.*recode") as caught:
        result = lk.link(coded, recoded(coded, column), fields=fields, must_agree=[column])
    assert result.doubts == [str(caught[0].message)]


def test_so_it_does_in_a_later_batch_and_in_one_table(coded):
    linker = lk.Linker(must_agree=["sex"]).fit(coded, coded)
    with pytest.warns(DataWarning, match="must_agree forbids 10 of the 10"):
        linker.link(recoded(coded[:10], "sex"), coded)
    with pytest.warns(DataWarning, match="must_agree forbids"):
        linker.dedupe(pd.concat([coded, recoded(coded, "sex")], ignore_index=True))


def test_a_few_vetoes_draw_none(coded):
    slips = coded.assign(zip=coded["zip"].where(np.arange(len(coded)) % 10 > 0, "99501"))
    result = lk.link(coded, slips, must_agree=["zip"])
    assert (len(result.links), result.doubts) == (135, [])


@pytest.mark.parametrize(
    "options",
    [
        {"ignore": ["zip"]},
        {"ignore": ["postcode"]},
        {"ignore": ["zip", "postcode"]},
        {"ignore": ["zip"], "columns": {"zip": "postcode"}},
        {"ignore": ["zip"], "columns": {"zip": ["postcode"]}},
        {"fields": FIELDS},
    ],
)
def test_an_aligned_column_may_constrain_and_give_no_evidence(coded, options):
    right = coded.rename(columns={"zip": "postcode"})
    right.loc[right.index[0], "postcode"] = "99501"
    linker = lk.Linker(must_agree=["zip"], **options).fit(coded, right)
    assert "zip" not in linker.fields_
    assert linker.set_aside_["zip"] in ("ignored", "not in fields=")
    assert set(linker.link(coded, right).links.index) == {(id, id) for id in coded.index[1:]}
