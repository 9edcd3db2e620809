"""The columns that a result shows to reviewers."""

from collections.abc import Iterable

import pandas as pd

from linkagekit._pipeline.alignment.recipes import Alignment, own_columns


def aligned_columns(
    alignment: Alignment | None, fields: Iterable[str], tables: list[pd.DataFrame]
) -> list[tuple[list[str], list[str]]]:
    """Group both tables' columns, so that those which feed the same fields are shown together."""
    groups: list[set[tuple[int, str]]] = []
    for field in fields:
        group = {(side, name) for side in (0, 1) for name in own_columns(alignment, field, side)}
        group = group.union(*(other for other in groups if other & group))
        groups = [*(other for other in groups if not other & group), group]
    left, right = list(tables[0].columns), list(tables[-1].columns)
    shown = [
        ([c for c in left if (0, c) in group], [c for c in right if (1, c) in group])
        for group in groups
    ]
    return sorted(filter(any, shown), key=lambda both: [left.index(c) for c in both[0]])
