"""Finding data files, opening them, and telling their format by content and ending."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from rulewsd.corpus.columns import TITLE_ROWS, Columns
from rulewsd.corpus.keys import KEY_ENDINGS
from rulewsd.corpus.source import Findings, Source
from rulewsd.errors import did_you_mean, error, quoted
from rulewsd.files import STDIN, PathLike, decode, lines, source_name, stream_bytes

# The endings of each format's files.
INPUT_FORMATS = {
    "text": ("", ".txt", ".text", ".md"),
    "jsonl": (".jsonl", ".json", ".ndjson"),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "xlsx": (".xlsx", ".xlsm"),
    "xml": (".xml", ".pos"),
    "conllu": (".conllu", ".conll"),
    "brat": (".ann",),
}
BY_ENDING = {ending: format for format, endings in INPUT_FORMATS.items() for ending in endings}
NLTK = "nltk:"
HEAD = 1 << 16  # characters that are looked at
SAVE_AS = "save it as CSV, TSV, .xlsx, JSON Lines, CoNLL-U or plain text"

# Formats that are not read, by how their files start.
_REFUSED = {
    "an old or locked Office file": rb"\xd0\xcf\x11\xe0",
    "a Word document": rb"PK\x03\x04.*?word/(?:_rels/)?document\.xml",
    "an OpenDocument file": rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
    "a PDF document": rb"%PDF-\d",
    "an RTF document": rb"\{\\rtf1",
    "a Parquet table": rb"PAR1\x15",
    "an Arrow table": rb"ARROW1\0",
    "an SQLite database": rb"SQLite format 3\0",
    "a Python pickle": rb"\x80[\x04\x05]\x95",
    "an ARFF table": rb"(?i:(?:\xef\xbb\xbf)?(?:\s|%[^\n]*+)*+@relation\s)",
    "a WebAnno TSV file": rb"(?:\xef\xbb\xbf)?#FORMAT=WebAnno",
    "a CoNLL-2003 file": rb"-DOCSTART-\s",
}


def open_file(path: PathLike, options: Source, format: str | None = None, whole: bool = False) -> Source:
    """Read just enough to tell the format or, if `whole`, everything: that tells the encoding best."""
    source = replace(options, name=source_name(path))
    if format is not None and format not in INPUT_FORMATS:
        raise error(f"unknown input format {quoted(format)}", did_you_mean(format, INPUT_FORMATS))
    if source.name.startswith(NLTK):
        return replace(source, format=NLTK)
    rest = stream_bytes(path)
    first = next(rest, b"")
    for kind, start in _REFUSED.items():
        if format != "text" and re.match(start, first, re.DOTALL):
            raise source.error(f"this is {kind}, a format that is not read", SAVE_AS)
    data = chain([first], rest)
    if first.startswith(b"PK\x03\x04") or format == "xlsx":  # a workbook is a zip file
        return replace(source, format="xlsx", workbook=b"".join(data))
    chunks = decode([b"".join(data)] if whole else data, source.name, source.encoding, source.doubt)
    head = _head(chunks)
    format = format or _by_content(head[:HEAD], source.columns) or BY_ENDING.get(ending_of(source.name))
    format = format if format and head.strip() else "text"
    return replace(source, format=format, chunks=chain(filter(None, [head]), chunks), head=head)


def _head(chunks: Iterator[str]) -> str:
    """The text up to the first whole line that says something. A pipe is not asked for more."""
    head = ""
    for chunk in chunks:
        head += chunk
        if len(head) >= HEAD or any(line[-1] in "\r\n" for line in _telling_lines(head)):
            break
    return head


def _telling_lines(head: str) -> Iterator[str]:
    """The lines that are more than a comment, a declaration or an opening bracket."""
    for line in lines([head]):
        if line.strip() not in ("", "[", "{", "[{") and not line.lstrip().startswith(("#", "<?", "<!")):
            yield line


def _by_content(head: str, columns: Columns) -> str | None:
    if re.match(r"\s*(?:<[?!][^<]*)*<(?:corpus|contextfile|lexelt)[\s>]", head):
        return "xml"
    if not (first_lines := list(islice(_telling_lines(head), TITLE_ROWS))):
        return None
    if re.match(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:', head) and _is_json(head.lstrip(), first_lines[0], columns):
        return "jsonl"
    if re.fullmatch(r"\d+(?:-\d+)?(?:\t[^\t]*){9}", first_lines[0]):
        return "conllu"
    for line, below in zip(first_lines, [*first_lines[1:], first_lines[-1]], strict=True):
        if separator := columns.separator_of(line):
            # A line of prose may list "word, text, sense", but it ends in a stop or no like row follows.
            row_follows = below.count(separator) >= line.count(separator) / 2
            return "csv" if row_follows and not line.rstrip().endswith((".", "!", "?")) else None
    return None


def _is_json(head: str, first_line: str, columns: Columns) -> bool:
    try:
        end = json.JSONDecoder(strict=False).raw_decode(head)[1]
    except (ValueError, RecursionError):  # cut off or broken, so its keys must tell
        return has_record_keys(head, columns) and not first_line.rstrip().endswith(".")
    return not re.match(r"[^\r\n]*\w", head[end:])  # prose may open with an example of JSON


def has_record_keys(head: str, columns: Columns) -> bool:
    """Whether this JSON holds records, and not something else such as a program's settings."""
    return columns.main in columns.match(re.findall(r'"([^"\n]{1,50})"\s*:', head[:HEAD]))


def ending_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def data_files(source: PathLike, findings: Findings) -> list[PathLike]:
    """The source itself or, for a folder, the data files at any depth in it, in order of name."""
    if source == STDIN or not os.path.isdir(source):  # noqa: PTH112  (`Path` fails on too long a name)
        return [source]
    found: list[PathLike] = []
    for path in sorted(Path(source).rglob("*")):
        is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(source).parts)
        is_companion = path.name.removesuffix(".gz").endswith((*KEY_ENDINGS, ".trees.json"))
        if is_hidden or is_companion or not path.is_file():
            continue
        if ending_of(path.name) in BY_ENDING:
            found.append(path)
        else:
            findings.note("skipped file", "skipped, as its ending is not that of data", file=str(path))
    return found


def brat_partner(path: PathLike) -> Path | None:
    """The text of a brat annotation file, or the annotations of a text, if that file is there."""
    other = {".ann": ".txt", ".txt": ".ann"}.get(Path(path).suffix)
    return partner if other and (partner := Path(path).with_suffix(other)).is_file() else None
