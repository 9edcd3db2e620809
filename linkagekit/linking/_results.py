"""What a linker returns."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linkagekit._html import render
from linkagekit._pairs.evidence import Odds
from linkagekit._pairs.ids import pair_index, pair_keys, unordered_keys
from linkagekit._pipeline.alignment.recipes import as_it_is, describe, own_columns, with_sources
from linkagekit._pipeline.explain import explain_pair, plot_waterfall
from linkagekit._pipeline.model import Model
from linkagekit._pipeline.scoring import Comparison
from linkagekit._pipeline.survivorship import Merged, merge_records
from linkagekit._plotting import COLOURS, data_uri, new_figure, tidy
from linkagekit._stages.levels import statistics_of
from linkagekit._storage import PathLike, writing
from linkagekit.errors import InputError
from linkagekit.fields import as_kind, infer_kind
from linkagekit.linking._fields import compared_fields
from linkagekit.linking._local.ordered import OrderedTables
from linkagekit.linking._report import cell, look_alikes_in_words, side_by_side
from linkagekit.linking._review import aligned_columns
from linkagekit.linking._suspects import Scored, Suspect, suspect_clusters, suspect_links
from linkagekit.linking._weights import plot_weight_table, weight_table
from linkagekit.records import Tables
from linkagekit.review import Band, ClusterSet, ReviewSet


class Result:
    def __init__(
        self,
        job: OrderedTables,
        model: Model,
        odds: Odds,
        scores: pd.Series,
        set_aside: dict[str, str],
    ):
        self._job, self._model, self._odds = job, model, odds
        self.scores, self.candidates = scores, odds.candidates
        self.fields, self.set_aside = compared_fields(model, set_aside)
        self.alignment = describe(model.alignment, self.fields)
        self.fields = with_sources(model.alignment, self.fields)
        known = statistics_of(model.comparator).items()
        self.placeholders = {c: field.placeholders for c, field in known if field.placeholders}
        self.doubts: list[str] = []

    @property
    def tables(self) -> tuple[pd.DataFrame, ...]:
        """The two tables, or the one, as they were given. They are not copies."""
        return tuple(self._job.own)

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(self._model.comparator, self._job.tables)

    def _scored(self) -> Scored:
        """Give the rows of the pairs in ``scores``, facing as they did when they were scored."""
        tables, odds = self._job.tables, self._odds
        i, j = tables.positions(self.scores.index)
        keys = unordered_keys if tables.dedupe else pair_keys
        kept = np.isin(keys(odds.i, odds.j), keys(i, j))
        return Scored(odds.i[kept], odds.j[kept], odds.log_odds[kept])

    def _side_by_side(self, scores: pd.Series) -> pd.DataFrame:
        job, names, alignment = self._job, scores.index.names, self._model.alignment
        sides = [
            job.own[k].take(job.orders[k][rows]).add_suffix(f"_{name}").set_axis(scores.index)
            for k, rows, name in zip(
                (0, -1), job.tables.positions(scores.index), names, strict=True
            )
        ]
        joined = pd.concat([scores.rename("score"), *sides], axis=1)
        compared = (
            f"{column}_{names[side]}"
            for field in self.fields
            for side in (0, 1)
            for column in own_columns(alignment, field, side)
        )
        first = [column for column in compared if column in joined.columns]
        return joined[list(dict.fromkeys(["score", *first, *joined.columns]))]

    def explain(self, pair: tuple[Hashable, Hashable]) -> pd.DataFrame:
        """Show a pair of ids field by field: both values, their level, and its weight in bits.

        The weights sum to the log2 odds of the pair's score. A pair that was no candidate, or was
        far below ``min_score``, is shown without its rivals. A supervised classifier has no
        weights, so its features are shown as levels.
        """
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(
                f"Give a pair of ids, as in explain(result.scores.index[0]); got {pair!r}."
            )
        tables, odds = self._job.tables, self._odds
        i, j = tables.positions(pd.MultiIndex.from_tuples([tuple(pair)]))
        found = (odds.i == i) & (odds.j == j) | tables.dedupe & (odds.i == j) & (odds.j == i)
        final = float(odds.log_odds[found][0]) if found.any() else None
        must_agree = self._job.must_agree
        return explain_pair(self._model, self._comparison, i, j, odds.prior, final, must_agree)

    def plot_explanation(self, pair: tuple[Hashable, Hashable]) -> Any:
        """Draw :meth:`explain` as a waterfall; return the matplotlib figure."""
        table = self.explain(pair)
        if not np.isfinite(table["weight"]).any():
            raise InputError(f"{self._model.classifier!r} gives no weights to plot. Use explain().")
        return plot_waterfall(table)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """What each level of each field is worth, a row for each.

        ``field``, ``level``
            A column of the classifier's match weights, and its level. One that has no levels, such
            as ``(look-alikes)``, has a row for the pairs that it counts ``for`` and ``against``.
        ``m``
            The share of matches at the level, among those with both values present.
        ``u``
            The same for non-matches. Where it depends on the values, it is the geometric mean over
            the pairs that ``bits`` is averaged over.
        ``bits``
            The mean weight that the classifier gave the scored pairs at the level. If there are
            none, it is the mean over a fixed sample of random pairs; NaN if that has none either.
            It is ``log2(m / u)`` unless the classifier rescales the field.
        ``pairs``
            The number of pairs in ``scores`` at the level.

        A classifier that gives only probabilities has no weights, and this raises an error.
        """
        if self._model.posterior is None:
            raise InputError(
                f"{self._model.classifier!r} gives only probabilities, so there are no weights. "
                "Use explain() to see a pair's features, or link with LookAlike()."
            )
        i, j, _ = self._scored()
        return weight_table(self._model, self._comparison, i, j)

    def plot_weights(self) -> Any:
        """Draw the bits of :attr:`weights` as bars; return the matplotlib figure."""
        return plot_weight_table(self.weights)

    def review(
        self,
        *,
        band: Band | None = None,
        pairs: Mapping[str, Any] | None = None,
        columns: Iterable[Any] | None = None,
    ) -> ReviewSet:
        """Make a :class:`~linkagekit.review.ReviewSet`, which describes the arguments.

        By default it holds the pairs that score from 0.1 to 0.9, and shows the columns that were
        compared, as they were given, with those that were aligned side by side.
        """
        if band is None and pairs is None:
            band = Band(0.1, 0.9)
        shown = self._reviewed_columns() if columns is None else columns
        return ReviewSet(self.scores, *self._job.own, columns=shown, band=band, pairs=pairs)

    def _reviewed_columns(self) -> list[tuple[list[str], list[str]]]:
        fields = [*self.alignment.index, *self._job.must_agree]
        return aligned_columns(self._model.alignment, fields, self._job.own)

    def report(self, path: PathLike) -> None:
        """Write one self-contained HTML file on what was done, and what may be wrong.

        It shows the columns, the weights, the scores, the look-alike classes, the doubts, and the
        20 least sure links or clusters. It holds values from those records.
        """
        with writing(path) as temporary:
            temporary.write_bytes(self._page().encode(errors="replace"))

    def _page(self) -> str:
        tables, facts = self._job.tables, self._facts()
        weights = None if self._model.posterior is None else self.weights
        columns = [*dict.fromkeys([*self.fields, *self._job.must_agree])]
        listed_apart = "fields", "set aside", "taken as missing"
        return render(
            "linking",
            "report.html",
            title=type(self).__name__,
            dedupe=tables.dedupe,
            facts={name: text for name, text in facts.items() if name not in listed_apart},
            doubts=self.doubts,
            alignment=self.alignment.drop(
                columns=["left", "right", "how"] if tables.dedupe else []
            ),
            set_aside=self.set_aside,
            placeholders=self.placeholders,
            weights=weights,
            chart="" if weights is None else data_uri(plot_weight_table(weights, shown=False)),
            histogram=data_uri(self._histogram(shown=False)),
            look_alikes=look_alikes_in_words(self._model.classifier, tables),
            columns=columns,
            suspects=[side_by_side(one, tables, columns) for one in self._suspects()],
            cell=cell,
        )

    def _suspects(self) -> list[Suspect]:
        raise NotImplementedError

    def _histogram(self, shown: bool) -> Any:
        figure = new_figure(6, 2.8, shown=shown)
        axes = figure.subplots()
        bins = np.linspace(0, 1, 41)
        axes.hist(self.scores.to_numpy(), bins, log=len(self.scores) > 0, color=COLOURS[0])
        axes.set(xlabel="Probability of a match", ylabel="Pairs")
        tidy(axes)
        return figure

    def plot(self) -> Any:
        """Draw a histogram of the scores; return the matplotlib figure."""
        return self._histogram(shown=True)

    def _outcome(self) -> dict[str, str]:
        raise NotImplementedError

    def _facts(self) -> dict[str, str]:
        facts = {
            "records": " and ".join(
                f"{size:,}" for size in self._job.tables.sizes if size is not None
            ),
            "fields": ", ".join(f"{c} ({as_kind(kind).name})" for c, kind in self.fields.items()),
            "set aside": ", ".join(f"{column} ({why})" for column, why in self.set_aside.items()),
            "taken as missing": ", ".join(f"{c} {v}" for c, v in self.placeholders.items()),
            "must agree": ", ".join(map(str, self._job.must_agree)),
            "candidates": f"{self.candidates:,}",
        }
        return {name: text for name, text in (facts | self._outcome()).items() if text}

    def __repr__(self) -> str:
        facts = (f"  {name}: {text}" for name, text in self._facts().items())
        return "\n".join([type(self).__name__, *facts])

    def _repr_html_(self) -> str:
        image = data_uri(self._histogram(shown=False))
        return render(
            "linking", "result.html", title=type(self).__name__, facts=self._facts(), image=image
        )


class Linkage(Result):
    """The links between two tables.

    Attributes
    ----------
    links : Series
        The probability of each linked pair.
    scores : Series
        The probability of every candidate that reaches ``min_score``, and of every decided pair.
    candidates : int
        The number of pairs that the blocker proposed.
    fields, set_aside, placeholders : dict
        The kind of each column that was compared; why each other column was not; and the values
        that were taken as missing.
    alignment : DataFrame
        For each field, its columns in the ``left`` and the ``right`` table, its ``kind``, and
        ``how`` they were aligned.
    doubts : list
        The text of each warning that the result's own checks raised.
    """

    links: pd.Series

    def joined(self) -> pd.DataFrame:
        """Put the two rows of each link side by side, with the suffixes _left and _right."""
        return self._side_by_side(self.links)

    def _suspects(self) -> list[Suspect]:
        scored, links = self._scored(), self._job.tables.positions(self.links.index)
        linked = np.isin(pair_keys(scored.i, scored.j), pair_keys(*links))
        return suspect_links(self._model, self._comparison, scored, linked)

    def _outcome(self) -> dict[str, str]:
        several = [int((self.links.groupby(level=k).size() > 1).sum()) for k in (0, 1)]
        note = f"{several[0]:,} left and {several[1]:,} right records" if any(several) else ""
        return {"links": f"{len(self.links):,}", "with several links": note}


class Deduplication(Result):
    """The clusters of one table.

    Attributes
    ----------
    clusters : Series
        A number for each record id. Records with the same number are one entity.
    scores, candidates, fields, set_aside, placeholders, alignment, doubts
        As for :class:`Linkage`.
    """

    clusters: pd.Series

    def joined(self) -> pd.DataFrame:
        """Put the rows of each scored pair in a cluster side by side, as _first and _second."""
        first, second = (self.clusters.to_numpy()[codes] for codes in pair_index(self.scores).codes)
        return self._side_by_side(self.scores[first == second])

    def merged(self, rules: Any = "commonest", *, date: str | None = None) -> Merged:
        """Give one record for each cluster, and the id that each value came from.

        The arguments are those of
        :meth:`EntityIndex.merged <linkagekit.entities.EntityIndex.merged>`.
        Without ``date``, later rows are the latest. A list of sources needs ``source=``.
        """
        records, model = self._job.own[0], self._model
        source = next((column for column, why in self.set_aside.items() if why == "source"), None)
        fields = {}
        for field, kind in model.fields.items():
            for column in own_columns(model.alignment, field, 0):
                plain = model.alignment is None or model.alignment.recipes[field][0] == as_it_is(
                    column
                )
                fields[column] = kind if plain else infer_kind(records[column])
        return merge_records(
            Tables(records, None, fields),
            model,
            self.clusters,
            sources=None if source is None else records[source].astype("category"),
            arrival=np.arange(len(records)),
            rules=rules,
            date=date,
        )

    def review_clusters(self, *, columns: Iterable[Any] | None = None) -> ClusterSet:
        """Make a :class:`~linkagekit.review.ClusterSet`, with the least sure clusters first.

        By default it shows the columns that were compared.
        """
        shown = [own for own, _ in self._reviewed_columns()] if columns is None else columns
        return ClusterSet(self.clusters, self._job.own[0], columns=shown, scores=self.scores)

    def _suspects(self) -> list[Suspect]:
        label = self.clusters.to_numpy()[self._job.orders[0]]
        return suspect_clusters(self._model, self._comparison, self._scored(), label)

    def _outcome(self) -> dict[str, str]:
        sizes = self.clusters.value_counts()
        return {"clusters": f"{len(sizes):,}, of which {(sizes > 1).sum():,} have several records"}
