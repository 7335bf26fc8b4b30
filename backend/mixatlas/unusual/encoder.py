"""The columns that rows are judged on, and how their cells become arrays."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas.data.coding import UNSEEN, Coding, plain_numbers
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import Kind
from mixatlas.data.sample import SampledColumn, draw_sample
from mixatlas.data.tally import Rows
from mixatlas.errors import ColumnError
from mixatlas.som.scaling import Scale, Scales

UNKNOWN = -1


@dataclass(frozen=True)
class Encoder:
    """Scales numbers as the ordinary distance does, and gives each category a code.

    Unlike a map, it tells an unseen category, which is evidence, from an unknown cell, which is
    none. Each categorical column has one more code, its last, for all unseen values.
    """

    codings: list[Coding]
    """Numbers, dates and ordered categories first."""
    scales: list[Scale]
    """One for each of those."""

    @classmethod
    def of(cls, columns: list[SampledColumn]) -> Self:
        """Keep the columns that vary, but for numbers too far apart for any scale."""
        varying = [column for column in columns if column.varies]
        measured, scales = [], []
        for column in varying:
            if not column.coding.is_categorical:
                with suppress(ColumnError):
                    scales.append(Scale.of_numbers(column, "auto"))
                    measured.append(column.coding)
        categorical = [column.coding for column in varying if column.coding.is_categorical]
        return cls(measured + categorical, scales)

    @cached_property
    def names(self) -> list[str]:
        return [coding.name for coding in self.codings]

    @cached_property
    def sizes(self) -> list[int]:
        """How many codes each categorical column has."""
        return [len(coding.labels) + 1 for coding in self.codings[len(self.scales) :]]

    @cached_property
    def _scales(self) -> Scales:
        return Scales.of(self.scales, [1] * len(self.scales))

    def rows(self, n_rows: int, coded: list[np.ndarray]) -> Rows:
        """Scale and join columns that their codings have encoded."""
        n_measured = len(self.scales)
        scaled = self._scales.apply(coded[:n_measured])
        return Rows.stack(n_rows, scaled, coded[n_measured:], self.sizes)

    def encode(
        self, frame: pd.DataFrame, absent: Mapping[str, np.ndarray]
    ) -> tuple[Rows, dict[str, np.ndarray]]:
        """Return the rows and, by column, the positions of any unseen categories.

        A column is unknown throughout if the frame lacks it, and else under its mask in ``absent``.
        """
        present = set(frame.columns.tolist())
        plain = plain_numbers(frame, self.codings)
        no_codes, no_numbers = np.full(len(frame), UNKNOWN, np.int16), np.full(len(frame), np.nan)
        coded, unseen = [], {}
        for coding in self.codings:
            name = coding.name
            blank = no_codes if coding.is_categorical else no_numbers
            if name not in present:
                coded.append(blank)
                continue
            if (cells := plain.get(name)) is None:
                series = frame[name]
                cells = coding.encode(series)
                if coding.values and len(new := _unseen(coding, series, cells)):
                    # An unseen category gets the spare code; an unseen rank, a far higher rank.
                    cells[new] = len(coding.labels) * (1 if coding.is_categorical else 2)
                    unseen[name] = new
            coded.append(np.where(absent[name], blank, cells) if name in absent else cells)
        return self.rows(len(frame), coded), unseen

    def to_state(self) -> State:
        return {
            "codings": [c.model_dump(mode="json", exclude_defaults=True) for c in self.codings],
            "scales": [scale.model_dump() for scale in self.scales],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls([Coding(**c) for c in state["codings"]], [Scale(**s) for s in state["scales"]])


def survey(inputs: Inputs, rows: np.ndarray) -> list[SampledColumn]:
    """Code every column and keep some rows of it, with flags such as 0 and 1 as categories.

    As a number, a flag's rarer value lies many deviations out, and would outweigh its row.
    """
    columns = draw_sample(inputs, rows).columns
    flags: dict[str, Kind] = {column.name: "categorical" for column in columns if _is_flag(column)}
    others = [column for column in columns if column.name not in flags]
    return others + draw_sample(replace(inputs, kinds=flags), rows).columns


def without(rows: Rows, cells: np.ndarray) -> Rows:
    """Return the rows with some cells unknown. The mask is of columns, or of rows x columns."""
    numeric, categorical = np.split(cells, [rows.numbers.shape[1]], axis=-1)
    numbers = np.where(numeric, np.nan, rows.numbers)
    return Rows(numbers, np.where(categorical, UNKNOWN, rows.codes), rows.starts)


def _is_flag(column: SampledColumn) -> bool:
    if column.coding.kind != "numeric" or column.high - column.low != 1:
        return False
    numbers = column.all_values()
    return not ((column.low < numbers) & (numbers < column.high)).any()


def _unseen(coding: Coding, series: pd.Series, cells: np.ndarray) -> np.ndarray:
    uncoded = np.flatnonzero(cells == UNSEEN if coding.is_categorical else np.isnan(cells))
    return uncoded[series.notna().to_numpy()[uncoded]] if len(uncoded) else uncoded
