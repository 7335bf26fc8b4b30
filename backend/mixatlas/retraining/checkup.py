"""Look at a table's next version without training on it, before the current map scores it."""

from mixatlas._core.wording import listing
from mixatlas.errors import ColumnError
from mixatlas.retraining.drift import find_drift
from mixatlas.retraining.holds import holds_against
from mixatlas.retraining.new_rows import Lineage
from mixatlas.retraining.next_version import NextVersion
from mixatlas.retraining.recurring import shared_key
from mixatlas.retraining.remeasuring import lost_columns
from mixatlas.retraining.report import Drift
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM
from mixatlas.tables import Table

_MOST_ROWS = 500_000


def same_rows(new: Table, old: Table) -> bool:
    pairs = zip(new.batches(), old.batches(), strict=True)
    is_alike = (new.kinds, new.n_rows) == (old.kinds, old.n_rows)
    return is_alike and all(one.frame.equals(other.frame) for one, other in pairs)


def require_columns(som: GMixSOM, table: Table) -> None:
    """Refuse a table that lacks a column of a map, or holds it as another kind."""
    if cause := _changed_shape(som, table):
        raise ColumnError(cause)


def look_for_drift(current: Explorer, table: Table) -> Drift:
    """Return the drift that :func:`retrain` would report."""
    require_columns(current.som, table)
    version = NextVersion.of(current, table, _kept_columns(current.som, table))
    rows = version.rows.table
    return find_drift(current, rows, version.lineage.incoming, shared_key(current, rows))


def what_is_missing(
    current: Explorer, table: Table, earlier: Table | None, *, fetched: bool
) -> list[str]:
    """Say in sentences what ``table`` lacks of the map's columns, or of an ``earlier`` version.

    The target is not looked at, since scoring does not need it.
    """
    if cause := _changed_shape(current.som, table):
        return [cause]
    if earlier is None:
        return []
    scorer = current.analysis.scorer
    scored_by = scorer.booster.columns if scorer else []
    if gone := [repr(n) for n in scored_by if n in earlier.kinds and n not in table.kinds]:
        return [f"The new version lacks {listing(gone)}, which the scores use."]
    names = [name for name in current.som.space_.columns if name in earlier.kinds]
    old, new = earlier.sample(_MOST_ROWS, names), table.sample(_MOST_ROWS, names)
    alike = [name for name in names if old.kinds[name] == new.kinds[name]]
    incoming = Lineage.of(old, new, alike).incoming
    return holds_against(old, earlier.n_rows, new, table.n_rows, incoming, names, fetched=fetched)


def _kept_columns(som: GMixSOM, table: Table) -> list[str]:
    lost = lost_columns(som, table)
    return [name for name in som.space_.columns if name not in lost]


def _changed_shape(som: GMixSOM, table: Table) -> str | None:
    """A column that is blank throughout has no kind to speak of, and scores as unknown."""
    lost = [
        repr(name)
        for name in lost_columns(som, table)
        if name not in table.kinds
        or any(b.frame[name].notna().any() for b in table.batches([name]))
    ]
    if not lost:
        return None
    return (
        f"The map needs {listing(lost)}, which the new version lacks or holds as another kind of "
        "column."
    )
