"""Blocking rules chosen from the data, under a budget of pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

from linkagekit._pairs.blocks import Trial
from linkagekit._pairs.candidates import Candidates
from linkagekit._stages.blocking import MAX_PAIRS, key_columns
from linkagekit._stages.fitting import fit_stage
from linkagekit._stages.information import information
from linkagekit._stages.words import word_columns
from linkagekit._storage import storable
from linkagekit._support import check_count
from linkagekit.blockers._base import Blocker, TableBlocker
from linkagekit.blockers._exact import AnyKey, Exact
from linkagekit.blockers._neighbours import NearestNeighbours
from linkagekit.blockers._trials import Attempt, Rule, largest_block, repeated_rules
from linkagekit.blockers._union import Union
from linkagekit.errors import InputError
from linkagekit.fields import as_kind
from linkagekit.records import Tables

_LARGE = 150_000
_BUDGET, _FEW_PAIRS = 30, 250_000
_COLUMNS = 8
_RULES = 60


@storable(
    "blockers.Automatic",
    settings="columns pairs_per_record neighbours max_pairs",
    learned="blocker_ fields_",
)
@dataclass(init=False)
class Automatic(TableBlocker):
    """Pair the records that agree on anything rare, or are each other's nearest neighbours.

    ``fit`` lists exact rules on one, two or three keys, and sets one ``max_block`` for all of
    them, as high as the budget allows. If some entities have more records than that, the rules on
    which strangers seldom agree get a second budget and a higher ``max_block``, of at most 1,000.
    ``blocker_`` shows the result.

    Parameters
    ----------
    *columns
        The columns to block on. By default, every field.
    pairs_per_record
        The budget for the exact rules, met approximately. By default 30, or 8 if there are more
        than 150,000 records; within one table, the default budget is at least 250,000 pairs. The
        second budget is the number given, or 30.
    neighbours
        The ``k`` of :class:`NearestNeighbours`, or 0 for none. By default 10, and 20 within one
        table. More than 150,000 records get none if they are people, or have only codes and
        numbers, unless most fields are free text.
    max_pairs
        More pairs than this are refused.
    """

    columns: tuple[str, ...]
    pairs_per_record: int | None
    neighbours: int | None
    max_pairs: int = field(repr=False)

    def __init__(
        self,
        *columns: str,
        pairs_per_record: int | None = None,
        neighbours: int | None = None,
        max_pairs: int = MAX_PAIRS,
    ):
        self.columns, self.pairs_per_record = columns, pairs_per_record
        self.neighbours, self.max_pairs = neighbours, max_pairs

    def _columns(self, tables: Tables) -> Iterable[str]:
        if not (self.columns or tables.fields):
            raise InputError("Automatic needs a column that both tables have.")
        return self.columns or tables.fields

    def _bits(self, tables: Tables) -> dict[str, float]:
        """Give the information of the columns worth blocking on, the best first."""
        coded = {column: self._column(tables, column) for column in self.fields_}
        bits = {column: information(own.left, own.right) for column, own in coded.items()}
        columns = sorted(bits, key=lambda column: (-bits[column], str(column)))[:_COLUMNS]
        return {c: bits[c] for rank, c in enumerate(columns) if bits[c] > 2 or rank < 3}

    def _keys(self, bits: dict[str, float]) -> list[AnyKey]:
        derived = (key for column in bits for key in as_kind(self.fields_[column]).keys(column))
        return [*bits, *(k for k in derived if not k.min_bits or bits[k.column] > k.min_bits)]

    def _trials(self, keys: list[AnyKey], small: int, attempt: Attempt) -> dict[Rule, Trial]:
        """Try each key, and add a key to a rule only while its blocks are too large."""
        trials: dict[Rule, Trial] = {}
        for size, crowded in ((1, 0), (2, 0.02), (3, 0.2)):
            rules = []
            for rule in combinations(keys, size):
                shorter = [trials.get(part) for part in combinations(rule, size - 1) if part]
                needed = all(trial and trial.crowded > crowded for trial in shorter)
                if needed and len(set(key_columns(rule))) == size:
                    rules.append(rule)
            if rules := rules[: _RULES - len(trials)]:
                trials.update(zip(rules, attempt(rules, small), strict=True))
        return trials

    def _caps(
        self, bits: dict[str, float], left: int, right: int, attempt: Attempt
    ) -> dict[Rule, int]:
        """List the rules, each with the size of its largest block."""
        records, given = left + right, self.pairs_per_record
        budget = (8 if records > _LARGE else _BUDGET) if given is None else given
        trials = self._trials(self._keys(bits), check_count(budget, "pairs_per_record"), attempt)
        sampled = next(iter(trials.values())).rows / max(left, 1)
        allowed = max(budget * records, 0 if given or right else _FEW_PAIRS)
        cap = largest_block(list(trials.values()), int(allowed * sampled))
        caps = dict.fromkeys(trials, cap)
        if repeated := repeated_rules(bits, max(left, right), cap, trials, attempt):
            more = int((given or _BUDGET) * records * sampled)
            caps |= dict.fromkeys(repeated, max(largest_block([*repeated.values()], more), cap))
        return caps

    def _learn(self, tables: Tables) -> None:
        def attempt(rules: list[Rule], small: int) -> list[Trial]:
            return tables.try_rules(rules, self.fields_, small)

        left, right = tables.sizes[0], tables.sizes[1] or 0
        caps = self._caps(self._bits(tables), left, right, attempt)
        members: list[Blocker] = [Exact(*rule, max_block=cap) for rule, cap in caps.items()]
        k, wordy = self.neighbours, word_columns(self.fields_)
        if k is None:
            texts = sum(as_kind(kind).wordy for kind in self.fields_.values())
            costly = left + right > _LARGE and not wordy and 2 * texts < len(self.fields_)
            k = 0 if costly else 20 if tables.dedupe else 10
        if check_count(k, "neighbours", 0):
            members.append(NearestNeighbours(*(wordy or self.fields_), k=k, words=bool(wordy)))
        self.blocker_ = fit_stage(Union(*members, max_pairs=self.max_pairs), tables)

    def exact_rules(self) -> list[Blocker]:
        """List the blockers that together give this one's pairs, as far as they are known yet."""
        if hasattr(self, "blocker_"):
            return [self.blocker_]
        return [NearestNeighbours(k=self.neighbours)] if self.neighbours else []

    def _candidates(self, tables: Tables) -> Candidates:
        return self.blocker_._candidates(tables)

    def _count(self, candidates: Candidates) -> int:
        return self.blocker_._count(candidates)

    def _cause(self, tables: Tables, candidates: Candidates) -> str:
        return self.blocker_._cause(tables, candidates)
