"""The distance filter."""

import numpy as np

from mixatlas.selection.association import ColumnVectors
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import Expert, signs_of


class Distance(Expert):
    """Class separability: how well distances between rows line up with their classes.

    The score is the scatter between classes over the norm of the total scatter. A column raises
    the first by its relevance and the second by what it repeats of the others.
    """

    label = "Distance"

    def __init__(self, sample: ExpertSample, smooth: bool = False) -> None:
        super().__init__(sample, smooth)
        self._embedding = ColumnVectors.of(sample, sample.weights)
        self._scale = 1 / np.sqrt(self._embedding.ranks)
        classes = ColumnVectors.of_classes(sample)
        between = self._embedding.shared_with(classes)[:, 0] / np.sqrt(classes.ranks)
        by_chance = self._embedding.ranks * np.sqrt(classes.ranks) / sample.n_rows
        self._between = (between - by_chance) * self._scale
        self._overlaps: dict[int, np.ndarray] = {}

    def toggled(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        signs = signs_of(subset, columns)
        overlap = sum(map(self._overlap, subset), np.zeros(self.sample.n_columns))
        between = self._between[subset].sum() + signs * self._between[columns]
        total = overlap[subset].sum() + 2 * signs * overlap[columns] + 1
        return between / np.sqrt(np.maximum(total, 1))

    def _overlap(self, column: int) -> np.ndarray:
        if column not in self._overlaps:
            one = self._embedding.column(column)
            overlap = one.shared_with(self._embedding)[0] * self._scale * self._scale[column]
            overlap[column] = 1
            self._overlaps[column] = overlap
        return self._overlaps[column]


EXPERT = Distance
