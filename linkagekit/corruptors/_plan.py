"""Turning a profile into the fitted corruptors of one call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkagekit._columns.frames import require_columns
from linkagekit._parts import derive_seed
from linkagekit._stages.corrupting import checked_profile
from linkagekit._support import check_share, warn
from linkagekit._values.as_of import Day
from linkagekit.corruptors._by_kind import own_damage
from linkagekit.corruptors._calling import changes_cells, fitted, share_within
from linkagekit.corruptors._profile import profile_of
from linkagekit.corruptors._protocols import Entry, kind_of
from linkagekit.errors import InputError, ShortfallWarning
from linkagekit.records import Tables


@dataclass(frozen=True, eq=False)
class Step:
    """A fitted corruptor with its weight, and the damage to any records that it adds."""

    part: Any
    weight: float
    copy_rate: float = 0.0
    copy_steps: Sequence["Step"] = ()


def check_only(only: str | Iterable[str] | None, tables: Tables) -> list[str] | None:
    if only is None:
        return None
    columns = [only] if isinstance(only, str) or not isinstance(only, Iterable) else list(only)
    if not columns:
        raise InputError("only= lists no column. Name some, or pass rate=0 for no damage.")
    require_columns(tables.left, columns)
    return [column for column in tables.left.columns if column in columns]


@dataclass(frozen=True)
class Planner:
    """What every profile of one call shares."""

    tables: Tables
    only: list[str] | None
    as_of: Day | None
    rng: np.random.Generator

    def steps(self, profile: Iterable[Entry] | None, *, for_copies: bool = False) -> list[Step]:
        entries = (
            profile_of(self.tables, self.only) if profile is None else checked_profile(profile)
        )
        if for_copies:
            single = [entry for entry in entries if not hasattr(entry[0], "corrupt_table")]
            if profile is not None and len(single) < len(entries):
                raise InputError(
                    "The profile for copies can only damage single records. Move twins, "
                    "duplicates and lost records to corrupt's own profile."
                )
            entries = single
        steps = [self._step(*entry) for entry in entries]
        if self.only is not None and any(changes_cells(step.part) for step in steps):
            return self._restricted(steps, self.only, default=profile is None)
        return steps

    def _step(self, part: Any, weight: float) -> Step:
        part = fitted(part, self.tables, self.as_of, derive_seed(self.rng.integers(2**31)))
        rate, profile = part.damage_to_copies() if hasattr(part, "damage_to_copies") else (0, None)
        if not check_share(rate, "The rate for copies"):
            return Step(part, weight)
        return Step(part, weight, rate, self.steps(profile, for_copies=True))

    def _restricted(self, steps: list[Step], only: list[str], default: bool) -> list[Step]:
        kept = [
            Step(step.part, step.weight * share, step.copy_rate, step.copy_steps)
            for step in steps
            if (share := share_within(step.part, only))
        ]
        changers = [step.part for step in kept if changes_cells(step.part)]
        reached = {column for part in changers for column in getattr(part, "fields_", only)}
        others = [column for column in only if column not in reached]
        if default:
            # The kinds for people spread their 100 over three columns.
            own = (entry for c in others for entry in own_damage(self.tables, c, 100 / 3))
            return [*kept, *(self._step(*entry) for entry in own)]
        example = f"(Typo({(others or only)[0]!r}), 1)"
        advice = f"Add a kind to profile=, as in {example}, or leave profile= out."
        if not changers:
            kinds = ", ".join(dict.fromkeys(kind_of(step.part) for step in steps))
            raise InputError(f"No kind of the profile ({kinds}) keeps to only={only}. {advice}")
        if others:
            warn(ShortfallWarning, f"No kind of the profile damages {others}. {advice}")
        return kept
