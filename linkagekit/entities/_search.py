"""Looking one record up, without storing it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from linkagekit._pairs.competition import message, to_log_odds, to_odds
from linkagekit._pairs.constraints import allowed
from linkagekit._pairs.evidence import BITS, explained
from linkagekit._pipeline.explain import explain_pair
from linkagekit._pipeline.must_agree import bind_must_agree
from linkagekit._pipeline.scoring import Comparison, score_pairs
from linkagekit._support import Ints, suggest, warn
from linkagekit.entities._matching.candidates import look_up
from linkagekit.entities._matching.weighing import stored_candidates
from linkagekit.entities._sources.batches import Batch, read_batch, with_headers
from linkagekit.entities._sources.layout import follow
from linkagekit.entities._sources.styles import restated, starting_style, styles_of
from linkagekit.entities._state import State
from linkagekit.entities._store.database import EACH, Database
from linkagekit.entities._store.rows import (
    aligned_rows,
    as_aligned,
    names_of,
    read_members,
)
from linkagekit.errors import DataWarning, InputError, MissingColumnError

_BLOCK = 50  # one record can afford larger blocks than a batch


def _source_of(state: State, batch: Batch) -> str | None:
    """Choose the source whose headers a record has; None for the index's own columns."""
    given = {
        name: with_headers(batch, own.headers).cells.columns for name, own in state.layouts.items()
    }
    fitting = [name for name, own in given.items() if own.isin(state.layouts[name].headers).all()]
    styles = {tuple(map(state.layouts[name].styles.get, given[name])) for name in fitting}
    if len(styles) > 1:
        raise InputError(
            f"The sources {fitting} have these columns, but write their dates or numbers in "
            "different ways. Say which this record is written as, with source=."
        )
    return fitting[0] if fitting else None


def _aligned(state: State, record: Any, source: str | None) -> list[Any]:
    if not isinstance(record, Mapping | pd.Series) or not len(record):
        raise InputError(
            "Give one record as a dict, as in {'last_name': 'Lee'}; absent fields are fine."
        )
    row = pd.DataFrame(
        {
            header: pd.Series([value], dtype=object).infer_objects()
            for header, value in record.items()
        }
    )
    batch = read_batch(row, "record")
    source = _source_of(state, batch) if source is None else source
    if source is None:
        headers, steps, compared = state.columns, [], state.compared
        styles = {c: own for c, kind in state.model.fields.items() if (own := starting_style(kind))}
    else:
        layout = state.layouts[source]
        headers, steps, styles = layout.headers, layout.steps, layout.styles
        compared = layout.behind(state.compared)
    batch = with_headers(batch, headers)
    if unknown := [header for header in batch.cells.columns if header not in headers]:
        owner = "the index" if source is None else f"the source {source!r}"
        more = " Or pass source=, and use the headers of that source." if source is None else ""
        raise MissingColumnError(
            f"No column {unknown[0]!r} in {owner}. {suggest(unknown[0], headers)}{more}"
        )
    columns = follow(steps, restated(batch.cells, styles_of(batch, styles, compared, "record")))
    cells = {name: column.iloc[0] for name, column in columns.items()}
    if not any(map(cells.get, state.compared)):
        raise InputError(f"The record has no value that is compared. Give some of {compared}.")
    return [cells.get(name) for name in state.columns]


class Search:
    """A record's candidates. An entity counts with the record of its own that fits best.

    The record is taken to be one of the N entities or, as likely, none. So an entity whose best
    match weight is w has the probability 2^w / (N + the sum of 2^w over all entities).
    """

    def __init__(self, db: Database, state: State, record: Any, source: str | None, also: Ints):
        self._db, self._state, cells = db, state, _aligned(state, record, source)
        query, maker = (
            state.tables(as_aligned([cells], state.columns, None)),
            state.key_maker,
        )
        found = look_up(db, maker, maker.keys(query), at_least=_BLOCK)
        self._vague = not (found.blocked or maker.others)
        near = np.concatenate([found.records, stored_candidates(db, state, maker, query)[1], also])
        # Any record of an entity may be its best, or forbid it.
        self.records, self._entities = db.arrays(
            f"SELECT record, entity FROM records WHERE entity IN "
            f"(SELECT entity FROM records WHERE record IN {EACH}) ORDER BY record",
            near,
            types=[np.int64, np.int64],
        )
        rows = [*aligned_rows(db, self.records), cells]
        self._comparison = Comparison(
            state.model.comparator, state.tables(as_aligned(rows, state.columns, None))
        )
        self._must_agree = bind_must_agree(self._comparison.tables, state.must_agree)
        self._score()

    def _score(self) -> None:
        model, size = self._state.model, len(self.records)
        i, j = np.arange(size), np.full(size, size)
        weights = score_pairs(self._comparison, model, i, j, -np.inf)[2]
        weights[~allowed([*self._must_agree.values()], i, j)] = np.nan
        # NaN sorts last, so a forbidden record stands for its entity.
        order = np.lexsort((weights, self._entities))
        self._best = order[np.append(np.diff(self._entities[order]) != 0, True)[:size]]
        log_odds = np.nan_to_num(weights[self._best], nan=-np.inf, posinf=np.inf, neginf=-np.inf)
        self._prior = None if model.posterior is None else 1 / max(self._db.count("entities"), 1)
        if self._prior is not None and size:
            odds = to_odds(log_odds) * self._prior
            rivals = message(np.zeros(len(odds), int), odds) if self._state.compete else 1
            log_odds = np.where(np.isneginf(log_odds), -np.inf, to_log_odds(odds * rivals))
            if model.corrected:
                table = self._comparison.weights(model.classifier, self._best, j[self._best])
                log_odds += (
                    model.posterior.shift(explained(table, self._prior, log_odds.clip(-1e3))) / BITS
                )
        self._log_odds = log_odds

    def entities(self, limit: int | None, min_score: float) -> pd.DataFrame:
        scores, order = expit(self._log_odds), np.argsort(-self._log_odds, kind="stable")
        order = order[(scores[order] >= min_score) & (scores[order] > 0)][:limit]
        if self._vague and not (scores >= self._state.min_score).any():
            warn(
                DataWarning,
                "The record's values are too few or too common to look up, so its entity may be "
                "missing from this answer. Give more fields.",
            )
        return pd.DataFrame({"entity": self._entities[self._best[order]], "score": scores[order]})

    def explain(self, entity: int) -> pd.DataFrame:
        place = np.flatnonzero(self._entities[self._best] == entity)
        i, j, log_odds = (
            self._best[place],
            np.array([len(self.records)]),
            float(self._log_odds[place[0]]),
        )
        final = None if np.isneginf(log_odds) else log_odds
        table = explain_pair(
            self._state.model, self._comparison, i, j, self._prior, final, self._must_agree
        )
        name = names_of(read_members(self._db, self.records[i]))[0]
        return table[["right", "left", "level", "weight"]].set_axis(
            ["record", name, "level", "weight"], axis=1
        )
