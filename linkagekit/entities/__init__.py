"""A lasting index of entities, which takes new batches and answers look-ups."""

from linkagekit._pipeline.survivorship import Merged
from linkagekit.entities._changes import Changes
from linkagekit.entities._index import EntityIndex

__all__ = ["Changes", "EntityIndex", "Merged"]
