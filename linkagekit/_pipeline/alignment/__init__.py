"""Deriving the compared fields from each table's own columns."""
