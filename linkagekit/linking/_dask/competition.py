"""Max-one belief propagation, as in `_pairs.competition`, for pairs that span partitions."""

from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from linkagekit._pairs.competition import extra_partners, message, to_log_odds, to_odds
from linkagekit._pairs.overlap import Counts, Estimate, Overlap, Rounds, Terms
from linkagekit._support import Floats
from linkagekit.linking._dask.messages import (
    addressed,
    delivered,
    ends_of,
    heard,
    in_key_order,
    no_messages,
)
from linkagekit.linking._dask.shuffling import shuffle
from linkagekit.linking._dask.tasks import Cluster, Frame, each, empty

PAIRS = 1_000_000  # in one partition
SCORED = empty({"i": "uint64", "j": "uint64", "log_odds": float})
_TOTALS = empty({"matches": float, "extra": float})
_HEARD = empty({"ratio": float})
Messages: TypeAlias = pd.DataFrame | None


def _at_once(pairs: pd.DataFrame, overlap: Overlap, compete: bool) -> pd.DataFrame:
    pairs = in_key_order(pairs)
    i, j = pd.factorize(np.append(pairs["i"], pairs["j"]))[0].reshape(2, -1)
    log_odds, prior = Estimate(overlap, i, j, compete).settle(pairs["log_odds"].to_numpy())
    settled = pairs.assign(log_odds=log_odds)
    settled.attrs["prior"] = prior
    return settled


def _heard(ends: pd.DataFrame, inbox: Messages) -> pd.DataFrame:
    """Multiply each pair's likelihood ratio by the message from its other record."""
    ratios = to_odds(ends["log_odds"].to_numpy()) * heard(ends, inbox, np.ones(len(ends)))
    return pd.DataFrame({"ratio": ratios}, copy=False)


def _answer(ends: pd.DataFrame, told: pd.DataFrame, prior: float, tolerance: float) -> pd.DataFrame:
    """A record with one pair has nothing to say, and most have one."""
    rivalled = np.flatnonzero(ends["rivalled"])
    records, ratios = ends["record"].to_numpy()[rivalled], told["ratio"].to_numpy()[rivalled]
    return addressed(ends, rivalled, message(records, ratios * prior, tolerance))


def _odds(ends: pd.DataFrame, told: pd.DataFrame, sent: Messages, prior: float) -> Floats:
    odds: Floats = told["ratio"].to_numpy() * prior
    if sent is not None:
        odds[np.flatnonzero(ends["rivalled"])] *= sent["value"].to_numpy()
    return odds


def _totals(ends: pd.DataFrame, told: pd.DataFrame, sent: Messages, prior: float) -> pd.DataFrame:
    odds = _odds(ends, told, sent, prior)
    matches = odds / (1 + odds)
    extra = extra_partners(ends["record"].to_numpy(), matches)
    return pd.DataFrame({"matches": [matches.sum()], "extra": extra})


def _final(
    ends: pd.DataFrame, told: pd.DataFrame, sent: Messages, prior: float, within: bool
) -> pd.DataFrame:
    pairs = ends[["i", "j"]].assign(log_odds=to_log_odds(_odds(ends, told, sent, prior)))
    return pairs[pairs["i"] < pairs["j"]] if within else pairs


class _Exchange:
    """The messages of the left and the right records, or of those of the only table."""

    def __init__(self, cluster: Cluster, ends: list[Frame], compete: bool):
        self._cluster, self._ends, self._compete, self._round = cluster, ends, compete, 0
        self._told = each(_heard, _HEARD, ends[0], None)
        self.latest: tuple[Frame, ...] = ()

    def play(self, terms: Terms) -> Counts:
        (prior, tolerances), ends, sides = terms, self._ends, len(self._ends)
        speaking, sent = min(tolerances) < 1, [None] * sides
        told = [self._told, None] if speaking else [each(_heard, _HEARD, own, None) for own in ends]
        for side in range(sides if speaking else 0):
            answer, other = (
                partial(_answer, prior=prior, tolerance=tolerances[side]),
                sides - 1 - side,
            )
            sent[side] = each(answer, no_messages(float), ends[side], told[side])
            told[other] = each(_heard, _HEARD, ends[other], delivered(sent[side]))
        totals = [each(_totals, _TOTALS, ends[k], told[k], sent[k], prior) for k in range(sides)]
        self._round += 1
        held = self._cluster.hold_all(
            [*totals, told[0], *sent[:speaking]], f"Competing, round {self._round}"
        )
        self.latest = (ends[0], *held[sides:], None)[:3]
        if speaking:
            self._told = held[sides]
        sums = [self._cluster.fetch(frame).sum() for frame in held[:sides]]
        left, right = (*(float(own["extra"]) * self._compete for own in sums), 0.0)[:2]
        return float(sums[0]["matches"]) * sides / 2, (left, right)


def settle(cluster: Cluster, scored: Frame, overlap: Overlap, compete: bool) -> tuple[Frame, float]:
    """Turn held log ratios into log odds; also return the prior."""
    within, count = overlap.right is None, cluster.count(scored)
    if count <= PAIRS * cluster.room:
        at_once = partial(_at_once, overlap=overlap, compete=compete)
        settled = cluster.hold(each(at_once, SCORED, shuffle(scored, "i", 1)), "Competing")
        return settled, cluster.collect(settled, lambda part: part.attrs["prior"])[0]
    ends = ends_of(cluster, scored, cluster.partitions(count * (1 + within), PAIRS), within)
    exchange = _Exchange(cluster, ends, compete)
    prior = Rounds(overlap, compete).repeat(exchange.play)
    return cluster.hold(each(_final, SCORED, *exchange.latest, prior, within), "Competing"), prior
