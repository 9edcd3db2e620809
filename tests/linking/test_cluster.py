"""Linking and experiments on a real cluster: two worker processes on the loopback interface."""

import errno
import os
import shutil
import signal
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wrappers
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy.special import logit

import linkagekit as lk
from linkagekit._pairs import overlap as _overlap
from linkagekit._storage import save_object
from linkagekit.blockers import Automatic, Exact, Prefix, Soundex, Union
from linkagekit.errors import FileFormatError, InputError, MissingColumnError, TooManyPairsError
from linkagekit.linking import DistributedDeduplication, DistributedLinkage
from linkagekit.linking._dask import blocking as _blocking
from linkagekit.linking._dask import clustering as _clustering
from linkagekit.linking._dask import competition as _settling
from linkagekit.linking._dask import frequencies as _frequencies
from linkagekit.linking._dask import joining as _joining
from linkagekit.linking._dask import keys as _keys
from linkagekit.linking._dask import neighbours as _neighbours
from linkagekit.linking._dask import shuffling as _shuffling
from linkagekit.linking._dask import tables as _tables
from linkagekit.linking._dask import tasks as _tasks

distributed = pytest.importorskip("distributed")
cloudpickle = pytest.importorskip("cloudpickle")
dd = pytest.importorskip("dask.dataframe")

FIXTURE = Path(__file__).parents[1] / "fixtures" / "linkage-v1"
RULES = Union(
    Exact("birth_date"),
    Exact(Soundex("last_name"), Prefix("first_name", 2)),
    Exact("last_name", max_block=4),
)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def several_partitions(monkeypatch):
    monkeypatch.setattr(_tasks, "_MOST_ROOM", 1)
    monkeypatch.setattr(_tables, "ROWS", 600)
    monkeypatch.setattr(_keys, "KEYS", 10_000)


@pytest.fixture
def few_rounds(monkeypatch):
    """Pass messages between partitions, as a large job does, but in fewer rounds."""
    monkeypatch.setattr(_settling, "PAIRS", 700)
    monkeypatch.setattr(_overlap, "SETTLING_ROUNDS", 3)


@pytest.fixture(scope="module")
def people():
    """Damaged tables with duplicates, so that pairs compete, and their true pairs."""
    left, right = lk.datasets.population(1000, seed=3)
    right = pd.concat([right, right[:80].rename(index="copy of {}".format)])
    truth = lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    profile = [entry for entry in lk.corruptors.default_profile() if hasattr(entry[0], "corrupt")]
    left = lk.corruptors.corrupt(left, rate=0.3, seed=0, profile=profile).records
    left.iloc[:30, left.columns.get_loc("first_name")] = "UNKNOWN"
    return left, right, truth


@pytest.fixture(scope="module")
def linker(people):
    return lk.Linker(blocker=RULES).fit(*people[:2])


def series(frame):
    return frame.compute().set_index(["left", "right"])["score"]


def assert_same(spread, local):
    assert spread.candidates == local.candidates
    for name in ("links", "scores"):
        got, wanted = series(getattr(spread, name)), getattr(local, name)
        assert sorted(got.index) == sorted(wanted.index)
        np.testing.assert_allclose([got[pair] for pair in wanted.index], wanted, rtol=1e-6)


def test_no_settings(client, people):
    left, right, truth = people
    before = left.copy()
    result = lk.link(left, right.assign(note="x"), client=client)
    assert lk.metrics.evaluate(series(result.links), truth).f1 > 0.97
    assert result.fields == lk.records.infer_fields(left, right)
    assert result.set_aside == {"note": "in one table only"}
    assert_frame_equal(left, before)


def test_a_fit_on_the_cluster_sees_large_entities(client, people):
    left, right, _ = people
    left = pd.concat([left, left.iloc[[40] * 60].set_axis([f"order {k}" for k in range(60)])])
    blocker = Automatic("first_name", "last_name", "birth_date", pairs_per_record=2, neighbours=0)
    fitted = lk.Linker(blocker=blocker).fit(left, right, client=client).blocker_
    assert "max_block=1000" in repr(fitted.blocker_)
    assert repr(fitted.blocker_) == repr(blocker.fit(left, right).blocker_)


