"""Find the rows that belong together: copies of one row, and the rows of one subject.

A model that has seen one such row knows the others. If a split parted them, pure noise would seem
to predict the target.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mixatlas._core.stats import design_effect
from mixatlas.data.kinds import MAPPABLE, Kind
from mixatlas.data.target import Target

MIN_SUBJECTS = 10
"""A column with fewer values is taken for a subject's identifier only if the user names it."""

_PERSON = re.compile(
    r"(customer|cust|client|user|patient|subject|person|participant|respondent|member|account"
    r"|household|student|employee|donor|device)( (id|no|nr|nbr|num|number|code|key|name))?"
    r"|(customer|cust|client|user|patient|subject|person|member|account)(id|no|nr|key)"
)
_CODE = re.compile(r"(.* )?(id|uuid|guid|key)|id .*")
_LARGEST_SHARE = 0.2  # A value that fills more of the rows is a placeholder, such as "unknown".
_WORTH_A_NOTE = 0.02  # The share of rows with a copy.
# Copies matter once the average row has this many. Fewer would raise a variance by under a tenth.
_MANY_COPIES = 0.1
_FIRST_ROWS = 2_000


class Columns(Protocol):
    """A DataFrame, or anything else that gives its columns by name and its number of rows."""

    def __getitem__(self, name: str, /) -> pd.Series: ...

    def __len__(self) -> int: ...


def with_subjects(
    target: Target,
    frame: pd.DataFrame,
    kinds: Mapping[str, Kind],
    named: Sequence[str | None] = (),
    wanted: Collection[str] = (),
    excluded: Collection[str] = (),
) -> Target:
    """Return ``target`` with its ``subjects`` and ``key`` set.

    Parameters
    ----------
    frame, kinds
        The target's table, and its columns' kinds.
    named
        The columns that the user gave as ``key`` and ``groups``. Without any, one is looked for.
    wanted
        Columns that the user asked to map, which are therefore no key.
    excluded
        Columns that nothing learns from, so that copies may differ in them.
    """
    keys = [name for name in named if name is not None]
    labellings = [pd.factorize(frame[name])[0] for name in keys]
    kinds = {name: kind for name, kind in kinds.items() if name != target.name}
    notes = [target.note]
    if not keys and (key := find_key(frame, kinds, target, wanted)):
        keys, labellings = [key], [_key_codes(frame[key])]
        notes.append(
            f"Rows with the same {key!r} were taken for one subject: they are held out together, "
            "and the column is not mapped."
            + (" Pin it to use it as an ordinary column." if kinds[key] in MAPPABLE else "")
        )
    ignored = {*keys, *excluded}
    columns = [name for name, kind in kinds.items() if kind in MAPPABLE and name not in ignored]
    copies = find_copies(frame, columns)
    if (n_copies := np.count_nonzero(copies >= 0)) >= _WORTH_A_NOTE * len(copies):
        notes.append(
            f"{n_copies:,} rows equal another row in every column that can be mapped. "
            "Such copies are held out together, and intervals allow for them."
        )
    return replace(
        target,
        subjects=_joined([*labellings, copies]),
        key=keys[0] if keys else None,
        note=" ".join(filter(None, notes)) or None,
    )


def find_subjects(
    frame: Columns,
    kinds: Mapping[str, Kind],
    named: Sequence[str | None] = (),
    wanted: Collection[str] = (),
) -> np.ndarray | None:
    """Number the subjects of a table without a target; None if every row stands alone.

    They are those of the key, named or found, or else the sets of copies if there are many.
    """
    if keys := [name for name in named if name is not None]:
        return _joined([pd.factorize(frame[name])[0] for name in keys])
    if key := find_key(frame, kinds, None, wanted):
        return _joined([_key_codes(frame[key])])
    copies = find_copies(frame, [name for name, kind in kinds.items() if kind in MAPPABLE])
    sizes = np.bincount(copies[copies >= 0])
    return _joined([copies]) if sizes @ (sizes - 1) >= _MANY_COPIES * len(copies) else None


def words_of(name: str) -> str:
    """Return the words of a column's name in lower case: "customer id" for "CustomerID"."""
    return " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def names_a_subject(name: str) -> bool:
    """Tell whether a column is named like a customer, a patient or another such subject."""
    return bool(_PERSON.fullmatch(words_of(name)))


def find_key(
    frame: Columns,
    kinds: Mapping[str, Kind],
    target: Target | None = None,
    wanted: Collection[str] = (),
) -> str | None:
    """Return the column whose repeating values identify subjects, such as customers, if any does.

    Of several, it is the one whose rows agree most on the target, since parting those would
    mislead most; without a target, the one with the most values.
    """
    scores = {}
    for name, kind in kinds.items():
        is_person, is_code = names_a_subject(name), bool(_CODE.fullmatch(words_of(name)))
        if kind == "numeric":
            may_be = (is_person or is_code) and not _has_fractions(frame[name])
        else:
            may_be = kind in ("identifier", "categorical")
        if name in wanted or not may_be:
            continue
        codes = _key_codes(frame[name])
        sizes = np.bincount(codes[codes >= 0])
        n_values = np.count_nonzero(sizes)
        if n_values < MIN_SUBJECTS or sizes.max() < 2:
            continue
        # A column of subjects has more values than rows for each value. An ordinary category has
        # fewer.
        are_many = n_values**2 >= sizes.sum()
        if (
            kind == "identifier"
            or is_person
            or (are_many and (is_code or (target is not None and _fixes(codes, target))))
        ):
            scores[name] = n_values if target is None else _agreement(codes, target)
    return max(scores, key=scores.__getitem__, default=None)


