"""Learn a map's distance from a sample of rows."""

import numpy as np

from mixatlas.coding import MAX_VALUES, POOLED_LABEL
from mixatlas.errors import ColumnError
from mixatlas.hierarchy import learn_hierarchy
from mixatlas.hierarchy.expert import expert_hierarchy
from mixatlas.options.map import MapOptions
from mixatlas.progress import Progress
from mixatlas.sample import Column, Sample
from mixatlas.som.scaling import Scale
from mixatlas.som.space import Axis, Space
from mixatlas.som.weights import guided_weights, structure_weights
from mixatlas.wording import some_names

_MOST_CONTEXT = 200


def learn_space(
    sample: Sample, options: MapOptions, guided: bool, kept: dict[str, float], progress: Progress
) -> tuple[Space, list[str]]:
    """Scale and weigh each column that varies, and return the space with notes for the user.

    With any ``kept`` weights, none are learned, and those columns have exactly them.
    """
    constant = sorted(column.name for column in sample.columns if not column.varies)
    if len(constant) == len(sample.columns):
        raise ColumnError("There is nothing to map: every column has the same value in every row.")
    notes = [f"Left out, with one value or none: {some_names(constant)}."] if constant else []
    sample = Sample([column for column in sample.columns if column.varies], sample.target)

    weights = np.ones(len(sample.columns)) if kept else _learned_weights(sample, options, guided)
    # Hierarchies cost columns x context, so a wide table lends only some of its columns.
    is_wide = len(sample.columns) > _MOST_CONTEXT
    context = Sample(sample.columns[:_MOST_CONTEXT], sample.target) if is_wide else sample
    axes: list[Axis] = []
    for column, learned in zip(sample.columns, weights.tolist(), strict=True):
        progress(len(axes) / len(sample.columns))
        weight = kept.get(column.name, learned * (options.weights or {}).get(column.name, 1))
        if column.coding.is_categorical:
            axes.append(_categorical_axis(column, weight, context, options, notes))
        else:
            scale = Scale.of_numbers(column, options.scaling)
            axes.append(Axis(coding=column.coding, weight=weight, scale=scale))
    return Space(sorted(axes, key=lambda axis: axis.coding.is_categorical)), notes


def _learned_weights(sample: Sample, options: MapOptions, guided: bool) -> np.ndarray:
    if guided and sample.target:
        return guided_weights(sample, sample.target)
    return structure_weights(sample) if options.scaling == "auto" else np.ones(len(sample.columns))


def _categorical_axis(
    column: Column, weight: float, sample: Sample, options: MapOptions, notes: list[str]
) -> Axis:
    if column.coding.pooled:
        notes.append(
            f"{column.name!r} keeps its {MAX_VALUES} commonest values; the other "
            f"{len(column.coding.pooled):,} are pooled as {POOLED_LABEL}."
        )
    if options.hierarchies and column.name in options.hierarchies:
        hierarchy, remarks = expert_hierarchy(column, options.hierarchies[column.name])
        notes += remarks
    else:
        hierarchy = learn_hierarchy(column, sample, options.categories, options.linkage)
    scale = Scale.of_categories(hierarchy, options.scaling)
    return Axis(coding=column.coding, weight=weight, scale=scale, hierarchy=hierarchy)
