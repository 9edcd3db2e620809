"""Run Splink 5.0 and recordlinkage 0.16 on a data set, with the settings of peer_settings.py."""

import logging
import re

import jellyfish
import pandas as pd
import rivals  # also puts splink_linker.py on the path
import splink.comparison_level_library as level
import splink.comparison_library as library
from recordlinkage.compare import Exact, Numeric, String
from splink import block_on
from splink_linker import connect, open_linker, predict

import linkagekit as lk

DATE_PARTS = ["birth_year", "birth_month", "birth_day"]
AGE_GAP = 3.5  # the voters' second snapshot is three or four birthdays after the first


def tidy(text):
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def derive(values, how):
    if how == "soundex":
        return values.map(jellyfish.soundex)
    end, length = re.fullmatch(r"(first|last)(\d+)", how).groups()
    return values.str[: int(length)] if end == "first" else values.str[-int(length) :]


def prepare(records, settings):
    """Clean a table alike for both peers, and add the columns that the rules name."""
    table = records.reset_index(drop=True)
    texts = table.columns.difference(["birth_date", "age"])
    table[texts] = table[texts].map(tidy)
    if set(DATE_PARTS) <= set(table):
        year, month, day = (table[part] for part in DATE_PARTS)
        dates = year.str.cat([month.str.zfill(2), day.str.zfill(2)], sep="-")
        table["birth_date"] = dates.mask(table[DATE_PARTS].eq("").any(axis=1), "")
    for rule in settings.blocking + settings.prior_rules + settings.training:
        for name in rule:
            if name not in table:
                column, how = name.split("__")
                table[name] = derive(table[column], how)
    return table.replace({"": None})


def splink_levels(column, comparison):
    """List the levels between missing and different, from the most alike."""
    equal = level.ExactMatchLevel(column, term_frequency_adjustments=True)
    left, right = f"{column}_l", f"{column}_r"
    change = f"(try_cast({right} AS int) - try_cast({left} AS int))"
    match comparison:
        case "exact":
            return [equal]
        case "code":
            return [equal, *(level.LevenshteinLevel(column, edits) for edits in (1, 2))]
        case "text":
            return [equal, *(level.JaroWinklerLevel(column, least) for least in (0.95, 0.88, 0.8))]
        case "middle name":
            initial = level.CustomLevel(f"left({left}, 1) = left({right}, 1)")
            return [equal, level.JaroWinklerLevel(column, 0.88), initial]
        case "year":
            return [equal, *(level.CustomLevel(f"abs{change} <= {most}") for most in (1, 2, 5))]
        case "later age":
            return [level.CustomLevel(f"abs({change} - {AGE_GAP}) < {most}") for most in (1, 2)]
        case "words":
            a, b = (f"list_distinct(string_split({side}, ' '))" for side in (left, right))
            share = f"len(list_intersect({a}, {b})) / least(len({a}), len({b}))"
            return [equal, *(level.CustomLevel(f"{share} >= {least}") for least in (0.9, 0.6, 0.3))]
    raise ValueError(f"{column} has the unknown comparison {comparison!r}")


def splink_comparison(column, comparison):
    match comparison:
        case "name":
            stock = library.NameComparison(column)
        case "postcode":
            stock = library.PostcodeComparison(column)
        case "date":
            stock = library.DateOfBirthComparison(
                column, input_is_string=True, invalid_dates_as_null=False
            )
        case _:
            levels = level.NullLevel(column), *splink_levels(column, comparison), level.ElseLevel()
            return library.CustomComparison(list(levels), output_column_name=column)
    return stock.configure(term_frequency_adjustments=True)


def splink_links(tables, settings):
    """Return two sets of links, on rows of the stacked tables: before and after resolving."""
    model = {
        "unique_id_column_name": "row",
        "comparisons": [splink_comparison(*field) for field in settings.fields.items()],
        "blocking_rules_to_generate_predictions": [block_on(*rule) for rule in settings.blocking],
        "retain_matching_columns": False,
    }
    with connect() as connection:
        linker = open_linker(tables, model, connection)
        linker.training.estimate_probability_two_random_records_match(
            [block_on(*rule) for rule in settings.prior_rules], settings.prior_recall
        )
        linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
        for rule in settings.training:
            linker.training.estimate_parameters_using_expectation_maximisation(
                block_on(*rule), estimate_without_term_frequencies=True
            )
        scored, clusters = predict(linker, one_to_one=len(tables) == 2)
        accepted = scored.as_duckdbpyrelation().filter("match_weight >= 0").df()
    resolved = lk.metrics.true_pairs(*(clusters[table.index] for table in tables))
    return pd.MultiIndex.from_frame(accepted[["row_l", "row_r"]]), resolved


def recordlinkage_feature(column, comparison):
    """Its unsupervised classifier takes only agreement or disagreement."""
    match comparison:
        case "name" | "middle name" | "text" | "words":
            return String(column, column, method="jarowinkler", threshold=0.88)
        case "year":
            return Numeric(column, column, method="step", offset=2)
        case "later age":
            return Numeric(column, column, method="step", origin=-AGE_GAP, offset=0.5)
    return Exact(column, column)


def recordlinkage_links(tables, settings):
    features = [recordlinkage_feature(*field) for field in settings.fields.items()]
    tables = [table.copy() for table in tables]
    for column in (feature.labels_left for feature in features if isinstance(feature, Numeric)):
        for table in tables:
            table[column] = pd.to_numeric(table[column], errors="coerce")
    return rivals.recordlinkage_links(tables, settings.blocking, features)


def f1_of_each(tables, settings):
    """Give each peer's pairwise F1. Splink's is the better of that before and after resolving."""
    logging.disable(logging.WARNING)
    rows = [range(k * len(tables[0]), k * len(tables[0]) + len(t)) for k, t in enumerate(tables)]
    entities = [table["entity"].set_axis(own) for table, own in zip(tables, rows, strict=True)]
    tables = [
        prepare(table.drop(columns="entity"), settings).set_axis(own)
        for table, own in zip(tables, rows, strict=True)
    ]
    truth = lk.metrics.true_pairs(*entities)

    def f1(links):
        return round(float(lk.metrics.evaluate(links, truth).f1), 4)

    return {
        "Splink": max(map(f1, splink_links(tables, settings))),
        "recordlinkage": f1(recordlinkage_links(tables, settings)),
    }
