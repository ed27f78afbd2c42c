"""Published corpora, in XML: Senseval's samples, SemCor, and the all-words sets of Raganato et al. (2017).

The copies that NLTK distributes are read by name, such as `nltk:semcor`.
The parser never sees a DTD. So no entity can be defined, and no other file can be named.
"""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from html.entities import html5
from itertools import accumulate, zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from rulewsd.corpus.formats import NLTK
from rulewsd.corpus.keys import AnswerKey, key_beside
from rulewsd.corpus.record import SENSEVAL_ITEM, Record, part_of_speech, part_of_speech_of
from rulewsd.corpus.source import UNLABELLED, Source
from rulewsd.errors import did_you_mean, error, quoted
from rulewsd.files import LineCounter, decode

SENSEVAL_WORDS = ("hard", "interest", "line", "serve")
NAMES = ("nltk:semcor", "nltk:senseval", *(f"nltk:senseval/{word}" for word in SENSEVAL_WORDS))
NOT_SENSES = ("U", "P")  # Senseval's: unassignable, and part of a proper name
NAME, DROPPED = "for names, which are no use of their lemma", "whose sense WordNet has dropped"
# The British National Corpus, from which Senseval took its texts, has entities of its own.
ENTITIES = html5 | {"bquo;": "“", "equo;": "”", "ins;": "″", "ft;": "′"}

_DECLARATION = r"(?s)<(?:!\[CDATA\[.*?(?:\]\]>|\Z)|!--.*?(?:-->|\Z)|[!?][^<>]*>?(?:\s*\]\s*>)?)"
_TARGET = "\0"  # stands in for the target, since XML cannot hold this character

Folder = Path | zipfile.Path
Lines = dict[Element, int]


def read_published(source: Source) -> Iterator[Record]:
    """The records of the corpus with one of the `NAMES`."""
    if (name := source.name.lower().removesuffix(".pos")) not in NAMES:
        raise error(f"unknown corpus {quoted(source.name)}", did_you_mean(source.name, NAMES))
    package, _, word = name.removeprefix(NLTK).partition("/")
    try:
        for member in _members(find_corpus(package)):
            if member.name.endswith(".xml" if package == "semcor" else f"{word}.pos"):
                file = f"{NLTK}{package}/{member.name}"
                yield from read_xml(replace(source, name=file, chunks=decode([member.read_bytes()], file)))
    except (OSError, zipfile.BadZipFile) as cause:
        remedy = f"fetch it again with `python -m nltk.downloader -f {package}`"
        raise error(f"cannot read NLTK's {package}: {cause}", remedy) from cause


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


def _members(folder: Folder) -> Iterator[Folder]:
    """The files at any depth, in order of name."""
    for member in sorted(list[Folder](folder.iterdir()), key=str):
        yield from _members(member) if member.is_dir() else [member]


def read_xml(source: Source) -> Iterator[Record]:
    text = _repaired("".join(source.chunks), source)
    try:
        root = fromstring(f"<root>{text}</root>")  # a file may hold several <lexelt>s and nothing round them
    except ParseError as cause:
        message = f"this is not well-formed XML: {str(cause).partition(':')[0]}"
        raise source.error(message, "check the tags here and above", cause.position[0]) from None
    if "<lexelt" in text:
        return _senseval(root, _lines(root, "instance", text), source)
    if "<wf" in text and ("<contextfile" in text or " lexsn=" in text):
        return _semcor(root, _lines(root, "s", text), source)
    if "<sentence" in text and ("<wf" in text or "<instance" in text):
        return _all_words(root, _lines(root, "instance", text), source)
    raise source.error("this XML is not a Senseval sample, SemCor or all-words data", "save it as a table")


def _repaired(text: str, source: Source) -> str:
    """Well-formed XML with no declarations or comments, and each tag on the line where it was."""

    def without(found: re.Match[str]) -> str:
        if found[0].startswith("<![CDATA["):
            return found[0][9:-3].replace("&", "&#38;").replace("<", "&#60;").replace(">", "&#62;")
        if found[0].startswith("<!ENTITY"):
            message = "the XML declares an entity, which is not safe to expand"
            remedy = "remove the declaration, and write the characters themselves"
            raise source.error(message, remedy, LineCounter(text).at(found.start()))
        return "\n" * found[0].count("\n")

    def characters(reference: re.Match[str]) -> str:
        return "".join(f"&#{ord(c)};" for c in ENTITIES.get(reference[0][1:], reference[0]))

    plain = re.sub(r"<(?![A-Za-z_/])", "&#60;", re.sub(_DECLARATION, without, text))
    if re.match(r"\s*<contextfile\s+concordance=\w", plain):  # SemCor's first edition is SGML, with no quotes
        plain = re.sub(r"(?<=\s)(\w+)=([^\s\"'>]+)(?=[^<>]*>)", r'\1="\2"', plain)
    return re.sub(r"&(?!#\d+;|#x[0-9a-fA-F]+;)(?:[A-Za-z]\w*;)?", characters, plain)


def _lines(root: Element, tag: str, text: str) -> Lines:
    """The line of each element with this tag, which the parser does not keep."""
    starts = (found.start() for found in re.finditer(rf"<{tag}[\s>/]", text))
    return dict(zip(root.iter(tag), map(LineCounter(text).at, starts), strict=False))


