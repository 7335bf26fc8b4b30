"""Measure how unusual a row is, its *misfit*, and say which columns are to blame.

A misfit joins two *views* of the row: how far it is from other rows (`crowds`), and how badly its
cells go together (`relations`).
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks, thread_map
from mixatlas.data.coding import Coding
from mixatlas.data.inputs import Inputs
from mixatlas.data.tally import Rows
from mixatlas.unusual.crowds import Crowds
from mixatlas.unusual.encoder import Encoder, survey, without
from mixatlas.unusual.relations import Relations

_SAMPLE_ROWS = 4096  # That is 32 rows for each cluster, and 64 for each principal component.
_ENCODED_CELLS = 1_000_000  # Bounds the memory of judging a long table.
_SCORED_ROWS = 1024  # The costs of this many rows in every cluster fit in a core's cache.
# Scores are calibrated at this many counts of unknown cells, each on ``_BLANKED_ROWS`` rows.
_N_LEVELS = 5
_BLANKED_ROWS = 1024
# An unseen category counts as half a row, so that it is rarer than any that was seen.
_UNSEEN_ROWS = 0.5
# The relations are fitted to this share of the rows, without the outliers that would distort them.
_TRUSTED_SHARE = 0.95
# Try extra cells, since one may turn out to hold its expected value and be skipped.
_TRIES_PER_BLAME = 3
# The least gap to an expected value that is reported, in standard deviations of the column.
_LEAST_GAP = 0.15


class Misfits(NamedTuple):
    """What :meth:`Judge.assess` says of some rows."""

    misfits: np.ndarray
    """``float32``: higher is more unusual. The same for a row alone as in any batch."""
    unseen: dict[str, np.ndarray]
    """By column, the positions of the rows with a category that was never seen."""


class Blame(NamedTuple):
    """A cell's part in its row's misfit."""

    coding: Coding
    share: float
    expected: float | str
    """What the row's other cells suggest: a category, or a number, day or rank."""


