"""Which further columns a boosted model of the class would miss.

The experts judge by neighbours, class means and counts. Trees also use a column that matters only
beyond a threshold or beside several others, and many weak columns that add up.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mixatlas.boosting import Booster, fit_booster
from mixatlas.boosting.features import MOST_COLUMNS
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target
from mixatlas.selection.expert_sample import ExpertSample

# The model only ranks columns, so it can learn from fewer rows than the scorer.
_MOST_CELLS = 300_000
_FALSE_NEEDS = 0.1  # The chance that some useless column passes for clearly needed.
_AFFORDABLE = 0.05  # The share of the model's gain that may be lost with the columns left out.


def needed_columns(
    sample: ExpertSample, elected: list[int], barred: list[int], room: int, rng: np.random.Generator
) -> Iterator[int]:
    """Yield the columns that a model needs beside the ``elected``, most needed first.

    Columns are ranked by how much their contributions help on unseen rows. One is yielded if it
    clearly helps by itself. It is also yielded if it and all those below it help together.
    Where all fit into the ``room``, it is enough that they might, within two standard errors, hold
    5% of the model's gain. So a short, narrow table keeps more columns than a long one.
    """
    others = np.setdiff1d(np.arange(min(sample.n_columns, MOST_COLUMNS)), [*elected, *barred])
    if not others.size:
        return
    gains = _gains(sample.take_columns([*elected, *others]), rng)
    affordable, gains = _AFFORDABLE * max(gains.sum(), 0), gains[:, len(elected) :]
    if np.abs(gains).sum() < min(affordable, 1):
        # The elected columns leave nothing to explain. Gains of under one nat in all are steady
        # enough to pass the tests below, but too small to be evidence.
        return
    alone = gains.sum(axis=0) / (np.linalg.norm(gains, axis=0) + 1e-9)
    order = np.argsort(-alone, kind="stable")
    with_rest = gains[:, order[::-1]].cumsum(axis=1)[:, ::-1]
    gained, errors = with_rest.sum(axis=0), np.linalg.norm(with_rest, axis=0)
    may_matter = gained > 0
    if len(others) <= room:
        may_matter |= gained + 2 * errors >= affordable
    # Columns that help only together are not sought if the model saw just a wide table's best
    # columns: the same rows picked those, so they would seem to help.
    may_matter &= sample.n_columns <= MOST_COLUMNS
    clearly = -ndtri(_FALSE_NEEDS / (sample.n_columns - len(elected)))
    for place, is_kept in zip(order, may_matter, strict=True):
        if alone[place] <= clearly and not is_kept:
            return
        yield int(others[place])


def _gains(sample: ExpertSample, rng: np.random.Generator) -> np.ndarray:
    """Return rows x columns: how much an unseen row's loss rises without each contribution."""
    frame = pd.DataFrame(sample.values.T).rename(columns=str)
    kinds: dict[str, Kind] = dict.fromkeys(frame, "numeric")
    kinds |= dict.fromkeys(frame.columns[sample.categorical], "categorical")
    labels = [*map(str, range(sample.n_classes))]
    target = Target("class", "class", sample.classes, labels, subjects=sample.groups)
    gains = np.zeros((sample.n_rows, sample.n_columns))
    for member, rows in fit_booster(frame, kinds, target, rng, _MOST_CELLS).members:
        used = np.array(member.columns, int)
        gains[np.ix_(rows, used)] = _gains_in(member, frame.take(rows), target.take(rows))
    return gains


def _gains_in(model: Booster, frame: pd.DataFrame, target: Target) -> np.ndarray:
    contributions = model.explain(frame, lambda _, contributions: contributions)
    outputs, responses = model.base + contributions.sum(axis=1), model.link.responses(target)
    without = [model.link.losses(outputs - own, responses) for own in contributions.swapaxes(0, 1)]
    return (np.reshape(without, (-1, len(frame))) - model.link.losses(outputs, responses)).T