def test_a_fit_on_the_cluster_sees_the_whole_tables(client, people, monkeypatch):
    monkeypatch.setattr("linkagekit.linking._dask.job.SURVEYED", 600)
    left, right, _ = people
    blocker = Automatic("first_name", "last_name", pairs_per_record=3, neighbours=0)
    local = lk.Linker(blocker=blocker).fit(left, right)
    spread = lk.Linker(blocker=blocker).fit(left, right, client=client)
    assert repr(spread.blocker_.blocker_) == repr(local.blocker_.blocker_)
    assert spread.comparator_.placeholders_ == {"first_name": ["unknown"]}
    for column, wanted in local.comparator_.statistics_.items():
        got = spread.comparator_.statistics_[column]
        assert got.rows == wanted.rows
        assert got.counts.values.tolist() == wanted.counts.values.tolist()
        assert got.counts.counts.tolist() == wanted.counts.counts.tolist()
        assert got.neighbours == wanted.neighbours
        # Whether sex depends on the given name is judged from the surveyed rows alone.
        if column != "sex":
            np.testing.assert_allclose(
                spread.classifier_.m_[column], local.classifier_.m_[column], atol=1e-3
            )


def test_only_the_commonest_values_are_fetched(client, people, monkeypatch):
    monkeypatch.setattr(_frequencies, "MOST_VALUES", 150)
    left, right, _ = people
    found = lk.Linker(blocker=RULES).fit(left, right, client=client).comparator_.statistics_
    found = found["household"]
    counts = pd.concat([left["household"], right["household"]]).value_counts()
    common = counts[counts > counts.iloc[150]]
    assert 0 < len(common) <= 150
    assert dict(zip(found.counts.values, found.counts.counts, strict=True)) == common.to_dict()
    assert found.counts.floor == counts.iloc[150]
    assert found.rows == pytest.approx(counts.sum(), rel=0.15)


def test_parquet_in_and_out_with_a_worker_killed(client, people, linker, tmp_path, monkeypatch):
    left, right, _ = people
    for name, table in (("left", left), ("right", right)):
        dd.from_pandas(table.reset_index(), 3).to_parquet(tmp_path / name, write_index=False)
    monkeypatch.setattr(_settling, "PAIRS", 600)
    monkeypatch.setattr(_overlap, "SETTLING_ROUNDS", 4)
    monkeypatch.setattr(_shuffling, "_FEW_PARTITIONS", 1)  # shuffle as a large job does
    wait, killed = _tasks.Cluster._wait, []

    def kill_a_holder(self, futures, doing):
        wait(self, futures, doing)
        if doing == "Competing, round 2":
            (holder, *_), *_ = client.who_has(futures).values()
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], getattr(signal, "SIGKILL", signal.SIGTERM))

    monkeypatch.setattr(_tasks.Cluster, "_wait", kill_a_holder)
    output = tmp_path / "linked"
    result = linker.link(
        tmp_path / "left", str(tmp_path / "right"), client=client, id="id", output=output
    )
    client.wait_for_workers(2)
    assert killed[0] not in client.run(os.getpid).values()
    local = linker.link(left, right)
    assert local.scores.between(0.02, 0.98).sum() > 3
    assert_same(result, local)
    assert len(pd.read_parquet(output / "links")) == len(local.links)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["left", "linked", "right"]


def test_a_wrong_prior_is_estimated_again(client, people, linker, few_rounds):
    left, right, _ = people
    doubting = replace(linker, compete=False)
    doubting.model_ = replace(linker.model_, posterior=copy(linker.posterior_))
    doubting.model_.posterior.matched_share_, doubting.set_aside_ = 1e-6, {}
    frames = dd.from_pandas(left, 3), dd.from_pandas(right, 2)
    assert_same(doubting.link(*frames, client=client), doubting.link(left, right))


