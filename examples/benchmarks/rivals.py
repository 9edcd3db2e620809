"""Splink and recordlinkage, set up for generated people."""

import logging
import warnings

import pandas as pd

NAMES = ["first_name", "last_name"]


def splink_linker(tables, rules):
    import splink.comparison_library as library
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    logging.disable(logging.WARNING)
    others = tables[0].columns.difference([*NAMES, "birth_date"])
    comparisons = [
        *map(library.NameComparison, NAMES),
        library.DateOfBirthComparison("birth_date", input_is_string=True),
        *(
            library.ExactMatch(column).configure(term_frequency_adjustments=True)
            for column in others
        ),
    ]
    settings = SettingsCreator(
        link_type="link_only" if len(tables) == 2 else "dedupe_only",
        unique_id_column_name="row",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in rules],
        retain_matching_columns=False,
    )
    database, registered = DuckDBAPI(), []
    for k, table in enumerate(tables):
        numbered = table.assign(row=pd.RangeIndex(len(table)) + k * len(tables[0]))
        registered.append(database.register(numbered, dataset_display_name="ab"[k]))
    linker = Linker(registered, settings, log_level="ERROR")
    training = linker.training
    training.estimate_probability_two_random_records_match([block_on(*NAMES, "birth_date")], 0.7)
    training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    passes = [NAMES, ["birth_date", "household"] if "household" in others else ["birth_date"]]
    for rule in passes:
        training.estimate_parameters_using_expectation_maximisation(
            block_on(*rule), estimate_without_term_frequencies=True
        )
    return linker


def splink_clusters(tables, rules):
    """Train, predict and resolve; return a cluster for each row of the stacked tables."""
    linker = splink_linker(tables, rules)
    predictions, clustering = (
        linker.inference.predict(threshold_match_probability=0.01),
        linker.clustering,
    )
    if len(tables) == 2:
        found = clustering.cluster_using_single_best_links(
            predictions, ["a", "b"], threshold_match_weight=0
        )
    else:
        found = clustering.cluster_pairwise_predictions_at_threshold(
            predictions, threshold_match_weight=0
        )
    return found.as_duckdbpyrelation().select('"row", cluster_id').order('"row"').df()["cluster_id"]


def recordlinkage_links(tables, rules):
    import recordlinkage

    warnings.simplefilter("ignore")
    index, compare = recordlinkage.Index(), recordlinkage.Compare()
    for rule in rules:
        index.block(rule)
    for column in tables[0]:
        if column in NAMES:
            compare.string(column, column, method="jarowinkler", threshold=0.88)
        else:
            compare.exact(column, column)
    features = compare.compute(index.index(*tables), *tables)
    return recordlinkage.ECMClassifier().fit_predict(features.astype(int))
