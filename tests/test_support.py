import numpy as np
import pytest

from linkagekit import _support, _threads
from linkagekit.errors import InputError, LinkagekitWarning, MissingExtraError
from linkagekit.records import normalise


def test_a_warning_points_at_the_caller():
    with pytest.warns(LinkagekitWarning) as caught:
        normalise(["1999-15-03"], "date")
    assert caught[0].filename == __file__


def test_a_missing_extra_is_named():
    assert _support.import_extra("numpy", "files") is np
    with pytest.raises(MissingExtraError, match=r"linkagekit\[files\]"):
        _support.import_extra("linkagekit.absent", "files")


def test_suggestions():
    assert _support.suggest("SURNAM", ["age", "Surname"]) == "Did you mean 'Surname'?"
    assert _support.suggest("xyz", ["age", 1]) == "Choose from ['age', 1]."


def test_limits_are_inclusive():
    assert [_support.check_share(value, "rate") for value in (0, np.float32(1))] == [0, 1]
    assert _support.check_count(np.int8(0), "size", minimum=0) == 0
    assert _threads.worker_count(3) == 3


@pytest.mark.parametrize("value", [-1, 1.5, float("nan"), True, "1", None])
@pytest.mark.parametrize("check", [_support.check_share, _support.check_count])
def test_bad_numbers_are_named(check, value):
    with pytest.raises(InputError, match="^size must be"):
        check(value, "size")


def test_other_bad_options_are_named():
    with pytest.raises(InputError, match="n_jobs"):
        _threads.worker_count(0)
    with pytest.raises(InputError, match=r"split can't be 'x'.*\['pair'\]"):
        _support.check_choice("x", "split", ["pair"])


def test_short_work_prints_nothing(capsys):
    with _support.progress_bar(2, "Working", show=True) as bar:
        bar.update(2)
    assert capsys.readouterr() == ("", "")
