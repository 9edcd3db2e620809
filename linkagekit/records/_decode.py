"""Bytes to text."""

import codecs

from linkagekit._support import warn
from linkagekit.errors import FileFormatError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 2**16


def _line(before: str) -> int:
    return before.count("\n") + before.count("\r") - before.count("\r\n") + 1


def _guess(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(data[:_SAMPLE], cp_isolation=["cp1252"]).best()
    if found is None:
        raise FileFormatError(f"Can't tell the encoding of {name}. Pass encoding=.")
    warn(f"{name} is not UTF-8, and was read as cp1252. Pass encoding=.")
    return found.encoding


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Decode a file's bytes. Nothing is replaced or skipped, and a guess comes with a warning."""
    encoding = encoding or next((e for mark, e in _MARKS.items() if data.startswith(mark)), None)
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        return data.decode(_guess(data, name))