def test_labels_renamed_columns_and_many_to_one(client, people, monkeypatch):
    monkeypatch.setattr(_blocking, "PAIRS", 1000)  # so that blocks are paired bit by bit,
    monkeypatch.setattr(_keys, "KEYS", 1200)  # rules are keyed a few at a time,
    monkeypatch.setattr(_joining, "RECORDS", 700)  # and records are sent in slices
    left, right, truth = people
    right = right.rename(columns={"last_name": "surname"})
    options = {"columns": {"last_name": "surname"}, "resolver": lk.resolvers.ManyToOne()}
    linker = lk.Linker(blocker=RULES, **options)
    linker.fit(left, right, labels=pd.Series(True, truth[:200]))
    assert linker.posterior_.correction_ is not None
    with pytest.warns(lk.errors.LinkagekitWarning, match="dropped") as caught:
        assert_same(linker.link(left, right, client=client), linker.link(left, right))
    assert str(caught[0].message) == str(caught[1].message)


def test_a_supervised_model_and_a_comparator_of_ones_own(client, people):
    class SameHome:
        def compare(self, left, right, pairs):
            a, b = (
                t["household"].loc[pairs.get_level_values(k)] for k, t in enumerate((left, right))
            )
            return pd.DataFrame({"home": a.to_numpy() == b.to_numpy()}, pairs)

    left, right, truth = people
    left = left.astype({"household": object})
    left.iloc[:5, left.columns.get_loc("household")] = None  # pd.NA would make the comparator fail
    pairs = RULES.pairs(left, right)
    linker = lk.Linker(
        blocker=RULES,
        comparator=[lk.comparators.classic(), SameHome()],
        classifier=lk.classifiers.RandomForest(n_estimators=5, max_features=5),
    ).fit(left, right, labels=pd.Series(pairs.isin(truth), pairs))
    assert_same(linker.link(left, right, client=client), linker.link(left, right))


def test_formats_are_read_from_whole_columns(client, monkeypatch):
    """One row shows that the month comes first and that a comma marks decimals."""
    monkeypatch.setattr(_tables, "ROWS", 4)
    days, amounts = [*range(2, 12), 25], [f"{k},500" for k in range(1, 11)] + ["0,25"]
    left = pd.DataFrame({"born": [f"01/{day:02}/1980" for day in days], "amount": amounts})
    right = pd.DataFrame(
        {
            "born": pd.to_datetime([f"1980-01-{day:02}" for day in days]),
            "amount": [float(text.replace(",", ".")) for text in amounts],
        }
    )
    fields = {"born": "date", "amount": "number"}
    linker = lk.Linker(fields=fields, blocker=Exact("born", "amount"), min_score=0)
    linker.fit(left, right)
    result = linker.link(left.astype("category"), right, client=client)
    assert sorted(series(result.scores).index) == [(k, k) for k in range(11)]


def test_an_empty_table_gives_empty_links(client, people, linker, tmp_path):
    left, right, _ = people
    result = linker.link(left[:0], right[:50], client=client, output=tmp_path / "out")
    assert result.candidates == 0
    assert result.links.compute().shape == (0, 3)
    with pytest.raises(InputError, match="empty"):
        lk.link(left[:0], right[:50], client=client)


