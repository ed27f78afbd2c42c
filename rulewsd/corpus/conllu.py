"""CoNLL-U, with `Sense=` in the MISC column of a target's first token.

`SenseTokens=` gives the length of a longer target, and `SenseWord=` its word where the lemmas do not.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rulewsd.corpus.marks import Mark
from rulewsd.corpus.record import Record, Segment
from rulewsd.corpus.source import Source
from rulewsd.corpus.targets import Offsets, word_of
from rulewsd.document import DocumentReader
from rulewsd.errors import BadRecord
from rulewsd.files import lines
from rulewsd.text import TAGS, Annotation, Passage, without_endings

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
SENSE_NAMES = ("sense", "senseid", "wsd", "wnsense", "synset")
CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
MOST_LINES = 100_000  # in a sentence
_ESCAPES = {"\\": "\\\\", "|": r"\p", " ": r"\s", ",": r"\c", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()}
_ID = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_COMMENT = re.compile(r"#\s*(sent_id|newdoc)(?:[ _]+id)?\s*(?:=(.*)|$)")

Token = list[str]
Misc = dict[str, str]
Contraction = tuple[int, int, Token]  # the first of its tokens and the stop, and its own line


def sentences(source: Source, knows: Callable[[str], bool] | None = None) -> Iterator[Segment]:
    """Each sentence with its comments and the blank line after it. Joined, their lines are the file."""
    document, reader = None, DocumentReader(knows)
    for first, block in _blocks(source):
        place = f"{source.name}:{first}"
        comments = {found[1]: (found[2] or "").strip() for line in block if (found := _COMMENT.match(line))}
        if "newdoc" in comments:
            document, reader = comments["newdoc"] or place, DocumentReader(knows)
        bare = Segment("", 0, 0, source.name, id=comments.get("sent_id") or place, lines=tuple(block))
        sentence = _parsed(bare, first, document, source)
        yield sentence if source.labelled else replace(sentence, backgrounds=reader.read(sentence.text))


def _blocks(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The lines of each sentence, with the number of the first."""
    block: list[str] = []
    first, has_tokens = 1, False
    for line in lines(source.chunks, source.name):
        block.append(line)
        has_tokens |= line[0].isdigit()
        if has_tokens and line.isspace():
            yield first, block
            first, block, has_tokens = first + len(block), [], False
        elif len(block) > MOST_LINES:
            raise source.error("the sentence does not end", "put a blank line after each", first)
    if block:
        yield first, block


def _parsed(bare: Segment, first: int, document: str | None, source: Source) -> Segment:
    """The sentence with what its lines say. One that has a fault is reported, and stays bare."""
    tokens, numbers, contractions, marked, number = list[Token](), [], [], [], first
    try:
        for number, line in enumerate(bare.lines, first):
            if line.isspace() or line.startswith("#"):
                continue
            cells = _cells(line, len(tokens) + 1)
            if "-" in cells[ID]:
                contractions.append((len(tokens), int(cells[ID].partition("-")[2]), cells))
            elif "." not in cells[ID]:
                tokens.append(cells)
                numbers.append(number)
        text, annotation = _annotated(tokens, contractions)
        on_contractions = dict(_contraction_misc(tokens, *one) for one in contractions)
        for at, number in enumerate(numbers):
            if (misc := _misc(tokens[at]) or on_contractions.get(at)) and (senses := _senses(misc)):
                word, span = _target(text, annotation, at, misc, source.language)
                record = Record(word, text, *span, senses, f"{bare.id}:{at + 1}", None, document, annotation)
                marked.append(replace(record, file=source.name, line=number))
    except BadRecord as fault:
        source.bad(number, *fault.args)
        return bare
    return replace(bare, text=text, stop=len(text), annotation=annotation, marked=tuple(marked))


def _cells(line: str, number: int) -> Token:
    cells = line.rstrip().split("\t")
    if len(cells) != MISC + 1 or not _ID.fullmatch(cells[ID]) or not cells[FORM].strip():
        remedy = "give a number, a form and 8 more columns, parted by tabs, with _ for an empty one"
        raise BadRecord(f"this is not a CoNLL-U token: it has {len(cells)} of 10 columns", remedy)
    if cells[ID].isdigit() and int(cells[ID]) != number:
        remedy = "number the tokens from 1, and put a blank line after each sentence"
        raise BadRecord(f"token {cells[ID]} should be token {number}", remedy)
    return cells


def _annotated(tokens: list[Token], contractions: list[Contraction]) -> tuple[str, Annotation]:
    """The sentence's text, and the file's analysis of it."""
    forms = [token[FORM] for token in tokens]
    gaps = ["" if "SpaceAfter=No" in token[MISC] else " " for token in tokens]
    for first, stop, whole in contractions:
        joined = "".join(forms[first:stop]) == whole[FORM]  # didn't is did + n't, but del is not de + el
        for at in range(first, min(stop, len(tokens))):
            gaps[at] = "" if ("SpaceAfter=No" in whole[MISC] if at == stop - 1 else joined) else " "
    parts = [part for pair in zip(forms, gaps, strict=True) for part in pair]
    edges = [0, *accumulate(map(len, parts))][:-1]
    tags = [token[UPOS] if token[UPOS] in TAGS else "" for token in tokens]
    heads = relations = None
    if tokens and all(token[HEAD].isdecimal() for token in tokens):
        heads, relations = [int(token[HEAD][:9]) - 1 for token in tokens], [token[DEPREL] for token in tokens]
        if max(heads) >= len(tokens):
            raise BadRecord(f"a head of this sentence is token {max(heads) + 1}, which is not there", "")
    analysis = list(map(_lemma, tokens)), tags if any(tags) else None, heads, relations
    return "".join(parts).removesuffix(" "), Annotation(edges[::2], edges[1::2], *analysis, [0])


