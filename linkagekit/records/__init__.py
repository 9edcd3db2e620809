"""Reading tables, the kinds of field, and the rule that normalises values."""

from linkagekit.records._infer import infer_fields
from linkagekit.records._normalise import normalise
from linkagekit.records._read import read_table

__all__ = ["infer_fields", "normalise", "read_table"]