def test_a_runaway_block_is_refused_as_in_one_process(client, people):
    left, right, _ = people
    linker = lk.Linker(blocker=Union(Exact("last_name"), Exact("sex"), max_pairs=100_000))
    messages = []
    for options in ({}, {"client": client}):
        with pytest.raises(TooManyPairsError, match="The key '[mf]' alone") as caught:
            linker.fit(left, right, **options)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_neighbours_count_towards_max_pairs(client, titles):
    blocker = Union(Exact("title"), lk.blockers.NearestNeighbours(k=2), max_pairs=500)
    messages = []
    for options in ({}, {"client": client}):
        with pytest.raises(TooManyPairsError, match="Most come from Nearest") as caught:
            lk.Linker(blocker=blocker).fit(*titles, **options)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_bad_tables(client, people, linker, tmp_path):
    left, right, _ = people
    restarting = dd.from_pandas(left, 2).reset_index(drop=True)
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    for folder in ("bare", "broken"):
        (tmp_path / folder).mkdir()
    left.to_parquet(tmp_path / "broken" / "a.parquet")
    (tmp_path / "broken" / "b.parquet").write_text("cut short")
    undecoded = left.assign(first_name=pd.Series("\udc80", left.index, object))
    for table, options, error, message in [
        (left.set_axis([None, *left.index[1:]]), {}, InputError, "has no id"),
        (left.set_index("sex", append=True), {}, InputError, "MultiIndex"),
        (undecoded, {}, InputError, "'first_name' holds .* not valid Unicode"),
        (tmp_path / "bare", {}, InputError, "holds no .parquet file"),
        (tmp_path / "broken", {}, FileFormatError, "is damaged"),
        ("memory://people", {}, InputError, r"read_parquet\(url\)"),
        (restarting, {}, InputError, r"The id \d+ occurs more than once in the left table"),
        (left, {"id": "key"}, MissingColumnError, "No column 'key' in the left table"),
        (left.drop(columns="sex"), {}, MissingColumnError, "No column 'sex' in the left table"),
        (tmp_path / "absent", {}, InputError, "there is no"),
        (tmp_path / "a.csv", {}, FileFormatError, "Parquet"),
        ([1, 2], {}, InputError, "must be a DataFrame"),
    ]:
        with pytest.raises(error, match=message):
            linker.link(table, right, client=client, **options)


class Mine:
    def pairs(self, left, right=None):
        return pd.MultiIndex.from_product([left.index, right.index])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blocker": [Exact("sex"), Mine()]}, "Mine.*needs whole tables"),
        ({"blocker": Exact(lambda table: table["sex"])}, "as a column"),
        ({"comparator": lk.comparators.classic()}, "Fit without client="),
        ({"blocker": wrappers.Blocker(Exact("sex"))}, r"exact_rules\(\)"),
        ({"resolver": wrappers.OneToOne()}, "no process has all the scores"),
        ({"posterior": wrappers.Posterior()}, r"predict_prepared\(\)"),
        ({"output": Path(__file__).parent}, "it exists"),
        ({"output": Path(__file__).parent / "no" / "such"}, "Create it"),
        ({"output": "memory://links"}, "path of a folder"),
        ({"min_score": 2}, "min_score"),
        ({"client": 4}, "must be a dask.distributed.Client"),
    ],
)
def test_refusals_come_before_the_tables_are_read(client, options, message):
    with pytest.raises(InputError, match=message):
        lk.link("no such table", "nor this", **{"client": client, **options})


def test_fitted_parts_that_need_whole_tables_are_refused(client, people):
    left, right = (table[:300] for table in people[:2])
    rivals = lk.Linker(blocker=RULES, comparator=[lk.comparators.Rivals()]).fit(left, right)
    with pytest.raises(InputError, match="Rivals"):
        rivals.link(left, right, client=client)
    with pytest.raises(InputError, match="Use AverageLinkage"):
        lk.dedupe("no such table", client=client, resolver=lk.resolvers.ManyToMany())


def groups(labels):
    return sorted(map(sorted, labels.groupby(labels).groups.values()))


def assert_same_clusters(spread, local):
    assert spread.candidates == local.candidates
    got = spread.scores.compute().set_index(["first", "second"])["score"].to_dict()
    assert got == pytest.approx({tuple(sorted(pair)): s for pair, s in local.scores.items()})
    clusters = spread.clusters.compute().set_index("id")["cluster"]
    assert groups(clusters) == groups(local.clusters)
    assert clusters[clusters].tolist() == clusters.tolist()  # each is named for one of its own


