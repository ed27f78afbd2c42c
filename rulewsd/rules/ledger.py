"""The closing section of a learned file: comment lines of hashes, which the tool writes and reads.

    #@ KEY CHECKSUM STAMP     for each learned block and list
    #@ KEY CHECKSUM STAMP !C  for a block that was written again after an edit; C was its CHECKSUM as learned
    #@ KEY                    for each that a person deleted
    #@ file FRAME TABLE       once

A KEY is a hash of the block's target or the list's name. A CHECKSUM covers its text as written, so that the
reader knows what needs no checking; FRAME does so for what blocks depend on, and TABLE for the first senses.
`edits` explains stamps.
"""

import re
from binascii import b2a_base64, crc32
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from rulewsd.rules.model import Header, Target

MARK = "#@ "
BANNER = f"{MARK}Fingerprints of what was learned, by which rulewsd knows your edits. Leave them as they are."
EDITED = " !"  # ends the stamp of an edited block, with the checksum that it had as learned
KEY_LENGTH = 8  # 48 bits: no two of a whole language's words should share a key

_LINE = re.compile(rf"\n{MARK}(.*)")
_KEY = re.compile(rf"[A-Za-z0-9+/]{{{KEY_LENGTH}}}")


class Ledger(NamedTuple):
    stamps: dict[str, str]  # by key; "" for what was deleted
    checked: dict[str, tuple[str, str]]  # a key and its stamp, by checksum
    frame: str = ""
    table: str = ""


def digest(text: str, length: int) -> str:
    """A hash of six bits a character."""
    return b2a_base64(blake2b(text.encode(errors="surrogatepass"), digest_size=12).digest())[:length].decode()


def key_of(name: Target | str) -> str:
    """For a block's target, or a list's name."""
    return digest(
        f"LIST {name}" if isinstance(name, str) else f"WORD {name.pos or ''} {name.word}", KEY_LENGTH
    )


def checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='surrogatepass')):08x}"


def marked_edited(stamp: str, learned_checksum: str) -> str:
    """The stamp of a block whose text is no longer as it was learned."""
    return stamp if not stamp or EDITED in stamp else f"{stamp}{EDITED}{learned_checksum}"


def frame_of(header: Header, list_names: Iterable[str]) -> str:
    """A checksum of all that can make a block wrong from outside it."""
    return checksum(" ".join([str(header.reach), *sorted(list_names)]))


def take_ledger(text: str) -> tuple[str, Ledger]:
    """The text with the ledger's lines emptied, and what they said. People may have typed below them."""
    start = text.find(f"\n{MARK}")
    if start < 0:
        return text, Ledger({}, {})
    pieces = _LINE.split(text[start:])
    ledger = Ledger({}, {})
    for line in pieces[1::2]:
        fields = line.rstrip().split(" ", 2)
        if fields[0] == "file" and len(fields) == 3:
            ledger = ledger._replace(frame=fields[1], table=fields[2])
        elif len(fields) == 3 and len(fields[0]) == KEY_LENGTH:
            ledger.stamps[fields[0]] = fields[2]
            ledger.checked[fields[1]] = fields[0], fields[2]
        elif len(fields) == 1 and _KEY.fullmatch(fields[0]):
            ledger.stamps[fields[0]] = ""
    return text[:start] + "\n".join(pieces[::2]).rstrip() + "\n", ledger
