"""The pairs that people are asked to look at."""

import copy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._files.limits import file_name
from linkagekit._pairs.ids import pair_index
from linkagekit._storage import PathLike
from linkagekit.errors import InputError
from linkagekit.records import Tables
from linkagekit.review._band import Band
from linkagekit.review._conflicts import EARLIER, disputes, in_words
from linkagekit.review._decisions import Decisions
from linkagekit.review._page.writing import write_pairs
from linkagekit.review._queue import make_queue
from linkagekit.review._sheets.tokens import Token, encode, question
from linkagekit.review._sheets.writing import (
    FORMAT,
    SIDES,
    Sheet,
    printable,
    write_csv,
    write_excel,
)
from linkagekit.review._shown import MAX_PAIRS, Side, check_columns, check_reviewer, joined, texts


class ReviewSet:
    """Pairs for people to decide, with both records side by side.

    The most doubtful come first, and pairs that share a record stay together. Slice a set, as in
    ``review[:500]``, to share it out.

    Parameters
    ----------
    scores : Series
        Scores on pairs.
    left, right : DataFrame
        The tables; only ``left`` for de-duplication.
    columns
        The columns that reviewers see. No other is written to any file. For one that the tables
        name differently, list ``(left name, right name)``, with None for a table that lacks it.
        Either may be a list, shown as one value: ``("name", ["first_name", "last_name"])``.
    band
        Takes the pairs inside this band, with the reason ``"band"``.
    pairs
        Takes other pairs, by reason: ``{"sample": ...}`` for a random sample, ``{"active": ...}``
        for active learning, or any text. Each value is pairs, a sample, or a Series or frame on
        pairs; of a boolean Series, the true ones are taken. A pair chosen twice keeps
        ``"sample"``, or else its first reason here.

    Attributes
    ----------
    table : DataFrame
        On :attr:`pairs`, each column from both records, ``score`` and ``reason``.

    Examples
    --------
    >>> people = pd.DataFrame({"name": ["Ann Lee", "Anne Lee", "Bo Li"]}, index=["a", "b", "c"])
    >>> scores = pd.Series({("a", "b"): 0.6, ("a", "c"): 0.01})
    >>> ReviewSet(scores, people, columns=["name"], band=Band(0.1, 0.9)).table
                 name (left) name (right)  score reason
    first second
    a     b          Ann Lee     Anne Lee    0.6   band
    """

    def __init__(
        self,
        scores: pd.Series,
        left: Any,
        right: Any = None,
        *,
        columns: Iterable[str | tuple[Side, Side]],
        band: Band | None = None,
        pairs: Mapping[str, Any] | None = None,
    ):
        tables = Tables(left, right)
        self._columns = check_columns(columns, tables)
        queue = make_queue(tables, scores, band, pairs)
        rows = queue["i"].to_numpy(), queue["j"].to_numpy()
        shown = {
            f"{heading} ({side})": joined(table, names, at)
            for heading, own in self._columns.items()
            for side, table, at, names in zip(
                SIDES, (tables.left, tables.right), rows, own, strict=True
            )
        }
        table = queue[[]].assign(**shown, score=queue["score"], reason=queue["reason"])
        self.table: pd.DataFrame = table.set_axis(tables.pairs(*rows))
        self._numbers = np.arange(1, len(queue) + 1)
        self._round = 0
        self._dedupe = tables.dedupe

    @property
    def pairs(self) -> pd.MultiIndex:
        """The pairs, in the order of review."""
        return pair_index(self.table)

    @property
    def _reasons(self) -> pd.Series:
        return self.table["reason"]

    def conflicts(self, decisions: Decisions) -> "ReviewSet":
        """Take the pairs that were called both a match and a non-match, for a third reviewer.

        Read that reviewer's file with the others, and each definite answer in it settles its pair.
        The pairs keep their numbers and reasons, and show the ``earlier answers`` with their notes.
        """
        rows, answers, round = disputes(decisions, self.pairs)
        part = copy.copy(self)
        part.table = self.table.iloc[rows].assign(**{EARLIER: in_words(answers, "place", rows)})
        part._numbers, part._round = self._numbers[rows], round
        return part

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: slice) -> "ReviewSet":
        if not isinstance(rows, slice):
            raise InputError("A review set takes a slice, as in review[:500]. Its rows are .table.")
        part = copy.copy(self)
        part.table, part._numbers = self.table.iloc[rows], self._numbers[rows]
        return part

    def __repr__(self) -> str:
        counts = self.table["reason"].value_counts().sort_index()
        reasons = "".join(f", {count:,} {reason!r}" for reason, count in counts.items())
        return f"<ReviewSet: {len(self):,} pairs{reasons}>"

    def write(
        self,
        path: PathLike,
        *,
        reviewer: str = "",
        show_scores: bool = True,
        show_ids: bool = True,
        progress: bool = True,
    ) -> None:
        """Write up to 100,000 pairs for a reviewer; :func:`read_decisions` reads the answers.

        Parameters
        ----------
        path
            Ends in ``.csv``, ``.xlsx`` (which needs the ``files`` extra) or ``.html``. A sheet
            that is already there and holds decisions or notes is never overwritten.
        reviewer
            Who the file is for. Reviewers can also fill in their own names.
        show_scores
            False leaves out the scores, reasons and earlier answers, which could sway a reviewer.
        show_ids
            False leaves out the record ids, for tables whose ids give the answer away.
        progress
            Whether a long write shows a progress bar.
        """
        name, suffix = file_name(path), Path(path).suffix.lower()
        if suffix not in (".csv", ".xlsx", ".html"):
            raise InputError(f"Can't tell what to write to {name}. End it in .csv, .xlsx or .html.")
        reviewer = check_reviewer(reviewer)
        if len(self) > MAX_PAIRS:
            raise InputError(
                f"A review file holds up to {MAX_PAIRS:,} pairs, and this set has {len(self):,}. "
                f"Narrow the band, or write it in parts, as in review[:{MAX_PAIRS}].write(...)."
            )
        sheet = self._sheet(reviewer, show_scores, show_ids)
        if suffix == ".html":
            i, j = (codes.astype(np.int64) for codes in self.pairs.codes)
            records = np.column_stack([i, j if self._dedupe else ~j]).tolist()
            columns = list(self._columns.values())
            asked = [question(pair, self._dedupe, self._round) for pair in self.pairs]
            write_pairs(sheet, asked, records, columns, self._dedupe, path)
            return
        FORMAT.refuse_to_overwrite(path)
        if suffix == ".csv":
            write_csv(sheet, path)
        else:
            write_excel(sheet, path, progress)

    def _sheet(self, reviewer: str, show_scores: bool, show_ids: bool) -> Sheet:
        ids = [self.pairs.get_level_values(level) for level in (0, 1)]
        reasons = self.table["reason"]
        about: dict[str, list[str]] = {}
        if show_ids:
            about |= {f"{s} id": texts(pd.Series(v)) for s, v in zip(SIDES, ids, strict=True)}
        if show_scores:
            about["score"] = ["" if np.isnan(s) else f"{s:.4f}" for s in self.table["score"]]
            about["reason"] = texts(reasons)
            if self._round:
                about[EARLIER] = texts(self.table[EARLIER])
        rows = zip(self._numbers.tolist(), *ids, reasons, strict=True)
        return Sheet(
            numbers=self._numbers.tolist(),
            tokens=[
                encode(Token(n, self._dedupe, a, b, why, self._round)) for n, a, b, why in rows
            ],
            fields={
                printable(str(c)): (
                    list(self.table[f"{c} (left)"]),
                    list(self.table[f"{c} (right)"]),
                )
                for c in self._columns
            },
            about=about,
            reviewer=reviewer,
        )
