"""The unit of work for a whole linker. It can run in another process."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import pair_index, pair_keys, unordered_keys, unpack_keys
from linkagekit._parts import clone_part
from linkagekit._stages.linking import Found, apply_linker, check_whole_linker, takes_labels
from linkagekit._support import Bools, NeedsLabelsError, warn
from linkagekit.errors import InputError, SettingWarning
from linkagekit.experiments._factors import Draw, call, taken_by
from linkagekit.experiments._labels import spend_labels
from linkagekit.experiments._measures import (
    count_by_kind,
    counted_figures,
    measured_scores,
    score_figures,
)
from linkagekit.experiments._own_measures import Measures, Outcome, own_figures
from linkagekit.experiments._predictions import mark, pair_frame
from linkagekit.experiments._scenario import Scenario, for_training, make_scenario
from linkagekit.experiments._source import Source
from linkagekit.metrics import true_pairs
from linkagekit.records import Tables

Frames = dict[str, pd.DataFrame]


def linker_for(linker: Any, draw: Draw) -> Any:
    return call(linker, "a linker", draw.values) if taken_by(linker, draw.values) else linker


def _fit(source: Source, draw: Draw, linker: Any, scenario: Scenario, seed: int) -> tuple[Any, int]:
    """Fit a copy, and count the labels that were drawn."""
    only, budget = draw.values.get("fields"), draw.values.get("labels")
    model, tables = clone_part(linker_for(linker, draw), seed), scenario.seen(only)
    check_whole_linker(model, len(tables) == 1)
    for name, value in (("progress", False), ("n_jobs", 1)):  # the experiment has its own
        if hasattr(model, name):
            setattr(model, name, value)
    if source.fields is not None and getattr(model, "fields", 0) is None:
        model.fields = scenario.seen_fields(only)
    options, labels = {}, pd.Series(dtype=bool)
    if budget:
        ids = tables[0].index[for_training(source, draw, scenario)]
        labels = spend_labels(tables, scenario.truth, ids, budget, scenario.seed)
        if takes_labels(model):
            options["labels"] = labels
        else:
            warn(SettingWarning, f"{type(model).__name__}.fit has no labels=, so it gets none.")
    try:
        model.fit(*tables, **options)
    except NeedsLabelsError as error:
        raise InputError(
            f"{error} In an experiment, labels come from a budget, as in "
            f"factors={{'labels': [200]}}, and this fit had {len(labels):,}."
        ) from error
    return model, len(labels)


def _predictions(found: Found, scenario: Scenario, tested: Bools) -> pd.DataFrame:
    """List the scored pairs, then the other links and the lost matches, whose score is NaN."""
    tables = Tables(*scenario.tables)  # type: ignore[arg-type]

    def keys(pairs: pd.Index) -> pd.Index:
        i, j = tables.positions(pairs)
        return pd.Index(unordered_keys(i, j) if tables.dedupe else pair_keys(i, j))

    links = true_pairs(found.clusters) if found.clusters is not None else pair_index(found.links)  # type: ignore[arg-type]
    scored, linked, true = keys(found.scores.index), keys(links), keys(scenario.truth)
    every = scored.append([true, linked]).unique()
    scores = np.append(found.scores.to_numpy(float), np.full(len(every) - len(scored), np.nan))
    i, j = unpack_keys(every.to_numpy())
    pairs = pair_frame(tables.pairs(i, j))
    pairs = pairs.assign(label=every.isin(true), score=scores, linked=every.isin(linked))
    return pairs[tested[i]].reset_index(drop=True)


def linker_figures(pairs: pd.DataFrame) -> dict[str, Any]:
    figures = {"pairs": int(pairs["score"].notna().sum())} | counted_figures(pairs)
    return figures | score_figures(*measured_scores(pairs, True))


def run_linker(source: Source, measures: Measures, linker: Any, draw: Draw) -> Frames:
    clean = source.clean(draw)
    trained_on = scenario = make_scenario(source, draw, clean)
    if "train_rate" in draw.values:
        trained_on = make_scenario(source, draw, clean, "train_rate")
    model, labelled = _fit(source, draw, linker, trained_on, scenario.seed)
    found = apply_linker(model, scenario.seen(draw.values.get("fields")))

    (left, *right), facts = scenario.tables, dict(scenario.facts)
    tested = np.ones(len(left), bool)
    if "labels" in draw.values:  # even a budget of 0, so that all budgets meet the same test
        tested, facts["labelled"] = ~for_training(source, draw, scenario), labelled
    pairs = _predictions(found, scenario, tested)
    marks, kinds = mark(pairs, scenario)
    pairs = pairs.join(marks)
    outcome = Outcome(
        left=left, right=right[0] if right else None, truth=scenario.truth, **found._asdict()
    )
    row = linker_figures(pairs) | own_figures(measures, outcome, left.index[tested])
    frames = {
        "table": pd.DataFrame([row]),
        "predictions": pairs,
        "kinds": count_by_kind(pairs, kinds, True),
        "draws": pd.DataFrame([facts]),
    }
    if (groups := scenario.groups) is not None:
        frames["groups"] = pd.DataFrame(
            {"group": group}
            | linker_figures(pairs[pairs["group"] == group])
            | own_figures(measures, outcome, members.index, str(group))
            for group, members in groups[tested].groupby(groups[tested])
        )
    return frames
