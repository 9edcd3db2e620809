"""Any mix of adding, updating, removing and deciding, against a plain model of who is who."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import linkagekit as lk
from linkagekit.errors import InputError

# They are unlike each other and all in the index, so only a decision can join two of them.
PEOPLE = [
    ("QUILLFEATHER, ZOE", "03/17/1861", "h9001"),
    ("WINTERBOURNE, UMA", "11/23/1894", "h9222"),
    ("OXENHAM, BRIDGET", "07/30/1842", "h9377"),
]
IDS = st.sampled_from([f"x{k}" for k in range(5)])


def joined(pairs, id):
    """List the ids that a chain of pairs joins to one."""
    found = {id}
    while more := {b for pair in pairs for a, b in (pair, pair[::-1]) if a in found} - found:
        found |= more
    return found


def test_any_history(built, visit):
    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = Path(tempfile.mkdtemp())
            self.path = shutil.copy(built, self.folder / "people.db")
            self.index = lk.EntityIndex.open(self.path)
            self.first = self.known = self.index.entities.to_dict()
            self.people, self.decided, self.retired = {}, {}, set()

        def teardown(self):
            shutil.rmtree(self.folder)

        def follow(self, changes):
            """What a call returns must lead from the old ids to the new."""
            now, told = self.index.entities.to_dict(), dict(self.known)
            for key, (before, after) in changes.moves.fillna(0).iterrows():
                assert told.pop(key, 0) == before
                told |= {key: after} if after else {}
            assert told == now
            old, new = set(self.known.values()), set(now.values())
            assert set(changes.merges.index) == old - new
            assert {*changes.new, *changes.splits.index} == new - old
            self.known, self.retired = now, self.retired | (old - new)

        @rule(rows=st.dictionaries(IDS, st.sampled_from(PEOPLE), min_size=1, max_size=4))
        def add_or_update(self, rows):
            batch = visit(*((id, *person) for id, person in rows.items()))
            changes = self.index.add("clinic", batch)
            assert changes.inserted == len(rows.keys() - self.people.keys())
            assert changes.updated == sum(
                self.people.get(id, own) != own for id, own in rows.items()
            )
            self.people |= rows
            self.follow(changes)
            assert not self.index.add("clinic", batch)

        @precondition(lambda self: self.people)
        @rule(data=st.data())
        def remove(self, data):
            id = data.draw(st.sampled_from(sorted(self.people)))
            self.follow(self.index.remove("clinic", [id]))
            del self.people[id]
            group = joined([pair for pair, match in self.decided.items() if match], id) - {id}
            heir = max(group, key=lambda own: [*self.known].index(("clinic", own)), default=None)
            for pair in [pair for pair in self.decided if id in pair]:
                match, other = self.decided.pop(pair), pair[pair[0] == id]
                if heir not in (None, other):
                    self.decided[tuple(sorted((heir, other)))] = match

        @precondition(lambda self: len(self.people) > 1)
        @rule(data=st.data(), match=st.booleans())
        def decide(self, data, match):
            pair = tuple(sorted(data.draw(st.permutations(sorted(self.people)))[:2]))
            decided, answer = (
                self.decided | {pair: match},
                {tuple(("clinic", id) for id in pair): match},
            )
            matches = [own for own, same in decided.items() if same]
            if any(b in joined(matches, a) for (a, b), same in decided.items() if not same):
                with pytest.raises(InputError, match="contradict"):
                    self.index.decide(answer)
            else:
                self.follow(self.index.decide(answer))
                self.decided = decided

        @invariant()
        def the_entities_are_right(self):
            assert self.index.entities.to_dict() == self.known
            assert self.known.items() >= self.first.items()
            own = {id: self.known["clinic", id] for id in self.people}
            assert len(self.known) == len(self.first) + len(own)
            assert all((own[a] == own[b]) == match for (a, b), match in self.decided.items())
            touched = {self.people[id] for pair in self.decided for id in pair}
            for id in (id for id, person in self.people.items() if person not in touched):
                same = {other for other, person in self.people.items() if person == self.people[id]}
                assert {other for other in own if own[other] == own[id]} == same

        @invariant()
        def the_file_is_consistent(self):
            live = set(self.known.values())
            assert not self.retired & live
            assert set(self.index.successor(self.retired).dropna()) <= live
            with closing(sqlite3.connect(self.path)) as db:
                for table, column in (
                    ("keys", "record"),
                    ("aligned", "record"),
                    ("pairs", "second"),
                ):
                    sql = (
                        f"SELECT 1 FROM {table} WHERE {column} NOT IN (SELECT record FROM records)"
                    )
                    assert not db.execute(sql).fetchall()
                totals = "SELECT (SELECT sum(matches) FROM overlaps), sum(score) FROM pairs"
                assert np.isclose(*db.execute(totals).fetchone())
            assert f"{len(live):,} entities" in repr(self.index)

    run_state_machine_as_test(History, settings=settings(max_examples=8, stateful_step_count=10))
