"""Whether a table has clear groups, and how many segments to suggest.

Any cloud of rows can be cut into regions, and the more regions, the more of its variation they
explain. So the map's segments are compared with the best cuts of tables that have no groups by
construction, yet are as skewed and as correlated as the real one.
"""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster.hierarchy import ward
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import squareform

from mixatlas.coding import as_dates, as_numbers
from mixatlas.insights.ward import cut
from mixatlas.kinds import MEASURED, Kind
from mixatlas.records import Record
from mixatlas.som import GMixSOM
from mixatlas.stats import sample_rows
from mixatlas.tables import Table
from mixatlas.wording import percent

MAX_SUGGESTED = 12

_SAMPLE = 800
_NULL_TABLES = 6
_MIN_ROWS_A_SEGMENT = 8
_MIN_LEAD = 0.07
_ELBOW = 3
_MIN_GAIN = 0.03
_SEGMENT_COST = 0.01
_FLOOR = 0.1
_MAX_WITHOUT_ELBOW = 8
_FEW_VALUES = 10


class Cut(Record):
    count: int
    explained: float
    """The share of the variation between rows that lies between this many segments."""
    by_chance: float
    """The same for tables without groups."""


class Grouping(Record):
    suggested: int
    """The suggested number of segments."""
    clear: bool
    """Whether the rows fall into groups. If not, segments are merely regions of one cloud."""
    sentence: str
    cuts: list[Cut]


