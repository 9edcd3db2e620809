"""The clusters that people are asked to confirm or split."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._columns.frames import check_ids
from linkagekit._files.limits import file_name
from linkagekit._pairs.clustering import components
from linkagekit._pairs.ids import expand_ranges, make_pairs
from linkagekit._storage import PathLike
from linkagekit._support import Floats, Ints
from linkagekit.errors import InputError
from linkagekit.records import Tables
from linkagekit.review._conflicts import EARLIER, disputes, in_words
from linkagekit.review._decisions import Decisions
from linkagekit.review._page.writing import Page, write_page
from linkagekit.review._queue import check_scores, positions
from linkagekit.review._sheets.tokens import Token, encode, question
from linkagekit.review._sheets.writing import printable
from linkagekit.review._shown import MAX_PAIRS, check_columns, check_reviewer, joined, texts

_REASON = "cluster"


def _pair_counts(sizes: Ints) -> Ints:
    return sizes * (sizes - 1) // 2


def _labels(clusters: object, ids: pd.Index) -> tuple[Ints, pd.Index]:
    """Code each row's cluster, with -1 for a record that is in none."""
    if not isinstance(clusters, pd.Series):
        raise InputError(
            "clusters must be a Series of cluster ids on record ids, not "
            f"{type(clusters).__name__}. From the result of dedupe(), take .clusters."
        )
    check_ids(clusters.index, "Series of clusters")
    if ((rows := ids.get_indexer(clusters.index)) < 0).any():
        raise InputError(
            f"clusters names the id {clusters.index[rows < 0].tolist()[0]!r}, which is not in the "
            "table. Check that the ids have the same type."
        )
    label = np.full(len(ids), -1)
    label[rows], names = clusters.factorize()
    return label, pd.Index(names)


def _mean_scores(scores: object, tables: Tables, label: Ints, sizes: Ints) -> Floats:
    pairs, values = check_scores(scores)
    i, j, keys = positions(tables, pairs, "scores")
    inside = (label[i] == label[j]) & (label[i] >= 0) & (i != j) & ~pd.Index(keys).duplicated()
    totals = np.bincount(label[i[inside]], np.nan_to_num(values[inside]), len(sizes))
    return totals / np.maximum(_pair_counts(sizes), 1)


