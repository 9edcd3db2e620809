import hashlib
from dataclasses import dataclass

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from linkagekit._parts import check_part, clone_part, derive_seed, fit_part
from linkagekit.errors import InputError


@dataclass(frozen=True)
class Seeded:
    seed: int | None = None


class Counting:
    def fit(self, left, right=None, *, fields=None):
        self.rows_ = len(left)
        fields.clear()


def test_a_part_needs_its_method():
    check_part(Counting(), "fit", "blocker")
    with pytest.raises(InputError, match=r"write Counting\(\)"):
        check_part(Counting, "fit", "blocker")
    with pytest.raises(InputError, match=r"not a blocker: give it a pairs\(\)"):
        check_part(Counting(), "pairs", "blocker")


def test_seeds_depend_on_the_keys_alone():
    assert derive_seed(0, 0.3) == int(hashlib.sha256(b"0\x000.3").hexdigest()[:8], 16) // 2
    assert derive_seed(1, 23) != derive_seed(12, 3)


def test_only_unset_seeds_are_filled_and_only_in_the_clone():
    part, pipeline = Seeded(), make_pipeline(LogisticRegression())
    assert (clone_part(part, 7).seed, clone_part(Seeded(0), 7).seed, part.seed) == (7, 0, None)
    assert (clone_part(pipeline, 7)[0].random_state, pipeline[0].random_state) == (7, None)


def test_fitting_leaves_the_part_and_the_fields_alone():
    part, fields, table = Counting(), {"a": "name"}, pd.DataFrame({"a": ["x", "y"]})
    assert fit_part(part, table, None, fields).rows_ == 2
    assert (vars(part), fields) == ({}, {"a": "name"})
    assert fit_part(Seeded(), table, None, None, seed=1) == Seeded(1)
