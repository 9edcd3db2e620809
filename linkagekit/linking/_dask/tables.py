"""Two tables, or one, spread over a cluster by a hash of the record ids."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.declared import KindLike
from linkagekit._columns.frames import as_frame, as_records, require_columns
from linkagekit._files.limits import parsing
from linkagekit._pipeline.alignment.declared import right_names
from linkagekit._pipeline.alignment.learning import SAMPLE, sample_of
from linkagekit._pipeline.alignment.recipes import Alignment, Recipe, as_it_is, columns_of, derive
from linkagekit._pipeline.alignment.styles import needs_restating, restate
from linkagekit._stages.words import Tokens
from linkagekit._storage import PathLike
from linkagekit._support import Bools, Ints, import_extra
from linkagekit._values.texts import distinct_texts
from linkagekit.errors import FileFormatError, InputError, LinkagekitWarning
from linkagekit.fields import as_kind
from linkagekit.linking._dask.partitions import (
    TEXT,
    Layout,
    SourceName,
    check_unique,
    normalised,
    store,
)
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty, shuffle
from linkagekit.records import PreparedTable

ROWS, PAIRS = 50_000, 400_000  # in one partition
_WITNESSES, _SAMPLED_PARTITIONS = 100_000, 16
NO_ROWS = np.zeros(0, np.uint64)
_ASKED = empty({"row": "uint64", "to": "uint64"})
_SUFFIXES = (".parquet", ".parq", ".pq")


def chosen(rows: Any, last: np.uint64, also: Ints) -> Bools:
    found: Bools = np.asarray(rows <= last) & bool(last)
    return found | np.isin(rows, also) if len(also) else found


def _read(table: PathLike, name: str) -> Frame:
    path = Path(table).expanduser().resolve()
    if "://" in str(table):
        raise InputError(f"The {name} is a URL. Pass dask.dataframe.read_parquet(url) instead.")
    if not path.exists():
        raise InputError(f"Can't read the {name}: there is no {path}. Check the path.")
    if path.is_dir() and not any(file.suffix in _SUFFIXES for file in path.rglob("*")):
        raise InputError(f"Can't read the {name}: {path} holds no .parquet file. Check the path.")
    with parsing(str(path), "Parquet"):
        return import_extra("dask.dataframe", "dask").read_parquet(path, blocksize="16MiB")


def _open(table: Any, name: str, id: str | None) -> Frame:
    dask, frames = import_extra("dask", "dask"), import_extra("dask.dataframe", "dask")
    if isinstance(table, frames.DataFrame):
        as_frame(table._meta, name)
        return table
    with dask.config.set({"dataframe.convert-string": False}):
        if isinstance(table, str | os.PathLike):
            return _read(table, name)
        frame = as_frame(table.frame if isinstance(table, PreparedTable) else table, name)
        frame = frame.reset_index(drop=True) if id in frame.columns else as_records(frame, name)
        return frames.from_pandas(frame, chunksize=2 * ROWS, sort=False)


def _checked(part: pd.DataFrame, name: str) -> pd.DataFrame:
    if not part["row"].is_unique:
        check_unique(pd.Index(part["id"]), name)
        alike = part["id"][part["row"].duplicated(keep=False)].tolist()
        raise InputError(f"The ids {alike} of the {name} have one hash, by chance. Change one.")
    return part.sort_values("row", ignore_index=True)


def _witnesses(columns: Iterable[pd.Series]) -> pd.Series:
    """Keep the distinct values, or a fixed choice of them if they are too many."""
    values = pd.concat(columns).dropna().drop_duplicates()
    order = np.argsort(pd.util.hash_pandas_object(values, index=False).to_numpy())
    chosen: pd.Series = values.iloc[order[:_WITNESSES]]
    return chosen


def _reading(kind: KindLike) -> tuple[type, str]:
    """Reduce a kind to what may bear on how it normalises."""
    settings = {k: v for k, v in vars(as_kind(kind)).items() if k not in ("levels", "fix_m")}
    return type(as_kind(kind)), repr(settings)


@contextmanager
def _reading_files(names: list[str]) -> Iterator[None]:
    try:
        yield
    except import_extra("pyarrow", "dask").ArrowInvalid as error:
        raise FileFormatError(
            f"A file of the {' or '.join(names)} is damaged, or its columns are unlike "
            f"the other files' ({error}). Save it again."
        ) from error


def _names(tables: list[Any]) -> list[str]:
    return ["table"] if len(tables) == 1 else ["left table", "right table"]


def open_tables(tables: list[Any], id: str | None, columns: Any) -> list[Frame]:
    """Open the tables without reading them, the right one renamed as ``columns`` says."""
    frames = [_open(table, name, id) for table, name in zip(tables, _names(tables), strict=True)]
    if columns and len(frames) == 2:
        frames[1] = frames[1].rename(columns=right_names(frames[0], frames[1], columns))
    return frames


def samples_of(
    cluster: Cluster, frames: list[Frame], id: str | None, wanted: set[str] | None
) -> list[pd.DataFrame]:
    """Fetch rows from all over each table, to align by. Columns not ``wanted`` come blank."""
    parts, headers = [], [frame.columns.drop(id, errors="ignore") for frame in frames]
    for frame, own in zip(frames, headers, strict=True):
        read = frame[[column for column in own if wanted is None or column in wanted]]
        some = read.clear_divisions().partitions[:: -(-frame.npartitions // _SAMPLED_PARTITIONS)]
        parts.append(each(partial(sample_of, rows=SAMPLE // some.npartitions), some._meta, some))
    with _reading_files(_names(frames)):
        held = cluster.hold_all(parts, "Aligning")
    found = (cluster.fetch(own).reset_index(drop=True) for own in held)
    return [sample.reindex(columns=own) for sample, own in zip(found, headers, strict=True)]


def _stored(
    part: pd.DataFrame, recipes: Mapping[str, Recipe], columns: list[str], id: str | None, name: str
) -> pd.DataFrame:
    return store(derive(part, recipes), columns, id, name)


def _restated(part: pd.DataFrame, place: str, style: str) -> pd.DataFrame:
    return part.assign(**{place: restate(part[place], style).astype(TEXT)})


class PartitionedTables:
    """The tables, held by the workers. After `prepare`, a partition has about `ROWS` rows.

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
        self._names = _names(frames)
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
        for frame, known, name in zip(frames, recipes, self._names, strict=True):
            own = None if id == frame.index.name and id not in frame.columns else id
            used = {column: known.get(column, as_it_is(column)) for column in kept}
            needed = columns_of([*used.values(), *([] if own is None else [as_it_is(own)])])
            require_columns(frame, needed, name)
            storing = partial(_stored, recipes=used, columns=kept, id=own, name=name)
            stored.append(each(storing, storing(frame._meta), frame[needed].clear_divisions()))
        self.layout = Layout(kept, [[*meta.dtypes[kept]] for meta in metas], source=source)
        self.cluster = cluster
        with _reading_files(self._names):
            self.frames = cluster.hold_all(stored, "Reading")
        self.lengths = list(map(cluster.count, self.frames))
        self.sizes = self.lengths[0], self.lengths[1] if len(frames) == 2 else None
        self.partitions = cluster.partitions(max(self.lengths), ROWS)

    def prepare(self, kinds: Iterable[tuple[str, KindLike]], typed: bool = False) -> None:
        """Normalise the columns and spread the records; keep them as ``typed`` too, or not."""
        named: dict[str, tuple[str, KindLike]] = {}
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
        normalise = partial(normalised, layout=self.layout, kinds=kinds, typed=typed)
        for side, (frame, name) in enumerate(zip(self.frames, self._names, strict=True)):
            meta = normalise(frame._meta, side)
            by_row = shuffle(each(normalise, meta, frame, side), "row", self.partitions)
            frames.append(each(_checked, meta, by_row, name))
        self.frames = self.cluster.hold_all(frames, "Spreading")
        self.wordy = any(isinstance(kind, Tokens) for _, kind in kinds)
        self.compared = [name for name in meta.columns[1:] if typed or name != "id"]

    def _distinct(self, side: int, column: str) -> pd.Series:
        place = self.layout.name(column)
        values: pd.Series = self.cluster.collect(
            self.frames[side], lambda part: _witnesses([part[place]]), _witnesses
        )
        return values.rename(column)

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
            self.frames[side], lambda part: part[chosen(part["row"], last, also)]
        )
        return _checked(pd.concat(parts), self._names[side])

    def by_row(self, side: int, columns: list[str], partitions: int) -> Frame:
        frame = self.frames[side][["row", *columns]]
        return frame if partitions == self.partitions else shuffle(frame, "row", partitions)

    def fetch_records(self, pairs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Fetch the left and the right records of a few pairs."""
        left, right = (
            self.sample(side, 0, pairs[end].to_numpy()) for side, end in ((0, "i"), (-1, "j"))
        )
        return left[["row", *self.compared]], right[["row", *self.compared]]

    def with_records(
        self, pairs: Frame, columns: list[str], by_left: bool = False
    ) -> tuple[Frame, Frame, Frame]:
        """Line held pairs ``i``, ``j`` up with their left records and their right ones.

        Pairs that have been shuffled ``by_left`` record stay as they are. Each partition then asks
        for its right records, so that one travels once, however many of the pairs have it.
        """
        if not by_left:
            partitions = max(
                self.cluster.partitions(self.cluster.count(pairs), PAIRS), self.partitions
            )
            pairs = shuffle(pairs, "i", partitions)
        asked = shuffle(each(_asking, _ASKED, pairs), "row", self.partitions)
        right = self.frames[-1][["row", *columns]]
        sent = each(_answering, _answering(_ASKED, right._meta), asked, right)
        return (
            pairs,
            self.by_row(0, columns, pairs.npartitions),
            shuffle(sent, "to", pairs.npartitions),
        )

    def with_both(self, pairs: Frame, columns: list[str]) -> Frame:
        """Join held pairs to some columns of their records. The left's come as ``i NAME``."""
        frames = self.with_records(pairs, columns)
        return each(_joined, _joined(*(frame._meta for frame in frames)), *frames)


def _asking(pairs: pd.DataFrame) -> pd.DataFrame:
    """Any left row of a partition serves as its address."""
    rows = pd.unique(pairs["j"].to_numpy())
    return pd.DataFrame({"row": rows, "to": np.resize(pairs["i"].to_numpy()[:1], len(rows))})


def _of(records: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
    found = records.take(pd.Index(records["row"]).get_indexer(pd.Index(rows)))
    return found.reset_index(drop=True)


def _answering(asked: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    return _of(records, asked["row"]).assign(to=asked["to"].to_numpy())


def _joined(pairs: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    ours = _of(left, pairs["i"]).drop(columns="row").add_prefix("i ")
    theirs = _of(right, pairs["j"]).drop(columns=["row", "to"])
    return pd.concat([pairs.reset_index(drop=True), ours, theirs], axis=1)