def test_dedupe_gives_the_clusters_of_one_process(
    client, people, few_rounds, tmp_path, monkeypatch
):
    monkeypatch.setattr(_settling, "PAIRS", 400)
    records = pd.concat(people[:2])[600:1500]
    linker = lk.Linker(blocker=RULES, min_score=1e-9).fit(records)
    local = linker.dedupe(records)
    assert len(local.scores) > _settling.PAIRS
    assert local.scores.between(0.02, 0.98).any()
    assert_same_clusters(linker.dedupe(records, client=client, output=tmp_path / "out"), local)
    assert len(pd.read_parquet(tmp_path / "out" / "clusters")) == len(records)
    with pytest.raises(FileFormatError, match="deduplication folder"):
        DistributedLinkage.load(tmp_path / "out")


@pytest.mark.parametrize("within", [False, True])
@pytest.mark.filterwarnings("ignore:.* dropped ")
def test_delegating_parts_give_the_same_results(client, people, within):
    cloudpickle.register_pickle_by_value(wrappers)
    tables = [pd.concat(people[:2])[600:1500]] if within else [t[:500] for t in people[:2]]
    subclassed = {"comparator": wrappers.Levels(), "classifier": wrappers.LookAlike()}
    wanted = wrappers.run(tables, wrappers.built_in(within), client=client).scores.compute()
    wanted = wanted.set_index([*wanted.columns[:2]])["score"].sort_index()
    for parts in (
        wrappers.forwarded(within),
        wrappers.listed(within, wrappers.FOR_DASK),
        wrappers.built_in(within) | subclassed,
    ):
        got = wrappers.run(tables, parts, client=client).scores.compute()
        got = got.set_index([*got.columns[:2]])["score"].sort_index()
        assert_series_equal(got, wanted, rtol=1e-5)


@pytest.fixture(scope="module")
def titles():
    """Two lists of titles, of which the second has lost a word or some letters."""
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"bdfgklmnprstaeiou"], rng.integers(4, 9))) for _ in range(900)]
    left = pd.DataFrame({"title": [" ".join(rng.choice(words, 6)) for _ in range(700)]})
    return left, left.assign(title=[text[rng.integers(1, 9) : -2] for text in left["title"]])[100:]


def test_text_by_its_words_and_nearest_neighbours(client, titles, monkeypatch):
    monkeypatch.setattr("linkagekit.linking._dask.job.SURVEYED", 300)
    monkeypatch.setattr(_tables, "ROWS", 300 * _tables.WORDY)
    linker, local = lk.Linker().fit(*titles, client=client), lk.Linker().fit(*titles)
    words = (own.comparator_.words_ for own in (linker, local))
    np.testing.assert_array_equal(*(own.terms for own in words))
    wanted = linker.link(*titles)
    for partitions in (2, 3):  # the other table in two pieces, and in one
        monkeypatch.setattr(_neighbours, "_PARTITIONS_IN_A_PIECE", partitions)
        result = linker.link(*titles, client=client)
        assert_same(result, wanted)
    assert sorted(series(result.links).index) == [(k, k) for k in range(100, 700)]


def test_labels_decisions_must_agree_and_one_to_one(client, people, few_rounds):
    left, right, truth = people
    left, right = (
        own.assign(race=own["race"].where(np.arange(len(own)) % 50 > 0, "X"))
        for own in (left, right)
    )
    wrong = [(truth[k][0], truth[k + 1][1]) for k in range(100, 110)]
    labels = pd.Series([True] * 60 + [False] * 10, pd.MultiIndex.from_tuples([*truth[:60], *wrong]))
    other = right.index[right["race"] == left["race"][truth[201][0]]].difference([truth[201][1]])[0]
    decisions = pd.Series({truth[200]: False, (truth[201][0], other): True})
    linker = lk.Linker(blocker=RULES, must_agree=["race"], resolver=lk.resolvers.OneToOne())
    linker.fit(left, right, labels=labels, client=client)
    assert linker.posterior_.correction_ is not None
    with pytest.warns(lk.errors.ModelWarning, match="dropped") as caught:
        found = (
            linker.link(left, right, decisions=decisions, client=client),
            linker.link(left, right, decisions=decisions),
        )
    assert_same(*found)
    assert str(caught[0].message) == str(caught[1].message)
    assert decisions.index.isin(series(found[0].links).index).tolist() == [False, True]
    differing = pd.Series({(left.index[0], right.index[1]): True})
    with pytest.raises(InputError, match=f"match '{left.index[0]}' with .* must_agree forbids"):
        linker.link(left, right, decisions=differing, client=client)


