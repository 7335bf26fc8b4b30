"""The whole analysis: choose columns, learn hierarchies, train the map and place the rows."""

from collections.abc import Collection, Container
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from mixatlas import examples
from mixatlas._core.archive import File, State, opened, write_archive
from mixatlas._core.progress import StageProgress, no_stages, span
from mixatlas._core.records import validated
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import count, some_names
from mixatlas.analysis.checks import check_columns
from mixatlas.analysis.sampling import Draw, TrainingRows, in_memory, set_aside
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.holdout import held_out_rows
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import MAPPABLE, Kind
from mixatlas.data.positive import names_an_outcome
from mixatlas.data.row_weights import survey_weights, weights_note
from mixatlas.data.subjects import with_subjects
from mixatlas.data.target import Target
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.groups.find import find_groups
from mixatlas.hierarchy.expert import as_json
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.map import MapOptions
from mixatlas.options.selection import SelectionOptions
from mixatlas.selection import ConsensusSelector, SelectionReport
from mixatlas.som import FittedMap, GMixSOM, Quality
from mixatlas.tables import Reading, Table
from mixatlas.tables.accept import as_table, split_inputs
from mixatlas.unusual import Judge

CHOOSING = "Choosing columns"
GROUPING = "Finding groups"
TRAINING = "Learning hierarchies and training the map"
PLACING = "Placing rows"

_CHECKED_ROWS = 200


