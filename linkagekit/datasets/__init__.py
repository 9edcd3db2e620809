"""Tables with a known truth, for examples, tests and experiments."""

from linkagekit.datasets._birth_dates import add_birth_dates
from linkagekit.datasets._febrl import febrl
from linkagekit.datasets._population import population
from linkagekit.datasets._split import split

__all__ = ["add_birth_dates", "febrl", "population", "split"]
