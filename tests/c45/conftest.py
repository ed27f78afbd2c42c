import numpy as np
import pytest

from rulewsd import c45


def _flag_table(matrix, groups=None):
    matrix = np.asarray(matrix, bool)
    groups = np.zeros(matrix.shape[1]) if groups is None else groups
    return c45.Table.of_flags([0, *matrix.sum(1).cumsum()], matrix.nonzero()[1], groups)


def _mixed_table(random, size, *, missing=0.0, unseen=0):
    """Three nominal columns, two numeric ones and twelve flags, and noisy classes that depend on all."""
    arities = (2, 4, 9)
    nominal = [random.integers(arity + unseen, size=size) for arity in arities]
    dense = np.column_stack([*nominal, random.integers(12, size=size), random.normal(size=size).round(1)])
    matrix = random.random((size, 12)) < 0.15
    labels = np.where(matrix[:, :3].any(1), 2, (nominal[1] + (nominal[2] > 4) + (dense[:, 3] > 6)) % 2)
    labels = np.where(random.random(size) < 0.15, random.integers(3, size=size), labels)
    dense[random.random(dense.shape) < missing] = np.nan
    flags = _flag_table(matrix, np.arange(12) // 6).flags
    return c45.Table(dense, (*arities, c45.NUMERIC, c45.NUMERIC), flags), labels


@pytest.fixture(scope="session")
def flag_table():
    return _flag_table


@pytest.fixture(scope="session")
def mixed_table():
    return _mixed_table
