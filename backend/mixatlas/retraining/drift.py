"""How new rows differ from those that a map was made from."""

from collections import Counter

import numpy as np
import pandas as pd

from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import count, listing
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.data.kinds import MAPPABLE, MEASURED
from mixatlas.errors import ColumnError
from mixatlas.retraining.new_rows import generator
from mixatlas.retraining.remeasuring import Placed, columns_for
from mixatlas.retraining.report import ColumnShift, Drift, NewValues, Shift
from mixatlas.retraining.shift import (
    compared_kinds,
    measure_shift,
    shared_bins,
    too_few_rows,
    value_counts,
)
from mixatlas.retraining.target_link import link_shift
from mixatlas.retraining.time_columns import is_time_column
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM
from mixatlas.tables import Table

MAX_ROWS = 50_000
MAX_COLUMNS = 200

# The tests besides each column's: segment sizes, combinations of values, and two of the target.
_OTHER_TESTS = 4
_MAX_NAMED = 4
_MAX_NEW_VALUES = 10
_PROBE_UNITS = 100
_PROBE_TEST_SHARE = 0.3
_PROBE_MIN_ROWS = 10


def find_drift(
    current: Explorer, table: Table, incoming: np.ndarray, key: str | None = None
) -> Drift:
    """Compare the rows of ``table`` at the positions ``incoming`` with the current map's own.

    Rows that share a value of the column ``key`` count as one.
    """
    old, som, options = current.sample, current.som, current.analysis.options
    earlier = _independent(old, np.arange(len(old.frame)), key)
    later = _independent(table, incoming, key)
    roles = dict.fromkeys(som.space_.columns, "map") | {options.target: "target"}
    names = [
        name
        for name, kind in sorted(old.kinds.items(), key=lambda item: item[0] not in roles)
        if kind == table.kinds.get(name) and (kind in MAPPABLE or name in roles)
    ][:MAX_COLUMNS]
    n_tests, kinds = len(names) + _OTHER_TESTS, compared_kinds(current)

    columns, time_columns = [], []
    for name in names:
        kind, role = kinds[name], roles.get(name, "other")
        sides = old.frame[name].take(earlier), table.frame[name].take(later)
        shift = measure_shift(name, *shared_bins(*sides, kind), n_tests)
        if shift.shifted and role != "target" and is_time_column(old.frame[name], sides[1], kind):
            time_columns.append(name)
            shift = _gaps(name, *sides, n_tests)
        columns.append(ColumnShift(**dict(shift), role=role))
    columns.sort(key=lambda column: (not column.shifted, -column.psi))

    # Rows are placed without their dates and counters, which would put every new row at one end of
    # the map.
    before, after = (
        columns_for(som, old, earlier, time_columns),
        columns_for(som, table, later, time_columns),
    )
    was, now = Placed(old, earlier, som.predict(before)), Placed(table, later, som.predict(after))
    segment_of = current.segmentation.positions()
    labels = [segment.name for segment in current.segmentation.segments]
    segments = measure_shift(
        "Segment sizes", segment_of[was.units], segment_of[now.units], labels, n_tests
    )
    shown = {name: before.kinds[name] for name in som.columns_}
    fit = _fit(Table(before.frame, shown), Table(after.frame, shown), n_tests)
    link = link_shift(current, was, now, n_tests) if options.target in names else None

    alarming = [f"“{c.name}”" for c in columns if c.shifted and c.role != "other"]
    alarming = alarming or [s.name.lower() for s in (segments, fit, link) if s and s.shifted]
    aside = [f"“{c.name}”" for c in columns if c.shifted and c.role == "other"]
    return Drift(
        drifting=bool(alarming),
        sentence=_sentence(alarming, aside, [f"“{name}”" for name in time_columns], len(later)),
        rows_before=len(earlier),
        rows_after=len(later),
        columns=columns,
        segments=segments,
        fit=fit,
        link=link,
        time_columns=time_columns,
        units_before=np.bincount(was.units, minlength=som.n_units_).tolist(),
        units_after=np.bincount(now.units, minlength=som.n_units_).tolist(),
        new_values=[
            found
            for name in names
            if kinds[name] not in MEASURED
            and (found := _new_values(old.frame[name], table.frame[name], current.analysis.is_long))
        ],
    )


def _independent(table: Table, rows: np.ndarray, key: str | None) -> np.ndarray:
    """Sample the rows, with one for each subject, since the tests take rows as independent."""
    if key is not None:
        rows = generator().permutation(rows)
        subjects = table.frame[key].take(rows)
        rows = rows[(subjects.isna() | ~subjects.duplicated()).to_numpy()]
    return rows[sample_rows(len(rows), MAX_ROWS)]


def _gaps(name: str, before: pd.Series, after: pd.Series, n_tests: int) -> Shift:
    """Compare a date or counter only by how often it is missing."""
    old, new = (side.isna().to_numpy(int) for side in (before, after))
    shift = measure_shift(name, old, new, ["known", MISSING_LABEL], n_tests)
    sentence = "It moves on with time, so only its missing values are compared."
    return shift if shift.shifted else shift.model_copy(update={"sentence": sentence})


def _fit(before: Table, after: Table, n_tests: int) -> Shift:
    """Compare errors on a small map of some earlier rows, for the others and for the new rows.

    The current map cannot do this: it fits its own rows better than any others, drift or none.
    """
    name = "Combinations of values"
    tested = generator().random(len(before.frame)) < _PROBE_TEST_SHARE
    if min(tested.sum(), (~tested).sum()) < _PROBE_MIN_ROWS:
        return too_few_rows(name)
    try:
        size = min(_PROBE_UNITS, len(tested) // _PROBE_MIN_ROWS + 2)
        probe = GMixSOM(max_units=size).fit(before.take(~tested))
    except ColumnError:  # Nothing varies in these few rows.
        return too_few_rows(name)
    errors = [probe.assign(rows).errors for rows in (before.take(tested), after)]
    limits = np.quantile(np.concatenate(errors), (0.25, 0.5, 0.75, 0.9))
    old, new = (np.searchsorted(limits, side) for side in errors)
    labels = ["typical", "usual", "less usual", "unusual", "very unusual"]
    shift = measure_shift(name, old, new, labels, n_tests)
    if new.mean() > old.mean():
        return shift
    # Rows that the two versions share fit better, which is no drift.
    return shift.model_copy(update={"psi": 0.0, "shifted": False})


def _new_values(before: pd.Series, after: pd.Series, is_sample: bool) -> NewValues | None:
    # A sample lists the categories of its whole table, though it may have no row of some.
    known = set(factorize(before)[1] if is_sample else value_counts(before))
    new = Counter({value: n for value, n in value_counts(after).items() if value not in known})
    if not new:
        return None
    commonest = [value for value, _ in new.most_common(_MAX_NEW_VALUES)]
    return NewValues(column=before.name, n_values=len(new), rows=new.total(), commonest=commonest)


def _sentence(alarming: list[str], aside: list[str], time_columns: list[str], n_rows: int) -> str:
    def some(names: list[str]) -> str:
        more = [f"{len(names) - _MAX_NAMED} more"] if len(names) > _MAX_NAMED else []
        return listing(names[:_MAX_NAMED] + more)

    sentence = f"The map’s columns show no drift in {count(n_rows, 'row')}."
    if alarming:
        sentence = f"The new rows differ from the earlier ones in {some(alarming)}."
    if aside:
        sentence += f" Off the map, they differ in {some(aside)}."
    if time_columns:
        sentence += f" They are later in {some(time_columns)}, as new rows will be."
    return sentence
