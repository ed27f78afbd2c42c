"""C4.5 trees and their rules as scikit-learn classifiers, for any table. Needs the `sklearn` extra."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from rulewsd import c45
from rulewsd.c45 import likeliest
from rulewsd.c45.table import Floats
from rulewsd.errors import error, install_hint

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ImportError as missing:
    raise error("the estimators need scikit-learn 1.6 or later", install_hint("sklearn")) from missing

__all__ = ["C45Classifier", "C45RuleClassifier"]


def _is_missing(cell: object) -> bool:
    """Whether it is None, NaN, or pandas' NA, which answers a comparison with neither true nor false."""
    same = cell == cell
    return cell is None or not (isinstance(same, bool | np.bool_) and same)


def _shown(value: object) -> str:
    return repr(value.item() if isinstance(value, np.generic) else value)


class _ColumnEncoder:
    """Converts a user's columns for `c45`: a sparse matrix as flags, anything else as dense columns."""

    def __init__(self, cells: Any, names: Sequence[str], nominal: Sequence[int | str]) -> None:
        self.names, self.is_sparse = list(names), sparse.issparse(cells)
        if unknown := [column for column in nominal if column not in (*names, *range(len(names)))]:
            raise ValueError(f"`nominal` names columns that the table lacks: {unknown}")
        self.values: dict[int, list[object]] = {}
        for index in () if self.is_sparse else range(len(names)):
            column = cells[:, index]
            worded = column.dtype.kind != "f" and any(
                issubclass(kind, str | bool | np.bool_) for kind in set(map(type, column))
            )
            if worded or index in nominal or names[index] in nominal:
                self.values[index] = sorted({cell for cell in column if not _is_missing(cell)}, key=str)

    def table(self, cells: Any) -> c45.Table:
        if self.is_sparse:
            present = sparse.csr_array(cells) != 0
            return c45.Table.of_flags(present.indptr, present.indices, np.zeros(len(self.names)))
        cells = cells.toarray() if sparse.issparse(cells) else cells
        dense = np.column_stack([self._codes(index, column) for index, column in enumerate(cells.T)])
        arities = (len(self.values.get(index, ())) or c45.NUMERIC for index in range(len(self.names)))
        return c45.Table(dense, tuple(arities))

    def _codes(self, index: int, column: Any) -> Floats:
        if index in self.values:
            codes = {value: code for code, value in enumerate(self.values[index])}
            return np.array([np.nan if _is_missing(c) else codes.get(c, len(codes)) for c in column], float)
        try:
            return np.array(column, float)
        except TypeError:  # numpy takes None for NaN, but not pandas' NA
            return np.array([np.nan if _is_missing(cell) else cell for cell in column], float)

    def spell(self, condition: c45.Condition) -> str:
        if isinstance(condition, c45.Compare):
            return f"{self.names[condition.column]} {'>' if condition.above else '<='} {condition.value!r}"
        if isinstance(condition, c45.Has):
            names = ", ".join(self.names[column] for column in condition.columns)
            return f"HAS {'NONE' if condition.negated else 'ANY'} OF {{{names}}}"
        name, values = self.names[condition.column], self.values[condition.column]
        listed = ", ".join(_shown(values[code]) for code in condition.values)
        return f"{name} = {listed}" if len(condition.values) == 1 else f"{name} IN {{{listed}}}"


class C45Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A C4.5 tree, by default the one that Weka's J48 gives.

    A column with strings or booleans is nominal, as are those that `nominal` gives by number or name. None
    and NaN are missing. In a sparse matrix a cell only says whether it is 0, and `max_set` above 1 learns
    tests on sets of columns. After `fit`, `tree_` is the tree and `rules_` its exact rules.
    """

    def __init__(
        self,
        *,
        min_cases: float = 2,
        confidence: float = 0.25,
        prune: bool = True,
        max_set: int = 1,
        nominal: Sequence[int | str] = (),
    ) -> None:
        self.min_cases, self.confidence, self.prune = min_cases, confidence, prune
        self.max_set, self.nominal = max_set, nominal

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _cells(self, X: Any, *, reset: bool) -> Any:
        if isinstance(X, list | tuple):
            X = np.array(X, object)  # or numbers beside strings would become strings
        elif hasattr(X, "iloc"):
            X = X.astype(object)  # or booleans beside numbers would become numbers
        return validate_data(self, X, reset=reset, dtype=None, accept_sparse="csr", ensure_all_finite=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings = c45.Settings(min_cases=self.min_cases, confidence=self.confidence, max_set=self.max_set)
        cells, y = self._cells(X, reset=True), column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(cells.shape[1])])
        self.columns_ = _ColumnEncoder(cells, names, self.nominal)
        sample = c45.Sample.of(self.columns_.table(cells), labels, sample_weight)
        tree = c45.grow(sample, settings)
        self.tree_ = c45.prune(tree, sample, settings) if self.prune else tree
        self.rules_ = self._rules(sample)
        return self

    def _rules(self, sample: c45.Sample) -> list[c45.Rule]:
        return c45.exact_rules(self.tree_)

    def _shares(self, table: c45.Table) -> Floats:
        return c45.probabilities(self.tree_, table)

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._shares(self.columns_.table(self._cells(X, reset=False)))

    def predict(self, X: Any) -> Any:
        best = likeliest(self.predict_proba(X))
        return self.classes_[best]

    def export_text(self) -> str:
        """The rules in order, a line each, with how often each is right on the training cases."""
        check_is_fitted(self)
        lines = []
        for rule in self.rules_:
            asked = " AND ".join(map(self.columns_.spell, rule.conditions))
            line = f"{f'IF {asked} THEN' if asked else 'OTHERWISE'} {_shown(self.classes_[rule.label])}"
            lines.append(f"{line}  # right {round(rule.right, 1):g} of {round(rule.covered, 1):g}")
        return "\n".join(lines)


class C45RuleClassifier(C45Classifier):
    """The tree's simplified rules, at most `max_rules` with the default. The first that matches decides."""

    def __init__(
        self,
        *,
        max_rules: int | None = None,
        min_cases: float = 2,
        confidence: float = 0.25,
        prune: bool = True,
        max_set: int = 1,
        nominal: Sequence[int | str] = (),
    ) -> None:
        super().__init__(
            min_cases=min_cases, confidence=confidence, prune=prune, max_set=max_set, nominal=nominal
        )
        self.max_rules = max_rules

    def _rules(self, sample: c45.Sample) -> list[c45.Rule]:
        return c45.simplify(super()._rules(sample), sample, max_rules=self.max_rules)

    def _shares(self, table: c45.Table) -> Floats:
        counts = np.array([rule.counts for rule in self.rules_])
        # One case more for each rule's own class, or enough to lead, so that it is always the likeliest.
        counts[np.arange(len(counts)), [rule.label for rule in self.rules_]] = counts.max(1) + 1
        shares: Floats = counts / counts.sum(1, keepdims=True)
        return shares[c45.first_match(self.rules_, table)]
