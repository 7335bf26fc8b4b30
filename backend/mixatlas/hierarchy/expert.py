"""Hierarchies that a person wrote: a table of value, group, supergroup, or nested groups."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile
from typing import Any

import pandas as pd

from mixatlas.coding import label_of
from mixatlas.errors import ColumnError
from mixatlas.hierarchy.tree import Hierarchy
from mixatlas.options.map import ExpertHierarchy, ValueGroup
from mixatlas.sample import Column

Path = tuple[str, ...]
"""The groups that hold a value, widest first."""


def as_json(given: Any) -> Any:
    """Turn a DataFrame, or a mapping of groups to their members, into the options' form."""
    if isinstance(given, pd.DataFrame):
        rows = given.astype(object).itertuples(index=False)
        return [["" if pd.isna(cell) else label_of(cell) for cell in row] for row in rows]
    if isinstance(given, Mapping):
        return [{"name": str(name), "members": _members(held)} for name, held in given.items()]
    return given


def _members(held: Any) -> Any:
    return [label_of(value) for value in held] if isinstance(held, list | tuple) else as_json(held)


def expert_hierarchy(column: Column, given: ExpertHierarchy) -> tuple[Hierarchy, list[str]]:
    """Build the tree that an expert described, and return it with notes for the user.

    Levels are evenly spaced. A value that the expert left out hangs from the root.
    """
    paths: dict[str, Path] = {}
    for value, path in _paths(given, ()):
        if paths.setdefault(value, path) != path:
            raise ColumnError(f"The hierarchy of {column.name!r} puts {value!r} in two groups.")
    labels = column.coding.labels
    unplaced = [label for label in labels if label not in paths]
    if len(unplaced) == len(labels):
        raise ColumnError(
            f"The hierarchy of {column.name!r} names none of its values, such as {labels[0]!r}."
        )

    order = sorted(range(len(labels)), key=lambda value: paths.get(labels[value], ()))
    leaves = [paths.get(labels[value], ()) for value in order]
    shared = [_shared_depth(*pair) for pair in pairwise(leaves)]
    root, bottom = min(shared), max(map(len, leaves)) + 1
    hierarchy = Hierarchy(
        column=column.name,
        method="expert",
        labels=labels,
        counts=column.counts.tolist(),
        order=order,
        joins=[(bottom - depth) / (bottom - root) for depth in shared],
        context=[],
    )
    if not unplaced:
        return hierarchy, []
    return hierarchy, [
        f"The hierarchy of {column.name!r} leaves out {len(unplaced):,} of its values, such as "
        f"{unplaced[0]!r}; each stands alone."
    ]


def _paths(entries: list, above: Path) -> Iterator[tuple[str, Path]]:
    for entry in entries:
        if isinstance(entry, ValueGroup):
            yield from _paths(entry.members, (*above, entry.name))
        elif isinstance(entry, str):
            yield entry, above
        elif entry:
            yield entry[0], tuple(group for group in reversed(entry[1:]) if group)


def _shared_depth(first: Path, second: Path) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(first, second, strict=False))))
