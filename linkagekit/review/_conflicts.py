"""What a third reviewer is asked to settle."""

import numpy as np
import pandas as pd

from linkagekit._pairs.ids import is_dedupe, pair_index
from linkagekit._pairs.sets import shared_keys
from linkagekit._support import Ints
from linkagekit.errors import InputError
from linkagekit.review._decisions import Decisions

EARLIER = "earlier answers"


def _places(rows: pd.DataFrame, pairs: pd.MultiIndex) -> Ints:
    keys, wanted, _ = shared_keys(pair_index(rows), pairs, is_dedupe(pairs))
    return pd.Index(wanted).get_indexer(pd.Index(keys))


def disputes(decisions: object, pairs: pd.MultiIndex) -> tuple[Ints, pd.DataFrame, int]:
    """Find the places in ``pairs`` that are in conflict.

    Also returns the answers on all of ``pairs``, each with its ``place``, and the round that
    overrules every one of them.
    """
    if not isinstance(decisions, Decisions):
        raise InputError(
            f"decisions must be what read_decisions() returns, not {type(decisions).__name__}."
        )
    answers = decisions.answers.assign(place=_places(decisions.answers, pairs))
    other_kind = is_dedupe(pair_index(answers)) != is_dedupe(pairs)
    if len(answers) and len(pairs) and (other_kind or (answers["place"] < 0).all()):
        raise InputError("None of these decisions is on this set. Use the set that was sent out.")
    places = np.unique(_places(decisions.conflicts, pairs))
    round = int(decisions._round.max(initial=0)) + 1
    return places[places >= 0], answers[answers["place"] >= 0], round


def in_words(answers: pd.DataFrame, by: str, wanted: Ints) -> list[str]:
    """Say who answered what, with their notes, for each wanted value of the column ``by``."""
    said: dict[int, list[str]] = {key: [] for key in wanted.tolist()}
    columns = (answers[name] for name in (by, "reviewer", "decision", "note"))
    for key, who, what, note in zip(*columns, strict=True):
        if key in said:
            said[key].append(f"{who}: {what}" + (f" ({note})" if note else ""))
    return ["; ".join(each) for each in said.values()]
