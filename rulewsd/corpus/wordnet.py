"""WordNet's sense keys and parts of speech, as corpora write them."""

import re

SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^:]*:\d*")
_BY_TYPE = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_BY_NAME = {
    name: pos
    for pos, names in {
        "NOUN": "N NOUN PROPN NN NNS NNP NNPS",
        "VERB": "V VERB AUX VB VBD VBG VBN VBP VBZ",
        "ADJ": "A S J ADJ ADJECTIVE JJ JJR JJS",
        "ADV": "R ADV ADVERB RB RBR RBS",
    }.items()
    for name in names.split()
}


def part_of_speech(tag: str) -> str | None:
    """NOUN, VERB, ADJ or ADV for a tag of WordNet, Universal Dependencies or the Penn Treebank."""
    return _BY_NAME.get(tag.strip().upper())


def part_of_speech_of(sense_key: str) -> str | None:
    return _BY_TYPE.get(sense_key.partition("%")[2][:1])