def _key_for(source: Source) -> AnswerKey | None:
    if source.key or not (path := key_beside(source.name)):
        return source.key
    source.note("key", f"took the answers from {path.name}")
    return AnswerKey(path)


def _senseval(root: Element, lines: Lines, source: Source) -> Iterator[Record]:
    """A <lexelt> for each word, and an <instance> for each occurrence."""
    key = _key_for(source) if root.find(".//answer") is None else source.key
    for lexelt in root.iter("lexelt"):
        item = lexelt.get("item", "").strip()
        word, letter = re.split(r"[.-](?=[nvarp]$)|$", item)[:2]  # in Senseval-1, p is for several
        word, pos, fields = word.replace("_", " "), part_of_speech(letter), {SENSEVAL_ITEM: item}
        for instance in lexelt.iter("instance"):
            id, line = instance.get("id"), lines.get(instance, 0)
            inside = (answer.get("senseid", "").strip() for answer in instance.iter("answer"))
            answers = key.senses(id, item) if key else tuple(dict.fromkeys(filter(None, inside)))
            senses = tuple(answer for answer in answers if answer not in NOT_SENSES)
            if not source.wants(senses, line, "whose only answer is U or P" if answers else UNLABELLED):
                continue
            if not word:
                source.bad(line, "the <lexelt> names no word", 'write <lexelt item="bank.n">')
            elif target := _target(instance):
                yield Record(word, *target, senses, id, pos, fields=fields, file=source.name, line=line)
            else:
                source.bad(line, f"instance {quoted(id or '')} has no target", "put <head> round the word")


def _target(instance: Element) -> tuple[str, int, int] | None:
    """The context with single spaces, and the offsets of its first <head>."""
    context = instance.find("context")
    head = None if context is None else next(context.iter("head"), None)
    if context is None or head is None or not (raw := "".join(head.itertext())).strip():
        return None
    head.text, head[:] = raw.replace(raw.strip(), _TARGET), []
    before, _, after = " ".join("".join(context.itertext()).split()).partition(_TARGET)
    form = " ".join(raw.split())
    return before + form + after, len(before), len(before) + len(form)


def _semcor(root: Element, lines: Lines, source: Source) -> Iterator[Record]:
    """Sentences whose content words carry WordNet senses."""
    file, fields = source.name, dict[str, str]()  # one for all: a dict each would take a tenth of the memory
    corpus = file.partition("/")[0] if file.startswith(NLTK) else file  # its 352 files get one note
    for context in list(root.iter("context")) or [root]:
        document = context.get("filename", file)
        for number, sentence in enumerate(context.iter("s"), 1):
            text, starts = _as_text(sentence)
            line, name = lines.get(sentence, 0), f"{document}.s{sentence.get('snum', number)}"
            for at, token in enumerate(sentence):
                if not (lexsn := token.get("lexsn")) or not (lemma := token.get("lemma")):
                    continue
                word, senses, pos = _semcor_label(lemma, lexsn, token.get("wnsn", ""))
                if token.get("pn") or not senses:
                    source.findings.skip(NAME if token.get("pn") else DROPPED, corpus)
                    continue
                start, end, id = starts[at], starts[at + 1] - 1, f"{name}.t{at + 1}"
                yield Record(word, text, start, end, senses, id, pos, document, None, fields, file, line)


@lru_cache(1 << 16)
def _semcor_label(lemma: str, lexsn: str, wnsn: str) -> tuple[str, tuple[str, ...], str | None]:
    """A token's word, sense keys and part of speech. WordNet's keys leave out an adjective's position."""
    pairs = zip_longest(re.sub(r"\((?:a|p|ip)\)", "", lexsn).split(";"), wnsn.split(";"))
    senses = tuple(dict.fromkeys(f"{lemma}%{sense}".lower() for sense, n in pairs if sense and n != "0"))
    return lemma.replace("_", " "), senses, part_of_speech_of(senses[0]) if senses else None


def _all_words(root: Element, lines: Lines, source: Source) -> Iterator[Record]:
    """Sentences with an <instance> for each word whose sense the key has."""
    key = _key_for(source)
    for part in list(root.iter("text")) or [root]:
        document = part.get("id")
        for sentence in part.iter("sentence"):
            text, starts = _as_text(sentence)
            for at, token in enumerate(sentence):
                if token.tag != "instance":
                    continue
                id, line, span = token.get("id"), lines.get(token, 0), (starts[at], starts[at + 1] - 1)
                senses = key.senses(id) if key else ()
                word, pos = token.get("lemma", "").replace("_", " "), part_of_speech(token.get("pos", ""))
                if not word.strip():
                    source.bad(line, "the <instance> has no lemma", 'add lemma="..."')
                elif source.wants(senses, line):
                    yield Record(word, text, *span, senses, id, pos, document, file=source.name, line=line)


def _as_text(sentence: Element) -> tuple[str, list[int]]:
    """The text, with one space between tokens. Token `n` is `text[starts[n] : starts[n + 1] - 1]`."""
    forms = [(token.text or "").replace("_", " ").strip() or "_" for token in sentence]
    return " ".join(forms), [0, *accumulate([len(form) + 1 for form in forms])]
