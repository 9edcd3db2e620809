"""What each level of each field is worth, as a table and a chart."""

from typing import Any

import numpy as np
import pandas as pd

from linkagekit._pairs.candidates import CHUNK
from linkagekit._pipeline.explain import named_levels
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.scoring import Comparison
from linkagekit._plotting import COLOURS, literal, new_figure, tidy
from linkagekit._stages.classifying import match_weights
from linkagekit._stages.levels import CHANCE, statistics_of
from linkagekit._support import Ints

_RANDOM_PAIRS = 20_000
_SIGNS = ["against", "none", "for"]
_SUMS = ["pairs", "bits", "log_u"]


def _sums(model: Model, comparison: Comparison, i: Ints, j: Ints) -> dict[str, pd.DataFrame]:
    """Total the pairs, their bits and their log u, for each level of each column of weights."""
    sums: dict[str, pd.DataFrame] = {}
    for start in range(0, len(i), CHUNK):
        features = comparison.frame(i[start : start + CHUNK], j[start : start + CHUNK])
        levels = named_levels(model, features)
        for column, weights in match_weights(model.classifier, features).items():
            name, bits = str(column), weights.to_numpy(float)
            signs = np.take(_SIGNS, np.sign(bits.round(3)).astype(int) + 1)
            u = features[name + CHANCE].to_numpy(float) if name + CHANCE in features else np.nan
            with np.errstate(divide="ignore"):
                each = pd.DataFrame({"pairs": 1, "bits": bits, "log_u": np.log(u)})
            found = each.groupby(levels.get(name, signs)).sum(min_count=1)
            sums[name] = found.add(sums[name], fill_value=0) if name in sums else found
    return sums


def _random_pairs(comparison: Comparison) -> tuple[Ints, Ints]:
    tables, rng = comparison.tables, np.random.default_rng(0)
    size = min(_RANDOM_PAIRS, 4 * len(tables.left) * len(tables.right))
    i, j = (rng.integers(max(len(t), 1), size=size) for t in (tables.left, tables.right))
    return (np.minimum(i, j)[i != j], np.maximum(i, j)[i != j]) if tables.dedupe else (i, j)


def weight_table(model: Model, comparison: Comparison, i: Ints, j: Ints) -> pd.DataFrame:
    """Tabulate what ``Result.weights`` documents, from the rows of the scored pairs."""
    scored = _sums(model, comparison, i, j)
    random = _sums(model, comparison, *_random_pairs(comparison))
    m, u = (getattr(model.classifier, name, {}) for name in ("m_", "u_"))
    stated = {str(c): [*own.scale.m] for c, own in statistics_of(model.comparator).items()}
    none, rows = pd.DataFrame(columns=_SUMS, dtype=float), []
    for name in dict.fromkeys([*scored, *random, *m]):
        here, anywhere = scored.get(name, none), random.get(name, none)
        own_m, own_u = dict(m.get(name, {})), dict(u.get(name, {}))
        known = [*own_m] or stated.get(name, [])
        levels = [*dict.fromkeys([*known, *here.index])]
        if set(levels) <= set(_SIGNS) and not known:
            levels = [level for level in ("against", "for") if level in levels]
        for level in levels:
            source = here if level in here.index else anywhere
            count, bits, log_u = source.reindex([level])[_SUMS].to_numpy(float)[0]
            shares = own_m.get(level, np.nan), own_u.get(level, np.exp(log_u / count))
            rows.append((name, level, *shares, bits / count, count if level in here.index else 0))
    types = {"m": float, "u": float, "bits": float, "pairs": np.int64}
    return pd.DataFrame(rows, columns=["field", "level", *types]).astype(types)


def plot_weight_table(table: pd.DataFrame, *, shown: bool = True) -> Any:
    table = table[np.isfinite(table["bits"]) & (table["level"] != "missing")]
    bits, group = table["bits"].to_numpy(), pd.factorize(table["field"])[0]
    places = np.arange(len(table)) + 1.4 * group  # each field has a line for its name
    figure = new_figure(6, 1.2 + 0.24 * places.max(initial=1), shown=shown)
    axes = figure.subplots()
    bars = axes.barh(places, bits, color=[COLOURS[int(one < 0)] for one in bits])
    axes.bar_label(bars, [f"{one:+.1f}" for one in bits], padding=3, fontsize=8)
    heads = places[np.unique(group, return_index=True)[1]] - 1
    names = [literal(str(name)[:40]) for name in (*table["field"].unique(), *table["level"])]
    axes.set_yticks([*heads, *places], names, fontsize=9)
    for label in axes.get_yticklabels()[: len(heads)]:
        label.set_fontweight("bold")
    axes.tick_params(axis="y", length=0)
    axes.axvline(0, color="0.2", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.12)
    axes.set(xlabel="Mean match weight (bits)", ylim=(places.max(initial=0) + 1, -1.8))
    tidy(axes)
    axes.grid(False, axis="y")
    return figure
