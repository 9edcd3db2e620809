import pandas as pd
import pytest

import linkagekit as lk


@pytest.fixture(scope="session")
def population():
    return lk.datasets.population(150, seed=3)


@pytest.fixture
def tables(population):
    """Two tables of people, with the truth taken out."""
    return [table.drop(columns=["entity", "race"]) for table in population]


@pytest.fixture(scope="session")
def truth(population):
    return lk.metrics.true_pairs(*(table["entity"] for table in population))


@pytest.fixture(scope="session")
def stages():
    """Run every stage on two tables, and check that they are left as they were."""

    def run(left, right):
        before = left.copy(), right.copy()
        keys = [column for column in left if column != "sex"]
        blocker = lk.blockers.Union(
            *map(lk.blockers.Exact, keys), lk.blockers.SortedNeighbourhood("birth_date")
        )
        pairs = blocker.pairs(left, right)
        kinds = lk.comparators.Exact, lk.comparators.JaroWinkler, lk.comparators.Frequency
        comparator = lk.comparators.Combined(
            [kind(column) for kind in kinds for column in left], lk.comparators.Date("birth_date")
        )
        model = lk.classifiers.LookAlike(rounds=7)
        results = {
            "features": comparator.compare(left, right, pairs),
            "scores": lk.link(left, right, classifier=model).scores,
        }
        pd.testing.assert_frame_equal(left, before[0])
        pd.testing.assert_frame_equal(right, before[1])
        return results

    return run