def find_copies(frame: Columns, columns: Sequence[str]) -> np.ndarray:
    """Number the sets of rows that are copies of each other in ``columns``; -1 for other rows.

    In a table of a few categories, different people give equal rows. So equal rows are copies only
    where chance does not explain them: the shares of their values predict less than one such row,
    and they have no near misses, rows that differ in a single cell, in more than one column.
    """
    none = np.full(len(frame), -1)
    hashes = np.zeros(len(frame), np.uint64)
    compared: list[str] = []
    for name in columns:
        if not _differs_in_every_row(frame[name]):
            hashes += _cell_hashes(frame[name], len(compared))
            compared.append(name)
            if len(compared) % 32 == 0 and pd.Index(hashes).is_unique:
                return none
    pattern_of, patterns = pd.factorize(hashes)
    sizes = np.bincount(pattern_of)
    repeated = np.flatnonzero(sizes > 1)
    if not compared or not repeated.size:
        return none

    examples = np.empty(len(patterns), np.intp)
    examples[pattern_of] = np.arange(len(frame))
    expected, near = np.full(len(repeated), float(len(frame))), np.zeros(len(repeated))
    for position, name in enumerate(compared):
        series = frame[name].take(examples)
        cells = _cell_hashes(series, position)
        shares = _rows_alike(cells, sizes, repeated) / len(frame)
        # Blanks and zeros come in blocks, as for customers who never ordered, so prove nothing.
        values = series.take(repeated)
        expected *= np.where(values.isna() | values.isin([0]), 1, shares)
        near += _rows_alike(patterns - cells, sizes, repeated) > sizes[repeated]
    are_copies = np.zeros(len(patterns), bool)
    are_copies[repeated] = (expected < 1) & (near < 2)
    return np.where(are_copies[pattern_of], pattern_of, -1)


def _cell_hashes(series: pd.Series, position: int) -> np.ndarray:
    """Hash cells so that a row's hashes can be added up, and one taken out again."""
    cells = pd.util.hash_pandas_object(series, index=False).to_numpy()
    return pd.util.hash_array(cells + np.uint64(position + 1))


def _rows_alike(hashes: np.ndarray, sizes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each position in ``asked``, add up ``sizes`` wherever ``hashes`` has the same value."""
    codes, values = pd.factorize(hashes[asked])
    return np.bincount(pd.Index(values).get_indexer(hashes) + 1, sizes)[codes + 1]


def _differs_in_every_row(series: pd.Series) -> bool:
    """Whether a column is a counter, name or time stamp, in which even copies differ."""
    first = series.iloc[:_FIRST_ROWS]
    return first.is_unique and not _has_fractions(first) and series.is_unique


def _has_fractions(series: pd.Series) -> bool:
    return series.dtype.kind == "f" and bool((series % 1 > 0).any())


def _key_codes(series: pd.Series) -> np.ndarray:
    """Number an identifier's values, with -1 for a missing one or a placeholder."""
    codes = pd.factorize(series)[0]
    is_common = np.bincount(codes + 1) > _LARGEST_SHARE * len(codes)
    return np.where(is_common[codes + 1], -1, codes)


def _fixes(codes: np.ndarray, target: Target) -> bool:
    """Whether most rows share their code with another row, and the code determines the class."""
    rows = target.known & (codes >= 0)
    n_values = len(pd.unique(codes[rows]))
    n_pairs = len(pd.unique(codes[rows] * len(target.labels) + target.codes[rows]))
    return n_pairs == n_values <= rows.sum() / 2


def _agreement(codes: np.ndarray, target: Target) -> float:
    rows = target.known & (codes >= 0)
    return design_effect(target.codes[rows], codes[rows]) if rows.any() else 1.0


def _joined(labellings: list[np.ndarray]) -> np.ndarray | None:
    """Number the sets of rows that a shared label links, in order of appearance; -1 links none."""
    rows, ends = [], []
    for labels in labellings:
        linked = np.flatnonzero(labels >= 0)
        one_row = np.empty(labels.max() + 1, np.intp)
        one_row[labels[linked]] = linked
        rows.append(linked)
        ends.append(one_row[labels[linked]])
    first, second = np.concatenate(rows), np.concatenate(ends)
    if np.array_equal(first, second):
        return None
    links = coo_array((np.ones(len(first), bool), (first, second)), (len(labellings[0]),) * 2)
    return pd.factorize(connected_components(links, directed=False)[1])[0].astype(np.int32)