@dataclass(frozen=True)
class Judge:
    """Finds rows that are far from the others, and rows whose cells do not go together.

    It holds means and covariances, and no rows.

    Examples
    --------
    >>> from mixatlas import examples
    >>> from mixatlas.tables.accept import split_inputs
    >>> frame = examples.drink()
    >>> judge = Judge.fit(split_inputs(frame, "Class"))
    >>> frame.loc[7, "N1"] = 900
    >>> int(judge.assess(frame).misfits.argmax())
    7
    """

    encoder: Encoder
    crowds: Crowds
    relations: Relations
    is_optional: np.ndarray
    """By column."""
    gaps: np.ndarray
    """A few counts of unknown optional cells in a row, from none to all."""
    levels: np.ndarray
    """Views x 2 x gaps: the centre and the spread of the scores of rows with so many gaps."""

    @classmethod
    def fit(cls, inputs: Inputs, optional: Collection[str] = (), seed: int = 0) -> Self | None:
        """Learn from a sample of the rows; return None if no column varies.

        ``optional`` names the columns that new rows may lack. A row without some of them is then
        scored against training rows without as many.
        """
        rng = np.random.default_rng(seed)
        n_rows = len(inputs.frame)
        sampled = rng.choice(n_rows, min(n_rows, _SAMPLE_ROWS), replace=False)
        surveyed = survey(inputs, sampled)
        encoder = Encoder.of(surveyed)
        if not encoder.names:
            return None
        by_name = {column.name: column for column in surveyed}
        columns = [by_name[name] for name in encoder.names]
        rows = encoder.rows(len(sampled), [column.values for column in columns])
        counts = [n for c in columns if c.coding.is_categorical for n in (*c.counts, _UNSEEN_ROWS)]

        crowds = Crowds.fit(rows, np.array(counts) / n_rows, rng)
        distances = crowds.score(rows)
        relations = Relations.fit(rows[distances <= np.quantile(distances, _TRUSTED_SHARE)], rng)

        is_optional = pd.Index(encoder.names).isin(list(optional))
        gaps = np.unique(np.linspace(0, is_optional.sum(), _N_LEVELS).round())
        blanked = (_blanked(rows, is_optional, n_gaps, rng) for n_gaps in gaps)
        levels = [[_level(view.score(some)) for view in (crowds, relations)] for some in blanked]
        return cls(encoder, crowds, relations, is_optional, gaps, np.stack(levels, axis=-1))

    @property
    def columns(self) -> list[str]:
        return self.encoder.names

    def assess(
        self, frame: pd.DataFrame, absent: Mapping[str, np.ndarray] | None = None
    ) -> Misfits:
        """Score rows. Columns that they lack, and cells under a mask in ``absent``, are unknown."""
        misfits = np.empty(len(frame), np.float32)
        blocks = row_blocks(len(frame), max(_ENCODED_CELLS // len(self.columns), _SCORED_ROWS))

        def assess_block(block: slice) -> dict[str, np.ndarray]:
            masks = {name: mask[block] for name, mask in (absent or {}).items()}
            rows, unseen = self.encoder.encode(frame[block] if blocks[1:] else frame, masks)
            for part in row_blocks(len(rows), _SCORED_ROWS):
                misfits[block][part] = np.logaddexp(*self._views(rows[part])[0].T)
            return {name: block.start + positions for name, positions in unseen.items()}

        found = thread_map(assess_block, blocks)
        names = dict.fromkeys(name for unseen in found for name in unseen)
        unseen = {name: np.concatenate([f[name] for f in found if name in f]) for name in names}
        return Misfits(misfits, unseen)

    def blame(self, frame: pd.DataFrame, most: int) -> list[list[Blame]]:
        """Return for each row up to ``most`` cells, those that cost most above the usual first.

        Each is hidden before the next is chosen, since one wild value makes the innocent columns
        that go with it look wrong too. A cell that holds what its row suggests is left out.
        """
        rows, _ = self.encoder.encode(frame, {})
        scores, spreads = self._views(rows)
        weights = softmax(scores, axis=1)
        found: list[list[tuple[Coding, float, float | str]]] = [[] for _ in weights]
        is_tried, is_hidden = np.zeros((2, len(rows), len(self.columns)), bool)
        excess = self._excess(rows, weights / spreads)
        for _ in range(_TRIES_PER_BLAME * most):
            for at, costs in enumerate(np.where(is_tried, 0, excess)):
                column = int(costs.argmax())
                if len(found[at]) == most or not costs[column]:
                    continue
                is_tried[at, column] = True
                usual = self._instead(rows[at : at + 1], column, weights[at])
                if usual is not None:
                    found[at].append((self.encoder.codings[column], float(costs[column]), usual))
                    is_hidden[at, column] = True
            # Hiding a cell may make the other cells look less unusual, but never more.
            excess = np.minimum(excess, self._excess(without(rows, is_hidden), weights / spreads))
        totals = excess.sum(axis=1) + [sum(cost for _, cost, _ in cells) for cells in found]
        blames = (
            [Blame(coding, cost / total, usual) for coding, cost, usual in cells]
            for cells, total in zip(found, totals.tolist(), strict=True)
        )
        return [sorted(cells, key=lambda blame: -blame.share) for cells in blames]

    def to_state(self) -> State:
        return vars(self) | {
            "encoder": self.encoder.to_state(),
            "crowds": asdict(self.crowds),
            "relations": asdict(self.relations),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        parts: State = {
            "encoder": Encoder.from_state(state["encoder"]),
            "crowds": Crowds(**state["crowds"]),
            "relations": Relations(**state["relations"]),
        }
        return cls(**state | parts)

    @property
    def _both(self) -> tuple[Crowds, Relations]:
        return self.crowds, self.relations

    def _views(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Return rows x views of scores on one scale, and the spreads that they were divided by."""
        n_gaps = np.count_nonzero(rows.unknown_cells() & self.is_optional, axis=1)
        centres, spreads = (
            np.column_stack([np.interp(n_gaps, self.gaps, by_gaps) for by_gaps in by_view])
            for by_view in (self.levels[:, 0], self.levels[:, 1])
        )
        scores = np.column_stack([view.score(rows) for view in self._both])
        return (scores - centres) / spreads, spreads

    def _excess(self, rows: Rows, factors: np.ndarray) -> np.ndarray:
        """Return rows x columns of cost above the usual, added over the views by their factors."""
        costs = [np.nan_to_num(view.cell_costs(rows) - view.usual).clip(0) for view in self._both]
        return np.einsum("vrc,rv->rc", costs, factors)

    def _instead(self, row: Rows, column: int, weights: np.ndarray) -> float | str | None:
        """Predict one cell from the rest of its row; None if it already holds that value."""
        rest = without(row, np.arange(len(self.columns)) == column)
        lines = weights @ [view.expected(rest) for view in self._both]
        n_numeric = len(self.encoder.scales)
        if column < n_numeric:
            # An outlier in another column can push the expected value beyond any real one, such as
            # to an age below 0. So keep it within the crowds' range.
            centres = self.crowds.centres[column]
            number = lines[column].clip(centres.min(), centres.max())
            is_alike = abs(number - row.numbers[0, column]) < _LEAST_GAP
            return None if is_alike else self.encoder.scales[column].undo(number)
        labels, place = self.encoder.codings[column].labels, column - n_numeric
        code = lines[n_numeric + row.starts[place] :][: len(labels)].argmax()
        return None if code == row.codes[0, place] else labels[code]


def _blanked(rows: Rows, is_optional: np.ndarray, n_gaps: int, rng: np.random.Generator) -> Rows:
    """Return some of the rows, each with its own choice of ``n_gaps`` optional cells unknown."""
    if not n_gaps:
        return rows
    some = rows[:_BLANKED_ROWS]
    cells = np.tile(is_optional & (is_optional.cumsum() <= n_gaps), (len(some), 1))
    cells[:, is_optional] = rng.permuted(cells[:, is_optional], axis=1)
    return without(some, cells)


def _level(scores: np.ndarray) -> tuple[float, float]:
    """Return the median, and the mean excess of the scores above it.

    If high scores thin out exponentially, ``(score - median) / excess`` is, up to a constant, the
    negative log of the chance of a higher score. That puts both views on one scale.
    """
    median = float(np.median(scores))
    excess = 2 * float((scores - median).clip(0).mean())
    # With few distinct rows the excess may be 0, and it is divided by.
    return median, max(excess, 0.01 * median, 1e-3)
