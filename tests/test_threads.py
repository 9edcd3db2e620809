"""n_jobs bounds the threads that a call starts, and the pools of BLAS and OpenMP."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import linkagekit as lk
from linkagekit import _support
from linkagekit._threads import in_threads, thread_limit, threads_allowed, worker_count


def pool_sizes():
    return {pool["num_threads"] for pool in threadpool_info()}


@pytest.fixture(autouse=True)
def _large_pools():
    with threadpool_limits(3):
        yield


@pytest.fixture
def alive(monkeypatch):
    """Note, whenever a thread starts, how many of the test's threads are then alive."""
    started, counts, start = [], [], threading.Thread.start

    def noted(thread):
        counts.append(1 + sum(other.is_alive() for other in started))
        started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", noted)
    return counts


@pytest.fixture(scope="module")
def people():
    return [table.drop(columns="entity") for table in lk.datasets.population(150, seed=0)]


class Eager:
    """A blocker that takes every thread that it can get, and notes the pools that it finds."""

    seen = []  # noqa: RUF012, as the copies must share it

    def pairs(self, left, right=None):
        list(in_threads(lambda _: threading.Event().wait(0.005), range(8), worker_count(8)))
        self.seen.append((threads_allowed(), *pool_sizes()))
        return lk.blockers.Exact("last_name").pairs(left, right)


def test_a_limit_within_a_limit_only_lowers_it():
    assert (threads_allowed(), worker_count(5)) == (1, 5)
    with thread_limit(2):
        with thread_limit(-1), thread_limit(5):
            assert (threads_allowed(), worker_count(5), pool_sizes()) == (2, 2, {2})
        with thread_limit(1):
            assert (threads_allowed(), worker_count(-1), pool_sizes()) == (1, 1, {1})
        assert (threads_allowed(), pool_sizes()) == (2, {2})
    with thread_limit(5):
        assert (threads_allowed(), pool_sizes()) == (5, {3})


def test_threads_start_no_threads(alive):
    def inner(_):
        return [*in_threads(lambda _: (threads_allowed(), *pool_sizes()), range(2), 4)]

    with thread_limit(2):
        assert [*in_threads(inner, range(3))] == [[(1, 1)] * 2] * 3
    assert 1 <= len(alive) <= 2
    assert pool_sizes() == {3}


def test_threads_keep_the_callers_errstate():
    with np.errstate(divide="ignore"):
        assert [*in_threads(np.log, [0.0, 1.0], 2)] == [-np.inf, 0]


def test_overlapping_calls_leave_the_pools_as_they_were():
    entered, left = threading.Event(), threading.Event()

    def second():
        with thread_limit(1):
            entered.set()
            left.wait(10)

    with ThreadPoolExecutor(1) as pool:
        with thread_limit(1):
            done = pool.submit(second)
            entered.wait(10)
        left.set()
    done.result()
    assert pool_sizes() == {3}


def test_a_progress_bar_needs_no_thread(alive, monkeypatch):
    monkeypatch.setattr(_support.tqdm, "monitor", None)
    with _support.progress_bar(2, "Counting", True) as bar:
        bar.update()
    assert not alive


def use_linker(left, right, folder, **options):
    lk.Linker(**options).fit(left, right).link(left, right)


def use_dedupe(left, right, folder, **options):
    lk.dedupe(pd.concat([left, right], ignore_index=True), **options)


def use_learner(left, right, folder, **options):
    learner = lk.linking.ActiveLearner(left, right, linker=lk.Linker(**options))
    learner.teach(pd.Series("unsure", learner.ask(4)))
    learner.result()


def use_index(left, right, folder, **options):
    lk.EntityIndex.create(folder / "people.db", {"a": left, "b": right[:100]}, **options)
    index = lk.EntityIndex.open(folder / "people.db", trusted=[Eager])
    index.add("b", right[100:])
    index.search(left.iloc[0].to_dict(), source="a")
    index.refit()


@pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("use", [use_linker, use_dedupe, use_learner, use_index])
def test_n_jobs_reaches_every_part(use, n_jobs, people, alive, tmp_path):
    Eager.seen.clear()
    use(*people, tmp_path, blocker=Eager(), n_jobs=n_jobs)
    assert set(Eager.seen) == {(n_jobs, n_jobs)}
    assert max(alive, default=0) in ({0} if n_jobs == 1 else {1, 2})
    assert pool_sizes() == {3}


def test_an_experiment_holds_its_classifiers_to_its_n_jobs(alive):
    forest = lk.classifiers.RandomForest(n_estimators=5, max_features=3, n_jobs=2)
    tables, options = lk.datasets.population(400, seed=0), {"rates": [0.3], "train_sizes": [50]}
    results = lk.Experiment(
        *tables, entity="entity", classifiers={"forest": forest}, n_jobs=1, **options
    ).run()
    assert len(results.table)
    assert not alive


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_cross_validation_keeps_to_n_jobs(n_jobs, alive):
    texts, labels = ["Mortality fell", "Serum levels rose"] * 10, [True, False] * 10
    lk.screening.cross_validate(lk.screening.Screener(), texts, labels, repeats=1, n_jobs=n_jobs)
    assert max(alive, default=0) in ({0} if n_jobs == 1 else {1, 2})


def test_warnings_from_threads_come_in_order_at_the_callers_line():
    tables = [pd.DataFrame({"born": [*["2001-02-03"] * 9, bad]}) for bad in ("xx", "yy")]
    with thread_limit(2), pytest.warns(lk.errors.DataWarning) as caught:
        lk.records.Tables(*tables, {"born": "date"}).in_content_order()
    assert ["'xx'" in str(one.message) for one in caught] == [True, False]
    assert {one.filename for one in caught} == {__file__}


def test_a_kind_of_the_callers_own_is_read_and_learned_in_the_callers_thread():
    seen = set()

    class Watched(lk.fields.Surname):
        def normalise(self, text):
            seen.add(threading.current_thread())
            return text.lower()

        def scale(self, *arguments):
            seen.add(threading.current_thread())
            return super().scale(*arguments)

    fields = {"first_name": "given_name", "last_name": Watched(), "birth_date": "date"}
    lk.link(*lk.datasets.population(200, seed=0), fields=fields, n_jobs=2)
    assert seen == {threading.current_thread()}
