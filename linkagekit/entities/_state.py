"""All that an index has learned, which is stored as one container."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from scipy.special import logit

from linkagekit._pairs.evidence import HIGHEST_FLOOR, ROOM_FOR_LABELS
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.must_agree import Reading
from linkagekit._stages.blocking import members_of
from linkagekit._stages.comparing import columns_read
from linkagekit._storage import PathLike, dump_object, read_object, storable
from linkagekit.entities._matching.keys import KeyMaker
from linkagekit.entities._sources.layout import Layout
from linkagekit.entities._sources.styles import starting_style
from linkagekit.entities._store.database import FORMAT, VERSION, Database
from linkagekit.errors import FileFormatError
from linkagekit.fields import Kind
from linkagekit.linking import Linker
from linkagekit.records import PreparedTable, Tables


class _Restated(PreparedTable):
    """Records whose dates and numbers are in one style, and have drawn their warnings already."""

    def _style(self, kind: str | Kind) -> str | None:
        return "" if starting_style(kind) else None


@storable("entities.State", learned="options linker columns layouts must_agree rows distinct")
@dataclass(frozen=True)
class State:
    """``options`` are the caller's, for a refit. ``linker`` was fitted on ``rows`` records.

    ``columns`` are those that the sources were aligned to, compared or not. If they are
    ``distinct``, two records of one source are compared only if they are equal.
    """

    options: Linker
    linker: Linker
    columns: list[str]
    layouts: dict[str, Layout]
    must_agree: dict[str, Reading]
    rows: int
    distinct: bool

    @cached_property
    def _key_maker(self) -> KeyMaker:
        return KeyMaker(self.linker.model_.blocker)

    @property
    def key_maker(self) -> KeyMaker:
        return self._key_maker  # under a name that is not stored

    @cached_property
    def _model(self) -> Model:
        return replace(self.linker.model_, posterior=self.linker.posterior_)

    @property
    def model(self) -> Model:
        return self._model

    @property
    def min_score(self) -> float:
        return float(getattr(self.model.posterior, "min_score", self.linker.min_score))

    @property
    def compete(self) -> bool:
        return bool(getattr(self.model.posterior, "compete", self.linker.compete))

    @property
    def lowest_log_odds(self) -> float:
        """Below these, before competition, a pair is neither a link nor a rival."""
        room = ROOM_FOR_LABELS * self.model.corrected
        return float(logit(min(self.min_score, HIGHEST_FLOOR))) - room

    @property
    def compared(self) -> list[str]:
        """The columns that bear on the entities."""
        read = (column for column, _ in columns_read(self.model.comparator) or ())
        blocked = (c for one in members_of(self.model.blocker) for c in getattr(one, "fields_", ()))
        return list(dict.fromkeys([*self.model.fields, *read, *blocked, *self.must_agree]))

    def tables(self, aligned: pd.DataFrame) -> Tables:
        return Tables(_Restated.of(aligned), None, self.model.fields)


class StateStore:
    """Loads the state again only when it has changed, as by another process's refit."""

    def __init__(self, path: PathLike, trusted: Iterable[Any] = ()):
        self._path, self.trusted = (
            path,
            list(trusted) if pd.api.types.is_list_like(trusted) else [trusted],
        )
        self._held: tuple[str, State] | None = None

    def dump(self, part: Any) -> bytes:
        """Refuse what can't be stored. The caller's own definitions are trusted from now on."""
        container, own = dump_object(part, self._path, format=FORMAT, version=VERSION)
        self.trusted = list(dict.fromkeys([*self.trusted, *own]))
        return container

    def write(self, db: Database, state: State) -> None:
        container = self.dump(state)
        db.run("DELETE FROM model")
        db.run("INSERT INTO model VALUES (?, ?)", hashlib.sha256(container).hexdigest(), container)

    def load(self, db: Database) -> State:
        """Give a copy that the caller may change."""
        stored = io.BytesIO(db.value("SELECT container FROM model") or b"")
        state = read_object(
            stored, self._path, format=FORMAT, version=VERSION, trusted=self.trusted
        )
        if not isinstance(state, State):
            raise FileFormatError(
                f"Can't open {self._path}: it has no model. Restore it from a copy."
            )
        return state

    def get(self, db: Database) -> State:
        digest, held = db.value("SELECT digest FROM model"), self._held
        if held is None or held[0] != digest:
            self._held = held = digest, self.load(db)
        return held[1]
