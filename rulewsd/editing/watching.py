"""Noticing that files were saved."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from rulewsd.files import PathLike

PAUSE = 0.05  # seconds between looks; a save must also have been over for so long
PATIENCE = 20  # looks; an editor that saves by renaming leaves no file for less than this

State = tuple[tuple[int, int, int] | None, ...]


def saves(paths: Sequence[PathLike]) -> Iterator[None]:
    """Yields at once, and then after every save, for ever.

    It asks by name, so it follows an editor that puts a new file in the old one's place, on any file system.
    """
    seen = _state(paths)
    while True:
        yield
        latest, steady = seen, 0
        while latest == seen or steady < (PATIENCE if None in latest else 1):
            time.sleep(PAUSE)
            now = _state(paths)
            latest, steady = now, steady + 1 if now == latest else 0
        seen = latest


def _state(paths: Sequence[PathLike]) -> State:
    return tuple(map(_mark, paths))


def _mark(path: PathLike) -> tuple[int, int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
