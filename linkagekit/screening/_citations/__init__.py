"""A review's citations: reading, fetching, de-duplicating, counting and writing them."""
