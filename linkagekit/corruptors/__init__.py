"""Realistic damage to a table, with a log of every change."""

from linkagekit.corruptors._corrupt import corrupt
from linkagekit.corruptors._dates import DayMonthSwap, DayTypo, MonthChange, YearTypo
from linkagekit.corruptors._names import Marriage, NameSwap, Nickname, Suffix
from linkagekit.corruptors._profile import default_profile
from linkagekit.corruptors._protocols import Corruptor, TableCorruptor
from linkagekit.corruptors._result import Corruption
from linkagekit.corruptors._table import Duplicate, Twins
from linkagekit.corruptors._typos import GivenNameTypo, Missing, SurnameTypo, Typo

__all__ = [
    "Corruption",
    "Corruptor",
    "DayMonthSwap",
    "DayTypo",
    "Duplicate",
    "GivenNameTypo",
    "Marriage",
    "Missing",
    "MonthChange",
    "NameSwap",
    "Nickname",
    "Suffix",
    "SurnameTypo",
    "TableCorruptor",
    "Twins",
    "Typo",
    "YearTypo",
    "corrupt",
    "default_profile",
]
