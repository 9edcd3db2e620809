"""Realistic damage to a table, with a log of every change."""

from linkagekit.corruptors._combined import Together, Where
from linkagekit.corruptors._confusions import KeyboardTypo, OcrError, PhoneticError
from linkagekit.corruptors._corrupt import corrupt
from linkagekit.corruptors._dates import DayMonthSwap, DayTypo, MonthChange, YearTypo
from linkagekit.corruptors._estimate import ErrorProfile, estimate_profile
from linkagekit.corruptors._names import Marriage, NameSwap, Nickname, Suffix
from linkagekit.corruptors._profile import default_profile
from linkagekit.corruptors._protocols import Corruptor, TableCorruptor
from linkagekit.corruptors._records import Copies, Lost
from linkagekit.corruptors._replace import Replace
from linkagekit.corruptors._result import Corruption
from linkagekit.corruptors._table import Duplicate, Twins
from linkagekit.corruptors._typos import GivenNameTypo, Missing, SurnameTypo, Typo
from linkagekit.corruptors._words import Abbreviation, DroppedWord, WordSwap

__all__ = [
    "Abbreviation",
    "Copies",
    "Corruption",
    "Corruptor",
    "DayMonthSwap",
    "DayTypo",
    "DroppedWord",
    "Duplicate",
    "ErrorProfile",
    "GivenNameTypo",
    "KeyboardTypo",
    "Lost",
    "Marriage",
    "Missing",
    "MonthChange",
    "NameSwap",
    "Nickname",
    "OcrError",
    "PhoneticError",
    "Replace",
    "Suffix",
    "SurnameTypo",
    "TableCorruptor",
    "Together",
    "Twins",
    "Typo",
    "Where",
    "WordSwap",
    "YearTypo",
    "corrupt",
    "default_profile",
    "estimate_profile",
]
