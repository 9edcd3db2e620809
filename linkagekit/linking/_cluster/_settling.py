"""`Estimate.settle` on a cluster: each round passes the pairs by their left and right records."""

import numpy as np
import pandas as pd

from linkagekit._competition import message, to_odds
from linkagekit._support import Floats
from linkagekit.classifiers import _overlap
from linkagekit.classifiers._overlap import Estimate, Overlap, extra_partners
from linkagekit.linking._cluster._tasks import Cluster, Frame, each, empty, partitions_for, shuffle
from linkagekit.linking._job import _MIX

PAIRS = 400_000  # in one partition
SCORED = empty({"i": "uint64", "j": "uint64", "log_odds": float})
_STATE = SCORED[["i", "j"]].assign(ratio=0.0, from_left=0.0, from_right=0.0, extra_right=0.0)
Terms = tuple[float, tuple[float, float]]


def _ordered(pairs: pd.DataFrame) -> pd.DataFrame:
    """Undo the order in which a shuffle's pieces arrived, as it would change how sums round."""
    return pairs.take(np.argsort(pairs["i"].to_numpy() * _MIX + pairs["j"].to_numpy()))


def _start(pairs: pd.DataFrame) -> pd.DataFrame:
    ratio = to_odds(pairs["log_odds"].to_numpy())
    state = pairs[["i", "j"]].assign(ratio=ratio, from_left=1.0, from_right=1.0, extra_right=0.0)
    return _ordered(state)


def _odds(state: pd.DataFrame, terms: Terms) -> Floats:
    odds: Floats = state["ratio"].to_numpy() * terms[0]
    if min(terms[1]) < 1:
        odds = odds * state["from_left"].to_numpy() * state["from_right"].to_numpy()
    return odds


def _answer(state: pd.DataFrame, side: int, terms: Terms) -> pd.DataFrame:
    """Let one side's records answer their pairs, which must all be in this partition."""
    own, other = ("from_right", "from_left") if side else ("from_left", "from_right")
    state = _ordered(state) if side else state
    records, (prior, tolerances) = pd.factorize(state["ij"[side]])[0], terms
    if min(tolerances) < 1:
        claims = state["ratio"].to_numpy() * prior * state[other].to_numpy()
        state = state.assign(**{own: message(records, claims, tolerances[side])})
    if side and len(state):
        # The partition's total rides on its first pair, and so saves a pass over the pairs.
        odds, extra = _odds(state, terms), np.zeros(len(state))
        extra[0] = extra_partners(records, odds / (1 + odds))
        state = state.assign(extra_right=extra)
    return state


def _totals(state: pd.DataFrame, terms: Terms) -> tuple[float, float, float]:
    odds = _odds(state, terms)
    matches = odds / (1 + odds)
    extra_left = extra_partners(pd.factorize(state["i"])[0], matches)
    return float(matches.sum()), extra_left, float(state["extra_right"].sum())


def _finish(state: pd.DataFrame, terms: Terms) -> pd.DataFrame:
    return state[["i", "j"]].assign(log_odds=np.log(np.maximum(_odds(state, terms), 1e-300)))


def settle(cluster: Cluster, scored: Frame, overlap: Overlap, compete: bool) -> tuple[Frame, float]:
    """Turn held log ratios into log odds; also return the prior."""
    partitions = partitions_for(sum(cluster.collect(scored, len)), PAIRS)

    def by(column: str, frame: Frame) -> Frame:
        return frame if partitions == frame.npartitions == 1 else shuffle(frame, column, partitions)

    state, none = each(_start, _STATE, by("i", scored)), np.zeros(0, np.int64)
    for step in range(_overlap.SETTLING_ROUNDS):
        terms = Estimate(overlap, none, none, compete).terms
        if compete:
            state = each(_answer, _STATE, by("j", each(_answer, _STATE, state, 0, terms)), 1, terms)
            state = each(_ordered, _STATE, by("i", state))
        if compete or not step:
            state = cluster.hold(state, f"Competing, round {step + 1}")
        totals = cluster.collect(state, lambda part, terms=terms: _totals(part, terms))
        matches, left, right = np.sum(totals, axis=0).tolist()
        overlap = overlap.updated(matches, (left, right) if compete else (0.0, 0.0))
    return each(_finish, SCORED, state, terms), terms[0]
