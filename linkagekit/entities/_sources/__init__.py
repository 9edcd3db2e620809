"""From each source's own table to the columns of the index."""
