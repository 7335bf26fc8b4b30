"""Learn a map's distance from a sample of rows."""

import numpy as np

from mixatlas._core.compute import thread_map
from mixatlas._core.progress import Progress
from mixatlas._core.wording import some_names
from mixatlas.data.coding import MAX_VALUES, POOLED_LABEL
from mixatlas.data.sample import Sample, SampledColumn
from mixatlas.errors import ColumnError
from mixatlas.hierarchy.expert import expert_hierarchy
from mixatlas.hierarchy.learn import learn_hierarchy
from mixatlas.options.map import MapOptions
from mixatlas.som.scaling import Scale
from mixatlas.som.space import Axis, Space
from mixatlas.som.weights import structure_weights

_MOST_CONTEXT = 200  # Each categorical column is counted against every column of its context.


def learn_space(
    sample: Sample, options: MapOptions, kept: dict[str, float], progress: Progress
) -> tuple[Space, list[str]]:
    """Scale and weigh each column that varies, and return the space with notes for the user.

    With any ``kept`` weights, none are learned, and those columns have exactly them.
    """
    constant = sorted(column.name for column in sample.columns if not column.varies)
    if len(constant) == len(sample.columns):
        raise ColumnError("There is nothing to map: every column has the same value in every row.")
    notes = [f"Left out, with one value or none: {some_names(constant)}."] if constant else []
    sample = Sample([column for column in sample.columns if column.varies], sample.target)

    learns = options.scaling == "auto" and not kept
    weights = structure_weights(sample) if learns else np.ones(len(sample.columns))
    # In a wide table, only some of the columns serve as the context of the hierarchies.
    is_wide = len(sample.columns) > _MOST_CONTEXT
    context = Sample(sample.columns[:_MOST_CONTEXT], sample.target) if is_wide else sample
    given = options.weights or {}
    weight_of = {
        column.name: kept.get(column.name, learned * given.get(column.name, 1))
        for column, learned in zip(sample.columns, weights.tolist(), strict=True)
    }
    axes = [
        Axis(coding=c.coding, weight=weight_of[c.name], scale=Scale.of_numbers(c, options.scaling))
        for c in sample.columns
        if not c.coding.is_categorical
    ]
    categorical = [column for column in sample.columns if column.coding.is_categorical]
    for axis, remarks in thread_map(
        lambda c: _categorical_axis(c, weight_of[c.name], context, options), categorical, progress
    ):
        axes.append(axis)
        notes += remarks
    return Space(axes), notes


def _categorical_axis(
    column: SampledColumn, weight: float, sample: Sample, options: MapOptions
) -> tuple[Axis, list[str]]:
    notes = []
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
    return Axis(coding=column.coding, weight=weight, scale=scale, hierarchy=hierarchy), notes
