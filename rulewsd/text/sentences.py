"""Where sentences start. The rule sees a few tokens at a time, and is blind to letter case."""

from collections.abc import Sequence

STOPS = frozenset(".!?。！？؟।۔։።")
CLOSERS = frozenset([*")]}”’」』", "''"])
QUOTES = frozenset("\"'“‘»«")  # each of these opens in some texts, and closes in others
CONTINUERS = STOPS | frozenset(",;:")  # no sentence starts with one of these

# fmt: off
# A name or the rest of a phrase follows these.
TITLES = frozenset({
    "mr", "mrs", "messrs", "dr", "prof", "rev", "hon", "sen", "rep", "gov", "gen", "col", "lt", "sgt", "capt",
    "maj", "adm", "mt", "vs", "cf", "viz", "approx", "e.g.", "i.e.", "mme", "mlle", "sra", "bzw", "vgl",
    "z.b.", "d.h.", "ул", "им", "проф", "т.е.",
})
# These may also end a sentence.
ABBREVIATIONS = frozenset({
    "ms", "st", "jr", "sr", "inc", "corp", "co", "cos", "ltd", "bros", "dept", "univ", "ave", "blvd", "etc",
    "al", "ph", "jan", "feb", "apr", "aug", "sep", "sept", "oct", "nov", "dec", "calif", "fla", "conn",
    "usw", "ca", "гг", "др", "тыс", "млн", "млрд", "руб",
})
# Abbreviations before a number, and ordinary words elsewhere.
NUMBERED = frozenset({
    "no", "nos", "nr", "fig", "figs", "vol", "pp", "ch", "sec", "art", "eq", "mar", "jun", "jul", "стр",
})
# Words that show, after an abbreviation, that a new sentence has begun.
OPENERS = frozenset({
    "the", "he", "she", "it", "they", "we", "this", "these", "there", "but", "however", "his", "our",
})
# fmt: on


def sentence_starts(text: str, words: Sequence[str], starts: Sequence[int], ends: Sequence[int]) -> list[int]:
    """The first token of each sentence, given the folded tokens and their offsets."""
    found = [0]
    for stop in [i for i, word in enumerate(words) if word[-1:] in STOPS]:
        after = stop + 1
        while after < len(words) and _closes(
            text[starts[after] : ends[after]], starts[after] - ends[after - 1]
        ):
            after += 1
        if after == len(words) or words[after] in CONTINUERS or after <= found[-1]:
            continue
        if words[stop] == "." and stop and ends[stop - 1] == starts[stop] == starts[after] - 1:
            continue  # inside example.com
        if _ends_sentence(words[stop - 1] if stop else "", words[stop], words[after]):
            found.append(after)
    return found


def _closes(token: str, gap: int) -> bool:
    """A quotation mark that is set off by a space is taken to open the next sentence."""
    return token in CLOSERS or (token in QUOTES and not gap)


def _ends_sentence(before: str, stop: str, after: str) -> bool:
    if not stop.endswith("."):
        return True
    word = before if stop == "." else stop  # "u.s." and "..." are tokens with the stop inside
    if word in TITLES or (word in NUMBERED and after[:1].isdigit()):
        return False
    if stop != "." or word in ABBREVIATIONS or _is_initial(word):
        return after in OPENERS
    return True


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word.islower()
