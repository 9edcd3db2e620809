"""Warnings about links and clusters that look wrong."""

from collections.abc import Iterable, Iterator

import numpy as np

from linkagekit._support import Ints, warn
from linkagekit.errors import DataWarning, DoubtfulFitWarning, LinkagekitWarning, ModelWarning
from linkagekit.fields import Amount, Kind, as_kind
from linkagekit.records import Tables
from linkagekit.resolvers import Resolver

CONFIDENT = 0.9
_MANY_COPIES, _TELLING_FIELDS = 20, 4
_LARGE_CLUSTER, _USUAL_AGREEMENT = 100, 2 / 3


def warned(category: type[LinkagekitWarning], text: str) -> str:
    warn(category, text)
    return text


def confident_score(resolver: Resolver) -> float:
    """Give the score above which a pair that a resolver drops is worth a warning."""
    return float(max(CONFIDENT, getattr(resolver, "threshold", 0)))


def warn_dropped(resolver: Resolver, lost: int) -> None:
    if lost:
        warn(
            ModelWarning,
            f"{resolver!r} dropped {lost:,} pairs that score over {CONFIDENT}. If a table has "
            "duplicates of its own, use ManyToMany(), or de-duplicate it first.",
        )


def _doubt_copies(tables: Tables, label: Ints) -> Iterator[str]:
    """Warn if many identical records, which are neighbours in content order, are left apart."""
    codes = [tables.column(column).left for column in tables.fields]
    starts = np.flatnonzero(np.append(True, np.any([c[1:] != c[:-1] for c in codes], axis=0)))
    sizes = np.diff(starts, append=len(label))
    many = (sizes >= _MANY_COPIES) & (sizes < len(label))  # fitting warns of a constant table
    for start, size in zip(starts[many], sizes[many], strict=True):
        apart = len(np.unique(label[start : start + size]))
        telling = sum(
            tables.column(column).values[own[start]]
            not in (None, *tables.placeholders(column, kind))
            for (column, kind), own in zip(tables.fields.items(), codes, strict=True)
        )
        if 2 * apart > size and telling >= _TELLING_FIELDS:
            yield (
                f"{size:,} records, such as {tables.left.index[[start]].tolist()[0]!r}, are "
                f"identical but lie in {apart:,} clusters, since so many copies make their values "
                "look common. If they are one entity, call drop_duplicates() first."
            )
            return


def _lasts(kind: Kind) -> bool:
    """One entity's records may well differ in their events, amounts and free text."""
    return kind.role != "event_date" and not (kind.wordy or isinstance(kind, Amount))


def _doubt_large_clusters(tables: Tables, label: Ints) -> Iterator[str]:
    """Warn of a large cluster whose records vary, as strangers under one stand-in name do."""
    sizes = np.bincount(label)
    for cluster in np.argsort(-sizes, kind="stable")[: (sizes >= _LARGE_CLUSTER).sum()]:
        rows, shared, varied = np.flatnonzero(label == cluster), {}, []
        for column in (c for c, kind in tables.fields.items() if _lasts(as_kind(kind))):
            coded = tables.column(column)
            codes, counts = np.unique(coded.left[rows], return_counts=True)
            codes, counts = codes[codes >= 0], counts[codes >= 0]
            if counts.max(initial=0) < _USUAL_AGREEMENT * counts.sum():
                varied.append(column)
            elif len(codes):
                shared[column] = coded.values[codes[counts.argmax()]][:40]
        if varied:
            yield (
                f"{len(rows):,} records, such as {tables.left.index[rows[:1]].tolist()[0]!r}, form "
                f"one cluster although they vary in {varied}. Most share {shared}. If those values "
                "are stand-ins, such as John Doe, blank them first."
            )
            return


def warn_of_doubts(
    findings: Iterable[str], tables: Tables, label: Ints | None, vetoes: Iterable[str]
) -> list[str]:
    """Warn of the self-check's findings, of odd clusters, and of what ``must_agree`` forbade.

    ``label`` has the cluster of each row of the tables, which are in content order.
    """
    doubts = [warned(DoubtfulFitWarning, text) for text in findings]
    if label is not None:
        found = [*_doubt_copies(tables, label), *_doubt_large_clusters(tables, label)]
        doubts += [warned(ModelWarning, text) for text in found]
    return doubts + [warned(DataWarning, text) for text in vetoes]
