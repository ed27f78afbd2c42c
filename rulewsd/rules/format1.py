"""A person's edits to a block of format 1, told from that format's hashes.

Its fingerprint has fields such as `r=AAAAABBBBB`: a letter, and hashes of five characters.

    r  every rule, in order
    l  the forms, and that there was an OTHERWISE
    p  cues with their points, the OTHERWISE, descriptions and shared lists
    o  what was the person's;  m: rules that they had moved;  d: what they had deleted
    s  once for each sense: the hash of its first name, and its rules and cues
    w  once for each learned rule, deleted or not: the rule, and the words that it asks for
    n  once for each name that the person gave a sense: the name, and the first name
"""

import re
from functools import partial
from itertools import chain, product

from rulewsd.rules import fingerprints, hashing
from rulewsd.rules.fingerprints import Fingerprint, HashedStatement, Kind, Origin, format1_number, meaning
from rulewsd.rules.hashing import BlockItem, CueValue, ListWord, cue_values
from rulewsd.rules.model import Block, Condition, Lists, Otherwise, Rule, Sense

# The features under which format 1 could have learned a word.
FEATURES = (
    *("NEAR", "NEAR WITHIN 10", "NEAR WITHIN 3", "lemma[+1]", "lemma[-1]"),
    *(f"{side}_{kind}" for side in ("left", "right") for kind in ("noun", "verb", "preposition")),
)

hashed = partial(fingerprints.hash_text, 5)
Members = dict[str, set[str]]  # the fields `s` or `w`: by the first hash of each, the others


class Format1Deletions:
    """The hashes of deleted things. They cannot be converted, so later fingerprints carry them along."""

    def __init__(self, text: str) -> None:
        """The text has the hashes of the block's senses, a full stop, and those of the deleted things."""
        senses, _, deleted = text.partition(".")
        self._senses, self.hashes = re.findall(".{5}", senses), set(re.findall(".{5}", deleted))

    def has_form(self, form: str) -> bool:
        return hashed("FORM", form) in self.hashes

    def has_sense(self, sense: int) -> bool:
        return sense in map(format1_number, self.hashes)

    def has_statement(self, keyword: str, sense: int, condition: Condition | None) -> bool:
        """Whether this IF or CUE was deleted."""
        return any(hashed(keyword, key, meaning(condition)) in self.hashes for key in self._keys(sense))

    def has_word(self, word: str, feature: str, sense: int | None) -> bool:
        """Whether a rule or cue on this word was deleted, under any feature, from this sense or from any."""
        in_rules = product(self._keys(sense), ("", "NOT"), (word, f"{feature} {word}"))
        in_cues = (
            ("CUE", key, f"{one}\1\1{word}") for key in self._keys(sense) for one in {feature, *FEATURES}
        )
        return any(hashed(*parts) in self.hashes for parts in chain(in_rules, in_cues))

    def _keys(self, sense: int | None) -> list[str]:
        return [key for key in self._senses if sense in (None, format1_number(key))]


def _identity(item: BlockItem, keys: dict[str, str]) -> str:
    """The hash of what stays the same when points, a description or the default are changed."""
    if isinstance(item, Rule | CueValue):
        return hashed("IF" if isinstance(item, Rule) else "CUE", keys[item.sense], meaning(item.condition))
    if isinstance(item, Sense):
        return keys[item.name]
    return hashed("OTHERWISE") if isinstance(item, Otherwise) else hashed("FORM", item)


def _state(item: BlockItem, keys: dict[str, str]) -> str:
    """The hash of all that an item says. `keys` has the hash of each sense's first name."""
    identity = _identity(item, keys)
    if isinstance(item, Otherwise):
        return hashed(identity, keys[item.sense], "CUES" * item.cues)
    if isinstance(item, CueValue | Sense):
        return hashed(identity, item.description if isinstance(item, Sense) else item.points)
    return identity


