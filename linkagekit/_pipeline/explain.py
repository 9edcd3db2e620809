"""Why a pair got its score."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.evidence import BITS, DECISION, PRIOR, RIVALS
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.must_agree import MustAgree
from linkagekit._pipeline.scoring import Comparison
from linkagekit._plotting import COLOURS, literal, new_figure, tidy
from linkagekit._stages.classifying import match_weights
from linkagekit._stages.levels import LEVEL, level_codes, statistics_of
from linkagekit._support import Ints, Strings

_COLUMNS = ["left", "right", "level", "weight"]


def named_levels(model: Model, features: pd.DataFrame) -> dict[str, Strings]:
    """Name some pairs' levels: as the classifier does, or else as the comparator does."""
    if hasattr(model.classifier, "match_levels"):
        levels = model.classifier.match_levels(features)
        return {str(column): own.to_numpy(object) for column, own in levels.items()}
    found = {}
    for column, field in statistics_of(model.comparator).items():
        if (name := f"{column}{LEVEL}") in features:
            level = level_codes(features[name].to_numpy(), len(field.scale.levels))
            found[str(column)] = np.array([*field.scale.m, "missing"], object)[level]
    return found


def explain_pair(
    model: Model,
    comparison: Comparison,
    i: Ints,
    j: Ints,
    prior: float | None,
    log_odds: float | None,
    must_agree: MustAgree,
) -> pd.DataFrame:
    """Tabulate one pair's evidence. ``log_odds`` is its final figure, if it was kept."""
    tables, features = comparison.tables, comparison.frame(i, j)
    rows: dict[str, dict[str, Any]] = {
        str(column): {
            "left": tables.left[column].iloc[i[0]],
            "right": tables.right[column].iloc[j[0]],
        }
        for column in model.fields
    }
    if model.posterior is None:
        for name, values in features.items():
            rows.setdefault(str(name), {})["level"] = values.item()
    else:
        rows = ({} if prior is None else {PRIOR: {"weight": np.log2(prior)}}) | rows
        for name, weight in match_weights(model.classifier, features).items():
            if name in rows or weight.item():
                rows.setdefault(str(name), {})["weight"] = weight.item()
        for name, level in named_levels(model, features).items():
            rows.setdefault(name, {"weight": 0.0})["level"] = level[0]
        if log_odds is not None:
            rest = log_odds * BITS - sum(row.get("weight", 0) for row in rows.values())
            name = "(rivals and labels)" if model.corrected else RIVALS
            name = DECISION if np.isinf(rest) else "(posterior)" if prior is None else name
            rows[name] = {"weight": round(rest, 5) + 0.0}
    for column, constraint in must_agree.items():
        if constraint.forbids(i, j).item():
            both = tables.left[column].iloc[i[0]], tables.right[column].iloc[j[0]]
            row = *both, "different", -np.inf
            rows[f"({column} must agree)"] = dict(zip(_COLUMNS, row, strict=True))
    table = pd.DataFrame([*rows.values()], pd.Index(rows, name="field"), _COLUMNS, object)
    table[_COLUMNS[:3]] = table[_COLUMNS[:3]].where(table[_COLUMNS[:3]].notna(), "")
    return table.astype({"weight": float})


def plot_waterfall(table: pd.DataFrame) -> Any:
    steps = table[np.isfinite(table["weight"])]
    weights = steps["weight"].to_numpy()
    total, places = weights.sum(), np.arange(len(steps))
    figure = new_figure(8, 1.4 + 0.36 * len(steps))
    axes = figure.subplots()
    colours = [COLOURS[0] if weight >= 0 else COLOURS[1] for weight in weights]
    bars = axes.barh(places, weights, left=np.cumsum(weights) - weights, color=colours)
    axes.bar_label(bars, [f"{weight:+.1f}" for weight in weights], padding=3)
    axes.bar_label(axes.barh(len(steps), total, color="0.35"), [f"{total:+.1f}"], padding=3)
    names = [
        f"{name}: {str(left)[:24]} | {str(right)[:24]}" if level != "" else str(name)
        for name, left, right, level, _ in steps.itertuples()
    ]
    axes.set_yticks([*places, len(steps)], [*map(literal, names), "total"])
    if len(overruling := table.index[np.isinf(table["weight"])]):
        axes.set_title(literal(f"Overruled by {', '.join(map(str, overruling))}"))
    axes.axvline(0, color="0.2", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.set_xlabel("Match weight (bits); 0 is even odds")
    tidy(axes)
    return figure
