import pytest

import linkagekit as lk


@pytest.fixture(scope="session")
def people():
    """Two tables without their entity column, the left one damaged, and the true pairs."""
    left, right = lk.datasets.population(1500, seed=0)
    mix = [
        entry for entry in lk.corruptors.default_profile() if not hasattr(entry[0], "corrupt_table")
    ]
    left = lk.corruptors.corrupt(left, rate=0.4, seed=0, profile=mix).records
    truth = lk.metrics.true_pairs(left["entity"], right["entity"])
    columns = ["first_name", "last_name", "birth_date", "sex"]
    return left[columns], right[columns], truth
