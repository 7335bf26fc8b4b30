"""One pass over a table: how each column is coded, and a sample of rows to learn from."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixatlas._core.compute import row_blocks, thread_map
from mixatlas.data.coding import Coding, numbers_of, quantile_bins
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import Kind
from mixatlas.data.tally import Rows
from mixatlas.data.target import Target

N_BINS = 8
_ROWS_WORTH_A_THREAD = 20_000
_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class SampledColumn:
    """A column's sampled codes or numbers, and what must be known of all its rows."""

    coding: Coding
    values: np.ndarray
    frame: pd.DataFrame
    """The whole table, as it was given."""
    counts: np.ndarray
    """A categorical column's rows by code; empty for any other."""
    low: float
    high: float
    """The least and greatest code or number, NaN if every number is missing."""

    @property
    def name(self) -> str:
        return self.coding.name

    def all_values(self) -> np.ndarray:
        """Return the codes or numbers of every row, sampled or not."""
        return self.coding.encode(self.frame[self.name])

    @property
    def varies(self) -> bool:
        return self.low < self.high

    @cached_property
    def levels(self) -> np.ndarray:
        """Codes from 0: a category's own, or a number's quantile bin, with one for missing."""
        if self.coding.is_categorical:
            return self.values
        bins, _ = quantile_bins(self.values, N_BINS)
        bins -= bins.min()
        counts = np.bincount(bins)
        # One bin holds most rows, so bin the other rows separately.
        if len(bins) / 2 < counts.max() < len(bins):
            rest = bins != counts.argmax()
            inner, _ = quantile_bins(self.values[rest], N_BINS // 2)
            bins[:] = 0
            bins[rest] = 1 + inner - inner.min()
        return bins


@dataclass(frozen=True)
class Sample:
    """Some rows of every column, in one order."""

    columns: list[SampledColumn]
    target: Target | None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def levels(self) -> Rows:
        """Every column as a categorical one."""
        levels = [column.levels for column in self.columns]
        return Rows.stack(len(self), [], levels, [int(codes.max()) + 1 for codes in levels])

    @cached_property
    def fractions(self) -> Rows:
        """The numeric columns, each from 0 to 1."""
        numbers = [
            (column.values - column.low) / ((column.high - column.low) or 1)
            for column in self.columns
            if not column.coding.is_categorical
        ]
        return Rows.stack(len(self), numbers, [], [])


def draw_sample(inputs: Inputs, rows: np.ndarray) -> Sample:
    """Code every column and keep the given rows.

    Columns are sorted by content, so that neither their order nor their names can change the
    rounding of any later sum.
    """
    frame, kinds = inputs.frame, inputs.kinds

    def survey(item: tuple[pd.Series, Kind]) -> SampledColumn:
        coding, values = Coding.learn_and_encode(*item)
        coding = coding.pooling_absent(item[0])
        counts = np.bincount(values) if coding.is_categorical else np.zeros(0, int)
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        return SampledColumn(coding, values[rows], frame, counts, low, high)

    def survey_numbers(names: list[str]) -> Iterator[SampledColumn]:
        numbers, no_counts = numbers_of(frame, dict.fromkeys(names, "numeric")), np.zeros(0, int)
        ends = np.fmin.reduce(numbers, 1).tolist(), np.fmax.reduce(numbers, 1).tolist()
        for name, values, low, high in zip(names, numbers.take(rows, 1), *ends, strict=True):
            coding = Coding(name=name, kind="numeric")
            yield SampledColumn(coding, values, frame, no_counts, low, high)

    if len(frame) >= _ROWS_WORTH_A_THREAD:
        columns = thread_map(survey, [(frame[name], kind) for name, kind in kinds.items()])
    else:  # Taking a short column out of a frame costs more than surveying it, so take many.
        numeric = [name for name, kind in kinds.items() if kind == "numeric"]
        columns = [survey((frame[name], kind)) for name, kind in kinds.items() if kind != "numeric"]
        for block in row_blocks(len(numeric), _BLOCK_CELLS // (len(frame) + 1)):
            columns += survey_numbers(numeric[block])
    columns.sort(key=lambda column: (zlib.crc32(column.values[:4096].tobytes()), column.name))
    return Sample(columns, None if inputs.target is None else inputs.target.take(rows))
