"""Writing numbers and days as columns of text."""

import numpy as np
import pandas as pd

from linkagekit._support import Ints, Strings


def numbered(prefix: str, numbers: Ints) -> Strings:
    return np.array([f"{prefix}{number}" for number in numbers.tolist()], dtype=object)


def iso_dates(days: Ints) -> Strings:
    """Write days since 1970 as ``YYYY-MM-DD``."""
    codes, distinct = pd.factorize(days)
    dates: Strings = np.datetime_as_string(distinct.astype("datetime64[D]")).astype(object)[codes]
    return dates
