"""Which rows of a table's next version are new, as far as a map can tell."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mixatlas.data.coding import factorize
from mixatlas.data.kinds import MEASURED
from mixatlas.segments.bins import finite_numbers
from mixatlas.tables import Table

MIN_TEST_ROWS = 20
MAX_TEST_ROWS = 5000

_AMPLE_ROWS = 50
# Thresholds on the share of earlier rows that equal another earlier row.
_RARELY, _MOSTLY = 0.02, 0.5


@dataclass(frozen=True)
class Lineage:
    """Which rows of a new version were in the earlier one.

    Rows are matched by their values in the map's columns, so a changed time stamp elsewhere does
    not make a row new.
    """

    origins: np.ndarray
    """For each row, its position in the earlier version, or -1. Copies are matched in order."""
    is_new: np.ndarray
    """A mask of the rows that the current map cannot have trained on."""
    keys: np.ndarray
    """Equal for rows that must be on one side of a split."""
    incoming: np.ndarray
    """The positions of a fair sample of what is arriving, to look for drift in."""

    @classmethod
    def of(cls, old: Table, new: Table, columns: list[str]) -> Self:
        before, after = fingerprints(old, columns), fingerprints(new, columns)
        twins = _have_twins(before)
        origins = first_matches(_numbered(before, twins), _numbered(after, _have_twins(after)))
        everything = np.arange(len(after))
        repeats = twins.mean()
        is_new, keys = origins < 0, everything
        # A further copy of an earlier row is not new, unless equal rows are common in this table.
        if repeats < _MOSTLY:
            is_new[is_new], keys = first_matches(before, after[is_new]) < 0, after

        if np.array_equal(before, after[: len(before)]):
            incoming = everything[len(before) :]
        elif repeats < _RARELY:
            incoming = everything[is_new]
        else:
            # Equal rows are common here, and leaving out those that match by chance would look like
            # drift.
            incoming = everything
        return cls(origins, is_new, keys, incoming if incoming.size else everything)

    def among(self, is_fair: np.ndarray, repeats: float, has_match: np.ndarray) -> "Lineage":
        """Correct the lineage of two samples by what is known of the whole earlier version.

        ``is_fair`` marks the rows that stand for the new version, and ``has_match`` those that the
        earlier one has. ``repeats`` is the share of its rows that have a twin.
        """
        is_new = self.is_new & is_fair & ~(has_match & (repeats < _MOSTLY))
        incoming = is_new if repeats < _RARELY and is_new.any() else is_fair
        return Lineage(self.origins, is_new, self.keys, np.flatnonzero(incoming))


def generator(random_state: int = 0) -> np.random.Generator:
    """Return a separate random stream. The default one may be what generated a synthetic table."""
    return np.random.default_rng([random_state, *b"retraining"])


def fingerprints(table: Table, columns: list[str]) -> np.ndarray:
    """Hash each row's values, alike for 1 and 1.0, and whatever other categories a column has."""
    hashes = np.zeros(len(table.frame), np.uint64)
    for name in columns:
        series, kind = table.frame[name], table.kinds[name]
        if kind in MEASURED:
            numbers = finite_numbers(series, kind)
            cells = np.where(np.isnan(numbers), np.inf, numbers + 0.0).view(np.uint64)
        else:
            codes, labels = factorize(series)
            cells = pd.util.hash_array(np.array([*labels, None], object))[codes]
        hashes = pd.util.hash_array(hashes ^ cells)
    return hashes


def first_matches(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return where each of ``after`` first occurs in ``before``, or -1.

    Both are sorted, since a hash table of millions of rows misses the cache at every step.
    """
    order, asked = np.argsort(before), np.argsort(after)
    ordered, wanted = before[order], after[asked]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    values, firsts = ordered[starts], np.minimum.reduceat(order, starts)
    at = np.searchsorted(values, wanted).clip(max=len(values) - 1)
    found = np.empty(len(after), np.intp)
    found[asked] = np.where(values[at] == wanted, firsts[at], -1)
    return found


def rows_to_test_on(is_new: np.ndarray, keys: np.ndarray, random_state: int) -> np.ndarray:
    """Choose up to half of the new rows and a tenth of the table, or none if there are too few.

    New rows that share a key stay together, or the candidate would train on a test row's twin.
    """
    rows = np.flatnonzero(is_new)
    wanted = min(len(rows) // 2, max(len(keys) // 10, _AMPLE_ROWS), MAX_TEST_ROWS)
    sets, distinct = pd.factorize(keys[rows])
    turns = generator(random_state).permutation(len(distinct))[sets]
    sizes = np.bincount(turns)
    taken = (sizes.cumsum() - sizes < wanted) & (sizes.cumsum() < len(rows))
    chosen = rows[taken[turns]]
    return chosen if len(chosen) >= MIN_TEST_ROWS else chosen[:0]


def _numbered(hashes: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """Make equal fingerprints distinct by numbering each repeat."""
    numbered, copies = hashes.copy(), pd.Series(hashes[twins])
    numbered[twins] += copies.groupby(copies, sort=False).cumcount().to_numpy(np.uint64)
    return numbered


def _have_twins(hashes: np.ndarray) -> np.ndarray:
    ordered = np.sort(hashes)
    return pd.Index(hashes).isin(ordered[1:][ordered[1:] == ordered[:-1]])