@dataclass(frozen=True)
class Analysis:
    """A trained map, how it came about, and where each row of its table lies.

    Of a long table it holds a sample: every array, and the target, then has one entry for each of
    ``positions``. :meth:`Explorer.placed` gives the results of any row.
    """

    options: AnalysisOptions
    selection: SelectionReport | None
    """The experts' votes; None where the columns were given."""
    som: GMixSOM
    quality: Quality
    """Measured on the rows that the map trained on."""
    target: Target | None
    unbiased: np.ndarray
    """A mask of the rows whose target shaped nothing. Only they can back a claim about it."""
    units: np.ndarray
    errors: np.ndarray
    """Each row's squared distance to its unit."""
    reading: Reading | None
    """How the table's file was read, so that new rows can be read alike."""
    judge: Judge | None
    """What finds unusual rows. None if it has no column, or in an analysis of 0.2.0 or earlier."""
    misfits: np.ndarray
    """How unusual the judge finds each row; without one, ``errors``."""
    scorer: Scorer | None
    """What predicts the target. None without one, or in an analysis of 0.2.0 or earlier."""
    inherited: bool = False
    """Whether retraining handed it its columns, chosen by rows outside ``unbiased``."""
    weights: np.ndarray | None = None
    """Each row's weight, scaled to a mean of 1. None if every row counts the same. The target's
    weights are this very array."""
    offered_weights: tuple[str, ...] = ()
    """Columns that were excluded because they look like survey weights."""
    draw: Draw | None = None
    """Which rows are the sample. None if all are."""

    def __post_init__(self) -> None:
        if self.target and self.target.weights is not self.weights:
            object.__setattr__(self, "target", replace(self.target, weights=self.weights))

    @classmethod
    def of(
        cls,
        rows: TrainingRows,
        options: AnalysisOptions,
        selection: SelectionReport | None,
        som: GMixSOM,
        target: Target | None,
        unbiased: np.ndarray,
        predictors: Collection[str] | None = None,
        twin: "Analysis | None" = None,
    ) -> Self:
        """Place ``rows`` on a fitted map, judge how unusual each is, and fit a scorer.

        The scorer may use the map's columns and ``predictors``. By default those are all that the
        experts could choose from, or none where the columns were given. A ``twin`` lends its judge
        and its scorer, so that neither is fitted.
        """
        table = rows.table
        found = som.assign(table)
        quality = som.quality(table, target, assignment=found)
        units, errors = found.units, found.errors
        unkeyed = table.kinds.keys() - {target.key if target else None}
        judge = twin.judge if twin else _fit_judge(table, options, som, unkeyed)
        misfits = judge.assess(table.frame).misfits if judge else errors
        scorer = twin.scorer if twin else None
        if target and not scorer:
            predictors = _predictors(table, selection) if predictors is None else predictors
            kinds = usable_kinds(table, options, {*som.columns_, *predictors} & unkeyed)
            scorer = Scorer.fit(table.frame, kinds, target, options.random_state)
            scorer = rows.corrected(scorer, target)
            # Of several classes, one that was picked by size alone is not explained in every row.
            matters = len(target.labels) == 2 or any(map(names_an_outcome, target.labels))
            scorer = scorer.explaining(target.positive if matters else options.positive)
        placed = units, errors, table.reading, judge, misfits, scorer
        return cls(
            options, selection, som, quality, target, unbiased, *placed, weights=rows.weights
        )

    def is_twin(self, options: AnalysisOptions) -> bool:
        """Whether ``options`` differ from its own only in the distance between categories.

        That shapes nothing but the map. On the same table, both analyses have the same judge of
        unusual rows and the same scorer.
        """
        ours = self.options.model_copy(update={"categories": options.categories})
        return ours == options and self.judge is not None and not self.inherited

    def of_sample(self, rows: TrainingRows) -> Self:
        """Keep only those of the ``rows`` it was made from that are a long table's sample."""
        if rows.draw is None:
            return self
        kept = rows.in_sample
        return replace(
            self,
            target=self.target and self.target.take(kept),
            unbiased=self.unbiased[kept],
            units=self.units[kept],
            errors=self.errors[kept],
            misfits=self.misfits[kept],
            weights=None if self.weights is None else self.weights[kept],
            draw=replace(rows.draw, rows=rows.table if kept.all() else rows.table.take(kept)),
        )

    @property
    def is_long(self) -> bool:
        """Whether it was learned from a sample of its table."""
        return self.draw is not None

    @property
    def n_rows(self) -> int:
        """The rows of the whole table."""
        return self.draw.n_rows if self.draw else len(self.units)

    @property
    def positions(self) -> np.ndarray:
        """Where the sample's rows lie in the table."""
        return self.draw.positions if self.draw else np.arange(len(self.units))

    def sample_of(self, table: Table) -> Table:
        """Return in memory the rows that the arrays describe, given the whole table."""
        self.check_table(table)
        if self.draw is None:
            return in_memory(table)
        at_hand = self.draw.rows
        return at_hand if at_hand and at_hand.kinds == table.kinds else table.take(self.positions)

    def held_out(self, rows: slice) -> np.ndarray:
        """Return a mask of those of a range of the table's rows that may back a claim.

        A row outside the sample shaped nothing, unless it has a copy or a subject in the sample,
        or shaped an earlier map from which this one inherits.
        """
        stands_alone = self.target and self.target.subjects is None and not self.inherited
        mask = set_aside(self.options, rows) & bool(stands_alone)
        own = slice(*np.searchsorted(self.positions, [rows.start, rows.stop]))
        mask[self.positions[own] - rows.start] = self.unbiased[own]
        return mask

    def unit_weights(self) -> np.ndarray:
        """Return what the rows of each unit weigh; without weights, how many they are."""
        return np.bincount(self.units, self.weights, self.som.n_units_)

    def about(self, positive: str) -> Self:
        """Return the analysis with another class of interest, which shaped nothing in it."""
        if self.target is None:
            raise TargetError("This analysis has no target, so it has no class of interest.")
        target = self.target.about(positive)
        options = self.options.model_copy(update={"positive": positive})
        scorer = self.scorer and self.scorer.explaining(positive)
        return replace(self, options=options, target=target, scorer=scorer)

    def check_table(self, table: Table) -> None:
        """Refuse any table but the one that was analysed, with its rows in the same order."""
        if table.n_rows != self.n_rows:
            raise MixatlasError(
                f"The analysis was made from {self.n_rows:,} rows, "
                f"but this table has {table.n_rows:,}."
            )
        rows = sample_rows(len(self.units), _CHECKED_ROWS)
        if self.draw:  # Scattered rows would cost a pass over the table, so take both ends.
            rows = np.arange(-len(rows) // 2, len(rows) // 2)
        found = self.som.assign(table.take(self.positions[rows]))
        # Another processor may round a near tie the other way, and an error of 0 may be a tie too.
        has_moved = (found.units != self.units[rows]) & (self.errors[rows] > 0)
        has_moved &= ~np.isclose(found.errors, self.errors[rows], rtol=1e-3)
        if has_moved.any():
            raise MixatlasError(
                "These are not the rows that the analysis was made from, or not in the same order."
            )

    @property
    def notes(self) -> list[str]:
        """What was decided on the user's behalf."""
        notes = [self.target.note] if self.target and self.target.note else []
        if self.is_long:
            notes.append(
                f"All {self.n_rows:,} rows are placed, and count in sizes, means and shares. The "
                f"map, the scores, their tests, and the rules and names of segments come from a "
                f"random sample of {len(self.units):,}."
            )
        if self.options.row_weights is not None:
            notes.append(weights_note(self.options.row_weights, self.weights, self.is_long))
        advice = "Choose it as the row weights, or pin it to use it as an ordinary column."
        for name in self.offered_weights:
            notes.append(
                f"{name!r} looks like a survey weight, so it was kept off the map. {advice}"
            )
        if self.selection:
            notes += [warning.message for warning in self.selection.warnings]
        set_up = {*(self.options.weights or ()), *(self.options.hierarchies or ())}
        if unused := sorted(set_up.difference(self.som.feature_names_in_)):
            notes.append(f"Given a weight or a hierarchy, but not chosen: {some_names(unused)}.")
        asked, filled = self.options.n_segments, int(np.count_nonzero(self.unit_weights()))
        if asked and asked > filled:
            notes.append(
                f"{asked} segments were asked for, but the rows fill only {count(filled, 'unit')}, "
                f"so the first cut has {filled}."
            )
        return list(dict.fromkeys([*notes, *self.som.notes_]))

    def to_state(self) -> State:
        return {
            "options": self.options.model_dump(mode="json"),
            "selection": self.selection and self.selection.model_dump(mode="json"),
            "som": self.som.to_state(),
            "quality": self.quality.model_dump(mode="json"),
            "target": self.target and vars(self.target) | {"weights": None},  # Stored once, below.
            "unbiased": self.unbiased,
            "units": self.units,
            "errors": self.errors,
            "reading": self.reading and self.reading.model_dump(mode="json"),
            "judge": self.judge and self.judge.to_state(),
            "misfits": self.misfits,
            "scorer": self.scorer and self.scorer.to_state(),
            "inherited": self.inherited,
            "weights": self.weights,
            "offered_weights": self.offered_weights,
            "draw": self.draw and self.draw.to_state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            options=AnalysisOptions(**state["options"]),
            selection=state["selection"] and SelectionReport(**state["selection"]),
            som=GMixSOM.from_state(state["som"]),
            quality=Quality(**state["quality"]),
            target=state["target"] and Target(**state["target"]),
            unbiased=state["unbiased"],
            units=state["units"],
            errors=state["errors"],
            reading=state["reading"] and Reading(**state["reading"]),
            judge=state.get("judge") and Judge.from_state(state["judge"]),
            misfits=state.get("misfits", state["errors"]),
            scorer=state.get("scorer") and Scorer.from_state(state["scorer"]),
            inherited=state.get("inherited", False),
            weights=state.get("weights"),
            offered_weights=tuple(state.get("offered_weights", ())),
            draw=state.get("draw") and Draw(**state["draw"]),
        )

    def save(self, file: File) -> None:
        write_archive(file, "analysis", self.to_state())

    @classmethod
    def load(cls, file: File) -> Self:
        with opened(file, "analysis") as state:
            return cls.from_state(state)


def analyze(
    table: Table | pd.DataFrame,
    options: AnalysisOptions | None = None,
    progress: StageProgress = no_stages,
    *,
    start_from: FittedMap | None = None,
    twin: Analysis | None = None,
    **changes: Any,
) -> Analysis:
    """Run the whole analysis.

    Parameters
    ----------
    table
        The rows. A frame's dtypes decide its columns' kinds. A long table from
        :meth:`Table.open` is never loaded: everything is learned from a sample of it.
    options, **changes
        :class:`AnalysisOptions`, whole or field by field.
    progress
        Called with the stage's name and the share of the whole that is done.
    start_from
        An earlier map, whose orientation the new one keeps.
    twin
        An analysis of the same table. If only its ``categories`` differ, its scorer and its judge
        of unusual rows are used again. That saves time, and changes no result.

    Examples
    --------
    >>> analysis = analyze(examples.drink(), target="Class")
    >>> analysis.quality.entropy
    0.0
    """
    if isinstance(options, str):
        raise MixatlasError(f"Give the target by name: analyze(table, target={options!r}).")
    table = as_table(table)
    if isinstance(trees := changes.get("hierarchies"), dict):
        changes["hierarchies"] = {name: as_json(tree) for name, tree in trees.items()}
    options = validated(AnalysisOptions, dict(options or {}) | changes)
    check_columns(table.kinds, options)
    rows = TrainingRows.of(table, options)
    offered = _unclaimed_weights(rows.table, options)
    options = options.model_copy(update={"excluded": [*options.excluded, *offered]})
    target = target_of(rows.table, options, rows.weights)
    unbiased = np.zeros(rows.table.n_rows, bool)
    if target:
        unbiased = held_out_rows(target, options.holdout, options.random_state)

    visible = target and target.withhold(unbiased)
    selection, som = fit_map(rows.table, visible, options, progress, start_from, rows.weights)
    progress(PLACING, 0.9)
    twin = twin if twin and twin.is_twin(options) else None
    analysis = Analysis.of(rows, options, selection, som, target, unbiased, twin=twin)
    analysis = analysis.of_sample(rows)
    return replace(analysis, offered_weights=offered)


def fit_map(
    table: Table,
    target: Target | None,
    options: AnalysisOptions,
    progress: StageProgress = no_stages,
    start_from: FittedMap | None = None,
    weights: np.ndarray | None = None,
) -> tuple[SelectionReport | None, GMixSOM]:
    """Choose the columns, unless the options give them, and train the map on them.

    Without a target, groups are first sought in all the usable columns, to lay the map out around.
    ``weights`` are the rows'; by default the target's.
    """
    weights = target.weights if target and weights is None else weights
    selection, columns = None, options.columns
    usable, finds_groups = columns or [], not target and options.guided is None
    if columns is None:
        progress(CHOOSING, 0)
        choosing = span(partial(progress, CHOOSING), 0, 0.2 if finds_groups else 0.55)
        selector = selector_for(options).fit(table, target, progress=choosing)
        selection, usable = selector.report_, selector.usable_
        columns = list(selection.columns)

    groups = None
    if finds_groups:
        progress(GROUPING, 0.2)
        grouping = span(partial(progress, GROUPING), 0.2, 0.55)
        groups = find_groups(table, usable, options, len(columns), weights, grouping)

    progress(TRAINING, 0.55)
    settings = options.model_dump(include={*MapOptions.model_fields, "random_state"})
    for by_column in ("weights", "hierarchies"):
        if given := settings[by_column]:
            settings[by_column] = {name: given[name] for name in given if name in columns}
    som = GMixSOM(**settings, guided=bool(target) if options.guided is None else options.guided)
    read = list(dict.fromkeys([*columns, *(groups.columns if groups else ())]))
    chosen = Table(table.frame[read], {name: table.kinds[name] for name in columns})
    training = span(partial(progress, TRAINING), 0.55, 0.9)
    som.fit(
        chosen, target, progress=training, start_from=start_from, lens=groups, row_weights=weights
    )
    return selection, som


def usable_kinds(table: Table, options: AnalysisOptions, among: Container[Any]) -> dict[str, Kind]:
    """Return the kinds of those columns, ``among`` some, that the options do not rule out."""
    weightless = [name for name, weight in (options.weights or {}).items() if weight == 0]
    barred = {options.target, options.key, options.groups, *_kept_off(options), *weightless}
    return {
        name: "categorical" if name in (options.hierarchies or ()) else kind
        for name, kind in table.kinds.items()
        if kind in MAPPABLE and name in among and name not in barred
    }


def _kept_off(options: AnalysisOptions) -> list[str]:
    return [*options.excluded, *([] if options.row_weights is None else [options.row_weights])]


def _unclaimed_weights(table: Table, options: AnalysisOptions) -> tuple[str, ...]:
    """Return the columns that look like survey weights, and that the options do not mention."""
    wanted = {*options.pinned, *(options.columns or ())}
    wanted.update(options.weights or (), options.hierarchies or ())
    kinds = usable_kinds(table, options, table.kinds.keys() - wanted)
    return tuple(survey_weights(table.frame, kinds))


def _predictors(table: Table, selection: SelectionReport | None) -> set[str]:
    if selection is None:
        return set()
    return table.kinds.keys() - {each.column for each in selection.warnings if each.set_aside}


def _fit_judge(
    table: Table, options: AnalysisOptions, som: GMixSOM, among: Container[str]
) -> Judge | None:
    kinds = usable_kinds(table, options, among)
    optional = kinds.keys() - som.columns_
    return Judge.fit(Inputs(table.frame, kinds, None), optional, options.random_state)


def selector_for(options: AnalysisOptions) -> ConsensusSelector:
    fields = {*SelectionOptions.model_fields, "random_state"}
    settings = options.model_dump(include=fields)
    settings["excluded"] = _kept_off(options)
    if options.key is not None:
        settings["excluded"].append(options.key)
    return ConsensusSelector(**settings)


def target_of(
    table: Table, options: AnalysisOptions, weights: np.ndarray | None = None
) -> Target | None:
    """Read the options' target, with its class of interest and its rows' weights and subjects."""
    target = split_inputs(table, options.target, options.target_kind).target
    if target is None:
        return None
    target = replace(target, weights=weights)
    if target.weights is not None and len(pd.unique(target.codes[target.counted])) < 2:
        raise TargetError(f"The target {target.name!r} does not vary among rows that weigh over 0.")
    return with_subjects(
        target.about(options.positive),
        table.frame,
        table.kinds,
        named=[options.key, options.groups],
        wanted=[*options.pinned, *(options.columns or ())],
        excluded=_kept_off(options),
    )


def warm_up() -> None:
    """Compile, or load from the cache, every kernel that a default analysis needs."""
    frame = examples.subscribers().head(300).drop(columns="subscriber id")
    if scorer := analyze(frame, target="left").scorer:
        scorer.score(frame)
    analyze(frame)
