import numpy as np

from linkagekit.comparators._common_values import with_common_values


def test_the_grid_gives_the_levels_that_comparing_would_and_spares_most_of_it():
    asked = []

    def compare(a, b):
        assert (a != b).all()
        asked.append(len(a))
        return ((3 * a + b) % 7).astype(np.int8)

    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 3001) ** 1.3
    shares = rng.permutation(shares / shares.sum())
    a, b = rng.choice(3000, (2, 1_500_000), p=shares)
    a, b = a[a != b], b[a != b]
    quick = with_common_values(compare, shares)
    for pairs in (slice(100), slice(None)):
        assert (quick(a[pairs], b[pairs]) == (3 * a[pairs] + b[pairs]) % 7).all()
    assert sum(asked) < 0.6 * len(a)
