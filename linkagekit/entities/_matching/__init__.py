"""Finding, weighing and settling the pairs of the records that a call touches."""