def test_sources_decisions_and_must_agree_within_one_table(client, people, few_rounds):
    left, right, truth = people
    records = pd.concat([left.assign(file="A"), right.assign(file="b")])
    records["card"] = np.where(np.arange(len(records)) % 3, None, np.arange(len(records)) % 2)
    free = [pair for pair in truth if records["card"][[*pair]].isna().all()]
    decisions = pd.Series({free[0]: False, (free[1][0], free[2][0]): True})
    blocker = [
        RULES,
        lk.blockers.NearestNeighbours("first_name", "last_name", "birth_date", "household", k=1),
    ]
    linker = lk.Linker(blocker=blocker, source="file", must_agree=["card"], ignore=["card"])
    linker.fit(records, client=client)
    with pytest.warns(lk.errors.DataWarning, match="must_agree forbids"):
        local = linker.dedupe(records, decisions=decisions)
    spread = linker.dedupe(records, decisions=decisions, client=client)
    clusters = spread.clusters.compute().set_index("id")["cluster"]
    assert spread.candidates == pytest.approx(
        local.candidates, rel=0.002
    )  # ties between neighbours
    assert groups(clusters) == groups(local.clusters)
    assert records["card"].groupby(clusters).nunique().max() == 1
    assert [clusters[a] == clusters[b] for a, b in decisions.index] == [False, True]


def test_columns_that_the_options_name_are_checked(client, people):
    records = people[0][:50]
    with pytest.raises(MissingColumnError, match="source= names 'sx'"):
        lk.dedupe(records, source="sx", client=client)
    with pytest.raises(MissingColumnError, match="Did you mean 'sex'"):
        lk.dedupe(records, must_agree=["sx"], client=client)


def test_a_kind_of_ones_own(client, people):
    class Home(lk.fields.Kind):
        def normalise(self, text):
            return text[-3:]

    near = lk.fields.Level("near", lambda a, b: a[:2] == b[:2], m=0.1)
    home = Home(levels=[lk.fields.Level("other", m=0.1), near, lk.fields.Level("equal", m=0.8)])
    fields = {"last_name": "surname", "birth_date": "date", "household": home}
    linker = lk.Linker(fields=fields, blocker=Exact("household")).fit(*people[:2], client=client)
    assert_same(linker.link(*people[:2], client=client), linker.link(*people[:2]))


def test_clusters_are_found_across_partitions(client, monkeypatch):
    monkeypatch.setattr(_settling, "PAIRS", 400)
    rng, ids = np.random.default_rng(0), pd.Index(np.arange(400, dtype=np.uint64))
    ends = np.sort(rng.permutation(ids).reshape(50, 8)[:, rng.integers(8, size=(14, 2))])
    ends = np.unique([*ends.reshape(-1, 2), *np.sort(rng.choice(ids, (5, 2)))], axis=0)
    pairs = pd.DataFrame(ends[ends[:, 0] < ends[:, 1]], columns=["i", "j"])
    pairs["score"] = rng.random(len(pairs))
    pairs = pairs.assign(log_odds=logit(pairs["score"]), settled=0)
    assert len(pairs) > _settling.PAIRS
    cluster, resolver = _tasks.Cluster(client, False), lk.resolvers.AverageLinkage()
    held = cluster.hold(dd.from_pandas(pairs, 2), "Holding")
    members = cluster.fetch(_clustering.cluster_pairs(cluster, held, resolver, None, {}))
    got = members.set_index("i")["j"].combine_first(ids.to_series())
    assert groups(got) == groups(resolver.resolve(pairs.set_index(["i", "j"])["score"], ids))


