"""The parts of a person's name under headers that say nothing, told from the other columns."""

from collections.abc import Mapping, Sequence

from linkagekit._columns.declared import KindLike
from linkagekit._pipeline.alignment.meanings import is_serial
from linkagekit._pipeline.alignment.pairing import Pair
from linkagekit.fields import Kind, as_kind, infer_kind


def name_kinds(
    pairs: Mapping[str, Pair], known: Mapping[str, KindLike], kinds: Sequence[Kind]
) -> dict[str, KindLike]:
    """Find the surname and the middle name, which no list of values can show.

    Beside given names, the most varied other names are surnames, if they vary about as much as
    those do. Of two columns of given names, the emptier is the middle name.
    """
    headless = [
        name for name, pair in pairs.items() if all(is_serial(c.header) for c in pair.sides)
    ]
    if not headless:
        return {}
    columns = {name: pair.sides[0] for name, pair in pairs.items() if not pair.sides[0].useless}
    found = {
        name: as_kind(known.get(name) or infer_kind(column.values, kinds=kinds)).name
        for name, column in columns.items()
    }
    given = [name for name, kind in found.items() if kind == "given_name"]
    if not given:
        return {}
    first, *later = sorted(given, key=lambda name: -columns[name].counts.sum())
    told: dict[str, KindLike] = {name: "middle_name" for name in later[:1] if name in headless}
    others = [name for name in headless if found.get(name) == "name"]
    if others and "surname" not in found.values():
        surname = max(others, key=lambda name: len(columns[name].texts))
        if 2 * len(columns[surname].texts) > len(columns[first].texts):
            told[surname] = "surname"
    return told
