"""Combine two edits that were made of the same tree."""

from typing import TypeVar

from mixatlas.mining import Tree
from mixatlas.mining.tree import MAX_SPLITS, is_under
from mixatlas_server.explorer.revisions import Clash

Value = TypeVar("Value")


def merge(seen: Tree, edited: Tree, latest: Tree) -> Tree:
    """Return ``latest`` with the changes that turned ``seen`` into ``edited``.

    Two changes clash if they are at the same node, or one lies under the other.
    """
    ours = _changed(seen.splits, edited.splits)
    for theirs in sorted(_changed(seen.splits, latest.splits)):
        if any(is_under(node, theirs) or is_under(theirs, node) for node in ours):
            raise Clash(f"changed the split of node {theirs}")
    splits = _patched(seen.splits, edited.splits, latest.splits)
    if len(splits) > MAX_SPLITS:
        raise Clash(f"took the tree close to its limit of {MAX_SPLITS} splits")
    return Tree(splits=splits, leaves=_patched(seen.leaves, edited.leaves, latest.leaves))


def _changed(old: dict[int, Value], new: dict[int, Value]) -> set[int]:
    return {node for node in old | new if old.get(node) != new.get(node)}


def _patched(
    seen: dict[int, Value], edited: dict[int, Value], latest: dict[int, Value]
) -> dict[int, Value]:
    changed = _changed(seen, edited)
    kept = {node: value for node, value in latest.items() if node not in changed}
    return kept | {node: value for node, value in edited.items() if node in changed}
