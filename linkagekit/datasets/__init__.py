"""Tables with a known truth, for examples, tests and experiments."""

from linkagekit.datasets._birth_dates import add_birth_dates
from linkagekit.datasets._population import population

__all__ = ["add_birth_dates", "population"]
