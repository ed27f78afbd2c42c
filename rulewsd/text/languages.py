"""Language codes, stop words, and noticing text that is in another language than the one assumed."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice

from rulewsd.errors import RulewsdError, did_you_mean, error
from rulewsd.text.lemmas import SimplemmaDictionary, dictionary_languages
from rulewsd.text.tokens import VERSION, fold, split

KOREAN, CHINESE, JAPANESE = "ko", "zh", "ja"
CHARACTER_BASED = frozenset({CHINESE, JAPANESE})  # each Han character or kana is a token
ALIASES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "sh": "hbs", "fil": "tl", "cmn": "zh"}

# Names, and some of the commonest words. Single Latin letters are left out, since formulas have them.
LANGUAGES = {
    "ar": ("Arabic", "في من على إلى أن عن التي الذي مع هذا هذه ما لا كان بعد"),
    "bg": ("Bulgarian", "и на в да се за от е с не че са ще това като"),
    "ca": ("Catalan", "de la el que en les els del per amb un una és als més"),
    "cs": ("Czech", "se na je že to do ve pro jako ale jsou byl by který také"),
    "da": ("Danish", "og at det er en til på af for med den der ikke som har"),
    "de": ("German", "der die und in den von zu das mit sich des auf für ist im nicht ein eine"),
    "el": ("Greek", "και το να της του η την ο με σε για από που τα των"),
    "en": ("English", "the of and to in is that for it with was on as are by be this at from not you he"),
    "es": ("Spanish", "de la que el en los del se las por un para con una es al"),
    "et": ("Estonian", "ja on ei et ka kui see oli aga oma mis ta ning või siis"),
    "fa": ("Persian", "و در به از که این را با است برای آن یک می شد"),
    "fi": ("Finnish", "ja on ei että se oli hän mutta myös kun ovat tai ole joka niin"),
    "fr": ("French", "de la le et les des en un du une que est pour qui dans au pas"),
    "hbs": ("Croatian Serbian Bosnian", "je se na da za su od sa koji će što ne kao iz ali"),
    "he": ("Hebrew", "של את על לא עם הוא זה כי גם כל היא או אבל היה"),
    "hi": ("Hindi", "के में है की और से को का ने पर हैं कि यह भी"),
    "hu": ("Hungarian", "az és hogy nem is egy meg volt de van csak már ez mint még"),
    "id": ("Indonesian", "yang dan di dengan untuk dari ini itu dalam tidak pada ke akan adalah"),
    "it": ("Italian", "di il che la in per un del della è non una con le si sono"),
    "ja": ("Japanese", ""),  # known by its script, as Chinese is
    "ko": ("Korean", ""),  # known by its script, since its particles are joined to their words
    "lt": ("Lithuanian", "ir kad su yra iš į buvo bet tai kaip ar apie jis nuo"),
    "lv": ("Latvian", "un ir ar ka par no uz kas arī lai bet vai tas bija"),
    "nb": ("Norwegian", "og det er en til på av for med som å ikke har at ble"),
    "nl": ("Dutch", "de van het een en in is dat op te voor met zijn niet"),
    "pl": ("Polish", "się na nie do że to jest jak po od przez ale dla oraz"),
    "pt": ("Portuguese", "de que do da em para com um uma os não no na é dos"),
    "ro": ("Romanian", "de și în la cu că pe din un nu care este să pentru"),
    "ru": ("Russian", "и в не на что с он как по это к но из у от а я его"),
    "sk": ("Slovak", "sa na je že to do vo pre ako ale sú bol by ktorý aj"),
    "sl": ("Slovene", "je in se na da za so ki pa tudi ne bi po bo kot"),
    "sv": ("Swedish", "och att det är en som på av för med till den inte har ett"),
    "tr": ("Turkish", "ve bir bu da de için ile çok olarak daha en gibi ama olan"),
    "uk": ("Ukrainian", "і в не на що з у та до як це за й від але він"),
    "zh": ("Chinese", ""),
}

# Published lists for these languages hold content words such as "interest" and "жизнь", which can tell a
# sense. These hold the closed classes alone.
_CLOSED_CLASSES = {
    "en": """
        a an the this that these those all any some no each every both either neither another other others
        such much many more most few less several own same
        i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its
        itself we us our ours ourselves they them their theirs themselves one who whom whose which what
        whoever whatever whichever someone something somebody anyone anything anybody everyone everything
        everybody nobody nothing none there here when where why how whenever wherever
        and or but nor if as than so while though although because unless whether whereas yet
        about above across after against along amid among around at before behind below beneath beside
        besides between beyond by despite down during except for from in inside into like near of off on onto
        out outside over past per plus since through throughout till to toward towards under unlike until up
        upon versus via with within without
        be am is are was were been being have has had having do does did doing done
        can cannot could may might must ought shall should will would ca wo not n't 's 're 've 'll 'd 'm
        also again already always ever never even just only quite rather still then now too very thus however
        therefore else often perhaps almost
    """,
    "ru": """
        я меня мне мной мною ты тебя тебе тобой тобою он его него ему нему им ним нем нём она ее её нее неё ей
        ней ею нею оно мы нас нам нами вы вас вам вами они их них ими ними себя себе собой собою
        мой твой свой наш ваш этот это эта эти тот то та те такой таков весь все всё вся сам самый каждый
        любой иной другой кто что какой каков который чей сколько столько никто ничто ничего никакой некто
        нечто некоторый несколько один нибудь либо кое
        в во на с со к ко у о об обо от ото до из изо за по под подо над при про для без через перед между
        около вокруг после среди кроме против вместо ради сквозь возле вдоль
        и а но да или ни если чтобы чтоб как когда пока хотя хоть потому поэтому так также тоже зато однако
        чем будто словно ибо причем причём
        не нет бы б же ж ли ль ведь вот вон даже лишь только уже уж еще ещё разве неужели ну пусть именно
        где куда откуда почему зачем здесь тут там туда сюда тогда теперь сейчас потом затем всегда никогда
        иногда опять очень более менее почти совсем
        быть был была было были есть буду будешь будет будем будете будут мочь может можно надо нельзя
    """,
    # Kana spell endings and particles.
    "ja": " ".join(map(chr, range(ord("ぁ"), ord("ゖ") + 1))),
}

SAMPLED_TEXTS = 200
SAMPLED_CHARACTERS = 10_000
FEWEST_WORDS = 25  # less text than this proves nothing
FEWEST_MARKERS = 5  # different common words; one or two could be jargon
SMALLEST_SHARE = 0.1  # of the words; running text has about twice this share of its language's common ones
CLEAR_LEAD = 3  # times the assumed language's uses, of the words that the two do not share
KNOWN_SHARE = 0.75  # of the different words; a dictionary that knows so many is the right one
FEWEST_CHARACTERS = 4  # of Chinese or Japanese, whose script is proof enough
KANA_SHARE = 0.1  # of those characters; Japanese has several times as many kana, and Chinese has none


def built_in_languages() -> frozenset[str]:
    """The codes of the languages that need no spaCy model."""
    return dictionary_languages() | CHARACTER_BASED


@cache
def stop_words(language: str) -> frozenset[str]:
    """The folded stop words of a language. The set is empty where none are published."""
    if language in _CLOSED_CLASSES:
        return frozenset(_CLOSED_CLASSES[language].split())
    from stop_words import safe_get_stop_words  # type: ignore[import-untyped]

    return frozenset(map(fold, safe_get_stop_words(language)))


def language_code(name: str) -> str:
    """`en` for `EN`, `en-GB`, `en_US` or `English`."""
    code = re.split("[-_]", name.strip().lower())[0]
    return ALIASES.get(code) or _codes_by_name().get(code, code)


@cache
def _codes_by_name() -> dict[str, str]:
    return {name: code for code, (names, _) in LANGUAGES.items() for name in names.lower().split()}


def unknown_language(name: str) -> RulewsdError:
    """The error for a language with no built-in analyser, with a suggestion."""
    codes = sorted(built_in_languages())
    if language_code(name) in LANGUAGES:
        remedy = 'name a spaCy model for it, with `--spacy MODEL` or a line `ANALYSER spacy "name"`'
    else:
        names = [name for name, code in _codes_by_name().items() if code in codes]
        close = did_you_mean(name, [*codes, *names])
        remedy = close if close.endswith("?") else f"choose from {', '.join(codes)}; or name a spaCy model"
    return error(f"there is no built-in analyser for the language `{name}`", remedy)


def guess_language(texts: Iterable[str], assumed: str) -> str | None:
    """The language that the first texts are plainly in, unless it may be the assumed one."""
    sample = list(islice(texts, SAMPLED_TEXTS))
    excerpts = " ".join(text[: SAMPLED_CHARACTERS // len(sample)] for text in sample)
    words = Counter(word for word in split(excerpts) if word[:1].isalpha())
    assumed = language_code(assumed)
    han = sum(n for word, n in words.items() if "\u3400" <= word[0] <= "\u9fff")
    kana = sum(n for word, n in words.items() if "\u3041" <= word[0] <= "\u30ff")
    if han + kana >= max(FEWEST_CHARACTERS, words.total() / 2):
        guess = JAPANESE if kana >= KANA_SHARE * (han + kana) else CHINESE
        # A short Japanese text can lack kana.
        return None if guess == assumed or (assumed == JAPANESE and han < FEWEST_WORDS) else guess
    markers = {code: words.keys() & common.split() for code, (_, common) in LANGUAGES.items()}
    hangul = {word for word in words if "가" <= word[0] <= "힣"}
    markers[KOREAN] = hangul if 2 * len(hangul) > len(words) else set()
    uses = {code: sum(words[word] for word in found) for code, found in markers.items()}
    best = max(uses, key=uses.__getitem__)
    shared = sum(words[word] for word in markers[best] & markers.get(assumed, set()))
    if (
        words.total() < FEWEST_WORDS
        or len(markers[best]) < FEWEST_MARKERS
        or uses[best] < SMALLEST_SHARE * words.total()
        or uses[best] - shared < max(FEWEST_MARKERS, CLEAR_LEAD * (uses.get(assumed, 0) - shared))
    ):
        return None
    # A language with no common words listed above can still be the right one.
    if assumed not in LANGUAGES and (
        assumed not in dictionary_languages()
        or sum(map(SimplemmaDictionary(assumed, VERSION).is_known, words)) >= KNOWN_SHARE * len(words)
    ):
        return None
    return best
