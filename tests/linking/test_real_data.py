import pandas as pd
import pytest

import linkagekit as lk


def test_two_libraries_of_citations(benchmark_data):
    folder = benchmark_data / "dblp_acm"
    left, right = (lk.read_table(folder / f"{side}.csv", id="id") for side in ("left", "right"))
    truth = lk.metrics.true_pairs(left.pop("entity"), right.pop("entity"))
    assert lk.metrics.evaluate(lk.link(left, right).links, truth).f1 >= 0.99


def test_search_exports_with_duplicates(benchmark_data):
    records = lk.read_table(benchmark_data / "citations" / "records.csv", id="id")
    entities = records.pop("entity")
    assert lk.metrics.evaluate_clusters(lk.dedupe(records).clusters, entities).f1 >= 0.897


def test_stacked_catalogues_are_pointed_to_link_in_real_corpora(benchmark_data):
    shops = {
        n: lk.read_table(benchmark_data / f"abt_buy/{n}.csv", id="id") for n in ("left", "right")
    }
    stack = pd.concat(shops, names=["shop"]).reset_index(0).reset_index(drop=True)
    kept = shops["left"].sort_values("name")["entity"][-300:]
    with pytest.warns(lk.errors.DoubtfulFitWarning, match=r"use link\(\) for two") as caught:
        lk.dedupe(stack[stack["entity"].isin(kept)], source="shop", ignore=["entity"])
    assert not any("pass source=" in str(warning.message) for warning in caught)
