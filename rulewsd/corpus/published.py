"""Finding the corpora that NLTK distributes."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from rulewsd.errors import error

Folder = Path | zipfile.Path


def find_corpus(package: str) -> Folder:
    """A corpus of NLTK's, as a folder or within its zip. It is downloaded if it is not there."""
    # These come first in NLTK's own path, and importing it takes longer than reading a small corpus.
    usual = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), "~/nltk_data"]
    if found := _look_in(usual, package):
        return found
    import nltk

    log = io.StringIO()
    if not _look_in(nltk.data.path, package):
        nltk.download(package, quiet=True, print_error_to=log)
    if found := _look_in(nltk.data.path, package):
        return found
    reason = " ".join(log.getvalue().replace("[nltk_data]", "").split())
    remedy = f"run `python -m nltk.downloader {package}` online, or point NLTK_DATA at a copy"
    raise error(f"NLTK's {package} is not here and could not be downloaded. {reason}".strip(), remedy)


def _look_in(folders: Iterable[str], package: str) -> Folder | None:
    for folder in folders:
        place = Path(folder).expanduser() / "corpora" / package
        if place.is_dir():
            return place
        if place.with_suffix(".zip").is_file():
            return zipfile.Path(place.with_suffix(".zip"), f"{package}/")
    return None


def corpus_files(package: str, ending: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file of a corpus that has this ending, in order of name."""

    def within(folder: Folder) -> Iterator[Folder]:
        for member in sorted(list[Folder](folder.iterdir()), key=str):
            yield from within(member) if member.is_dir() else [member]

    try:
        for file in within(find_corpus(package)):
            if file.name.endswith(ending):
                yield file.name, file.read_bytes()
    except (OSError, zipfile.BadZipFile) as cause:
        remedy = f"fetch it again with `python -m nltk.downloader -f {package}`"
        raise error(f"cannot read NLTK's {package}: {cause}", remedy) from cause
