"""Hierarchies that a person wrote: a table of value, group, supergroup, or nested groups."""

from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile
from typing import Any

import pandas as pd

from mixatlas.data.coding import label_of
from mixatlas.data.sample import SampledColumn
from mixatlas.errors import ColumnError
from mixatlas.hierarchy.value_tree import Hierarchy
from mixatlas.options.map import ExpertHierarchy, ValueGroup

Path = tuple[str, ...]
"""The groups that hold a value, widest first. A name is empty where a level has none for it."""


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


def expert_hierarchy(column: SampledColumn, given: ExpertHierarchy) -> tuple[Hierarchy, list[str]]:
    """Build the tree that an expert described, and return it with notes for the user.

    Levels are evenly spaced, and a group keeps its level when it has no supergroup.
    A value that the expert left out hangs from the root.
    """
    paths = _paths_by_value(column.name, given)
    labels = column.coding.labels
    unplaced = [label for label in labels if label not in paths]
    if len(unplaced) == len(labels):
        raise ColumnError(
            f"The hierarchy of {column.name!r} names none of its values, such as {labels[0]!r}."
        )

    branches = [_branch(label, paths.get(label, ())) for label in labels]
    order = sorted(range(len(labels)), key=branches.__getitem__)
    leaves = [branches[value] for value in order]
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


def expert_groups(tree: Hierarchy, given: ExpertHierarchy) -> list[list[str]]:
    """Return rows of value, group, supergroup and any wider levels, in the expert's own names."""
    paths = _paths_by_value(tree.column, given)
    levels = max(2, *map(len, paths.values()))
    values = [tree.labels[position] for position in tree.order]
    rows = [[value, *reversed(paths.get(value, ()))] for value in values]
    return [row + [""] * (1 + levels - len(row)) for row in rows]


def _paths_by_value(column: str, given: ExpertHierarchy) -> dict[str, Path]:
    """Return each value's path, all of one length.

    A row names the narrowest group first, so a short one lacks the wide levels. Nested groups start
    from the widest, so a shallow one lacks the narrow levels.
    """
    found = list(_paths(given, ()))
    levels = max((len(path) for _, path in found), default=0)
    is_nested = any(isinstance(entry, ValueGroup) for entry in given)
    paths: dict[str, Path] = {}
    for value, path in found:
        gap = ("",) * (levels - len(path))
        path = path + gap if is_nested else gap + path
        if paths.setdefault(value, path) != path:
            raise ColumnError(f"The hierarchy of {column!r} puts {value!r} in two groups.")
    return paths


def _paths(entries: list, above: Path) -> Iterator[tuple[str, Path]]:
    for entry in entries:
        if isinstance(entry, ValueGroup):
            yield from _paths(entry.members, (*above, entry.name))
        elif isinstance(entry, str):
            yield entry, above
        elif entry:
            yield entry[0], tuple(reversed(entry[1:]))


def _branch(value: str, path: Path) -> list[Path]:
    """Return a key for the node at each level above a value, widest first.

    An empty name stands for a node that holds only what lies just below it.
    """
    keys: list[Path] = [("", value)]
    for name in reversed(path):
        keys.append((name,) if name else ("", *keys[-1]))
    return keys[:0:-1]


def _shared_depth(first: list[Path], second: list[Path]) -> int:
    return sum(takewhile(bool, (a == b for a, b in zip(first, second, strict=False))))
