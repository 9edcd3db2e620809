"""Fields that say much the same thing, such as a postcode and its town, or a name and a sex.

Strangers who agree on one such field agree on the other far more often than chance. So where a
field's *parent* is equal, its u-probabilities are scaled to what such strangers show.
"""

from collections.abc import Mapping

import numpy as np

from linkagekit._columns.roles import are_people, naming_columns
from linkagekit._pairs.candidates import equal_keys
from linkagekit._stages.information import information
from linkagekit._support import Bools, Floats, Ints
from linkagekit.comparators._bound_field import BoundField, Dependence, PairCodes
from linkagekit.comparators._statistics import FieldStatistics
from linkagekit.fields import Kind, as_kind
from linkagekit.records import Coded

_ROWS, _PARTNERS = 10_000, 100_000
_FEWEST_PAIRS, _PSEUDO_PAIRS = 200, 3
# Above this, an entity's own copies would pass for dependence. The look-alikes take those cases.
_MOST_BITS = 8
_RARE_IN_MATCHES = 0.15
# In bits, on average. A middle name's few favoured values add little to that, but each weighs much.
_LEAST_GAIN, _LEAST_FOR_NAMES = 0.2, 0.02
_GROUP = 4  # so many other records with one value are seldom all one entity's


def _sharing(parent: Coded, within: bool, fewest: int = 1) -> tuple[Ints, Ints]:
    """Give some left rows each a random right row with the same value."""
    left = parent.left[: _PARTNERS if within else _ROWS]
    blocks = equal_keys(left, parent.right[:_PARTNERS], within)
    i = np.flatnonzero(blocks.counts[:_ROWS] >= fewest)
    offsets = np.random.default_rng(0).integers(blocks.counts[i])
    return i, blocks.order[blocks.starts[i] + offsets]


def _unlike(statistics: FieldStatistics, coded: Coded, i: Ints, j: Ints) -> Bools:
    """Tell which pairs are different in a field, or merely related."""
    used, codes = np.unique(np.append(coded.left[i], coded.right[j]), return_inverse=True)
    values, (a, b) = coded.values[used[used >= 0]], (codes - (used[:1] < 0).sum()).reshape(2, -1)
    unlike: Bools = (a != b) & ((a | b) >= 0)
    apart = np.array([not k or level.related for k, level in enumerate(statistics.scale.levels)])
    if len(values):
        # Most levels of names and codes just above the first are accidents too.
        apart |= np.cumsum([*statistics.scale.m.values()]) < _RARE_IN_MATCHES
        unlike[unlike] = apart[statistics.scale.bind(values)(a[unlike], b[unlike])]
    return unlike


def _shares(child: BoundField, i: Ints, j: Ints) -> tuple[Floats, Floats, int]:
    """Give the levels' shares among some pairs and among their rows, shuffled; and a count."""
    size, shuffled = len(child.scale.levels), np.random.default_rng(0).permutation(j)
    counts = [
        np.bincount(child.compare(PairCodes(i, own))[0] + 1, minlength=size + 1)[1:]
        for own in (j, shuffled)
    ]
    seen, chance = ((own + _PSEUDO_PAIRS) / (own + _PSEUDO_PAIRS).sum() for own in counts)
    return seen, chance, int(counts[0].sum())


def _measure(child: BoundField, parent: str, i: Ints, j: Ints) -> tuple[float, Dependence]:
    """Set the levels of strangers who share the parent against chance."""
    names, (seen, chance, pairs) = list(child.scale.m), _shares(child, i, j)
    gain = float(seen @ np.log2(seen / chance)) if pairs >= _FEWEST_PAIRS else 0.0
    copied = max(float((seen[-1] - chance[-1]) / (1 - chance[-1])), 0.0)
    factors = dict(zip(names, [*(seen / chance)[:-1].tolist(), 1 - copied], strict=True))
    return gain, Dependence(parent, factors, {names[-1]: copied})


def _relatives(child: BoundField, groups: Mapping[str, tuple[Ints, Ints]]) -> Dependence | None:
    """Find the field whose groups best explain a merely related child, as a brand does titles.

    The closer levels are left alone, since true matches fill them.
    """
    related = np.array([level.related for level in child.scale.levels])
    found, best = None, _LEAST_GAIN
    for parent, (i, j) in groups.items():
        seen, chance, pairs = _shares(child, i, j)
        excess = (seen - chance).clip(0) * related
        if pairs >= _FEWEST_PAIRS / 2 and (gain := seen @ np.log2(1 + excess / chance)) > best:
            added = dict(zip(child.scale.m, excess.tolist(), strict=True))
            found, best = Dependence(parent, {}, added), gain
    return found


def _may_have_relatives(kinds: Mapping[str, Kind], telling: list[str]) -> list[str]:
    """List the leading fields whose relatives no look-alike class would take.

    A class needs two fields that tell them apart: a person has those, as have two free texts.
    """
    if are_people(kinds):
        return []
    plain = [column for column in telling[:2] if not kinds[column].wordy]
    return [*dict.fromkeys([*(naming_columns(kinds) or telling[:1]), *plain])] if plain else []


def learn_dependence(
    statistics: Mapping[str, FieldStatistics], columns: Mapping[str, Coded], within: bool
) -> dict[str, Dependence]:
    """Find, for each field with few values, the other on which it depends most, if any."""
    coded = {c: columns[c].without(own.placeholders) for c, own in statistics.items()}
    bits = {c: information(own.left[:_PARTNERS], own.right[:_PARTNERS]) for c, own in coded.items()}
    kinds = {column: as_kind(own.kind) for column, own in statistics.items()}
    # A middle name goes with the given name, whichever of them is rarer.
    later = {column for column, kind in kinds.items() if kind.role == "middle_name"}
    ranked = sorted(coded, key=lambda column: (column in later, -bits[column], str(column)))
    telling = sorted(coded, key=lambda column: (-bits[column], str(column)))
    children = [c for c in ranked[1:] if c in later or bits[c] <= _MOST_BITS]
    shared = {column: _sharing(coded[column], within) for column in ranked[:-1] if children}
    found, unlike = {}, dict[tuple[str, str], Bools]()
    for child in children:
        bound = BoundField(statistics[child], columns[child])
        best = _LEAST_FOR_NAMES if child in later else _LEAST_GAIN
        for parent in ranked[: None if child in later else ranked.index(child)]:
            if parent == child or (child in later and kinds[parent].role != "given_name"):
                continue
            i, j = shared[parent] if parent in shared else _sharing(coded[parent], within)
            others = [c for c in telling if c not in (child, parent)][:2]
            apart = np.full(len(i), bool(others))
            for other in others:
                if (parent, other) not in unlike:
                    unlike[parent, other] = _unlike(statistics[other], coded[other], i, j)
                apart &= unlike[parent, other]
            if apart.sum() < max(_FEWEST_PAIRS, len(i) / 2):  # mostly matches, then
                continue
            gain, dependence = _measure(bound, parent, i[apart], j[apart])
            if gain > best:
                found[child], best = dependence, gain
    for child in _may_have_relatives(kinds, telling):
        if child not in found and any(one.related for one in statistics[child].scale.levels):
            coarser = telling[telling.index(child) + 1 :]
            groups = {c: _sharing(coded[c], within, _GROUP) for c in coarser}
            if own := _relatives(BoundField(statistics[child], columns[child]), groups):
                found[child] = own
    return found
