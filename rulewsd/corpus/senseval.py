"""Senseval's lexical samples: a <lexelt> for each word, and an <instance> for each occurrence."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from rulewsd.corpus.findings import BadRecord, quoted
from rulewsd.corpus.keys import key_beside
from rulewsd.corpus.options import NO_SENSE, Options
from rulewsd.corpus.record import Record

NOT_SENSES = ("U", "P")  # unassignable, and part of a proper name
_PART_OF_SPEECH = re.compile(r"[.-][nvar]$")
_EDGE = "\0"  # of the target; XML cannot hold this character


def records(root: Element, lines: Mapping[Element, int], file: str, options: Options) -> Iterator[Record]:
    key = options.key
    if key is None and root.find(".//answer") is None:
        key = key_beside(file, options.findings)
    for lexelt in root.iter("lexelt"):
        item = lexelt.get("item", "").strip()
        word = _PART_OF_SPEECH.sub("", item).replace("_", " ")
        for instance in lexelt.iter("instance"):
            id, line = instance.get("id"), lines.get(instance, 0)
            inside = (answer.get("senseid", "").strip() for answer in instance.iter("answer"))
            answers = key.senses(id, item) if key else tuple(dict.fromkeys(filter(None, inside)))
            senses = tuple(answer for answer in answers if answer not in NOT_SENSES)
            if not options.wants(senses, file, line, "whose only answer is U or P" if answers else NO_SENSE):
                continue
            try:
                if not word:
                    raise BadRecord("the <lexelt> names no word", 'write <lexelt item="bank.n">')
                yield Record(word, *_target(instance), senses, id, file=file, line=line)
            except BadRecord as fault:
                options.findings.bad(fault, file, line)


def _target(instance: Element) -> tuple[str, int, int]:
    """The context with single spaces, and the offsets of its first <head>."""
    context, head = instance.find("context"), instance.find("context//head")
    if context is None or head is None or not (form := " ".join("".join(head.itertext()).split())):
        raise BadRecord(
            f"instance {quoted(instance.get('id', ''))} has no target", "put <head> round the word"
        )
    raw, tail = "".join(head.itertext()), head.tail
    head.clear()
    head.text, head.tail = f"{' ' * raw[0].isspace()}{_EDGE}{' ' * raw[-1].isspace()}", tail
    before, _, after = " ".join("".join(context.itertext()).split()).partition(_EDGE)
    return before + form + after, len(before), len(before) + len(form)
