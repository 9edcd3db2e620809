"""The entity index as users call it."""

import numbers
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, overload

import numpy as np
import pandas as pd

from linkagekit._pipeline.model import check_option_names
from linkagekit._pipeline.survivorship import Merged, merge_records, without_stand_ins
from linkagekit._storage import PathLike
from linkagekit._support import check_count, check_optional, check_share, suggest
from linkagekit._threads import thread_limit
from linkagekit.entities import _adding, _building, _removing
from linkagekit.entities._answers import write_decisions
from linkagekit.entities._changes import Changes, no_changes
from linkagekit.entities._identity import commit, next_change, successors_of
from linkagekit.entities._matching.overlaps import Overlaps
from linkagekit.entities._matching.settling import resettle
from linkagekit.entities._matching.weighing import NO_PAIRS
from linkagekit.entities._newcomers import check_same
from linkagekit.entities._review import review_set
from linkagekit.entities._search import Search
from linkagekit.entities._sources.batches import check_name, read_batch
from linkagekit.entities._state import State, StateStore
from linkagekit.entities._store.database import Database, File, creating
from linkagekit.entities._store.rows import (
    in_entities,
    keys_of,
    read_aligned,
    read_members,
    readable,
    source_sizes,
)
from linkagekit.errors import InputError
from linkagekit.fields import as_kind
from linkagekit.linking import Linker
from linkagekit.review import Band, ReviewSet

_NONE = NO_PAIRS.keys


def _listed(ids: Any) -> list[Any]:
    return list(ids) if pd.api.types.is_list_like(ids) else [ids]


