"""Two tables, or one, spread over a cluster by a hash of the record ids."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._columns.frames import require_columns
from linkagekit._pipeline.alignment.recipes import Alignment, Recipe, as_it_is, columns_of, derive
from linkagekit._pipeline.alignment.styles import needs_restating, restate
from linkagekit._stages.words import Tokens
from linkagekit._support import Bools, Ints
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import InputError, LinkagekitWarning
from linkagekit.fields import as_kind
from linkagekit.linking._dask.coding import decoded
from linkagekit.linking._dask.partitions import (
    TEXT,
    Layout,
    SourceName,
    check_unique,
    normalised,
    store,
)
from linkagekit.linking._dask.reading import reading_files, table_names
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tasks import Cluster, Frame, each, taken

ROWS = 125_000  # in one partition, if they are no wider than this:
_ROW_BYTES = 128
WORDY = 4  # a record's words take several times the room of its fields
_WITNESSES = 100_000
NO_ROWS = np.zeros(0, np.uint64)


def chosen(rows: Any, last: np.uint64, also: Ints) -> Bools:
    found: Bools = np.asarray(rows <= last) & bool(last)
    return found | np.isin(rows, also) if len(also) else found


def _checked(part: pd.DataFrame, name: str) -> pd.DataFrame:
    part = taken(part, np.argsort(part["row"].to_numpy()))
    if not np.diff(part["row"].to_numpy()).all():
        check_unique(pd.Index(part["id"]), name)
        alike = part["id"][part["row"].duplicated(keep=False)].tolist()
        raise InputError(f"The ids {alike} of the {name} have one hash, by chance. Change one.")
    return part


def _measured(part: pd.DataFrame) -> tuple[int, int]:
    return len(part), int(part.memory_usage(index=False).sum())


def _witnesses(columns: Iterable[pd.Series], ordered: bool = False) -> pd.Series:
    """Keep the distinct values, or a fixed choice of them if they are too many."""
    values: pd.Series = pd.Series(pd.concat(columns).unique()).dropna()
    if ordered or len(values) > _WITNESSES:
        order = np.argsort(pd.util.hash_pandas_object(values, index=False).to_numpy())
        values = values.iloc[order[:_WITNESSES]]
    return values


def _reading(kind: KindLike) -> tuple[type, str]:
    """Reduce a kind to what may bear on how it normalises."""
    settings = {k: v for k, v in vars(as_kind(kind)).items() if k not in ("levels", "fix_m")}
    return type(as_kind(kind)), repr(settings)


def _stored(
    part: pd.DataFrame,
    recipes: Mapping[str, Recipe],
    dtypes: Mapping[str, Any],
    id: str | None,
    name: str,
) -> pd.DataFrame:
    return store(derive(part, recipes), dtypes, id, name)


def _restated(part: pd.DataFrame, place: str, style: str) -> pd.DataFrame:
    return part.assign(**{place: restate(part[place], style).astype(TEXT)})


class PartitionedTables:
    """The tables, held by the workers. `prepare` spreads them by their rows.

    The ``columns`` are kept, and with ``everything`` so are all others that the tables share.
    """

    def __init__(
        self,
        cluster: Cluster,
        frames: list[Frame],
        id: str | None,
        alignment: Alignment | None,
        columns: Iterable[str],
        *,
        everything: bool,
        source: str | None,
    ):
        self._names = table_names(frames)
        recipes = [
            alignment.recipes_for(frame._meta, side, self._names[side]) if alignment else {}
            for side, frame in enumerate(frames)
        ]
        self._styles = [
            alignment.styles_for(frame._meta, side, len(frames) == 1) if alignment else {}
            for side, frame in enumerate(frames)
        ]
        metas = [derive(frame._meta, own) for frame, own in zip(frames, recipes, strict=True)]
        either = [c for c in dict.fromkeys(c for meta in metas for c in meta.columns) if c != id]
        shared = [c for c in either if all(c in meta.columns for meta in metas)]
        self.headers = [frame.columns.drop(id, errors="ignore") for frame in frames]
        kept, stored = list(dict.fromkeys([*(shared if everything else ()), *columns])), []
        for frame, meta, known, name in zip(frames, metas, recipes, self._names, strict=True):
            own = None if id == frame.index.name and id not in frame.columns else id
            used = {column: known.get(column, as_it_is(column)) for column in kept}
            needed = columns_of([*used.values(), *([] if own is None else [as_it_is(own)])])
            require_columns(frame, needed, name)
            dtypes = {column: meta[column].dtype for column in kept}
            storing = partial(_stored, recipes=used, dtypes=dtypes, id=own, name=name)
            stored.append(each(storing, storing(frame._meta), frame[needed].clear_divisions()))
        self.layout = Layout(kept, [[*meta.dtypes[kept]] for meta in metas], source=source)
        self.cluster, self._unread = cluster, stored
        self._read()
        measures = [np.sum(cluster.collect(frame, _measured), axis=0) for frame in self.frames]
        self.lengths = [int(rows) for rows, _ in measures]
        self._width = max(1, *(size / max(rows, 1) / _ROW_BYTES for rows, size in measures))
        self.sizes = self.lengths[0], self.lengths[1] if len(frames) == 2 else None

    def _read(self) -> None:
        with reading_files(self._names):
            self.frames = self.cluster.hold_all(self._unread, "Reading")

    def prepare_too(self, kinds: list[tuple[str, KindLike]]) -> None:
        """Add kinds to those prepared. The tables are read again, if any is new."""
        if any(self.layout.name(*one) not in self.frames[0].columns for one in kinds):
            self._read()
            self.prepare([*self._prepared[0], *kinds], self._prepared[1])

    def prepare(self, kinds: Iterable[tuple[str, KindLike]], typed: bool = False) -> None:
        """Normalise the columns and spread the records; keep them as ``typed`` too, or not."""
        named: dict[str, tuple[str, KindLike]] = {}
        kinds = list(kinds)
        self._prepared = kinds, typed
        for column, kind in kinds:
            first = named.setdefault(self.layout.name(column, kind), (column, kind))[1]
            if _reading(first) != _reading(kind):
                raise InputError(
                    f"On a cluster, {column!r} can't be read as both {first!r} and {kind!r}, which "
                    "have one name. Give one of them a class of its own."
                )
        if self.layout.source is not None:
            named[""] = self.layout.source, SourceName()
        kinds, frames = list(named.values()), []
        self.read_formats(kinds)
        wordy = any(isinstance(kind, Tokens) for _, kind in kinds)
        self.bulk = self._width * (WORDY if wordy else 1)  # a record's, in narrow ones
        self.partitions = self.cluster.partitions(max(self.lengths) * self.bulk, ROWS)
        normalise = partial(normalised, layout=self.layout, kinds=kinds, typed=typed)
        for side, (frame, name) in enumerate(zip(self.frames, self._names, strict=True)):
            meta = normalise(frame._meta, side)
            by_row = each(_checked, frame._meta, shuffle(frame, "row", self.partitions), name)
            frames.append(each(normalise, meta, by_row, side))
        self.frames = self.cluster.hold_all(frames, "Spreading")
        self.compared = [name for name in meta.columns[1:] if typed or name != "id"]

    def _distinct(self, side: int, column: str) -> pd.Series:
        place = self.layout.name(column)
        values: pd.Series = self.cluster.collect(
            self.frames[side], lambda part: _witnesses([part[place]]), _witnesses
        )
        return _witnesses([values], ordered=True).rename(column)

    def keep_styles(self) -> None:
        """Read dates and numbers as the fit did, where these tables can't tell."""
        for side, styles in enumerate(self._styles):
            for column, style in styles.items():
                if needs_restating(self._distinct(side, column), style, self._names[side]):
                    rewrite = partial(_restated, place=self.layout.name(column), style=style)
                    frame = self.frames[side]
                    restated = each(rewrite, rewrite(frame._meta), frame)
                    self.frames[side] = self.cluster.hold(restated, "Reading")

    def read_formats(self, kinds: Iterable[tuple[str, KindLike]]) -> None:
        """Settle the order of dates and the decimal mark, which one partition may not show."""
        for column, kind in kinds:
            rules = as_kind(kind)
            for side in range(len(self.frames)):
                key = side, self.layout.name(column, kind)
                if key in self.layout.styles or rules.style([], pd.Series(name=column)) is None:
                    continue
                values = self._distinct(side, column)
                rules.read(values)  # for its warnings, which workers would not show
                with warnings.catch_warnings(action="ignore", category=LinkagekitWarning):
                    self.layout.styles[key] = rules.style(distinct_texts(values)[1], values)

    def last_row(self, side: int, count: float) -> np.uint64:
        """Find the ``row`` up to which about ``count`` records lie. They are a fair sample."""
        return np.uint64(min(int(count / max(self.lengths[side], 1) * 2**64), 2**64 - 1))

    def sample(self, side: int, count: float, also: Ints = NO_ROWS) -> pd.DataFrame:
        """Fetch about ``count`` records, and ``also`` some by their rows."""
        last = self.last_row(side, count)
        parts = self.cluster.collect(
            self.frames[side], lambda part: decoded(part[chosen(part["row"], last, also)])
        )
        return _checked(pd.concat(parts), self._names[side])

    def fetch_records(self, pairs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Fetch the left and the right records of a few pairs."""
        left, right = (
            self.sample(side, 0, pairs[end].to_numpy()) for side, end in ((0, "i"), (-1, "j"))
        )
        return left[["row", *self.compared]], right[["row", *self.compared]]