def test_dedupe_with_no_settings_on_a_sample_of_pairs(client, people, monkeypatch):
    monkeypatch.setattr("linkagekit.linking._dask.job._MOST_ROWS", 700)
    records, truth = pd.concat(people[:2]), people[2]
    result = lk.dedupe(records.reset_index(names="key"), client=client, id="key")
    clusters = result.clusters.compute().set_index("id")["cluster"]
    found = lk.metrics.true_pairs(clusters)
    across = [tuple(sorted(pair, key=lambda id: id[0] != "l")) for pair in found]
    assert truth.isin(across).mean() > 0.95
    assert len(found) < 1.15 * len(truth)


def test_a_pair_faces_the_way_it_does_in_one_process(client, people):
    """A model of two tables weighs a signed difference, so the order of a pair matters."""
    left, right = (t.assign(year=t["birth_date"].str[:4]) for t in people[:2])
    left["year"] = pd.to_numeric(left["year"], errors="coerce") + 1
    right["year"] = pd.to_numeric(right["year"])
    fields = {"first_name": "given_name", "last_name": "surname", "year": "number"}
    linker = lk.Linker(fields=fields, blocker=Exact("last_name")).fit(left, right)
    records = pd.concat([left[:300], right[:300]])
    assert_same_clusters(linker.dedupe(records, client=client), linker.dedupe(records))


def test_large_unsigned_ids_are_kept(client, people, linker):
    left, right = (table[:200] for table in people[:2])
    left = left.set_axis(np.arange(200, dtype=np.uint64) + np.uint64(2**63))
    assert_same(linker.link(left, right, client=client), linker.link(left, right))


def test_a_worker_that_stays_paused_is_reported(client, monkeypatch):
    def set_status(dask_worker, name):
        dask_worker.memory_manager.memory_pause_fraction = False  # or it would resume
        dask_worker.status = distributed.core.Status[name]

    monkeypatch.setattr(_tasks, "_LOOK_SECONDS", 0.05)
    monkeypatch.setattr(_tasks, "_STUCK_SECONDS", 0.1)
    client.run(set_status, name="paused")
    try:
        with pytest.raises(InputError, match="Aligning has stalled.*memory_limit"):
            lk.dedupe(pd.DataFrame({"name": ["Ann", "Bo"]}), client=client)
    finally:
        client.run(set_status, name="running")


@pytest.mark.parametrize(
    ("option", "advice"),
    [("threshold", r"resolver=.*\(threshold="), ("bloker", "Did you mean 'blocker'")],
)
def test_an_unknown_option_is_named(people, option, advice):
    for call, tables in ((lk.link, people[:2]), (lk.dedupe, people[:1])):
        with pytest.raises(InputError, match=f"no option '{option}'.*{advice}"):
            call(*tables, **{option: 0.9})


def test_what_needs_a_client_says_so(people):
    left, right, _ = people
    for table, options in [(dd.from_pandas(left, 2), {}), (left, {"output": "x"}), ("x", {})]:
        with pytest.raises(InputError, match="client="):
            lk.link(table, right, **options)
        with pytest.raises(InputError, match="client="):
            lk.dedupe(table, **options)


