"""Pairs that are dropped by their levels alone could not have reached the floor."""

import numpy as np
import pandas as pd
import pytest

import linkagekit as lk
from linkagekit.records import Tables


def people():
    left, right = (t.drop(columns="entity") for t in lk.datasets.population(900, seed=1))
    left = lk.corruptors.corrupt(left, rate=0.7, seed=0).records
    return [t.assign(initial=t["first_name"].str[:1]) for t in (left, right)]


def one_name():
    return [(t["first_name"] + " " + t["last_name"]).to_frame("label") for t in people()]


@pytest.mark.filterwarnings("ignore::linkagekit.errors.LinkagekitWarning")
@pytest.mark.parametrize(("make", "fields"), [(people, None), (one_name, {"label": "name"})])
def test_no_pair_that_reaches_the_floor_is_dropped(make, fields):
    left, right = make()
    linker = lk.Linker(fields=fields, classifier=lk.classifiers.FellegiSunter()).fit(left, right)
    tables = Tables(*linker.align(left, right))
    i, j = tables.positions(linker.blocker_.pairs(left, right))
    measure = linker.model_.comparator.compare_prepared(tables)
    features = pd.DataFrame(measure(i, j))
    bits = linker.classifier_.match_weights(features).sum(axis=1).to_numpy()
    m, more = linker.classifier_.level_ceiling()
    for floor in np.quantile(bits, [0.3, 0.7, 0.9, 0.96, 0.99]):
        *rows, found = measure.reaching(i, j, m, floor - more)
        kept = tables.pairs(i, j).isin(tables.pairs(*rows))
        assert kept[bits >= floor].all()
        pd.testing.assert_frame_equal(pd.DataFrame(found), features[kept].reset_index(drop=True))
    assert kept.mean() < 0.2
