"""How the rows of some units differ from all the others, column by column."""

import numpy as np

from mixatlas._core.chance import FALSE_COLUMNS
from mixatlas._core.records import Record
from mixatlas._core.wording import amount, count, percent
from mixatlas.data.coding import MISSING_LABEL
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.segments.claims import TargetClaim
from mixatlas.segments.contrasts import Contrasts
from mixatlas.segments.rules import Rule
from mixatlas.segments.segmentation import Segment
from mixatlas.segments.tallies import Tallies, ratio

MIN_EFFECT = 0.25

_MAX_BARS = 8
_STRAYS = 0.1  # Extreme values are strays in up to this share of some rows, and typical in more.
# "Mostly married" says more than "seldom single", so an excess wins over a like shortfall.
_SHORTFALL_DISCOUNT = 0.75


class ProfileBar(Record):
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
    """For categories, the one that differs most; the figures are then its shares of the rows
    that have a value. It is "(missing)" only if no value differs notably."""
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
    bars: list[ProfileBar]
    """A histogram or the main categories. Empty for most numbers of a very wide table."""


class Profile(Record):
    """How the rows of some units differ from all the other rows.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> profile = explorer.profile(range(10))
    >>> profile.n_units, profile.rows == int(explorer.hits[:10].sum())
    (10, True)
    """

    n_units: int
    rows: int
    share: float
    """Of the table's rows or, with row weights, of their weight."""
    target: TargetClaim | None
    """None without a target."""
    differences: list[Difference]
    """The columns that differ most, notable ones first."""


class SegmentProfile(Segment, Profile):
    """A segment with its profile and its rule, as :meth:`Explorer.segments` returns it.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> sum(segment.rows for segment in explorer.segments())
    200
    """

    described: list[Difference]
    """Further columns that shaped nothing and clearly differ here. Each such column of the table
    is here or in ``differences`` for some segment, up to 12 a segment."""
    rule: Rule | None
    """None if the segment has no rows or all of them, or if no short rule picks mostly its rows."""
    stability: float | None
    """From 0 to 1: its overlap with its match when groups are sought in other samples of the
    rows. None with a target, or if the map was not laid out around groups."""


def differences(
    tallies: Tallies,
    unit_weights: np.ndarray,
    units: np.ndarray,
    on_map: list[str],
    tested: tuple[Contrasts, int],
    limit: int,
    among: np.ndarray | None = None,
) -> list[Difference]:
    """Return the columns that most set a mask of units apart, notable ones first.

    ``tested`` is some contrasts, and which of their groups the units are. With ``among``, the
    positions of some columns, only those are returned, and any size of effect is notable.
    """
    sides = np.column_stack([units, ~units]).astype(np.float64)
    rows = unit_weights @ sides
    if not rows.all():
        return []

    # The map's own columns differ by construction, so no test applies to them. Of thousands of
    # others, some would look striking by chance alone.
    contrasts, group = tested
    passed = contrasts.nominal_p_values[:, group] < FALSE_COLUMNS
    n_bins = np.diff(tallies.starts)
    mapped = np.zeros(len(n_bins), bool)
    mapped[[tallies.position(name) for name in on_map]] = True
    credible = mapped.copy()
    credible[contrasts.positions[passed]] = True
    owners = np.repeat(np.arange(len(n_bins)), n_bins)
    is_credible = mapped[owners]
    is_credible[contrasts.bins[passed & (contrasts.bins >= 0)]] = True

    # A category is measured as a 0/1 number, which puts every kind of column on one scale.
    counts, is_missing = tallies.counts @ sides, tallies.missing_bins
    answered = np.zeros((len(n_bins), 2))
    np.add.at(answered, owners[~is_missing], counts[~is_missing])
    bases = np.where(is_missing[:, None], rows, answered[owners])
    shares, overall = ratio(counts, bases), ratio(counts.sum(axis=1), bases.sum(axis=1))
    spreads = np.sqrt(np.maximum(overall * (1 - overall), 0))
    bin_effects = np.nan_to_num(ratio(shares[:, 0] - shares[:, 1], spreads))
    appeal = np.maximum(bin_effects, -_SHORTFALL_DISCOUNT * bin_effects)
    is_telling = ~is_missing & (np.abs(bin_effects) >= MIN_EFFECT)
    by_appeal = np.lexsort((-appeal, ~is_telling, ~is_credible, owners))
    best_bins = by_appeal[np.minimum(tallies.starts[:-1], len(by_appeal) - 1)]
    effects, figures, sizes = bin_effects[best_bins], shares[best_bins], bases[best_bins]
    is_gap = is_missing[best_bins]

    measured = tallies.measured
    sizes[measured] = tallies.known @ sides.astype(tallies.known.dtype)
    sums, known = tallies.sums @ sides, sizes[measured]
    extremes = np.dstack([tallies.extreme_totals(side) for side in sides.T])
    n_extreme, extreme_sums, excess, extreme_rows = extremes
    pulled_in = ratio(sums - excess, known)
    effects[measured] = np.nan_to_num(ratio(pulled_in[:, 0] - pulled_in[:, 1], tallies.spreads))
    are_strays = (n_extreme <= _STRAYS * known) | ((extreme_rows == 1) & (n_extreme < known))
    left_out = np.zeros(len(n_bins), int)
    left_out[measured] = (extreme_rows * are_strays).sum(axis=1)
    figures[measured] = ratio(sums - extreme_sums * are_strays, known - n_extreme * are_strays)
    is_gap[measured] = False
    notable = credible & (np.abs(effects) >= (MIN_EFFECT if among is None else 0))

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
            bars=_bars(tallies.labels[bins], counts[bins] / rows, kind, value),
        )

    ranked = np.lexsort((-np.abs(effects), is_gap, ~credible, ~notable))
    if among is not None:
        ranked = ranked[np.isin(ranked, among)]
    return [describe(position) for position in ranked[sizes[ranked].all(axis=1)][:limit]]


def _bars(labels: list[str], shares: np.ndarray, kind: Kind, value: str | None) -> list[ProfileBar]:
    bars = [
        ProfileBar(label=label, inside=inside, rest=rest)
        for label, (inside, rest) in zip(labels, shares.tolist(), strict=True)
    ]
    if kind != "categorical" or len(bars) <= _MAX_BARS:
        return bars
    bars.sort(key=lambda bar: (bar.label != value, -max(bar.inside, bar.rest)))
    shown, others = bars[: _MAX_BARS - 1], bars[_MAX_BARS - 1 :]
    inside, rest = sum(bar.inside for bar in others), sum(bar.rest for bar in others)
    return [*shown, ProfileBar(label=f"({len(others)} others)", inside=inside, rest=rest)]
