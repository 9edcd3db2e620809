"""Set operations on pairs, through integer codes."""

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import LINK_NAMES, check_pairs, is_dedupe, pair_keys
from linkagekit._support import Bools, Ints, warn
from linkagekit.errors import DataWarning, InputError


def as_pairs(pairs: object, name: str) -> pd.MultiIndex:
    """Accept pairs, or a Series on pairs in which False or 0 marks those to leave out."""
    if hasattr(pairs, "set_aside"):
        raise InputError(f"{name} is a linker's whole result. Pass its .links or .scores.")
    if isinstance(pairs, pd.Series) and pairs.index.nlevels == 1:
        raise InputError(
            f"{name} must be on pairs of ids. Make them from a column of clusters with "
            "true_pairs(), or score clusters with evaluate_clusters()."
        )
    if not isinstance(pairs, pd.Series):
        return check_pairs(pairs, name)
    index = check_pairs(pairs.index, f"the index of {name}")
    if len(pairs) and (not pd.api.types.is_numeric_dtype(pairs.infer_objects()) or pairs.hasnans):
        raise InputError(
            f"{name} must hold booleans or probabilities, with none missing. "
            "For a band's decisions, pass decisions == 'match'."
        )
    chosen: pd.MultiIndex = index[pairs.to_numpy(dtype=float) != 0]
    return chosen


def infer_dedupe(pairs: pd.MultiIndex, truth: pd.MultiIndex, dedupe: bool | None) -> bool:
    """Tell whether pairs are unordered: by the flag, or else by the levels' names."""
    if dedupe is not None:
        return dedupe
    within = is_dedupe(truth) or is_dedupe(pairs)
    if within and LINK_NAMES in (tuple(pairs.names), tuple(truth.names)):
        raise InputError(
            "One set of pairs links two tables (left, right) and the other lies within one "
            "(first, second). Check the arguments of true_pairs(), or say which with dedupe=."
        )
    return within


def check_comparable(pairs: pd.MultiIndex, truth: pd.MultiIndex, dedupe: bool) -> None:
    """Catch the slips that would silently score nothing: ids of another type, or swapped sides."""
    if not len(pairs) or not len(truth):
        return
    for ours, theirs in zip(pairs.levels, truth.levels, strict=True):
        if {ours.inferred_type, theirs.inferred_type} == {"string", "integer"}:
            raise InputError(
                "The ids are text in one set of pairs and numbers in the other, so none can match. "
                "Read both with the same type of id."
            )
    sample, (left, right) = pairs.levels[0][:1000], truth.levels
    # Numbered tables share their ids, so only text can show a swap.
    if not dedupe and sample.inferred_type == "string" and (left.get_indexer(sample) < 0).all():
        swapped = (right.get_indexer(sample) >= 0).any()
        if swapped and (left.get_indexer(pairs.levels[1][:1000]) >= 0).any():
            warn(
                DataWarning,
                "The pairs seem to have their sides the other way round. Call swaplevel().",
            )


def _recode(sides: list[tuple[pd.MultiIndex, int]]) -> tuple[list[Ints], pd.Index]:
    """Code several levels against one index of all their ids."""
    ids = sides[0][0].levels[sides[0][1]]
    coded: list[Ints] = []
    for pairs, level in sides:
        known = pairs.levels[level]
        codes: Ints = pairs.codes[level]
        if not known.is_(ids):
            places = ids.get_indexer(known)
            if (new := places < 0).any():
                places[new] = len(ids) + np.arange(new.sum())
                ids = ids.astype(object).append(known[new].astype(object))
            codes = places[codes]
        coded.append(codes)
    return coded, ids


def shared_keys(
    pairs: pd.MultiIndex, others: pd.MultiIndex, dedupe: bool
) -> tuple[Ints, Ints, pd.Index]:
    """Give each pair of both sets an integer, equal for equal pairs.

    Also returns the ids that an unpacked key's first half points to (both halves, with ``dedupe``).
    """
    if dedupe:
        (a, b, c, d), ids = _recode([(pairs, 0), (pairs, 1), (others, 0), (others, 1)])
        a, b, c, d = np.minimum(a, b), np.maximum(a, b), np.minimum(c, d), np.maximum(c, d)
    else:
        (a, c), ids = _recode([(pairs, 0), (others, 0)])
        (b, d), _ = _recode([(pairs, 1), (others, 1)])
    return pair_keys(a, b), pair_keys(c, d), ids


def keys_in(keys: Ints, others: Ints) -> Bools:
    """Like ``np.isin``, but far quicker, as pairs mostly come in order."""
    if not len(others):
        return np.zeros(len(keys), bool)
    others = np.sort(others)
    found: Bools = others.take(np.searchsorted(others, keys), mode="clip") == keys
    return found


def pairs_in(pairs: pd.MultiIndex, others: pd.MultiIndex, dedupe: bool) -> Bools:
    """Tell which of ``pairs`` are among ``others``; with ``dedupe``, in either order."""
    keys, other_keys, _ = shared_keys(check_pairs(pairs), check_pairs(others), dedupe)
    return keys_in(keys, other_keys)
