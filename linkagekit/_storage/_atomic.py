"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from linkagekit.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of ``path`` if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Can't write {path}: there is no folder {target.parent}. Create it.")
    if target.is_dir():
        raise InputError(f"Can't write {path}: it is a folder. Give a file name.")
    # The suffix is kept because some writers choose the format by it.
    temporary = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists():  # a private file stays private
            temporary.touch()
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode(encoding))
