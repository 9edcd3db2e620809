"""Hidden names for unfinished files and folders, and clearing those that a killed run left.

A writer holds a lock, which the system frees when it dies. The lock is a file of its own, because
on a Windows share a locked file can't be written.
"""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"(\.partial-[0-9a-f]{12})(-lock|\.[^.]*)?")
_SECONDS_TO_START = 60


def _locked(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # which is slow to import

    return FileLock(path, timeout=0)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


@contextmanager
def partial_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """Reserve a hidden name in a folder. Whatever has that name afterwards is removed."""
    stem = f".partial-{secrets.token_hex(6)}"
    path, lock = folder / f"{stem}{suffix}", folder / f"{stem}-lock"
    with ExitStack() as stack:
        stack.callback(_remove, lock)
        with suppress(OSError, NotImplementedError):  # where nothing locks, nothing is cleared
            stack.enter_context(_locked(lock))
        stack.callback(_remove, path)
        yield path


def clear_partials(folder: Path) -> None:
    """Remove the unfinished files and folders that nobody is writing."""
    try:
        found = list(filter(None, map(_NAME.fullmatch, os.listdir(folder))))
    except OSError:
        return
    for name in found:
        path, lock = folder / name[0], folder / f"{name[1]}-lock"
        with suppress(OSError, NotImplementedError):  # a lock that is held gives a TimeoutError
            if path == lock and time.time() - lock.stat().st_mtime < _SECONDS_TO_START:
                continue  # its writer may be about to take it
            with _locked(lock):
                if path != lock:
                    _remove(path)
            _remove(lock)
