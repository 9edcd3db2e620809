"""Reading XML safely. ElementTree fetches no DTD and resolves no external entity."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from linkagekit.errors import FileFormatError

_BLOCK = 2**20


def xml_events(text: str, name: str) -> Iterator[tuple[str, Element]]:
    """Yield each element at its start and at its end."""
    if "<!ENTITY" in text:
        raise FileFormatError(
            f"{name} declares XML entities, which no export needs and which are not expanded. "
            "Export it again."
        )
    parser: Any = XMLPullParser(["start", "end"])
    try:
        for start in range(0, len(text), _BLOCK):
            parser.feed(text[start : start + _BLOCK])
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except ParseError as error:
        raise FileFormatError(
            f"{name} is damaged or cut short: it is not well-formed XML ({error}). Export it again."
        ) from error


def texts(element: Element, *paths: str) -> list[str]:
    """List the texts at the paths, inline markup's included."""
    found = ("".join(one.itertext()) for path in paths for one in element.iterfind(path))
    return list(filter(None, map(str.strip, found)))


def text_at(element: Element, *paths: str) -> str:
    return next(iter(texts(element, *paths)), "")