class ClusterSet:
    """Whole clusters for people to confirm or split, on a page.

    An answer comes back from :func:`read_decisions` as a decision on every pair in the cluster: a
    match within a group, and a non-match between groups. A slice, such as ``review[:100]``, takes
    whole clusters.

    Parameters
    ----------
    clusters : Series
        A cluster id for each record id, or for some. Clusters of one record are left out.
    records : DataFrame
        The table.
    columns
        The columns that reviewers see. No other is written. A list of some is shown as one value.
    scores : Series
        Probabilities on pairs. With them, the clusters with the lowest mean come first, counting an
        unscored pair as 0; without, the largest do.

    Attributes
    ----------
    table : DataFrame
        On record ids, in the order of review, the shown columns.
    clusters : Series
        The cluster id of each of those records.

    Examples
    --------
    >>> people = pd.DataFrame({"name": ["Ann Lee", "Bo Li", "Anne Lee", "Al Lee"]})
    >>> ClusterSet(pd.Series([7, 8, 7, 7]), people, columns=["name"])
    <ClusterSet: 1 clusters, 3 records>
    """

    def __init__(
        self,
        clusters: pd.Series,
        records: Any,
        *,
        columns: Iterable[str | list[str]],
        scores: pd.Series | None = None,
    ):
        tables = Tables(records)
        shown, ids = check_columns(columns, tables), tables.left.index
        label, names = _labels(clusters, ids)
        sizes = np.bincount(label[label >= 0], minlength=len(names))
        if _pair_counts(sizes).max(initial=0) > MAX_PAIRS:
            raise InputError(
                f"Cluster {names.tolist()[sizes.argmax()]!r} has {sizes.max():,} records, which "
                f"make more than the {MAX_PAIRS:,} pairs that a page holds. Leave it out of "
                "clusters, or review its pairs with a ReviewSet."
            )
        about = pd.DataFrame({"size": sizes})
        if scores is not None:
            about["score"] = _mean_scores(scores, tables, label, sizes)
        order = np.lexsort((-sizes, about.get("score", -sizes)))
        order = order[sizes[order] > 1]
        starts = (label < 0).sum() + np.cumsum(sizes) - sizes
        rows = np.argsort(label, kind="stable")[expand_ranges(starts[order], sizes[order])[1]]
        values = {name: joined(tables.left, own, rows) for name, (own, _) in shown.items()}
        self.table = pd.DataFrame(values, index=ids[rows])
        self.clusters = pd.Series(names.take(label[rows]), index=ids[rows], name="cluster")
        self._about = about.iloc[order].set_axis(pd.RangeIndex(1, len(order) + 1))
        self._round = 0

    @property
    def _sizes(self) -> Ints:
        return self._about["size"].to_numpy()

    @property
    def _owners(self) -> Ints:
        """The place of each pair's cluster."""
        return np.repeat(np.arange(len(self)), _pair_counts(self._sizes))

    @property
    def pairs(self) -> pd.MultiIndex:
        """Every pair within a cluster, in the order of review."""
        rows, ends = np.arange(len(self.table)), np.repeat(np.cumsum(self._sizes), self._sizes)
        return make_pairs(self.table.index, None, *expand_ranges(rows + 1, ends - rows - 1))

    @property
    def _reasons(self) -> pd.Series:
        return pd.Series(_REASON, self.pairs, dtype=object)

    def _take(self, places: Ints) -> "ClusterSet":
        starts = np.cumsum(self._sizes) - self._sizes
        rows = expand_ranges(starts[places], self._sizes[places])[1]
        part = copy.copy(self)
        part.table, part.clusters = self.table.iloc[rows], self.clusters.iloc[rows]
        part._about = self._about.iloc[places]
        return part

    def __len__(self) -> int:
        return len(self._about)

    def __getitem__(self, places: slice) -> "ClusterSet":
        if not isinstance(places, slice):
            raise InputError("A cluster set takes a slice, as in review[:100].")
        return self._take(np.arange(len(self))[places])

    def __repr__(self) -> str:
        return f"<ClusterSet: {len(self):,} clusters, {len(self.table):,} records>"

    def conflicts(self, decisions: Decisions) -> "ClusterSet":
        """Take the clusters that reviewers split differently, as :meth:`ReviewSet.conflicts` does.

        Each goes out whole, so that the answer which settles it is consistent.
        """
        disputed, answers, round = disputes(decisions, self.pairs)
        places = np.unique(self._owners[disputed])
        owners = self._owners[answers["place"]]
        starts = np.cumsum(self._sizes) - self._sizes
        i, j = (codes[answers["place"]] - starts[owners] for codes in self.pairs.codes)
        answers = answers.assign(cluster=owners, i=i, j=j)[np.isin(owners, places)]
        by_reviewer = pd.DataFrame(
            [
                (own["cluster"].iloc[0], own["reviewer"].iloc[0], _summary(own), own["note"].max())
                for _, own in answers.groupby(["cluster", "reviewer"])
            ],
            columns=["cluster", "reviewer", "decision", "note"],
        )
        part = self._take(places)
        part._about = part._about.assign(**{EARLIER: in_words(by_reviewer, "cluster", places)})
        part._round = round
        return part

    def write(
        self, path: PathLike, *, reviewer: str = "", show_scores: bool = True, show_ids: bool = True
    ) -> None:
        """Write an ``.html`` page, whose clusters may hold up to 100,000 pairs in all.

        The options are those of :meth:`ReviewSet.write`.
        """
        name, reviewer = file_name(path), check_reviewer(reviewer)
        if Path(path).suffix.lower() != ".html":
            raise InputError(
                f"Clusters go out as a page, so end {name} in .html. For a sheet of their pairs, "
                "use ReviewSet(..., pairs={'cluster': review.pairs})."
            )
        if (counts := _pair_counts(self._sizes)).sum() > MAX_PAIRS:
            fit = (np.cumsum(counts) <= MAX_PAIRS).sum()
            raise InputError(
                f"A page holds up to {MAX_PAIRS:,} pairs, and these clusters have "
                f"{counts.sum():,}. Write them in parts, as in review[:{fit}].write(...)."
            )
        about = {}
        if show_scores and "score" in self._about:
            about["score"] = [f"{score:.4f}" for score in self._about["score"]]
        if show_scores and self._round:
            about[EARLIER] = texts(self._about[EARLIER])
        numbers, ends = self._about.index, np.cumsum(self._sizes).tolist()
        pairs = zip(numbers[self._owners], self.pairs, strict=True)
        page = Page(
            kind="cluster",
            numbers=numbers.tolist(),
            items=[list(range(*span)) for span in zip([0, *ends], ends, strict=False)],
            tokens=[encode(Token(n, True, a, b, _REASON, self._round)) for n, (a, b) in pairs],
            fields=[[printable(name), ""] for name in self.table.columns],
            records=self.table.to_numpy().tolist(),
            ids=texts(self.table.index.to_series()) if show_ids else [],
            about=about,
            reviewer=reviewer,
        )
        ids = self.table.index.tolist()
        asked = [question([ids[k] for k in item], True, self._round) for item in page.items]
        write_page(page, asked, path)


def _summary(answers: pd.DataFrame) -> str:
    """Say how one reviewer grouped a cluster, naming its records by their places in it."""
    i, j, decision = (answers[name].to_numpy() for name in ("i", "j", "decision"))
    match, sure = decision == "match", decision != "unsure"
    if not sure.any():
        return "unsure"
    placed = np.union1d(i[sure], j[sure])
    group = components(i[match], j[match], j.max() + 1)[placed]

    def named(records: Ints) -> str:
        return " ".join(f"#{record + 1}" for record in records)

    groups = " | ".join(named(placed[group == each]) for each in pd.unique(group))
    unsure = named(np.setdiff1d(np.union1d(i, j), placed))
    if match.all():
        return "all the same"
    return f"split into {groups}" + (f", unsure of {unsure}" if unsure else "")
