"""Signs, which need no truth, that a label-free fit has gone wrong."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from linkagekit._columns.roles import are_people, naming_columns, strong_columns
from linkagekit._pairs.blocks import joint_codes
from linkagekit._pairs.candidates import equal_keys
from linkagekit._pairs.evidence import Odds
from linkagekit._pairs.ids import pair_keys
from linkagekit._pairs.sets import keys_in
from linkagekit._pipeline.model import Model, Settings
from linkagekit._pipeline.scoring import Comparison
from linkagekit._stages.words import clear_pairs, learn_words, probe_step, word_columns
from linkagekit._strings.ngrams import cosines
from linkagekit._support import Bools, Floats, Ints
from linkagekit.records import Tables

_FEWEST_ROWS, _MOST_ROWS = 50, 150_000
_FEWEST_PAIRS = 10
_LABELS = "teach it about 50 answers with linking.ActiveLearner"
_CLEAR_LEAD = 0.3  # in cosine, over the runner-up
_LEAST_F1 = 0.72
_LINKS_PER_RECORD = 3
_MOST_DIFFERENT = 0.5
_SAMPLE = 5000
_HALF, _MOST_TORN = 0.4, 0.1
_STOCK_WORD, _MOST_VARIANTS = 10, 0.25  # a slip makes a rare word, and not one of many names


class Outcome(NamedTuple):
    """The linked pairs of rows; and, of all that were kept, their rows, scores and verdicts."""

    i: Ints
    j: Ints
    kept: tuple[Ints, Ints]
    scores: Floats
    linked: Bools

    @classmethod
    def _of(cls, linked: Bools, odds: Odds) -> "Outcome":
        return cls(odds.i[linked], odds.j[linked], (odds.i, odds.j), expit(odds.log_odds), linked)

    @classmethod
    def of_links(cls, i: Ints, j: Ints, odds: Odds) -> "Outcome":
        return cls._of(keys_in(pair_keys(odds.i, odds.j), pair_keys(i, j)), odds)

    @classmethod
    def of_clusters(cls, label: Ints, odds: Odds) -> "Outcome":
        return cls._of(label[odds.i] == label[odds.j], odds)

    @property
    def expected_f1(self) -> float:
        """The F1 of the links, if the scores are true probabilities."""
        return float(
            2 * self.scores[self.linked].sum() / max(self.linked.sum() + self.scores.sum(), 1e-9)
        )

    def unlinked(self, i: Ints, j: Ints, within: bool) -> Bools:
        """Tell which pairs have no link at either of their records."""
        ends = [np.append(self.i, self.j)] * 2 if within else [self.i, self.j]
        return ~(np.isin(i, ends[0]) | np.isin(j, ends[1]))


def _too_many(tables: Tables, outcome: Outcome, advice: str) -> Iterator[str]:
    records = max(map(len, tables.prepared))
    if len(outcome.i) <= _LINKS_PER_RECORD * records:
        return
    if not tables.dedupe:
        yield (
            f"There are {len(outcome.i):,} links, far more than the {records:,} records of the "
            "larger table. Unless both repeat their entities many times, the fields can't tell "
            "records apart: compare more columns, or pass resolver=resolvers.OneToOne()."
        )
    elif not strong_columns(tables.fields):
        # Large clusters are believable if some field has about a value for each.
        clusters = len(np.setdiff1d(np.arange(records), np.maximum(outcome.i, outcome.j)))
        if all(len(tables.column(column).values) < clusters / 2 for column in tables.fields):
            yield (
                f"There are {len(outcome.i):,} links among {records:,} records, and no field "
                "names the entity, so the clusters may be strangers with the same codes. "
                f"{advice}"
            )


def _agree_on_little(comparison: Comparison, model: Model, outcome: Outcome) -> Iterator[str]:
    if len(outcome.i) < _FEWEST_PAIRS or not hasattr(model.classifier, "match_levels"):
        return
    rows = slice(None, None, len(outcome.i) // _SAMPLE + 1)
    features = comparison.frame(outcome.i[rows], outcome.j[rows])
    levels, weights = (
        own(features) for own in (model.classifier.match_levels, model.classifier.match_weights)
    )
    levels = levels[[name for name in levels if name in weights and weights[name].any()]]
    different, present = (levels == "different").sum(), (levels != "missing").sum()
    if different.sum() > _MOST_DIFFERENT * present.sum():
        agreed = list(levels.columns[different < present / 2])
        yield (
            f"The supposed matches differ in most fields, and agree only on {agreed}. They may be "
            f"related in some other way. Leave such columns out with ignore=, or {_LABELS}."
        )


def _variants(tables: Tables, outcome: Outcome) -> Iterator[str]:
    """Look for names that differ only by one common word in place of another, as sizes do."""
    columns = [] if are_people(tables.fields) else naming_columns(tables.fields)
    if not columns or len(outcome.i) < _FEWEST_PAIRS:
        return
    coded, rows = tables.column(columns[0]), slice(None, None, len(outcome.i) // _SAMPLE + 1)
    names = [set((value or "").split()) for value in coded.values]
    uses = Counter(word for name in names for word in name)
    ends = [*zip(coded.left[outcome.i[rows]], coded.right[outcome.j[rows]], strict=True)]
    exchanges = Counter(
        tuple(sorted(words))
        for a, b in ends
        if len(names[a]) == len(names[b])
        and len(words := names[a] ^ names[b]) == 2
        and min(uses[word] for word in words) >= _STOCK_WORD
    )
    if exchanges.total() >= max(_FEWEST_PAIRS, _MOST_VARIANTS * len(ends)):
        one, other = exchanges.most_common(1)[0][0]
        yield (
            f"{exchanges.total() / len(ends):.0%} of the linked pairs differ in {columns[0]!r} by "
            f"one common word, such as {one!r} for {other!r}. If that makes them different things, "
            f"put such words in a column of their own and pass must_agree=, or {_LABELS}."
        )


def _equal_but_apart(tables: Tables, outcome: Outcome) -> Iterator[str]:
    if not len(outcome.i):  # the fit has said so
        return
    fields = tables.fields.items()
    coded = [tables.column(c).without(tables.placeholders(c, kind)) for c, kind in fields]
    blocks = equal_keys(*joint_codes(coded), tables.dedupe)
    i = np.flatnonzero(blocks.counts)
    apart = int(outcome.unlinked(i, blocks.order[blocks.starts[i]], tables.dedupe).sum())
    if apart >= max(_FEWEST_PAIRS, len(i) / 4, len(outcome.i) / 4):
        yield (
            f"{apart:,} records have no link, although another is equal to them in every field: "
            "so many share those values that chance may explain it, or the blocker dropped the "
            "pairs. Compare more columns; or, if equal records are one entity, use "
            "classifiers.Rules."
        )


def _clear_but_apart(tables: Tables, outcome: Outcome) -> Iterator[str]:
    if not (columns := word_columns(tables.fields)):
        return
    vectors, left = learn_words(tables, columns).vectors(tables), len(tables.left)
    i, best, second = clear_pairs(vectors, left, tables.dedupe)
    clear = cosines(vectors, vectors, i, best) - cosines(vectors, vectors, i, second) > _CLEAR_LEAD
    i, j = i[clear], best[clear] - (0 if tables.dedupe else left)
    apart = np.flatnonzero(outcome.unlinked(i, j, tables.dedupe))
    # Only some of the left rows were probed, and within one table each pair is met twice.
    scaled = len(apart) * probe_step(left) / (1 + tables.dedupe)
    if len(apart) >= max(_FEWEST_PAIRS, len(i) / 2) and scaled > len(outcome.i) / 2:
        example = tables.pairs(i[apart[:1]], j[apart[:1]]).tolist()[0]
        yield (
            f"About {scaled:,.0f} pairs, such as {example}, are clearly each other's nearest in "
            f"their words but are not linked. Look at a few with explain(). "
            f"If they match, {_LABELS}."
        )


def _torn(tables: Tables, outcome: Outcome) -> Iterator[str]:
    """Look for records whose probability is split between two partners, so that neither wins."""
    if tables.dedupe:
        return
    halves = (outcome.scores > _HALF) & ~outcome.linked
    for ends, other in zip(outcome.kept, ("right", "left"), strict=True):
        torn = int((np.bincount(ends[halves]) == 2).sum())
        if torn >= max(_FEWEST_PAIRS, _MOST_TORN * len(outcome.i)):
            yield (
                f"{torn:,} records have no link because each fits two records of the {other} table "
                "equally well. If that table has duplicates, remove them first; otherwise "
                "compare more columns."
            )


def _unsure(tables: Tables, outcome: Outcome, advice: str) -> Iterator[str]:
    links, expected = int(outcome.linked.sum()), float(outcome.scores.sum())
    if not links and not are_people(tables.fields):
        # Few matches can be found only if their kinds say well enough how they agree.
        yield f"Nothing was linked, but a few matches could be missed in such fields. {advice}"
    elif max(links, expected) >= _FEWEST_PAIRS:
        f1 = outcome.expected_f1
        if f1 < _LEAST_F1:
            yield (
                f"The fields say too little: by the model's own probabilities, it expects an F1 of "
                f"only {f1:.2f}, and the truth may be far lower. {advice}"
            )


def self_check(
    comparison: Comparison, model: Model, outcome: Outcome, settings: Settings, sourced: bool
) -> list[str]:
    """Say what looks wrong, and what to do. ``sourced`` says that any sources are known."""
    tables, sizes = comparison.tables, [*map(len, comparison.tables.prepared)]
    # A small batch shows too little, and a user's rules or threshold may leave matches out.
    if min(sizes) < _FEWEST_ROWS or model.posterior is None or settings.resolver:
        return []
    source = ", pass source=" if tables.dedupe and not sourced else ""
    advice = f"Compare more columns{source}, or {_LABELS}."
    found = [*_too_many(tables, outcome, advice), *_agree_on_little(comparison, model, outcome)]
    if sum(sizes) <= _MOST_ROWS:
        for check in (_variants, _equal_but_apart, _clear_but_apart):
            found += check(tables, outcome)
    return found or [*_unsure(tables, outcome, advice)] or [*_torn(tables, outcome)]
