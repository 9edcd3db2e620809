"""Two snapshots of a generated population."""

import numpy as np
import pandas as pd

from linkagekit._support import check_count, check_share
from linkagekit.datasets._changes import snapshots
from linkagekit.datasets._columns import iso_dates, numbered
from linkagekit.datasets._people import draw_people
from linkagekit.errors import InputError

MAX_SIZE = 50_000_000


def population(
    size: int, *, seed: int = 0, overlap: float = 0.85
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Generate two snapshots of a register of adults, taken a few years apart.

    People live in households, which hold couples, twins, and sons named after their fathers.
    Common names have their American frequencies, and a larger population has more rare ones.
    Between the snapshots people arrive, leave and move house. About 4% of those who stay differ in
    a name, birth date, sex or race, through marriage, a nickname or a corrected error.

    Parameters
    ----------
    size
        The number of records in each table, at most 50 million.
    seed
        One seed gives the same tables, with the same releases of NumPy, Faker and nicknames.
    overlap
        The share of each table's people who are also in the other.

    Returns
    -------
    left, right : DataFrame
        The earlier and the later snapshot, shuffled, with the text columns ``first_name``,
        ``last_name``, ``birth_date``, ``sex``, ``race``, ``household`` and ``entity``. Records of
        one person share ``entity``: it is the truth, so drop it before linking.

    Examples
    --------
    >>> left, right = population(1000, seed=0)
    >>> left.shape, right.shape
    ((1000, 7), (1000, 7))
    >>> int(left["entity"].isin(right["entity"]).sum())
    850
    """
    size = check_count(size, "size")
    if size > MAX_SIZE:
        raise InputError(f"size can be at most {MAX_SIZE:,}, as the tables are held in memory.")
    count = 2 * size - round(size * check_share(overlap, "overlap"))
    rng = np.random.default_rng(check_count(seed, "seed", 0))
    people = draw_people(count, rng)
    before, after = snapshots(people, rng)

    # The front of this queue leaves and its back arrives; most people queue with their household.
    alone = rng.random(count) < 0.3
    turn = np.where(alone, rng.random(count), rng.random(count)[people.household])
    queue = np.argsort(turn, kind="stable")

    entities = numbered("e", rng.permutation(count))
    codes, addresses = pd.factorize(np.concatenate([before.household, after.household]))
    households = numbered("h", rng.permutation(len(addresses)))[codes].reshape(2, count)

    tables = []
    for prefix, snapshot, household, present in (
        ("l", before, households[0], queue[:size]),
        ("r", after, households[1], queue[-size:]),
    ):
        rows = rng.permutation(present)
        columns = {
            "first_name": snapshot.first_name[rows],
            "last_name": snapshot.last_name[rows],
            "birth_date": iso_dates(snapshot.born[rows]),
            "sex": snapshot.sex[rows],
            "race": snapshot.race[rows],
            "household": household[rows],
            "entity": entities[rows],
        }
        tables.append(pd.DataFrame(columns, pd.Index(numbered(prefix, np.arange(size)), name="id")))
    return tables[0], tables[1]