def test_a_failed_write_leaves_nothing(client, people, linker, tmp_path, monkeypatch):
    def full(*arguments, **options):
        assert len(list(tmp_path.glob("*/*/*.parquet"))) == 2
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("linkagekit.linking._dask.result.save_object", full)
    with pytest.raises(InputError, match="No space.*Free some space"):
        linker.link(people[0][:100], people[1][:100], client=client, output=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_folder_of_version_1_loads(tmp_path):
    result = DistributedLinkage.load(FIXTURE)
    assert (result.candidates, result.fields["last_name"]) == (78, "surname")
    links = series(result.links)
    assert len(links) == 26
    assert_series_equal(links, series(result.scores).loc[lambda scores: scores >= 0.5])
    folder = shutil.copytree(FIXTURE, tmp_path / "copy")
    part = folder / "links" / "part-000001.parquet"
    for kept in (100, 0):
        part.write_bytes(part.read_bytes()[:kept])
        with pytest.raises(FileFormatError, match="part-000001.parquet is damaged.*Copy it again"):
            DistributedLinkage.load(folder)
    part.unlink()
    with pytest.raises(FileFormatError, match="part-000001.parquet is gone"):
        DistributedLinkage.load(folder)
    save_object({}, folder / "linkage.lk", format="linkage folder", version=2)
    with pytest.raises(FileFormatError, match="newer"):
        DistributedLinkage.load(folder)


def test_a_deduplication_folder_of_version_1_loads():
    result = DistributedDeduplication.load(FIXTURE.with_name("deduplication-v1"))
    clusters, scores = result.clusters.compute().set_index("id")["cluster"], result.scores.compute()
    assert (len(clusters), result.fields["last_name"]) == (60, "surname")
    sure = scores[scores["score"] > 0.9]
    assert len(sure) > 20
    assert clusters[sure["first"]].tolist() == clusters[sure["second"]].tolist()


@pytest.mark.parametrize(
    "design",
    [
        {
            "train_sizes": [100],
            "classifiers": {"forest": lk.classifiers.RandomForest(n_estimators=5, max_features=5)},
        },
        {"linkers": {"rules": lk.Linker(blocker=RULES)}},
    ],
)
def test_an_experiment_gives_the_same_results_on_workers(client, design, tmp_path):
    left, right = lk.datasets.population(400, seed=0)
    experiment = lk.Experiment(left, right, entity="entity", rates=[0.3, 0.6], n_jobs=1, **design)
    with distributed.get_task_stream(client) as stream:
        spread = experiment.run(tmp_path / "cells", client=client)
    assert len(stream.data) >= 2
    with pytest.raises(InputError, match="must be a dask.distributed.Client"):
        experiment.run(client=client.cluster)
    local = experiment.run()
    timed = [column for column in local.table if "seconds" in column]
    assert_frame_equal(spread.table.drop(columns=timed), local.table.drop(columns=timed))
    assert_frame_equal(spread.predictions, local.predictions)


def test_a_refit_may_read_a_field_in_a_new_way(client):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("bdfgklmnprstaeiou"), 7)) for _ in range(900)]
    texts = rng.choice(words, (300, 6))
    left, right = (
        pd.DataFrame({"notes": map(" ".join, own), "batch": rng.choice(list("abcd"), len(own))})
        for own in (texts, texts[:250, 1:])
    )
    local = lk.link(left, right)
    assert "batch" in local.set_aside
    assert len(local.links) == 250
    assert set(series(lk.link(left, right, client=client).links).index) == set(local.links.index)


def test_booleans_with_nulls_in_only_some_files(client, people, tmp_path, monkeypatch):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(_shuffling, "_FEW_PARTITIONS", 1)
    tables = []
    for side, table in zip(("left", "right"), people[:2], strict=True):
        (tmp_path / side).mkdir()
        table = table.assign(female=(table["sex"] == "F").astype(object)).drop(columns="sex")
        table.iloc[600::7, -1] = None
        tables.append(table)
        for k, part in enumerate((table[:600], table[600:])):
            bare = arrow.Table.from_pandas(part.reset_index(names="id")).replace_schema_metadata()
            parquet.write_table(bare, tmp_path / side / f"{k}.parquet")
    linker = lk.Linker(blocker=Exact("birth_date"), must_agree=["female"]).fit(*tables)
    spread = linker.link(tmp_path / "left", tmp_path / "right", id="id", client=client)
    assert_same(spread, linker.link(*tables))


def test_a_fitted_linker_notices_lost_zeros(client, people):
    left, right = (t[:200].assign(zip=[f"0{1000 + k}" for k in range(200)]) for t in people[:2])
    fields = {"last_name": "surname", "birth_date": "date", "zip": "code"}
    linker = lk.Linker(blocker=Exact("birth_date"), fields=fields).fit(
        people[0].assign(zip="01"), people[1].assign(zip="02")
    )
    with pytest.warns(lk.errors.DataWarning, match="leading zeros"):
        linker.link(left, right.astype({"zip": int}), client=client)
