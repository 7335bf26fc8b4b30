"""A fitted model of the target, which predicts rows and says what each column contributes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import exact_kernel, row_blocks, thread_map
from mixatlas.boosting.binning import Binned, BinnedTable
from mixatlas.boosting.link import Link
from mixatlas.boosting.trees import Trees

Condense = Callable[[np.ndarray, np.ndarray], np.ndarray]

_BLOCK_CELLS = 200_000  # A block's contributions then fit in a core's cache.


def _just_outputs(outputs: np.ndarray, _contributions: np.ndarray) -> np.ndarray:
    return outputs


@dataclass(frozen=True)
class Booster:
    """A sum of small trees, which predicts rows and says what each column contributes.

    A row's *outputs* are ``base`` plus every column's contribution. For classes they are logits.
    ``link`` turns them into predictions. :func:`fit_booster` makes one, and has an example.
    """

    binned: list[Binned]
    """The columns that some tree tests. There are none if nothing predicts the target."""
    trees: Trees
    base: np.ndarray
    link: Link

    @classmethod
    def of(
        cls, table: BinnedTable, trees: Trees, start: np.ndarray, link: Link, factor: float = 1
    ) -> Self:
        """Return the model whose outputs are ``start`` plus ``factor`` times the trees' sum."""
        trees = trees if factor else Trees.none()
        used, columns = np.unique(trees.columns, return_inverse=True)
        values = trees.values * np.float32(factor)
        trees = replace(trees, columns=columns.astype(np.int32), values=values)
        base = start + np.bincount(trees.outputs, values[trees.roots], len(start))
        return cls([table[column] for column in used], trees, base, link)

    @cached_property
    def columns(self) -> list[str]:
        return [column.coding.name for column in self.binned]

    def outputs(self, frame: pd.DataFrame) -> np.ndarray:
        """Return rows x outputs, which ``link`` turns into predictions."""
        return self.explain(frame, _just_outputs)

    def explain(self, frame: pd.DataFrame, condense: Condense) -> np.ndarray:
        """Return what ``condense`` makes of the rows' outputs and contributions.

        It is given rows x outputs and rows x columns x outputs, a block of rows at a time, since
        all the contributions of a long table would not fit in memory. A column that ``frame``
        lacks is unknown, and contributes nothing.
        """
        bins = np.array([column.bins(frame) for column in self.binned], np.int16)
        return self.explain_bins(bins.reshape(len(self.binned), len(frame)), condense)

    def explain_bins(self, bins: np.ndarray, condense: Condense = _just_outputs) -> np.ndarray:
        """Do as :meth:`explain`, given this model's columns x rows of bins."""

        def of_block(block: slice) -> np.ndarray:
            contributions = self.trees.contributions(bins[:, block], len(self.base))
            return condense(_add_up(self.base, contributions), contributions)

        size = _BLOCK_CELLS // (len(self.base) * (len(self.binned) + 1)) + 1
        blocks = row_blocks(bins.shape[1], size) or [slice(0)]
        return np.concatenate(thread_map(of_block, blocks))

    def to_state(self) -> State:
        return {
            "binned": [column.to_state() for column in self.binned],
            "trees": vars(self.trees),
            "base": self.base,
            "link": vars(self.link),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        binned = [Binned.from_state(column) for column in state["binned"]]
        return cls(binned, Trees(**state["trees"]), state["base"], Link(**state["link"]))


@exact_kernel
def _add_up(base: np.ndarray, contributions: np.ndarray) -> np.ndarray:
    """Return rows x outputs. NumPy's order of adding would depend on the number of rows."""
    out = np.empty((len(contributions), len(base)))
    for row in range(len(out)):
        for output in range(len(base)):
            total = base[output]
            for column in range(contributions.shape[1]):
                total += contributions[row, column, output]
            out[row, output] = total
    return out
