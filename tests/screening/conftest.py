import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def papers():
    """120 papers, a third of them relevant, whose words overlap between the classes."""
    rng = np.random.default_rng(0)
    words = np.array([a + b + "x" for a in "abcdef" for b in "ghijklmn"])
    label = np.arange(120) % 3 == 0

    def text(relevant, length):
        weights = np.ones(len(words))
        weights[slice(0, 8) if relevant else slice(8, 16)] = 3
        return " ".join(rng.choice(words, length, p=weights / weights.sum()))

    columns = {
        "title": [text(relevant, 4) for relevant in label],
        "abstract": [text(relevant, 25) for relevant in label],
        "impact": rng.normal(3 * label - 1).round(2),
        "label": label,
    }
    return pd.DataFrame(columns, index=[f"p{k}" for k in range(120)])
