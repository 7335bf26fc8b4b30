"""How the rows of some units differ from all the others, column by column."""

import numpy as np
from scipy import stats

from mixatlas.coding import MISSING_LABEL
from mixatlas.insights.tallies import Tallies, ratio
from mixatlas.kinds import MEASURED, Kind
from mixatlas.records import Record
from mixatlas.wording import amount, count, percent

MIN_EFFECT = 0.25

_MAX_BARS = 8
_FALSE_COLUMNS = 0.01  # How often any column off the map may be called notable by chance.
_STRAYS = 0.1  # Extreme values are strays in up to this share of some rows, and typical in more.
# "Mostly married" says more than "seldom single", so an excess wins over a like shortfall.
_SHORTFALL_DISCOUNT = 0.75


class Bar(Record):
    label: str
    inside: float
    """The share of the chosen rows that fall here."""
    rest: float


class Difference(Record):
    """One column, in the chosen rows and in the rest."""

    column: str
    kind: Kind
    on_map: bool
    value: str | None
    """For categories, the one that differs most; the figures are then its shares."""
    effect: float
    """The chosen rows' figure minus the rest's, in standard deviations of the whole column.
    Extreme numbers count as the nearest ordinary one."""
    notable: bool
    """Whether the effect is sizeable and, for a column off the map, more than chance."""
    inside: str
    """The chosen rows' mean or share, written out."""
    rest: str
    left_out: int
    """How many stray, extreme numbers the two means leave out."""
    text: str
    bars: list[Bar]
    """A histogram or the main categories. Empty for most numbers of a very wide table."""


def differences(
    tallies: Tallies, hits: np.ndarray, units: np.ndarray, on_map: list[str], limit: int
) -> list[Difference]:
    """Return the columns that most set a mask of units apart, notable ones first."""
    sides = np.column_stack([units, ~units]).astype(np.float64)
    rows = hits @ sides
    if not rows.all():
        return []

    # A category is measured as a 0/1 number, which puts every kind of column on one scale.
    shares = tallies.counts @ sides / rows
    overall = shares @ rows / rows.sum()
    spreads = np.sqrt(np.maximum(overall * (1 - overall), 0))
    bin_effects = np.nan_to_num(ratio(shares[:, 0] - shares[:, 1], spreads))
    n_bins = np.diff(tallies.starts)
    appeal = np.maximum(bin_effects, -_SHORTFALL_DISCOUNT * bin_effects)
    by_appeal = np.lexsort((-appeal, np.repeat(np.arange(len(n_bins)), n_bins)))
    best_bins = by_appeal[np.minimum(tallies.starts[:-1], len(by_appeal) - 1)]
    effects, figures = bin_effects[best_bins], shares[best_bins]
    sizes = np.tile(rows, (len(n_bins), 1))

    measured = tallies.measured
    sizes[measured] = tallies.known @ sides.astype(np.int32)
    sums, known = tallies.sums @ sides, sizes[measured]
    n_extreme, extreme_sums, excess = np.dstack([tallies.extreme_totals(side) for side in sides.T])
    pulled_in = ratio(sums - excess, known)
    effects[measured] = np.nan_to_num(ratio(pulled_in[:, 0] - pulled_in[:, 1], tallies.spreads))
    are_strays = n_extreme <= np.maximum(_STRAYS * known, known > 1)
    left_out = np.zeros(len(n_bins), int)
    left_out[measured] = (n_extreme * are_strays).sum(axis=1)
    figures[measured] = ratio(sums - extreme_sums * are_strays, known - n_extreme * are_strays)

    # The map's own columns differ by construction, so no test applies to them. Of thousands of
    # others, some would look striking by chance alone.
    mapped = np.zeros(len(n_bins), bool)
    mapped[[tallies.position(name) for name in on_map]] = True
    tests = np.maximum(n_bins, 1)[~mapped].sum()
    z = np.abs(effects) * np.sqrt(sizes.prod(axis=1) / np.maximum(sizes.sum(axis=1), 1))
    credible = mapped | (z > stats.norm.isf(_FALSE_COLUMNS / 2 / max(tests, 1)))
    notable = credible & (np.abs(effects) >= MIN_EFFECT)

    def describe(position: int) -> Difference:
        name, kind, effect = tallies.columns[position], tallies.kinds[position], effects[position]
        value = None if kind in MEASURED else tallies.labels[best_bins[position]]
        if value is None:
            spread = tallies.spreads[tallies.measure(position)]
            inside, rest = (amount(mean, kind, spread) for mean in figures[position])
            text = f"{name} averages {inside}, against {rest} elsewhere"
            if left_out[position]:
                text += f", leaving out {count(left_out[position], 'extreme value')}"
        else:
            inside, rest = map(percent, figures[position])
            state = "missing" if value == MISSING_LABEL else value
            text = f"{name} is {state} for {inside}, against {rest} elsewhere"
        bins = tallies.bins(position)
        return Difference(
            column=name,
            kind=kind,
            on_map=mapped[position],
            value=value,
            effect=effect,
            notable=notable[position],
            inside=inside,
            rest=rest,
            left_out=left_out[position],
            text=text,
            bars=_bars(tallies.labels[bins], shares[bins], kind, value),
        )

    ranked = np.lexsort((-np.abs(effects), ~credible, ~notable))
    return [describe(position) for position in ranked[sizes[ranked].all(axis=1)][:limit]]


def _bars(labels: list[str], shares: np.ndarray, kind: Kind, value: str | None) -> list[Bar]:
    bars = [
        Bar(label=label, inside=inside, rest=rest)
        for label, (inside, rest) in zip(labels, shares.tolist(), strict=True)
    ]
    if kind != "categorical" or len(bars) <= _MAX_BARS:
        return bars
    bars.sort(key=lambda bar: (bar.label != value, -max(bar.inside, bar.rest)))
    shown, others = bars[: _MAX_BARS - 1], bars[_MAX_BARS - 1 :]
    inside, rest = sum(bar.inside for bar in others), sum(bar.rest for bar in others)
    return [*shown, Bar(label=f"({len(others)} others)", inside=inside, rest=rest)]