def judge_grouping(som: GMixSOM, table: Table, units: np.ndarray, merges: np.ndarray) -> Grouping:
    """Judge the Ward tree ``merges`` of a map, given each row's unit."""
    rows = sample_rows(len(units), _SAMPLE)
    kinds = {name: table.kinds[name] for name in som.columns_}
    frame = table.frame.iloc[rows][som.columns_].reset_index(drop=True)
    products = _centred_products(som, Table(frame, kinds))
    most = min(MAX_SUGGESTED, len(rows) // _MIN_ROWS_A_SEGMENT, len(np.unique(units[rows])))
    if most < 2 or not products.any():
        sentence = "There are too few different rows to tell whether they fall into groups."
        return Grouping(suggested=1, clear=False, sentence=sentence, cuts=[])

    counts = np.arange(2, most + 1)
    regions = (cut(merges, count)[units[rows]] for count in counts.tolist())
    explained = np.array([_explained(products, each) for each in regions])
    nulls = [Table(null, kinds) for null in null_tables(frame, kinds, _NULL_TABLES)]
    by_chance = np.array([_explained_by_ward(_centred_products(som, null)) for null in nulls])
    by_chance = by_chance[:, counts - 2]
    chance = by_chance.mean(axis=0)

    best = _best_cut(explained, chance)
    lead = explained[best] - chance[best]
    clear = lead > max(_MIN_LEAD, 3 * by_chance.std(axis=0, ddof=1).mean())
    figures = (
        f"{counts[best]} segments account for {percent(explained[best])} of the variation between "
        f"rows, against {percent(chance[best])} in similar tables without groups."
    )
    sentence = f"The rows fall into groups: {figures}"
    if not clear:
        sentence = (
            f"The data has no clear groups: {figures} "
            "Read the segments as convenient divisions, not as natural kinds."
        )
    cuts = [
        Cut(count=count, explained=real, by_chance=null)
        for count, real, null in zip(counts, explained, chance, strict=True)
    ]
    return Grouping(suggested=counts[best], clear=clear, sentence=sentence, cuts=cuts)


def _best_cut(explained: np.ndarray, chance: np.ndarray) -> int:
    """Return the position, in cuts from 2 segments up, of the one to suggest."""
    lead, gains = explained - chance, np.diff(explained, prepend=0)
    # Separate groups show as a last cut that gains much, after which every cut gains little.
    later = np.maximum.accumulate(gains[::-1])[::-1][1:]
    least = np.maximum(_ELBOW * later, _MIN_GAIN * (1 - explained[:-1]))
    elbows = (gains[:-1] > least) & (lead[:-1] > lead.max() / 2)
    if elbows[1:].any():
        return int(np.flatnonzero(elbows)[-1])
    # Otherwise take Tibshirani's gap statistic, less a cost for each segment to be read.
    gaps = np.log((1 - chance + _FLOOR) / (1 - explained + _FLOOR))
    worth = gaps - _SEGMENT_COST * np.arange(len(gaps))
    if lead[0] < _MIN_LEAD:  # Two halves of one cloud would tell next to nothing.
        worth[0] = -np.inf
    return int(worth[: _MAX_WITHOUT_ELBOW - 1].argmax())


def null_tables(frame: pd.DataFrame, kinds: dict[str, Kind], n_tables: int) -> list[pd.DataFrame]:
    """Draw tables like ``frame`` that have no groups.

    Categories are shuffled. Numbers keep their rank correlations (a Gaussian copula) and their
    distributions, except that valleys between peaks are filled in.
    """
    rng = np.random.default_rng(0)
    measured = [name for name, kind in kinds.items() if kind in MEASURED]
    numbers = np.array([as_numbers(frame[name], kinds[name]) for name in measured])
    numbers = numbers.reshape(len(measured), len(frame))
    known = ~np.isnan(numbers)
    ranks = stats.rankdata(numbers, axis=1, nan_policy="omit")
    scores = np.nan_to_num(stats.norm.ppf(ranks / (known.sum(axis=1, keepdims=True) + 1)))
    filled = [_one_peak(np.sort(column[mask])) for column, mask in zip(numbers, known, strict=True)]

    def draw() -> pd.DataFrame:
        null = {name: frame[name].array[rng.permutation(len(frame))] for name in frame}
        if measured:
            latent = rng.multivariate_normal(np.zeros(len(measured)), scores @ scores.T, len(frame))
        for position, name in enumerate(measured):
            present = np.flatnonzero(rng.permutation(known[position]))
            column = np.full(len(frame), np.nan)
            column[present[np.argsort(latent[present, position])]] = filled[position]
            null[name] = as_dates(column) if kinds[name] == "date" else column
        return pd.DataFrame(null)

    return [draw() for _ in range(n_tables)]


def _one_peak(ordered: np.ndarray) -> np.ndarray:
    """Move sorted numbers so that the gaps between their quantiles only fall and then rise."""
    if len(np.unique(ordered)) <= _FEW_VALUES:
        return ordered
    knots = np.quantile(ordered, np.linspace(0, 1, min(21, len(ordered) // 4)))
    gaps = np.diff(knots)
    fits = [
        np.r_[
            isotonic_regression(gaps[:peak], increasing=False).x, isotonic_regression(gaps[peak:]).x
        ]
        for peak in range(len(gaps) + 1)
    ]
    fit = min(fits, key=lambda fit: np.square(fit - gaps).sum())
    moved = np.interp(ordered, knots, np.r_[0, fit.cumsum()])
    return (moved - moved.mean()) * ordered.std() / moved.std() + ordered.mean()


def _centred_products(som: GMixSOM, table: Table) -> np.ndarray:
    """Return the dot product of each two rows about their mean, in the map's own space.

    Many-valued categories make thousands of dimensions, which are then walked only once.
    """
    points = som.embed(table).astype(np.float64)
    points -= points.mean(axis=0)
    return points @ points.T


def _explained(products: np.ndarray, regions: np.ndarray) -> float:
    """Return the share of variation that lies between the rows' regions."""
    members = regions == np.unique(regions)[:, None]
    between = (members @ products * members).sum(axis=1) / members.sum(axis=1)
    return round(between.sum() / products.trace(), 9)  # So that all of it is exactly 1.


def _explained_by_ward(products: np.ndarray) -> np.ndarray:
    """Return the share of variation that Ward's clusters of rows explain, for 2, 3... clusters."""
    squares = products.diagonal() + products.diagonal()[:, None] - 2 * products
    costs = ward(np.sqrt(squareform(squares, checks=False).clip(0)))[::-1, 2] ** 2
    return (costs.cumsum() / (costs.sum() or 1)).round(9)
