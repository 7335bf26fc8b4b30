"""Learn a map's distance from a sample of rows."""

from collections.abc import Collection

import numpy as np

from mixatlas.coding import MAX_VALUES, POOLED_LABEL
from mixatlas.errors import ColumnError
from mixatlas.hierarchy import learn_hierarchy
from mixatlas.hierarchy.expert import expert_hierarchy
from mixatlas.options.map import MapOptions
from mixatlas.progress import Progress
from mixatlas.sample import Column, Sample
from mixatlas.som.scaling import category_spread, number_scale
from mixatlas.som.space import Axis, Space
from mixatlas.som.weights import guided_weights


def learn_space(
    sample: Sample, options: MapOptions, guided: bool, progress: Progress
) -> tuple[Space, list[str]]:
    """Scale and weigh each column that varies, and return the space with notes for the user."""
    constant = [column.name for column in sample.columns if not column.varies]
    if len(constant) == len(sample.columns):
        raise ColumnError("There is nothing to map: every column has the same value in every row.")
    notes = [f"Left out, with one value or none: {_listed(constant)}."] if constant else []
    sample = Sample([column for column in sample.columns if column.varies], sample.target)

    weights = guided_weights(sample) if guided else np.ones(len(sample.columns))
    axes = []
    for column, learned in zip(sample.columns, weights.tolist(), strict=True):
        progress(len(axes) / len(sample.columns))
        weight = learned * (options.weights or {}).get(column.name, 1)
        if column.coding.is_categorical:
            axes.append(_categorical_axis(column, weight, sample, options, notes))
        else:
            centre, spread = number_scale(column, options.scaling)
            soft = options.scaling == "auto"
            axes.append(
                Axis(coding=column.coding, weight=weight, spread=spread, centre=centre, soft=soft)
            )
    return Space(sorted(axes, key=lambda axis: axis.coding.is_categorical)), notes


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
    spread = category_spread(hierarchy, options.scaling)
    return Axis(coding=column.coding, weight=weight, spread=spread, hierarchy=hierarchy)


def _listed(names: Collection[str], most: int = 8) -> str:
    shown = ", ".join(map(repr, sorted(names)[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
