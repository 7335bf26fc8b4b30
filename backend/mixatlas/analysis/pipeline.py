"""The whole analysis: choose columns, learn hierarchies, train the map and place the rows."""

from collections.abc import Collection, Container
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixatlas import examples
from mixatlas._core.progress import StageProgress, no_stages, span
from mixatlas._core.records import validated
from mixatlas.analysis.checks import check_columns
from mixatlas.analysis.result import Analysis
from mixatlas.analysis.sampling import TrainingRows
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.holdout import held_out_rows
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import MAPPABLE, Kind
from mixatlas.data.positive import names_an_outcome
from mixatlas.data.row_weights import survey_weights
from mixatlas.data.subjects import with_subjects
from mixatlas.data.target import Target
from mixatlas.errors import MixatlasError, TargetError
from mixatlas.groups.discovery import find_groups
from mixatlas.hierarchy.expert import as_json
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.map import MapOptions
from mixatlas.options.selection import SelectionOptions
from mixatlas.selection import ConsensusSelector, SelectionReport
from mixatlas.som import FittedMap, GMixSOM
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table, split_inputs
from mixatlas.unusual import Judge

CHOOSING = "Choosing columns"
GROUPING = "Finding groups"
TRAINING = "Learning hierarchies and training the map"
PLACING = "Placing rows"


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
    held_out = np.zeros(rows.table.n_rows, bool)
    if target:
        held_out = held_out_rows(target, options.holdout, options.random_state)

    visible = target and target.withhold(held_out)
    selection, som = fit_map(rows.table, visible, options, progress, start_from, rows.weights)
    progress(PLACING, 0.9)
    twin = twin if twin and twin.is_twin(options) else None
    analysis = place_rows(rows, options, selection, som, target, held_out, twin=twin)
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


def place_rows(
    rows: TrainingRows,
    options: AnalysisOptions,
    selection: SelectionReport | None,
    som: GMixSOM,
    target: Target | None,
    held_out: np.ndarray,
    predictors: Collection[str] | None = None,
    twin: "Analysis | None" = None,
) -> Analysis:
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
        # With over two classes, the default class of interest may have been chosen only for its
        # size. Unless the user named one, each row's reasons are then about its likeliest class.
        matters = len(target.labels) == 2 or any(map(names_an_outcome, target.labels))
        scorer = scorer.explaining(target.positive if matters else options.positive)
    placed = units, errors, table.reading, judge, misfits, scorer
    return Analysis(
        options, selection, som, quality, target, held_out, *placed, weights=rows.weights
    )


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
