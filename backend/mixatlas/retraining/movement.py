"""Who changed segment between two scorings of the same subjects, who came and who left."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.errors import ColumnError
from mixatlas.retraining.report import Flow, Movement, SegmentSize
from mixatlas.scoring.model import Model
from mixatlas.segments import Segmentation
from mixatlas.tables import Table

Change = Literal["moved", "came", "left"]

_ABSENT = 0  # No segment has this id.


class Moved(NamedTuple):
    summary: Movement
    changes: pd.DataFrame
    """A row for each subject that did not stay: ``key``, ``change`` (moved, came or left),
    ``from_segment``, ``from_name``, ``to_segment`` and ``to_name``."""


@dataclass(frozen=True)
class Members:
    """The segment of each subject, such as a customer, at one time. See :func:`who_moved`.

    A subject with several rows is where its last row is.

    Examples
    --------
    >>> halves = Segmentation.of(regions=np.array([0, 1]), hits=np.array([2, 1]))
    >>> keys = pa.chunked_array([["ann", "bob", "ann"]])
    >>> members = Members.of("customer", keys, np.array([1, 1, 2]), halves)
    >>> members.keys.to_pylist(), members.segments.tolist()
    (['ann', 'bob'], [2, 1])
    """

    key: str
    keys: pa.Array
    """Each different key, as text, so that 7, 7.0 and "7" are one subject and "007" another."""
    segments: np.ndarray
    sizes: list[SegmentSize]
    without_key: int

    @classmethod
    def scored(cls, model: Model, rows: Table | pd.DataFrame, key: str) -> Self:
        """Score some rows, whose column ``key`` names their subjects."""
        frame = rows.frame if isinstance(rows, Table) else rows
        if key not in frame:
            raise ColumnError(f"The table has no column {key!r} to use as the key.")
        keys = pa.table(frame[[key]])[key]
        return cls.of(key, keys, model.score(rows)["segment"].to_numpy(), model.segmentation)

    @classmethod
    def of(
        cls, key: str, keys: pa.ChunkedArray, segments: np.ndarray, segmentation: Segmentation
    ) -> Self:
        """Take each row's key and segment id."""
        texts = as_text(keys)
        distinct = pc.unique(texts).drop_null()
        subjects = _places(texts, distinct)
        # The extra last entry collects the rows without a key.
        last_rows = np.zeros(len(distinct) + 1, np.intp)
        np.maximum.at(last_rows, subjects, np.arange(len(subjects)))
        own = segments[last_rows[:-1]].astype(np.int32)
        sizes = segment_sizes(np.bincount(own, minlength=segmentation.next_id), segmentation)
        return cls(key, distinct, own, sizes, texts.null_count)


def segment_sizes(counts: np.ndarray, segmentation: Segmentation) -> list[SegmentSize]:
    """Describe each segment, given the sizes by id."""
    return [
        SegmentSize(id=each.id, name=each.name, colour=each.colour, size=counts[each.id])
        for each in segmentation.segments
    ]


def who_moved(before: Members, after: Members) -> Moved:
    """Compare two scorings. Segments are matched by id, which renaming and retraining keep.

    Examples
    --------
    >>> from mixatlas import Explorer, Model, analyze, examples
    >>> rows = examples.drink().reset_index(names="id")
    >>> model = Model.of(Explorer(analyze(rows, key="id", target="Class"), rows))
    >>> may, june = (Members.scored(model, part, "id") for part in (rows[:100], rows[10:105]))
    >>> summary = who_moved(may, june).summary
    >>> summary.stayed, summary.moved, summary.came, summary.left
    (90, 0, 5, 10)
    """
    earlier = _places(after.keys, before.keys)
    has_left = np.ones(len(before.keys) + 1, bool)
    has_left[earlier] = False
    has_left = has_left[:-1]
    keys = pa.chunked_array([after.keys, before.keys.filter(has_left)])
    was = np.r_[np.append(before.segments, _ABSENT)[earlier], before.segments[has_left]]
    now = np.r_[after.segments, np.full(has_left.sum(), _ABSENT)]

    differs = was != now
    changes = _changes(keys.filter(differs), was[differs], now[differs], before.sizes, after.sizes)
    flows = pd.DataFrame({"was": was, "now": now}).value_counts().sort_index()
    summary = Movement(
        key=after.key,
        stayed=len(now) - len(changes),
        **changes["change"].value_counts().to_dict(),
        without_key=after.without_key,
        before=before.sizes,
        after=after.sizes,
        flows=[
            Flow(before=source or None, after=goal or None, size=size)
            for (source, goal), size in flows.items()
        ],
    )
    return Moved(summary, changes)


def _changes(
    keys: pa.ChunkedArray,
    was: np.ndarray,
    now: np.ndarray,
    before: Sequence[SegmentSize],
    after: Sequence[SegmentSize],
) -> pd.DataFrame:
    kinds = np.select([was == _ABSENT, now == _ABSENT], [1, 2], 0)
    columns = {
        "key": pd.array(keys, "str"),
        "change": pd.Categorical.from_codes(kinds, ["moved", "came", "left"]),
    }
    for side, ids, segments in (("from", was, before), ("to", now, after)):
        names = pd.Series({each.id: each.name for each in segments}, dtype="category")
        columns[f"{side}_segment"] = pd.arrays.IntegerArray(ids.astype(np.int32), ids == _ABSENT)
        columns[f"{side}_name"] = names.reindex(ids).array
    return pd.DataFrame(columns)


def _places(texts: pa.Array | pa.ChunkedArray, distinct: pa.Array) -> np.ndarray:
    """Return where each text is among ``distinct``, or -1."""
    return np.asarray(pc.index_in(texts, distinct).fill_null(-1))


def as_text(keys: pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell keys as text. One missing key turns whole numbers into floats, which this undoes."""
    if pa.types.is_floating(keys.type):
        with suppress(pa.ArrowInvalid):
            keys = keys.cast(pa.int64())
    return keys.cast(pa.large_string())
