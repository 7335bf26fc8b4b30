"""Where a person looks at the chosen columns and builds a tree from what they see."""

from collections.abc import Iterable

import numpy as np

from mixatlas._core.progress import Progress, silent
from mixatlas._core.stats import total_entropy
from mixatlas._core.wording import count
from mixatlas.data.colours import class_colours
from mixatlas.data.kinds import MEASURED
from mixatlas.errors import ColumnError, LimitError, MixatlasError, TargetError
from mixatlas.mining import best_splits, tree_summary, views
from mixatlas.mining.axes import TreeColumns
from mixatlas.mining.best_splits import Group
from mixatlas.mining.branches import grow
from mixatlas.mining.splits import Line, Split, ValueSet
from mixatlas.mining.tree import (
    MAX_DEPTH,
    MAX_SPLITS,
    ROOT,
    Tree,
    depth_of,
    is_under,
    leaf_shares,
    side_of,
)
from mixatlas.mining.tree_summary import (
    Branch,
    Judged,
    SplitEffect,
    TreeNode,
    TreeRule,
    TreeSummary,
)
from mixatlas.mining.views import Picked, PlotAxis, PlotClass, PlotData, Points, Range
from mixatlas.segments import Explorer
from mixatlas.segments.segmentation import unit_mask

MAX_COLUMNS = 20
"""Badjio and Poulet's limit to what a person can take in."""

_SUGGESTIONS = 5


