"""Bytes in and out: text in any encoding from files, gzip and standard input, and atomic writes."""

import codecs
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from rulewsd.errors import RulewsdError, error

STDIN = "-"
DEFAULT_RULES = "senses.rules"
CHUNK_BYTES = 1 << 16
GZIP_MAGIC = b"\x1f\x8b"

PathLike = str | os.PathLike[str]


def source_name(path: PathLike) -> str:
    """What messages and output call a source."""
    return "<stdin>" if path == STDIN else os.fspath(path)


def read_text(path: PathLike) -> str:
    """The whole text of a file, in whatever encoding, without a BOM and with its line ends untouched."""
    return "".join(decode([b"".join(stream_bytes(path))], source_name(path)))


def stream_text(path: PathLike) -> Iterator[str]:
    """Like `read_text`, in pieces. From a pipe, each piece comes as soon as it is there."""
    return decode(stream_bytes(path), source_name(path))


def stream_bytes(path: PathLike) -> Iterator[bytes]:
    """The bytes of a file or, for "-", of standard input; unpacked if they are gzip."""
    try:
        with _opened(path) as stream:
            if stream.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC):
                import gzip

                stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
            while chunk := stream.read1(CHUNK_BYTES):
                yield chunk
    except (OSError, EOFError, zlib.error) as cause:
        raise _failure("read", source_name(path), cause) from cause


@contextmanager
def _opened(path: PathLike) -> Iterator[io.BufferedReader]:
    if path != STDIN:
        with Path(path).open("rb") as stream:
            yield stream
    elif sys.stdin is None:
        raise error("standard input is closed", "name a file instead")
    else:
        buffer = sys.stdin.buffer  # where a caller has replaced it, it may not be able to peek
        yield buffer if isinstance(buffer, io.BufferedReader) else io.BufferedReader(cast(io.FileIO, buffer))


def decode(chunks: Iterable[bytes], name: str) -> Iterator[str]:
    """Turn bytes into text, piece by piece.

    ASCII says nothing of the bytes to come, so chardet is asked once, when something else first turns up.
    """
    decoder = None
    held = b""
    for chunk in _then_end(chunks):
        data, held = held + chunk, b""
        if decoder is None:
            if data.isascii() and b"\0" not in data:
                if data:
                    yield data.decode("ascii")
                continue
            if chunk and not data[-1:].isascii() and len(data) <= 4 * CHUNK_BYTES:
                held = data  # its last character may be cut in two
                continue
            encoding = _encoding_of(data, name)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            if text := decoder.decode(data, final=not chunk):
                yield text
        except UnicodeError as cause:
            message = f"the text starts as {encoding}, but is damaged or in another encoding further on"
            raise error(message, "save it again as UTF-8", file=name) from cause


def _then_end(chunks: Iterable[bytes]) -> Iterator[bytes]:
    yield from filter(None, chunks)
    yield b""


def _encoding_of(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
    )
    if found["encoding"] is None:
        raise error(f"this is not text, but {found['mime_type']}", "save it as plain text", file=name)
    return found["encoding"]


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace a file so that a kill or a full disk leaves the old one whole. Text is written as UTF-8."""
    with writing_atomically(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing_atomically(path: PathLike) -> Iterator[io.BufferedWriter]:
    """A binary stream whose content replaces the file when the block ends without an error."""
    try:
        given = Path(path)
        if given.exists() and not given.is_file():  # a device or a pipe must not be replaced
            with given.open("wb") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(given))) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as cause:
        raise _failure("write", os.fspath(path), cause) from cause


@contextmanager
def _replacing(target: Path) -> Iterator[io.BufferedWriter]:
    if target.exists() and not os.access(target, os.W_OK):  # renaming would get round the protection
        raise PermissionError(0, "the file is read-only")
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o7777)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _failure(action: str, name: str, cause: Exception) -> RulewsdError:
    reason = getattr(cause, "strerror", None) or str(cause)
    remedy = ""
    if isinstance(cause, FileNotFoundError):
        remedy = "check the name" if action == "read" else "check that its folder exists"
    return error(f"cannot {action} the file: {reason[:1].lower()}{reason[1:]}", remedy, file=name)