class EntityIndex:
    """Records from any number of sources, grouped into entities whose ids last, in one SQLite file.

    Make one with :meth:`create`, and come back to it with :meth:`open`. It holds no connection
    between calls, so there is nothing to close, and threads may share it. Every change is one
    transaction. :doc:`/entities` shows the monthly job.

    Examples
    --------
    >>> import tempfile
    >>> from linkagekit import datasets
    >>> a, b = (table.drop(columns="entity") for table in datasets.population(300, seed=0))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     index = EntityIndex.create(f"{folder}/people.db", {"a": a, "b": b[:250]})
    ...     changes = index.add("b", b[250:])
    ...     found = index.search(a.iloc[0].to_dict(), source="a")
    ...     changes.inserted, bool(found["entity"][0] == index.entities["a"].iloc[0])
    (50, True)
    """

    _file: File
    _store: StateStore

    def __init__(self, path: PathLike, *, trusted: Iterable[Any] = (), timeout: float = 60):
        if (
            isinstance(timeout, bool)
            or not isinstance(timeout, numbers.Real)
            or not 0 <= timeout <= 1e6
        ):
            raise InputError(
                f"timeout must be a number of seconds, up to a million; got {timeout!r}."
            )
        self._file = File(path, float(timeout))
        self._store = StateStore(self._file.path, trusted)
        with self._file.reading() as db:
            self._store.get(db)

    @classmethod
    def create(
        cls,
        path: PathLike,
        sources: Mapping[str, Any],
        *,
        id: str | Mapping[str, str] | None = None,
        labels: Any = None,
        decisions: Any = None,
        **options: Any,
    ) -> "EntityIndex":
        """Align the sources, fit a linker, cluster every record, and write a new file.

        Parameters
        ----------
        path
            The file, which must not exist. It appears whole or not at all.
        sources
            A dict from names to tables, each with its own headers.
        id
            The column that holds the record ids, or a dict with each source's. By default a table's
            index does.
        labels, decisions
            Answers to learn from, and answers that stand, as :meth:`decide` takes them.
        **options
            Those of :class:`~linkagekit.linking.Linker`, but for ``source``. They may name a column
            by its header in any source. An entry of ``columns`` applies to each source that has its
            columns; to give one source's alone, write ``columns={"death": {"zip": "RES_ZIP"}}``.
        """
        check_option_names(options, "EntityIndex.create", ["id", "labels", "decisions"])
        linker = Linker(**options)
        store = StateStore(path)
        with thread_limit(linker.n_jobs), creating(path) as db:
            _building.create(db, store, sources, id, linker, labels, decisions)
        return cls(path, trusted=store.trusted)

    @classmethod
    def open(
        cls, path: PathLike, *, trusted: Iterable[Any] = (), timeout: float = 60
    ) -> "EntityIndex":
        """Open an index. It loads the model, and no records.

        Parameters
        ----------
        trusted
            Any classes and functions of your own among its options.
        timeout
            The seconds to wait for another writer, before :class:`~linkagekit.errors.BusyError`.
        """
        return cls(path, trusted=trusted, timeout=timeout)

    def _state(self, db: Database, source: str | None = None) -> State:
        state = self._store.get(db)
        if source is not None and (not isinstance(source, Hashable) or source not in state.layouts):
            raise InputError(f"There is no source {source!r:.60}. {suggest(source, state.layouts)}")
        return state

    @contextmanager
    def _working(
        self, transaction: AbstractContextManager[Database], source: str | None = None
    ) -> Iterator[tuple[Database, State]]:
        """Do some work within the ``n_jobs`` of the last fit."""
        with transaction as db:
            state = self._state(db, source)
            with thread_limit(state.linker.n_jobs):
                yield db, state

    @property
    def entities(self) -> pd.Series:
        """Each record's entity, on ``(source, id)``."""
        with self._file.reading() as db:
            members = read_members(db)
        return pd.Series(members["entity"].to_numpy(), keys_of(members), name="entity")

    @property
    def alignment(self) -> pd.DataFrame:
        """For each field, its ``kind`` and the columns of each source that it is made from."""
        with self._file.reading() as db:
            state = self._state(db)
        rows = [
            [
                as_kind(kind).name,
                *(", ".join(own.behind([field])) for own in state.layouts.values()),
            ]
            for field, kind in state.model.fields.items()
        ]
        return pd.DataFrame(
            rows, pd.Index([*state.model.fields], name="field"), ["kind", *state.layouts]
        )

    @property
    def set_aside(self) -> dict[str, str]:
        """The reason why each other column is not compared."""
        with self._file.reading() as db:
            state = self._state(db)
        reasons, given = state.linker.set_aside_, state.options.ignore
        found = {
            c: reasons.get(c, "added since the fit")
            for c in state.columns
            if c not in state.model.fields
        }
        useless = "row numbers, or constant in each source"
        return {
            c: "ignored" if c in given else useless if why == "ignored" else why
            for c, why in found.items()
        }

    @property
    def history(self) -> pd.DataFrame:
        """A row for each change: its ``time`` in UTC, ``action``, ``source`` and counts."""
        columns = ["change", "time", "action", "source", "inserted", "updated", "removed"]
        with self._file.reading() as db:
            rows = db.run(f"SELECT {', '.join(columns)} FROM changes ORDER BY change").fetchall()
        table = pd.DataFrame(rows, columns=columns).set_index("change")
        return table.assign(time=pd.to_datetime(table["time"]))

    def add(
        self,
        source: str,
        batch: Any,
        *,
        id: str | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        ignore: Sequence[str] = (),
    ) -> Changes:
        """Insert a batch's records, or update those whose ids the source has, and link them.

        They are compared with each other too. The model stays as it is. A batch that is unlike its
        source at the fit draws a :class:`~linkagekit.errors.DataWarning`; if warnings are errors,
        it is refused whole.

        Parameters
        ----------
        source
            A source's name. A new one is aligned to the fields of the index.
        batch
            A table with the source's headers.
        id
            The column that holds the record ids. By default, the one that the source's first had;
            or else the index.
        columns, ignore
            For a new source, a dict from fields to its columns, and columns not to compare.
        """
        ignore = [ignore] if isinstance(ignore, str) else list(ignore or ())
        with self._working(self._file.changing()) as (db, state):
            if (layout := state.layouts.get(check_name(source, state.layouts))) is None:
                given = read_batch(batch, "batch", id)
                return _adding.add_source(db, self._store, source, given, columns, ignore)
            check_same(state, source, columns, ignore)
            return _adding.add_batch(
                db, self._store, source, read_batch(batch, "batch", id, layout.id_header)
            )

    def remove(self, source: str, ids: Any) -> Changes:
        """Take out some of a source's records, and erase their values from the file.

        That reads and rewrites the whole file, so remove many at once.
        """
        with self._working(self._file.changing(erasing=True), source or "") as (db, _):
            return _removing.remove(db, self._store, source, ids)

    def decide(self, decisions: Any) -> Changes:
        """Store decisions, which hold through every later batch and refit.

        Parameters
        ----------
        decisions
            What :func:`~linkagekit.review.read_decisions` gives for a :meth:`review`; or a dict or
            Series such as ``{(("hospital", 17), ("death", "D4")): True}``. A later answer replaces
            an earlier one, and ``"unsure"`` leaves the pair to its score.
        """
        with self._working(self._file.changing()) as (db, state):
            if not len(decided := write_decisions(db, state.layouts, decisions, next_change(db))):
                return no_changes()
            settled = resettle(db, state, Overlaps(db, state), decided)
            return commit(db, settled, "decide")

    def refit(self, *, labels: Any = None, **options: Any) -> Changes:
        """Align, fit and cluster all the records again, keeping every id that can be kept.

        Parameters
        ----------
        labels
            More answers to learn from, beside those that were given before.
        **options
            As for :meth:`create`. Each replaces the stored one, from now on.
        """
        check_option_names(options, "refit", ["labels"])
        with self._file.changing() as db:
            return _building.refit(db, self._store, self._state(db), options, labels)

    def search(
        self,
        record: Any,
        *,
        source: str | None = None,
        limit: int | None = 10,
        min_score: float | None = None,
    ) -> pd.DataFrame:
        """Find the entities that one record may be: their ``entity`` and ``score``, the best first.

        The score is a probability, for a record that is as likely to be in the index as not.

        Parameters
        ----------
        record
            A dict from headers to values. Any may be absent. It is not stored.
        source
            The source whose headers and formats it has. By default the headers show that; or they
            are the fields of :attr:`alignment`.
        limit, min_score
            The most entities to give, and their least score: by default, the linker's.
        """
        most = None if limit is None else check_count(limit, "limit")
        with self._working(self._file.reading(), source) as (db, state):
            least = check_share(state.min_score if min_score is None else min_score, "min_score")
            return Search(db, state, record, source, _NONE).entities(most, least)

    def explain(self, record: Any, entity: int, *, source: str | None = None) -> pd.DataFrame:
        """Show why :meth:`search` gives an entity its score, whether it was found or not.

        Each field has the value of ``record``, that of the entity's record that fits best, their
        level, and its weight in bits. The weights sum to the log2 odds of the score.
        """
        with self._working(self._file.reading(), source) as (db, state):
            if (current := successors_of(db, [entity])[0]) is None:
                raise InputError(
                    f"All the records of entity {entity} were removed. Choose another."
                )
            members = in_entities(db, np.array([current]))
            return Search(db, state, record, source, members).explain(current)

    @overload
    def successor(self, entity: int) -> int | None: ...
    @overload
    def successor(self, entity: Iterable[int]) -> pd.Series: ...
    def successor(self, entity: Any) -> Any:
        """Give the id that stands for an entity today: its own, unless it was retired.

        It is None if all the entity's records were removed. Several ids give a Series.
        """
        several = pd.api.types.is_list_like(entity)
        ids = _listed(entity)
        with self._file.reading() as db:
            found = successors_of(db, ids)
        index = entity.index if isinstance(entity, pd.Series) else ids
        return pd.Series(found, index, "Int64", "entity") if several else found[0]

    def review(
        self, *, columns: Iterable[str] | None = None, band: Band | None = None
    ) -> ReviewSet:
        """Gather the unanswered pairs that a person should look at, for :meth:`decide`.

        Their reasons are ``doubtful``, for a score inside the band; ``suspect entity``, for a
        record that is loosely attached to its entity; and ``alike but apart``, for a high score
        between two entities. Records are named ``source:id``.

        Parameters
        ----------
        columns
            The columns that reviewers see; by default, those that are compared.
        band
            By default, scores between 0.1 and 0.9.
        """
        check_optional(band, "band", Band, "0.2, 0.9")
        with self._working(self._file.reading()) as (db, state):
            return review_set(db, state, columns, band or Band(0.1, 0.9))

    def merged(
        self,
        rules: Any = "commonest",
        *,
        date: str | None = None,
        entities: Iterable[int] | None = None,
    ) -> Merged:
        """Give one record for each entity, and the ``(source, id)`` that each value came from.

        Parameters
        ----------
        rules
            ``"commonest"``, ``"latest"``, or a list of sources with the preferred one first; or a
            dict with one of those for some columns. Blanks and placeholders are passed over.
        date
            The column whose dates say which record is latest. By default, the last to be written.
        entities
            Only these, or their successors.
        """
        with self._file.reading() as db:
            state = self._state(db)
            wanted = (
                None if entities is None else [*filter(None, successors_of(db, _listed(entities)))]
            )
            members = read_members(
                db, None if wanted is None else in_entities(db, np.array(wanted))
            )
            aligned = read_aligned(db, members.index.to_numpy(), state.columns)
        records, origins = merge_records(
            state.tables(without_stand_ins(aligned, state.model)),
            state.model,
            pd.Series(members["entity"].to_numpy(), keys_of(members), name="entity"),
            sources=members["source"].astype(pd.CategoricalDtype([*state.layouts])),
            arrival=np.argsort(np.argsort(members["change"].to_numpy(), kind="stable")),
            rules=rules,
            date=date,
        )
        return Merged(readable(records), origins)

    def __repr__(self) -> str:
        with self._file.reading() as db:
            sizes, entities = source_sizes(db), db.count("entities")
        counts = ", ".join(f"{size:,} of {source!r}" for source, size in sizes.items())
        return f"<EntityIndex: {entities:,} entities; records: {counts}>"