class Workspace:
    """The training rows of an analysis in its chosen columns.

    Training rows are those with a class that were not held out. Without a target they are all
    rows, and segments take the place of classes. Edits return a new tree. Of a long table, only
    the sample that the analysis learned from takes part.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()
    >>> workspace = Workspace(Explorer(analyze(frame, target="Class"), frame))
    >>> tree = workspace.start()
    >>> tree = workspace.split(tree, ROOT, workspace.suggest(tree, ROOT)[0].split)
    >>> workspace.summarise(workspace.finish(tree, ROOT)).accuracy.accuracy
    1.0
    """

    def __init__(self, explorer: Explorer) -> None:
        self.analysis, som, target = explorer.analysis, explorer.som, explorer.analysis.target
        weights, selection = som.column_weights_, self.analysis.selection
        names = sorted(weights, key=lambda name: -weights[name])
        if selection:
            names = [name for name in selection.columns if name in weights]
        frame = explorer.stored_sample.take(slice(None), names[:MAX_COLUMNS]).frame
        self.columns = TreeColumns.read(som, frame, frame.columns)
        self._dependence = explorer.digest.dependence
        if target:
            self._codes, self.labels = target.codes, target.labels
            self._colours = class_colours(target)
        else:
            segments = explorer.segmentation.segments
            self._codes = explorer.segmentation.positions().astype(np.int16)[self.analysis.units]
            self.labels = [f"{segment.id}: {segment.name}" for segment in segments]
            self._colours = [segment.colour for segment in segments]
        rows = np.flatnonzero((self._codes >= 0) & ~self.analysis.unbiased)
        rows = rows[np.argsort(self._codes[rows], kind="stable")]
        self._training = Group(rows, self._codes[rows], len(self.labels))

    def view(self, tree: Tree | None = None, node: int = ROOT) -> PlotData:
        """Return what the plots draw of a node's rows, or of all training rows."""
        group, target = self._group(tree, node), self.analysis.target
        drawn, axes = self._drawn(group)
        noun, groups = ("training row", "classes") if target else ("row", "segments")
        sentence = f"Every {noun} is drawn ({len(group.rows):,})."
        if drawn is not group:
            sentence = (
                f"A sample of {len(drawn.rows):,} of the {count(len(group.rows), noun)} is drawn. "
                f"It favours small {groups} and keeps the "
                f"{views.MAX_OUTLIERS} most unusual rows; counts and splits use all of them."
            )
        if self.analysis.is_long:
            sentence += f" All counts are of {tree_summary.sample_words(self.analysis)}."
        if held_out := int(self.analysis.unbiased.sum()):
            sentence += f" Held-out rows ({held_out:,}) stay hidden."
        if len(self.columns) < (total := len(self.analysis.som.columns_)):
            sentence += f" These are the first {len(self.columns)} of the map’s {total:,} columns."
        return PlotData(
            coloured_by=target.name if target else "Segment",
            classes=self._classes(group),
            rows=len(group.rows),
            sentence=sentence,
            axes=axes,
            points=self._points(axes, drawn),
            pairs=views.rank_pairs(self.columns, group),
        )

    def pick(
        self,
        tree: Tree | None = None,
        node: int = ROOT,
        *,
        ranges: Iterable[Range] = (),
        units: Iterable[int] | None = None,
        classes: Iterable[int] | None = None,
    ) -> Picked:
        """Return those of a node's rows that meet every condition, on the axes of its view."""
        group = self._group(tree, node)
        _, axes = self._drawn(group)
        for stretch in ranges:
            group = group.where(stretch.holds(self.columns, group.rows))
        if classes is not None:
            group = group.where(np.isin(group.codes, [*classes]))
        if units is not None:
            chosen = unit_mask(units, self.analysis.som.n_units_)
            group = group.where(chosen[self.analysis.units[group.rows]])
        return Picked(
            rows=len(group.rows),
            units=np.bincount(self.analysis.units[group.rows]).nonzero()[0].tolist(),
            points=self._points(axes, views.draw_rows(group, self.analysis.misfits)),
        )

    def start(self) -> Tree:
        """Return the tree without splits."""
        if not self.analysis.target:
            raise TargetError("A decision tree needs a target, and this analysis has none.")
        return Tree(splits={}, leaves={ROOT: self._label(self._tally(self._training.rows))})

    def preview(self, tree: Tree, node: int, split: Split) -> SplitEffect:
        """Say what a split would do to a node's rows."""
        return self._candidate(self._group(tree, node), split)

    def suggest(self, tree: Tree, node: int) -> list[SplitEffect]:
        """Return the best splits of single columns, and a line if it beats them, best first."""
        group = self._group(tree, node)
        found = best_splits.best_splits(self.columns, group)
        numeric = [each for each in found if self.columns[each.split.column].kind in MEASURED]
        if len(numeric) > 1:
            leaders = TreeColumns(
                (f.split.column, self.columns[f.split.column]) for f in numeric[:6]
            )
            pair = views.rank_pairs(leaders, group)[0]
            line = best_splits.best_line(self.columns, group, pair.x, pair.y)
            if line and line.worth > numeric[0].worth:
                found = sorted([line, *found], key=lambda each: -each.worth)
        best = sorted(found[:_SUGGESTIONS], key=lambda each: -each.gain)
        return [self._candidate(group, each.split) for each in best]

    def improve(self, tree: Tree, node: int, split: Split) -> SplitEffect:
        """Fit a line, threshold or set of values to a node's rows. It never gets worse."""
        group = self._group(tree, node)
        candidates = [self._candidate(group, split)]
        if isinstance(split, Line):
            found = best_splits.best_line(
                self.columns, group, split.across, split.column, split.slope
            )
        else:
            found = best_splits.best_split(self.columns[split.column], group)
        if found:
            candidates.append(self._candidate(group, found.split))
        return max(candidates, key=lambda candidate: candidate.separation)

    def split(self, tree: Tree, node: int, split: Split) -> Tree:
        """Split a node, in place of whatever was under it."""
        group = self._group(tree, node)
        tree = self._grafted(tree, node, group, {node: split})
        if depth_of(node) >= MAX_DEPTH or len(tree.splits) > MAX_SPLITS:
            raise LimitError(f"A tree can have {MAX_SPLITS} splits, and be {MAX_DEPTH} deep.")
        return tree

    def prune(self, tree: Tree, node: int) -> Tree:
        """Make a node a leaf."""
        return self._grafted(tree, node, self._group(tree, node), {})

    def finish(self, tree: Tree, node: int, progress: Progress = silent) -> Tree:
        """Grow the leaves under a node, and keep the splits that are there."""
        group = self._group(tree, node)
        leaves = {
            leaf: Group(rows, self._codes[rows], len(self.labels))
            for leaf, rows in tree.route(self.columns, group.rows, node)
        }
        grown = grow(self.columns, leaves, MAX_SPLITS - len(tree.splits), progress)
        return self._grafted(tree, node, group, tree.splits | grown)

    def adopt(self, tree: Tree) -> Tree:
        """Return another analysis's tree, with its leaves' classes taken from these rows.

        A split that sends every row one way gives its place to that branch. One on a column that
        is gone, or of another kind, becomes a leaf.
        """

        def kept(node: int, new_node: int, group: Group) -> dict[int, Split]:
            if (split := tree.splits.get(node)) is None:
                return {}
            try:
                if isinstance(split, ValueSet):
                    split = split.among(self.columns[split.column].labels)
                passing = split.passes(self.columns, group.rows)
            except ColumnError:
                return {}
            if passing.all() or not passing.any():
                return kept(2 * node + (not passing.any()), new_node, group)
            yes = kept(2 * node, 2 * new_node, group.where(passing))
            no = kept(2 * node + 1, 2 * new_node + 1, group.where(~passing))
            return {new_node: split} | yes | no

        return self._grafted(self.start(), ROOT, self._training, kept(ROOT, ROOT, self._training))

    def summarise(self, tree: Tree) -> TreeSummary:
        """Return a tree's nodes and rules, and judge it on the held-out rows."""
        analysis, commonest = self.analysis, self.labels.index(self.start().leaves[ROOT])
        assert analysis.target
        held_out = analysis.unbiased & analysis.target.counted
        rows = np.flatnonzero(held_out if held_out.any() else analysis.target.counted)
        judged = Judged(analysis.target.take(rows), bool(held_out.any()), self._dependence)
        trained = self._leaf_tallies(tree, self._training.rows)
        weighted = np.array([tally[1] for tally in trained.values()])

        rules, predicted, chances = [], np.empty(len(rows), int), np.empty(len(rows))
        routed = tree.route(self.columns, rows)
        for (leaf, reaching), shares in zip(routed, leaf_shares(weighted), strict=True):
            code, inside = self.labels.index(tree.leaves[leaf]), rows.searchsorted(reaching)
            predicted[inside], chances[inside] = code, shares[judged.positive]
            here = judged.take(inside)
            rules.append(
                TreeRule(
                    leaf=leaf,
                    conditions=tree_summary.conditions_of(self.columns, tree.path(leaf)),
                    label=tree.leaves[leaf],
                    shares=dict(zip(self.labels, shares.tolist(), strict=True)),
                    rows=len(inside),
                    right=np.count_nonzero(here.target.codes == code),
                    accuracy=here.share(code),
                    interval_text=here.interval_text(code),
                    rate=here.share(judged.positive),
                    rate_interval_text=here.interval_text(judged.positive),
                )
            )
        right = sum(trained[rule.leaf][1, self.labels.index(rule.label)] for rule in rules)
        training = right / weighted.sum()
        return TreeSummary(
            target=analysis.target.name,
            positive=self.labels[judged.positive],
            classes=self._classes(self._training),
            nodes=self._nodes(tree, ROOT, trained)[1],
            rules=rules,
            accuracy=tree_summary.accuracy_of(
                analysis, judged, predicted, chances, training, commonest
            ),
        )

    def _nodes(
        self, tree: Tree, node: int, leaf_tallies: dict[int, np.ndarray]
    ) -> tuple[np.ndarray, list[TreeNode]]:
        """Return a node's tally, and the node with all those under it."""
        below, text = [], "All training rows"
        if node in tree.splits:
            yes, no = (self._nodes(tree, 2 * node + side, leaf_tallies) for side in (0, 1))
            tally, below = yes[0] + no[0], yes[1] + no[1]
        else:
            tally = leaf_tallies[node]
        if node != ROOT:
            text = tree.splits[node // 2].text(self.columns, side_of(node))
        branch, split = dict(self._branch(text, tally)), tree.splits.get(node)
        return tally, [TreeNode(**branch, id=node, depth=depth_of(node), split=split), *below]

    def _group(self, tree: Tree | None, node: int) -> Group:
        group = self._training
        for split, side in (tree or Tree(splits={}, leaves={ROOT: ""})).path(node):
            group = group.where(split.passes(self.columns, group.rows) == (side == "yes"))
        return group

    def _grafted(self, tree: Tree, node: int, group: Group, splits: dict[int, Split]) -> Tree:
        """Put ``splits`` in place of the branch at a node, and give its leaves their classes."""
        splits = {n: split for n, split in tree.splits.items() if not is_under(n, node)} | splits
        leaves = {n: label for n, label in tree.leaves.items() if not is_under(n, node)}
        bare = Tree(splits=splits, leaves={})
        for leaf, tally in self._leaf_tallies(bare, group.rows, node).items():
            if not tally.any():
                raise MixatlasError("This split sends all of the node’s rows the same way.")
            leaves[leaf] = self._label(tally)
        return Tree(splits=splits, leaves=leaves)

    def _leaf_tallies(
        self, tree: Tree, rows: np.ndarray, node: int = ROOT
    ) -> dict[int, np.ndarray]:
        return {leaf: self._tally(own) for leaf, own in tree.route(self.columns, rows, node)}

    def _tally(self, rows: np.ndarray) -> np.ndarray:
        """Return 2 x classes: how many of some rows have each class, and what those weigh."""
        codes, weights = self._codes.take(rows), self.analysis.weights
        counts = np.bincount(codes, minlength=len(self.labels))
        weighted = counts if weights is None else np.bincount(codes, weights[rows], len(counts))
        return np.array([counts, weighted], float)

    def _candidate(self, group: Group, split: Split) -> SplitEffect:
        passing = split.passes(self.columns, group.rows)
        yes, no = (self._tally(group.rows.compress(side)) for side in (passing, ~passing))
        gain, doubt = best_splits.gain_of(yes[0], group.counts), total_entropy(group.counts)
        return SplitEffect(
            split=split,
            yes=self._branch(split.text(self.columns, "yes"), yes),
            no=self._branch(split.text(self.columns, "no"), no),
            separation=max(0, gain / doubt) if doubt else 0,
        )

    def _branch(self, text: str, tally: np.ndarray) -> Branch:
        counts, shares = tally[0].astype(int), tally[1] / (tally[1].sum() or 1)
        return Branch(
            text=text, counts=counts.tolist(), shares=shares.tolist(), label=self._label(tally)
        )

    def _label(self, tally: np.ndarray) -> str:
        return self.labels[tally[1].argmax()]

    def _classes(self, group: Group) -> list[PlotClass]:
        return [
            PlotClass(label=label, colour=colour, rows=rows)
            for label, colour, rows in zip(self.labels, self._colours, group.counts, strict=True)
        ]

    def _points(self, axes: list[PlotAxis], drawn: Group) -> Points:
        return views.points_of(self.columns, axes, drawn, self.analysis.positions)

    def _drawn(self, group: Group) -> tuple[Group, list[PlotAxis]]:
        drawn = views.draw_rows(group, self.analysis.misfits)
        return drawn, [views.axis_of(column, drawn.rows) for column in self.columns.values()]
