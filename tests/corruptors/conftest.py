import numpy as np
import pytest

from linkagekit.datasets import population


@pytest.fixture(scope="session")
def people():
    return population(8000, seed=0)[0].drop(columns="entity")


@pytest.fixture
def rng():
    return np.random.default_rng(0)
