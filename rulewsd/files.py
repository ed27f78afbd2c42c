"""Bytes in and out: text in any encoding from files, gzip and standard input, and atomic writes."""

import codecs
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeGuard, cast

from rulewsd.errors import Diagnostic, Notify, RulewsdError, error, quoted, warn

STDIN = "-"
DEFAULT_RULES = "senses.rules"
CHUNK_BYTES = 1 << 16
GZIP_MAGIC = b"\x1f\x8b"
LEAST_CONFIDENCE = 0.2  # chardet's; below it, one file in a few is read wrongly
REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
LONGEST_LINE = 20_000_000  # characters

PathLike = str | os.PathLike[str]

_withheld = ContextVar("withheld", default=0)  # the permissions that a new file does not get


def is_path(given: object) -> TypeGuard[PathLike]:
    return isinstance(given, str | os.PathLike)


def source_name(path: PathLike) -> str:
    """What messages and output call a source."""
    return "<stdin>" if path == STDIN else os.fspath(path)


def trees_path(rules: PathLike) -> Path:
    """Where the trees of a rule file are kept."""
    return Path(rules).with_suffix(".trees.json")


def identity(path: PathLike) -> tuple[int, int] | None:
    """What all the names and links of a regular file share. None for anything else, or if it is not there."""
    with suppress(OSError, ValueError, AttributeError):
        found = os.fstat(sys.stdin.fileno()) if path == STDIN else Path(path).stat()
        return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None
    return None


def read_text(path: PathLike, encoding: str | None = None, notify: Notify = warn) -> str:
    """The whole text of a file, without a BOM and with its line ends untouched. See `decode`."""
    return "".join(decode([read_bytes(path)], source_name(path), encoding, notify))


def read_bytes(path: PathLike) -> bytes:
    return b"".join(stream_bytes(path))


def refuse_doubt(doubts: Iterable[Diagnostic]) -> None:
    """The `notify` for text that will be written back, where a wrong guess would be made for good."""
    for doubt in doubts:
        remedy = "save it as UTF-8, as `rulewsd format --encoding NAME` does for a rule file"
        raise error(f"{doubt.message}, so it is not rewritten", remedy, file=doubt.file, line=doubt.line)


def stream_bytes(path: PathLike) -> Iterator[bytes]:
    """The bytes of a file or, for "-", of standard input; unpacked if they are gzip."""
    try:
        with nullcontext(_stdin()) if path == STDIN else Path(path).open("rb") as stream:
            if stream.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC):
                import gzip

                stream = cast(io.BufferedReader, gzip.GzipFile(fileobj=stream))
            while chunk := stream.read1(CHUNK_BYTES):
                yield chunk
    except (OSError, EOFError, zlib.error) as cause:
        raise _failure("read", source_name(path), cause) from cause


def _stdin() -> io.BufferedReader:
    if sys.stdin is None:
        raise error("standard input is closed", "name a file instead")
    buffer = sys.stdin.buffer  # where a caller has replaced it, it may not be able to peek
    return buffer if isinstance(buffer, io.BufferedReader) else io.BufferedReader(cast(io.FileIO, buffer))


def decode(
    chunks: Iterable[bytes], name: str, encoding: str | None = None, notify: Notify = warn
) -> Iterator[str]:
    """Turn bytes into text, piece by piece. `notify` is told of any doubt about the result.

    With no `encoding`, chardet is asked once, when something other than ASCII first turns up.
    """
    decoder = None if encoding is None else _decoder(encoding)
    held, line, is_first = b"", 1, True
    for chunk in chain(filter(None, chunks), [b""]):  # the empty one ends the text
        data, held = held + chunk, b""
        if decoder is None and (not data.isascii() or b"\0" in data):
            if chunk and not data[-1:].isascii() and len(data) <= 4 * CHUNK_BYTES:
                held = data  # its last character may be cut in two
                continue
            decoder = _decoder(guess := _encoding_of(data, name, line, notify))
        try:
            text = decoder.decode(data, final=not chunk) if decoder else data.decode("ascii")
        except UnicodeError as cause:
            at = line + data.count(b"\n", 0, getattr(cause, "start", 0))
            if not (decoder and encoding and isinstance(cause, UnicodeDecodeError)):
                raise _damaged(encoding or guess, name, at) from cause
            message = f"some bytes from here on are not {encoding}, and were read as {REPLACEMENT}"
            notify([Diagnostic(message, "check --encoding, or mend the line", name, at, severity="warning")])
            decoder.errors = "replace"
            text = decoder.decode(data, final=not chunk)
        if text:
            yield text.removeprefix("\ufeff") if is_first else text
            line, is_first = line + text.count("\n"), False


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # which refuses codecs that are not for text
        return codecs.getincrementaldecoder(encoding)()
    except (LookupError, ValueError):
        remedy = "give a name such as utf-8, cp1252, cp1251, mac-roman or shift-jis"
        raise error(f"unknown encoding {quoted(encoding)}", remedy) from None


