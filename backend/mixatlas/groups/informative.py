"""The columns in which to look for groups, on a sample of the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas._core.progress import Progress
from mixatlas.data.inputs import Inputs
from mixatlas.data.sample import draw_sample
from mixatlas.data.tally import Rows
from mixatlas.groups.embedding import Embedding, filled_in, without_missing_values
from mixatlas.groups.relevance import relevance
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.som.learn_space import learn_space
from mixatlas.som.space import Space

SEARCH_ROWS = 3000
"""Columns are judged, and groups sought, on this many of the sample's rows."""

# The sample has as many rows as fit in _MOST_CELLS, kept between these two bounds.
_MOST_ROWS = 10_000
_FEWEST_ROWS = 1000
_MOST_CELLS = 2_000_000
_USUAL_SPAN = 4  # The range of a bell-shaped column, in standard deviations.


@dataclass(frozen=True)
class InformativeColumns:
    """Rows in random order, without the columns that would only add noise."""

    space: Space
    rows: Rows
    filled: Rows
    """The same rows, with each unknown cell taken from a similar row."""
    embedding: Embedding
    factors: np.ndarray
    """What each column is multiplied by, for k-means and for the Gaussians."""
    powers: np.ndarray
    """The power to which each column's likelihood is raised. They average 1."""
    row_weights: np.ndarray | None
    """The weights of ``rows``, with a mean of 1. None if all count the same."""

    @classmethod
    def of(
        cls,
        inputs: Inputs,
        row_weights: np.ndarray | None,
        options: AnalysisOptions,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self | None:
        """Sample and weigh the columns; None if none of them varies.

        A column that the options pin, weigh above 1 or give a hierarchy is never noise.
        """
        size = np.clip(_MOST_CELLS // len(inputs.kinds), _FEWEST_ROWS, _MOST_ROWS)
        among = np.arange(len(inputs.frame)) if row_weights is None else np.flatnonzero(row_weights)
        drawn = rng.choice(among, min(size, len(among)), replace=False)
        if row_weights is not None:
            row_weights = row_weights[drawn] / row_weights[drawn].mean()
        frame = inputs.frame[list(inputs.kinds)].take(drawn)
        sample = draw_sample(Inputs(frame, inputs.kinds, None), np.arange(len(drawn)))
        if not any(column.varies for column in sample.columns):
            return None
        weights = dict.fromkeys(inputs.kinds, 1.0) | (options.weights or {})
        space, _ = learn_space(sample, options, weights, progress)
        values = {column.name: column.values for column in sample.columns}
        rows = without_missing_values(space, space.rows([values[a.name] for a in space.axes]))

        embedding = Embedding.of(space, rows)
        worth = relevance(rows[:SEARCH_ROWS], embedding)
        named = {*options.pinned, *(options.hierarchies or ())}
        worth[[axis.name in named or axis.weight > 1 for axis in space.axes]] = worth.max()
        kept = worth > 0
        # A categorical column may fail the test only because its values are rare. Given more rows
        # than values, a mixture learns to ignore a useless column. So such columns stay, with no
        # weight.
        doubtful = ~kept & (np.arange(len(kept)) >= space.n_numeric)
        kept |= doubtful & (embedding.widths[doubtful].sum() <= len(rows))
        space, rows, embedding = _only(kept, space, rows, embedding)
        filled = filled_in(rows, embedding)

        # A column that few rows answer must not decide the groups of all the others.
        known = 1 - rows.unknown_cells().mean(axis=0)
        given = np.array([axis.weight for axis in space.axes])
        squares, powers = known * worth[kept], known * given**2
        if options.scaling == "auto":
            # Of two columns with one variance, the one with the longer range owes more of it to a
            # few rows. Dividing by the range's root is halfway to scaling by range.
            spans = np.ptp(filled.numbers, axis=0) / given[: space.n_numeric]
            squares[: space.n_numeric] *= _USUAL_SPAN / np.maximum(spans, 1)
        factors = np.sqrt(squares, dtype=np.float32)
        return cls(space, rows, filled, embedding, factors, powers / powers.mean(), row_weights)

    def points(self, rows: Rows) -> np.ndarray:
        """Return rows x coordinates, in which distance reflects the columns' worth."""
        return self.embedding.points(rows) * self.factors.repeat(self.embedding.widths)


def _only(
    kept: np.ndarray, space: Space, rows: Rows, embedding: Embedding
) -> tuple[Space, Rows, Embedding]:
    numeric, categorical = np.split(kept, [space.n_numeric])
    space = Space([space.axes[at] for at in np.flatnonzero(kept)])
    numbers, codes = rows.numbers.compress(numeric, 1), rows.codes.compress(categorical, 1)
    values = [embedding.values[at] for at in np.flatnonzero(categorical)]
    rows = Rows(numbers, codes, np.cumsum([0, *space.sizes]))
    return space, rows, Embedding(embedding.centres[numeric], values)