def _lemma(token: Token) -> str:
    """A token's lemma, without the endings that Korean treebanks list in it: 배+가 gives 배."""
    lemma = "" if token[LEMMA] == "_" else token[LEMMA].replace("_", " ")
    is_korean = "+" in lemma and re.search(r"[^+]\+[가-힣ㄱ-ㅣ]", lemma)
    return without_endings(lemma, token[XPOS]) if is_korean else lemma


def _misc(token: Token) -> Misc:
    """The items of a token's MISC column by their names in lower case, if a sense is among them."""
    if token[MISC] == "_":
        return {}
    pairs = (item.partition("=") for item in token[MISC].split("|"))
    misc = {name.strip().lower(): value.strip() for name, _, value in pairs}
    return {} if misc.keys().isdisjoint(SENSE_NAMES) else misc


def _contraction_misc(tokens: list[Token], first: int, stop: int, whole: Token) -> tuple[int, Misc]:
    """The token that a contraction's MISC is for: its one content word, or else the first of them all."""
    content = [at for at, token in enumerate(tokens[first:stop], first) if token[UPOS] in CONTENT_TAGS]
    if len(content) == 1:
        return content[0], _misc(whole)
    return first, {"sensetokens": str(stop - first), **_misc(whole)}


def _senses(misc: Misc) -> tuple[str, ...]:
    given = next((misc[name] for name in SENSE_NAMES if name in misc), "")
    return tuple(_unescaped(sense) for sense in given.split(",") if sense not in ("", "_"))


def _target(text: str, annotation: Annotation, at: int, misc: Misc, language: str) -> tuple[str, Offsets]:
    """The word and the offsets of the target that starts at this token."""
    length = misc.get("sensetokens", "1")[:9]
    if not length.isdecimal() or not 1 <= int(length) <= len(annotation.starts) - at:
        raise BadRecord(f"`SenseTokens={length}` does not fit the sentence", "count the target's tokens")
    stop = at + int(length)
    word = _unescaped(misc.get("senseword", "")) or _word(text, annotation, at, stop, language)
    return word, (annotation.starts[at], annotation.ends[stop - 1])


def _word(text: str, annotation: Annotation, first: int, stop: int, language: str) -> str:
    lemmas = (annotation.lemmas or ())[first:stop]
    if lemmas and all(lemmas):
        return " ".join(lemmas)
    return word_of(text[annotation.starts[first] : annotation.ends[stop - 1]], language)


def _unescaped(value: str) -> str:
    return re.sub(r"\\.", lambda found: _UNESCAPES.get(found[0], found[0]), value)


def write_segment(segment: Segment, marks: Sequence[Mark], language: str) -> str:
    """A sentence that came as CoNLL-U, unchanged but for the senses; or running text as sentences."""
    if segment.lines:
        return _with_senses(segment.lines, segment.text, segment.annotation, marks, language)
    passage = Passage(segment.text, str)
    first, stop = passage.span(segment.start, segment.stop)
    edges = sorted({first, stop, *(at for at in passage.sentence_starts if first < at < stop)})
    return "".join(_new_sentence(passage, *tokens, marks, language) for tokens in pairwise(edges))


def write_text(text: str, marks: Sequence[Mark], language: str) -> str:
    """A record's text as one sentence."""
    passage = Passage(text, str)
    return _new_sentence(passage, 0, len(passage.starts), marks, language) if passage.starts else ""


def _new_sentence(passage: Passage, first: int, stop: int, marks: Sequence[Mark], language: str) -> str:
    text, starts, ends = passage.text, passage.starts[first:stop], passage.ends[first:stop]
    written = [f"# text = {' '.join(text[starts[0] : ends[-1]].split())}\n"]
    for number, (start, end) in enumerate(zip(starts, ends, strict=True), 1):
        misc = "SpaceAfter=No" if number < len(starts) and starts[number] == end else "_"
        written.append("\t".join([str(number), text[start:end], *"_______", misc]) + "\n")
    within = [mark for mark in marks if starts[0] <= mark[1] < ends[-1]]
    return _with_senses([*written, "\n"], text, Annotation(starts, ends), within, language)


def _with_senses(
    sentence: Sequence[str], text: str, annotation: Annotation | None, marks: Sequence[Mark], language: str
) -> str:
    """A sentence's lines with these senses. Another that was there becomes `GoldSense`."""
    if annotation is None or not marks:
        return "".join(sentence)
    written, passage, escapes = list(sentence), Passage(text, str, annotation), str.maketrans(_ESCAPES)
    rows = [at for at, line in enumerate(written) if line.partition("\t")[0].isdigit()]
    for word, start, end, sense in marks:
        first, stop = passage.span(start, end)
        if first >= stop:
            continue
        line = written[rows[first]]
        columns, _, misc = line.rstrip().rpartition("\t")
        items = [*_other_items(misc, sense.translate(escapes)), f"Sense={sense.translate(escapes)}"]
        if stop - first > 1:
            items.append(f"SenseTokens={stop - first}")
        if _word(text, annotation, first, stop, language) != word:
            items.append(f"SenseWord={word.translate(escapes)}")
        written[rows[first]] = f"{columns}\t{'|'.join(items)}{line[len(line.rstrip()) :]}"
    return "".join(written)


def _other_items(misc: str, sense: str) -> Iterator[str]:
    for item in misc.split("|"):
        name, _, value = item.partition("=")
        if name.lower() == "sense" and value != sense and "GoldSense=" not in misc:
            yield f"GoldSense={value}"
        elif item != "_" and name.lower() not in ("sense", "sensetokens", "senseword"):
            yield item
