"""SemCor: sentences whose content words carry WordNet senses."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from xml.etree.ElementTree import Element

from rulewsd.corpus.options import Options
from rulewsd.corpus.record import Record
from rulewsd.corpus.tokenised import as_text
from rulewsd.corpus.wordnet import part_of_speech_of

DROPPED = "whose sense WordNet has dropped"
NAME = "for names, which are no use of their lemma"
_POSITION = re.compile(r"\((?:a|p|ip)\)")  # of an adjective; WordNet's own keys leave it out


def records(root: Element, lines: Mapping[Element, int], file: str, options: Options) -> Iterator[Record]:
    for context in list(root.iter("context")) or [root]:
        document = context.get("filename", file)
        for number, sentence in enumerate(context.iter("s"), 1):
            text, starts = as_text(sentence)
            line, name = lines.get(sentence, 0), f"{document}.s{sentence.get('snum', number)}"
            for at, token in enumerate(sentence):
                if not (lexsn := token.get("lexsn")) or not (lemma := token.get("lemma")):
                    continue
                word, senses, pos = _label(lemma, lexsn, token.get("wnsn", ""))
                if token.get("pn") or not senses:
                    options.findings.skip(NAME if token.get("pn") else DROPPED, options.corpus or file)
                    continue
                start, end, id = starts[at], starts[at + 1] - 1, f"{name}.t{at + 1}"
                yield Record(word, text, start, end, senses, id, pos, document, file=file, line=line)


@lru_cache(1 << 16)
def _label(lemma: str, lexsn: str, wnsn: str) -> tuple[str, tuple[str, ...], str | None]:
    pairs = zip_longest(_POSITION.sub("", lexsn).split(";"), wnsn.split(";"))
    senses = tuple(dict.fromkeys(f"{lemma}%{sense}".lower() for sense, n in pairs if sense and n != "0"))
    return lemma.replace("_", " "), senses, part_of_speech_of(senses[0]) if senses else None
