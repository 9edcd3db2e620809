"""Splink and recordlinkage, set up for generated people. peers.py has the other data sets."""

import sys
import warnings
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # for splink_linker.py

NAMES = ["first_name", "last_name"]


def splink_clusters(tables, rules):
    """Train, predict and resolve; return a cluster for each row of the stacked tables."""
    from splink_linker import predict, train

    return predict(train(tables, rules), one_to_one=len(tables) == 2)[1]


def recordlinkage_links(tables, rules, features=None):
    """Fit its ECM classifier. By default, names must be similar and all other columns equal."""
    import recordlinkage
    from recordlinkage.compare import Exact, String

    warnings.simplefilter("ignore")
    index = recordlinkage.Index([recordlinkage.index.Block(rule) for rule in rules])
    features = features or [
        String(name, name, method="jarowinkler", threshold=0.88)
        if name in NAMES
        else Exact(name, name)
        for name in tables[0]
    ]
    agreements = recordlinkage.Compare(features).compute(index.index(*tables), *tables)
    return recordlinkage.ECMClassifier().fit_predict(agreements.astype(int))
