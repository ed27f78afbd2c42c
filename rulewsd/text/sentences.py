"""Where sentences start. Each decision looks at a few tokens around a stop."""

from collections.abc import Callable, Sequence

from rulewsd.text.languages import CHARACTER_BASED, stop_words
from rulewsd.text.lemmas import Dictionary

STOPS = frozenset(".!?。！？؟।۔։።")
JAPANESE_STOPS = frozenset("．｡")  # the first is also the decimal point of full-width numbers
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
# Clipped words that the dictionary cannot tell from whole ones.
CLIPPED = frozenset({"abd", "appt", "cont", "diag", "esp", "est", "incl", "max", "med", "min", "neg", "pos",
    "prev", "ref", "resp", "temp"})
# fmt: on
LONGEST_ABBREVIATION = 5  # letters, of one that is not listed


def sentence_starts(
    tokens: Sequence[str],
    words: Sequence[str],
    is_attached: Callable[[int], bool],
    dictionary: Dictionary | None,
) -> list[int]:
    """The first token of each sentence.

    `words` has the tokens folded, and `is_attached` says whether one touches the token before it. With a
    dictionary, letter case settles the stops that the lists of abbreviations leave in doubt.
    """
    found = [0]
    stops = STOPS | JAPANESE_STOPS if dictionary and dictionary.language in CHARACTER_BASED else STOPS
    for stop in [i for i, word in enumerate(words) if word[-1:] in stops]:
        after = stop + 1
        while after < len(words) and _closes(tokens[after], is_attached(after)):
            after += 1
        if after == len(words) or words[after] in CONTINUERS or after <= found[-1]:
            continue
        is_dotted = words[stop] == "." and is_attached(stop)
        if is_dotted and after == stop + 1 and is_attached(after):
            continue  # inside example.com
        if words[stop] in JAPANESE_STOPS and words[stop - 1].isdigit() and words[after].isdigit():
            continue
        ends = _ends_sentence(words[stop - 1] if stop else "", words[stop], words[after])
        if dictionary and words[after] not in OPENERS:
            if ends and is_dotted and tokens[after].islower():
                ends = not _looks_abbreviated(tokens[stop - 1], dictionary)
            elif not ends and tokens[after][0].isupper():
                last = stop - is_dotted
                before = tokens[last - 1] if last else ""
                ends = _capital_opens(before, tokens[last], tokens[after], dictionary)
        if ends:
            found.append(after)
    return found


def _closes(token: str, is_attached: bool) -> bool:
    """Whether a token closes a sentence. A quotation mark after a space is taken to open the next one."""
    return token in CLOSERS or (token in QUOTES and is_attached)


def _ends_sentence(before: str, stop: str, after: str) -> bool:
    """Whether a stop ends its sentence, judging by the folded words alone."""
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


def _looks_abbreviated(token: str, dictionary: Dictionary) -> bool:
    """Whether a token before a stop and a lower-case word is an abbreviation, as in "The pt. denies pain"."""
    word = dictionary.fold(token)
    if not word.isalpha() or len(word) > LONGEST_ABBREVIATION or word in stop_words(dictionary.language):
        return False
    has_no_vowel = word.isascii() and set(word).isdisjoint("aeiouy")
    return has_no_vowel or word in CLIPPED or not dictionary.is_known(word)


def _capital_opens(before: str, abbreviation: str, after: str, dictionary: Dictionary) -> bool:
    """Whether the capitalised word after an abbreviation opens a sentence, and is no part of a name."""
    short, word = dictionary.fold(abbreviation), dictionary.fold(after)
    if len(word) < 2 or dictionary.may_be_name(word) or not short[0].isalpha():
        return False
    is_common = dictionary.is_known(word)
    if _is_initial(short):  # "vitamin D. Patients", but not "John D. Carpenter" or "by J. Carpenter"
        previous = dictionary.fold(before)
        is_noun = previous.isalpha() and previous not in stop_words(dictionary.language)
        is_first_name = before[:1].isupper() and (
            dictionary.may_be_name(previous) or not dictionary.is_known(previous) or previous in TITLES
        )
        return is_common and is_noun and not is_first_name
    if abbreviation.isupper() and abbreviation.isalpha():  # "MS. Treatment", but not "MR. CHAIRMAN"
        return after.istitle() or (is_common and before.islower())
    return abbreviation.islower() and is_common and short not in TITLES  # "b.i.d. Patients", not "U.S. Army"
