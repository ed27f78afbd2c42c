"""What a user may choose about learning."""

from dataclasses import dataclass

from rulewsd.errors import error

MAX_RULES = 25  # for a word, its OTHERWISE included
MAX_CUES = 150  # for a sense
STYLES = ("word", "paper")  # the first is the default


@dataclass(frozen=True, kw_only=True)
class Options:
    max_rules: int = MAX_RULES
    max_cues: int = MAX_CUES  # 0 gives IF-THEN rules alone
    seed: int = 0

    def __post_init__(self) -> None:
        if self.max_rules < 1:
            raise error(f"max_rules is {self.max_rules}", "give at least 1, which is the OTHERWISE rule")
        if self.max_cues < 0:
            raise error(f"max_cues is {self.max_cues}", "give 0 or more")
