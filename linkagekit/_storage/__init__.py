"""Files that are written whole, and carry a version."""