def _encoding_of(data: bytes, name: str, line: int, notify: Notify) -> str:
    import chardet

    era, size = chardet.EncodingEra.MODERN_WEB, len(data)
    found = chardet.detect(data, encoding_era=era, max_bytes=size, prefer_superset=True, compat_names=False)
    if (encoding := found["encoding"]) is None:
        raise error(f"this is not text, but {found['mime_type']}", "save it as plain text", file=name)
    if found["confidence"] < LEAST_CONFIDENCE:
        as_utf8 = data.decode(errors="replace")
        stray = as_utf8.count(REPLACEMENT)
        if stray and len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) >= 2 * stray:
            at = line + as_utf8.count("\n", 0, as_utf8.index(REPLACEMENT))
            raise _damaged("utf-8", name, at)  # any other encoding would garble all that is sound
        lines = enumerate(data.decode(encoding, "replace").split("\n"), line)
        at, word = next(((n, w) for n, one in lines for w in one.split(" ") if not w.isascii()), (line, ""))
        message = f"the encoding is in doubt: it is not UTF-8, and {encoding} gives {quoted(word.strip())}"
        remedy = "if that is wrong, name the encoding with --encoding, or save the file as UTF-8"
        notify([Diagnostic(message, remedy, name, at, severity="warning")])
    return encoding


def _damaged(encoding: str, name: str, line: int) -> RulewsdError:
    message = f"the text seems to be {encoding}, but this line is damaged or in another encoding"
    remedy = f"mend the line, or name the encoding: `--encoding {encoding}` reads past the stray bytes"
    return error(message, remedy, file=name, line=line)


def lines(chunks: Iterable[str], file: str = "") -> Iterator[str]:
    """Lines with their ends. Unlike `str.splitlines`, only \\n, \\r\\n and \\r end one."""
    held: list[str] = []
    length = 0
    for chunk in chunks:
        held.append(chunk)
        length += len(chunk)
        if "\n" in chunk or "\r" in chunk:
            found = io.StringIO("".join(held), newline="").readlines()
            held = [] if found[-1].endswith("\n") else [found.pop()]
            length = sum(map(len, held))
            yield from found
        if length > LONGEST_LINE:
            raise error(f"a line has over {LONGEST_LINE:,} characters", "write a record a line", file=file)
    yield from io.StringIO("".join(held), newline="")


class LineCounter:
    """The line numbers of places in a text, asked for in rising order."""

    def __init__(self, text: str, first: int = 1) -> None:
        self._text, self._at, self._line = text, 0, first
        self._end = "\n" if "\n" in text else "\r"

    def at(self, position: int) -> int:
        self._line += self._text.count(self._end, self._at, position)
        self._at = position
        return self._line


@contextmanager
def private_as(*sources: PathLike) -> Iterator[None]:
    """New files that are written within this block are closed to whoever cannot read all of these files."""
    withheld = _withheld.get()
    for source in sources:
        if source != STDIN and identity(source):
            mode = Path(source).stat().st_mode
            withheld |= (0 if mode & stat.S_IROTH else stat.S_IRWXO) | (0 if mode & 0o044 else stat.S_IRWXG)
    token = _withheld.set(withheld)
    try:
        yield
    finally:
        _withheld.reset(token)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Replace a file so that a kill or a full disk leaves the old one whole. Text is written as UTF-8."""
    with writing_atomically(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """A binary stream whose content replaces the file when the block ends without an error."""
    try:
        is_device = Path(path).exists() and not Path(path).is_file()  # or a pipe; these must not be replaced
        with Path(path).open("wb") if is_device else _replacing(Path(os.path.realpath(path))) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as cause:
        raise _failure("write", os.fspath(path), cause) from cause


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    if target.exists() and not os.access(target, os.W_OK):  # renaming would get round the protection
        raise PermissionError(0, "the file is read-only")
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        mode = 0o600 if target.exists() else 0o666 & ~_withheld.get()
        with open(draft, "x+b", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode & 0o7777)
            yield stream
            if target.suffix.lower() == ".csv":
                _mark_as_utf8(stream)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _mark_as_utf8(stream: BinaryIO) -> None:
    """Put a BOM before a table that is not all ASCII. Without one, Excel reads it in the local code page."""
    end = stream.tell()
    stream.seek(0)
    first = stream.read(len(codecs.BOM_UTF8))
    if first == codecs.BOM_UTF8 or all(map(bytes.isascii, chain([first], stream))):
        return
    for start in reversed(range(0, end, CHUNK_BYTES)):  # from the end, so that it can be moved in place
        stream.seek(start)
        chunk = stream.read(min(CHUNK_BYTES, end - start))
        stream.seek(start + len(codecs.BOM_UTF8))
        stream.write(chunk)
    stream.seek(0)
    stream.write(codecs.BOM_UTF8)


def _failure(action: str, name: str, cause: Exception) -> RulewsdError:
    reason = getattr(cause, "strerror", None) or str(cause)
    remedy = ""
    if isinstance(cause, FileNotFoundError):
        remedy = "check the name" if action == "read" else "check that its folder exists"
    return error(f"cannot {action} the file: {reason[:1].lower()}{reason[1:]}", remedy, file=name)