def _sense_keys(block: Block, first_names: dict[str, str], by_sense: Members) -> dict[str, str]:
    """The hash of each sense's first name, whether it was renamed before or since the block was learned."""
    names = block.sense_names()
    items: list[Rule | CueValue] = [*block.rules, *cue_values(block)]
    keys = {name: first_names.get(key := hashed("SENSE", name), key) for name in ("", *names)}
    return keys | hashing.renamed_senses(
        [name for name in names if keys[name] not in by_sense],
        {key: its for key, its in by_sense.items() if key not in keys.values()},
        lambda name, key: {_identity(one, {name: key}) for one in items if one.sense == name},
    )


def convert_fingerprint(block: Block, shared: Lists) -> Fingerprint:
    """The fingerprint that a block of format 1 would have had in this format."""
    fields = fingerprints.read_format1(block)
    hashes = {letter: list(chain(*fields.get(letter, ()))) for letter in "rlpomds"}
    by_sense, by_rule = ({one[0]: set(one[1:]) for one in fields.get(letter, ()) if one} for letter in "sw")
    first_names = {one[0]: "".join(one[1:]) for one in fields.get("n", ()) if one}
    keys = _sense_keys(block, first_names, by_sense)
    first_names |= {hashed("SENSE", name): key for name, key in keys.items() if key != hashed("SENSE", name)}
    renamed = {format1_number(name): format1_number(first) for name, first in first_names.items()}

    known = dict.fromkeys(hashes["r"] + hashes["p"] + hashes["l"], Origin.LEARNED)
    for letter, origin in (("m", Origin.MOVED), ("o", Origin.OWN)):
        known |= dict.fromkeys(known.keys() & hashes[letter], origin)
    lists = {name: shared[name] for name in block.list_names() if name in shared}
    lists = {name: one for name, one in lists.items() if hashing.shared_list_hash(one) in known}
    contents = hashing.Hasher(renamed).contents(block, lists)
    items = [item for _, its in contents for item in its]
    origins = {item: known.get(_state(item, keys)) for item in items}
    origins |= {one: None for one in items if isinstance(one, ListWord | Sense) and one not in block.senses}

    statements = list(hashing.recorded(contents[len(block.rules) :], origins))
    rules = {_state(rule, keys): one for rule, (one, _) in zip(block.rules, contents, strict=False)}
    for state in hashes["r"]:
        # What has gone is known only by its old hash. A statement with no words stands in for it.
        gone = HashedStatement(Kind.RULE, head=format1_number(state) % (1 << fingerprints.HEAD_BITS))
        statements.append(rules[state]._replace(origin=known[state]) if state in rules else gone)
    if hashed(*sorted(_state(cue, keys) for cue in cue_values(block))) not in known:
        statements.append(HashedStatement(Kind.CUES))

    deleted = _deleted(block, {_identity(item, keys) for item in items}, hashes, by_sense, by_rule)
    if hashed("OTHERWISE") in deleted:
        deleted.remove(hashed("OTHERWISE"))
        statements.append(HashedStatement(Kind.OTHERWISE, origin=Origin.DELETED))
    deletions = "".join([*map(keys.__getitem__, block.sense_names()), ".", *sorted(deleted)])
    return Fingerprint(statements, renamed=renamed, format1=deletions if deleted else "")


def _deleted(
    block: Block, present: set[str], hashes: dict[str, list[str]], by_sense: Members, by_rule: Members
) -> set[str]:
    """The hashes of what was deleted, now or earlier, with those of the deleted rules' words."""
    deleted = {*hashes["l"], *hashes["s"], *hashes["d"]} - present
    # The rules and cues of a deleted sense return if it does. Whoever drops all cues has not judged them.
    deleted.difference_update(*(its for key, its in by_sense.items() if key not in present))
    if not (block.otherwise and block.otherwise.cues):
        deleted -= set().union(*by_sense.values()).difference(hashes["r"])
    return deleted.union(*(words for rule, words in by_rule.items() if rule in deleted))
