"""Reasons to hold a candidate for a person to look at, however well it fits its own table.

Errors cannot show these: a map of half the customers describes that half very well. Each reason
is a sentence for the user.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mixatlas._core.wording import count, listing, percent
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.errors import MixatlasError
from mixatlas.retraining.names import lost_meaning
from mixatlas.retraining.report import Drift, Moves
from mixatlas.retraining.shift import compared_kinds, value_counts
from mixatlas.segments import Explorer
from mixatlas.tables import Table

_COLLAPSED = 0.1
"""A value or a segment counts as gone at under this part of its earlier share of the rows."""
_TELLING_ROWS = 15
"""Where this many rows are expected, chance gives under a tenth of them once in 200,000 times."""
_NOTABLE_SHARE = 0.05
"""Rare values come and go. Those that are gone must together have held this share of the rows."""
_MAJOR_SHIFT = 0.25
"""By convention, a population stability index of this much calls for action."""
_MAX_NAMED = 3


class UnusableTable(MixatlasError):
    """Raised by :func:`retrain` for a new version so damaged that no map can be trained on it.

    The message says what the table lacks.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples, retrain
    >>> frame = examples.drink()[:300]
    >>> current = Explorer(analyze(frame[:200], columns=["N1", "N2"], guided=False), frame[:200])
    >>> try:
    ...     retrain(current, frame.assign(N1=1.0, N2=1.0))
    ... except UnusableTable as error:
    ...     print("N1" in str(error))
    True
    """


def table_holds(
    current: Explorer,
    table: Table,
    incoming: np.ndarray,
    n_rows: int | None = None,
    *,
    fetched: bool = False,
) -> list[str]:
    """Say what ``table`` lacks of the current map's own. Its new rows are at ``incoming``.

    It may be a sample of a version with ``n_rows`` rows.
    """
    target = current.analysis.options.target
    # The weights are needed too, since a row without a weight counts for nothing.
    weights = current.analysis.options.row_weights
    names = [*current.som.space_.columns, *filter(None, [target, weights])]
    n_old, n_new = current.analysis.n_rows, n_rows or table.n_rows
    old = Table(current.sample.frame, compared_kinds(current))
    return holds_against(old, n_old, table, n_new, incoming, names, target, fetched=fetched)


def holds_against(
    old: Table,
    n_old: int,
    table: Table,
    n_new: int,
    incoming: np.ndarray,
    names: list[str],
    target: str | None = None,
    *,
    fetched: bool,
) -> list[str]:
    """Say what ``table`` lacks of ``old``, in the columns ``names``. Either may be a sample.

    A table that was ``fetched`` is not a file that someone might have meant to append.
    """
    if 2 * n_new < n_old:
        question = "is part of the table missing?" if fetched else "did you mean to append?"
        return [f"{count(n_new, 'row')} where there were {n_old:,}: {question}"]
    holds = []
    for name in names:
        if name not in table.kinds:
            continue
        before, after = old.frame[name], table.frame[name]
        # An outcome is often known only later, so the newest rows may well lack it.
        hold = _emptied(before, after, "rows") or (
            name != target and _emptied(before, after.take(incoming), "new rows")
        )
        if hold := hold or _lost_values(before, after, old.kinds[name]):
            holds.append(hold)
    if table.n_rows < n_new:
        holds = [f"In a sample of {table.n_rows:,} rows: {hold}" for hold in holds[:1]] + holds[1:]
    # Related columns go blank together, so naming a few of them is enough.
    return holds[:_MAX_NAMED]


def pairing_holds(drift: Drift) -> Iterator[str]:
    """Detect a column that is misaligned with the rest: combinations shift, but no column does."""
    has_moved = any(column.shifted and column.role == "map" for column in drift.columns)
    if drift.fit.shifted and drift.fit.psi >= _MAJOR_SHIFT and not has_moved:
        yield (
            "Each column has its usual values, but they no longer go together as they did: "
            "was a column sorted or joined on its own?"
        )


def segment_holds(
    current: Explorer, candidate: Explorer, moves: Moves, time_columns: list[str]
) -> Iterator[str]:
    """Say which of the segments that someone named or annotated the candidate would lose."""
    shrinkage = min(1, sum(each.rows for each in moves.segments) / current.hits.sum())
    for segment, move in zip(current.segmentation.segments, moves.segments, strict=True):
        if not (segment.renamed or segment.note):
            continue
        had = int(current.hits[current.segmentation.mask(segment.id)].sum())
        stayed = move.rows - sum(move.moved.values())
        if had and move.rows_after < _COLLAPSED * had * shrinkage:
            left = count(move.rows_after, "row") if move.rows_after else "no rows"
            yield f"The segment “{segment.name}” would have {left}, where it has {had:,}."
        elif 2 * stayed < move.rows:
            yield (
                f"The segment “{segment.name}” would keep only {stayed:,} of the "
                f"{count(move.rows, 'row')} that belong in it."
            )
        elif move.rows_after and (
            meaning := lost_meaning(current, candidate, segment.id, time_columns)
        ):
            yield f"The segment “{segment.name}” would no longer be the rows where {meaning}."


def _emptied(before: pd.Series, after: pd.Series, rows: str) -> str | None:
    """Notice a column that is filled in under half as often as it was."""
    was, now = before.notna().mean(), after.notna().mean()
    if 2 * now >= was or (now and was * len(after) < 4 * _TELLING_ROWS):
        return None
    earlier = f"{percent(1 - was)} of the earlier ones" if was < 1 else "none of the earlier ones"
    these = f"{percent(1 - now)} of the {rows}" if now else f"all {len(after):,} {rows}"
    return f"“{before.name}” is empty in {these}, and in {earlier}."


def _lost_values(before: pd.Series, after: pd.Series, kind: Kind) -> str | None:
    """Notice numbers that no longer vary, and categories that are gone."""
    if kind in MEASURED:
        is_stuck = after.nunique() == 1 < before.nunique()
        return f"“{before.name}” has the same value in every row." if is_stuck else None
    was, now = value_counts(before), value_counts(after)
    n_before, n_now = was.total(), now.total()
    expected = {value: rows * n_now / n_before for value, rows in was.items()}
    gone = Counter(
        {
            value: was[value]
            for value, rows in expected.items()
            if rows >= _TELLING_ROWS and now[value] < _COLLAPSED * rows
        }
    )
    if not gone or (share := gone.total() / n_before) < _NOTABLE_SHARE:
        return None
    arrived = sum(rows for value, rows in now.items() if value not in was) / n_now
    # New values took the place of the lost one, as when one month follows another: no fault.
    if share < 0.5 and 2 * arrived > share:
        return None
    named = [f"“{value}”" for value, _ in gone.most_common(_MAX_NAMED)]
    named += [f"{len(gone) - _MAX_NAMED} more"] if len(gone) > _MAX_NAMED else []
    left = sum(now[value] for value in gone)
    few = {0: "No row has", 1: "Only 1 row has"}.get(left, f"Only {left:,} rows have")
    return (
        f"{few} {listing(named, 'or')} in “{before.name}”, where "
        f"{percent(gone.total() / len(before))} of the rows had: is part of the table missing?"
    )
