"""The choices that shape a tree and its rules."""

from dataclasses import dataclass

READABLE_SET = 30  # the most members that a reader takes in at once


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults are those of C4.5, as Weka's J48 has them."""

    min_cases: float = 2  # the weight that two branches of a test must each get
    confidence: float = 0.25  # of the error estimates: lower prunes more
    raising: bool = True  # whether pruning may put a node's largest branch in its place
    # C4.5 leaves a nominal column with very many values out of the average gain. In a small sample that can
    # leave no test at all.
    average_many_valued: bool = False
    max_set: int = 1  # the most flags in one test

    def __post_init__(self) -> None:
        if not (self.min_cases > 0 and 0 < self.confidence <= 0.5 and self.max_set >= 1):
            raise ValueError("min_cases must be above 0, confidence in (0, 0.5] and max_set at least 1")


REFERENCE = Settings()
TEXT = Settings(average_many_valued=True, max_set=READABLE_SET)
