"""A random draw of records, each with the candidates that a reviewer is to decide."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from linkagekit._intervals import check_confidence
from linkagekit._storage import PathLike, load_object, save_object
from linkagekit._support import check_count, warn
from linkagekit.errors import DataWarning, FileFormatError, InputError, UndefinedMeasureWarning
from linkagekit.records import Tables
from linkagekit.review._queue import RECORD_SAMPLE
from linkagekit.review._records.checksums import check_tables
from linkagekit.review._records.design import Design, draw
from linkagekit.review._records.estimates import tabulate
from linkagekit.review._records.lists import Lists, count_reached, make_lists
from linkagekit.review._review_set import ReviewSet

_FORMAT, _VERSION = "record sample", 1


def _warn_of_open_pairs(lists: Lists, reached: int, drawn: int) -> None:
    counted = (lists.owners < reached) & ~lists.repeated
    go_on = (
        "Send the rest out with review_set(..., answered=decisions), and read the files of all "
        "rounds together."
    )
    if reached < drawn:
        warn(
            DataWarning,
            f"The review has finished only the first {reached:,} of the {drawn:,} records, so the "
            f"estimates rest on those. {go_on}",
        )
    if waiting := int((counted & ~lists.given).sum()):
        warn(
            DataWarning,
            f"{waiting:,} of the reviewed records' candidates have no answer yet, which widens the "
            f"intervals and may flatter the estimates. {go_on}",
        )
    if unsure := int((counted & lists.given & np.isnan(lists.answers)).sum()):
        warn(
            DataWarning,
            f"{unsure:,} of the answers are unsure or in conflict. The estimates leave them out, "
            "and are too high if the linker's errors are among them. Settle them, or report the "
            "intervals, which allow for that.",
        )


class RecordSample:
    """Records drawn at random, whose review estimates recall over all true pairs.

    Each record is shown with its links, hidden among the best candidates of a search of the whole
    table. The search uses no blocker and no score, so it can find matches that the linker never
    saw. A match that both miss stays unseen, and makes recall look better: see :doc:`/guarantees`.

    Parameters
    ----------
    result
        What :func:`~linkagekit.linking.link` or :func:`~linkagekit.linking.dedupe` returned. Or,
        from any linker, the linked pairs of two tables, or a Series with each record's cluster.
        If it has ``tables``, a tuple of frames, then swapped or other tables are noticed.
    left, right : DataFrame
        The whole tables, in the order in which they were linked; only ``left`` for
        de-duplication. The search reads every column, and their headers need not agree.
    size
        The number of records to draw from ``left``. If there are fewer, all are drawn.
    candidates
        The number of pairs to show for a record. One with many links gets a multiple of it.
    seed
        With the same seed and tables, a larger sample begins with a smaller one. None draws
        afresh each time.
    progress
        Whether a long search shows a progress bar.

    Examples
    --------
    >>> people = pd.DataFrame({"name": ["Ann Lee", "Anne Lee", "Bo Diaz", "Diaz, Bo"]})
    >>> sample = RecordSample(pd.Series([0, 0, 1, 2]), people)
    >>> sample.review_set(people, columns=["name"]).pairs.tolist()
    [(2, 3), (0, 1)]
    >>> answers = pd.Series({(0, 1): "match", (2, 3): "match"})
    >>> print(sample.estimate(answers).loc["recall", "estimate"])
    0.5
    """

    def __init__(
        self,
        result: Any,
        left: Any,
        right: Any = None,
        *,
        size: int = 400,
        candidates: int = 5,
        seed: int | None = 0,
        progress: bool = True,
    ):
        size, candidates = check_count(size, "size"), check_count(candidates, "candidates")
        rng = np.random.default_rng(None if seed is None else check_count(seed, "seed", 0))
        tables = Tables(left, right)
        if not (len(tables.left) and len(tables.right)):
            raise InputError("A table has no records, so there is nothing to draw or to search.")
        rows = rng.permutation(len(tables.left))[:size]
        self._design = draw(result, tables, rows, candidates, progress)

    @property
    def records(self) -> pd.Index:
        """The ids that were drawn, in the order of the draw."""
        return self._design.records

    def review_set(
        self,
        left: Any,
        right: Any = None,
        *,
        columns: Iterable[Any],
        answered: Any = None,
    ) -> ReviewSet:
        """Give the pairs to review: a record's together, in the order of the draw, with no scores.

        Parameters
        ----------
        left, right, columns
            As for :class:`ReviewSet`.
        answered : Decisions or Series
            All the answers so far. The set then holds the pairs that are still open, and further
            candidates for records that turned out to have matches beyond their links. The review
            is finished when the set is empty.
        """
        design, tables = self._design, Tables(left, right)
        if tables.dedupe == design.within:
            ids = [design.records, design.ids]
            check_tables(tables, ids, design.checksums, "sampled", "Swap them.")
        lists = make_lists(design, answered, "answered")
        pairs = lists.pairs[~lists.given]
        unscored = pd.Series([], pairs[:0], float)
        return ReviewSet(unscored, left, right, columns=columns, pairs={RECORD_SAMPLE: pairs})

    def estimate(self, labels: Any, *, confidence: float = 0.95) -> pd.DataFrame:
        """Estimate the accuracy, over all records, of the result that the sample was drawn for.

        Parameters
        ----------
        labels : Decisions or Series
            The answers of every round. If the review stopped early, the records after the last
            finished one are left out. Before it, unsure and skipped pairs are left out of
            precision and recall, and their records out of the other estimates; each end of an
            interval takes those pairs all to go its way. Either case draws a warning.
        confidence
            The level of each two-sided interval.

        Returns
        -------
        DataFrame
            The rows ``precision`` and ``recall``, of pairs, and ``cluster_accuracy``: the share of
            records that are linked to all their matches and to nothing else. For one table, also
            ``bcubed_precision`` and ``bcubed_recall``. The columns are ``estimate``, ``low``,
            ``high`` and the number of ``records`` behind the estimate.
        """
        confidence = check_confidence(confidence)
        if labels is None:
            raise InputError("labels must be a Series on pairs, or the decisions from a review.")
        lists = make_lists(self._design, labels, "labels")
        reached = count_reached(self._design, lists)
        _warn_of_open_pairs(lists, reached, len(self))
        if len(cut := lists.cut_short):
            warn(
                DataWarning,
                f"{len(cut):,} of the records, such as {cut.tolist()[0]!r}, match the last "
                "candidates that the search kept, so recall is probably lower than it looks. Draw "
                "again with the same seed and more candidates=; the answers will still count.",
            )
        table = tabulate(self._design, lists, reached, confidence)
        if len(blank := table.index[table["records"] == 0]):
            warn(
                UndefinedMeasureWarning,
                f"No answer bears on the {' or '.join(blank)}, so it is NaN. Review more records.",
            )
        return table

    def save(self, path: PathLike) -> None:
        """Write the design to a versioned file, to keep while the pairs are reviewed."""
        save_object(self._design, path, format=_FORMAT, version=_VERSION)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read what :meth:`save` wrote."""
        design = load_object(path, format=_FORMAT, version=_VERSION)
        if not isinstance(design, Design):
            raise FileFormatError(f"Can't load {path}: it holds no record sample. Save it again.")
        sample = cls.__new__(cls)
        sample._design = design
        return sample

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"<RecordSample: {len(self):,} of {self._design.population:,} records>"
