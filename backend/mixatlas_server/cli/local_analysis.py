"""The work of ``mixatlas analyze``, with its progress bars and summary."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table as Grid

from mixatlas import Analysis, Explorer, Model, Table, analyze, evaluate
from mixatlas._core.progress import StageProgress
from mixatlas._core.wording import count, listing, printable
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.analysis.scorecard import Metric, metrics
from mixatlas.comparison import compare, method_maps
from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.reading import ReadOptions
from mixatlas.reports import write_report, write_slides, write_workbook
from mixatlas.reports.export import write_csv, write_rows_csv
from mixatlas.segments.summary import target_summary
from mixatlas.segments.survival import Survival, read_times_and_events, survival_of
from mixatlas_server.cli.tables import read_file

if TYPE_CHECKING:
    from mixatlas_server.cli.fetching import Fetch

REPORT, ROWS, MODEL = "report.html", "rows.csv", "model.mixatlas"
SLIDES, WORKBOOK = "report.pptx", "report.xlsx"
CROSSTAB, POCKETS, SURVIVAL = "crosstab.csv", "pockets.csv", "survival.csv"

# A larger table's rows are left out of the workbook: they take seconds to write, and are in
# rows.csv.
_MOST_WORKBOOK_CELLS = 2_000_000

# Users' text must not be read as Rich's markup.
_console = Console(markup=False, highlight=False, emoji=False)


def with_hierarchies(options: AnalysisOptions, files: dict[str, Path]) -> AnalysisOptions:
    for column, path in files.items():
        try:
            with path.open(encoding="utf-8-sig", newline="") as text:
                given = json.load(text) if path.suffix == ".json" else list(csv.reader(text))
            hierarchies = {**(options.hierarchies or {}), column: given}
            options = AnalysisOptions(**{**dict(options), "hierarchies": hierarchies})
        except (OSError, ValueError) as error:
            raise MixatlasError(f"{path} cannot be read as a hierarchy: {error}") from None
    return options


def run(
    source: "Path | Fetch",
    out: Path,
    options: AnalysisOptions,
    reading: ReadOptions,
    start_from: Path | None,
    *,
    evaluating: bool,
    comparing: bool,
    identifiers: bool,
    outcome: tuple[str, str, str | None] | None,
) -> None:
    """Map a table. ``outcome`` is a time column, an event column and its value for an event."""
    further = [POCKETS] * bool(options.target) + [SURVIVAL] * bool(outcome)
    names = [REPORT, SLIDES, WORKBOOK, CROSSTAB, *further, ROWS, MODEL]
    earlier_results = filter(Path.exists, (out / name for name in names))
    if isinstance(source, Path) and any(map(source.samefile, earlier_results)):
        raise MixatlasError(f"The results would overwrite {source}; choose another --out folder.")
    earlier = Model.load(start_from).som if start_from else None
    with _bar("Read") as progress:
        if isinstance(source, Path):
            reporting = partial(progress, printable(source.name))
            table = read_file(source, reading, reporting)
        else:
            table = source.read(reading, progress)
    if outcome:
        # This raises for unusable columns, before time is spent on the map.
        read_times_and_events(table, *outcome)
        wanted = {options.target, *options.excluded, *options.pinned, *(options.columns or ())}
        excluded = [*options.excluded, *(name for name in outcome[:2] if name not in wanted)]
        options = options.model_copy(update={"excluded": excluded})
    with _bar("Map") as progress:
        analysis = analyze(table, options, progress, start_from=earlier)
    evaluation = None
    if evaluating and analysis.target:
        with _bar("Test") as progress:
            evaluation = evaluate(analysis, table, progress)
    with _bar("Write") as progress:
        progress("Finding segments", 0)
        explorer = Explorer(analysis, table)
        survival = survival_of(explorer, *outcome) if outcome else None
        progress("Writing the results", 0.4)
        _write(out, explorer, evaluation, survival, source.name, identifiers)
    _summarise(table, explorer, evaluation, survival)
    if comparing:
        _compare_methods(analysis, table)
    _console.print(f"Wrote {listing([str(out / REPORT), *names[1:]])}.", soft_wrap=True)


@contextmanager
def _bar(step: str) -> Iterator[StageProgress]:
    columns = (
        TextColumn(f"{step:<7}", style="bold"),
        BarColumn(28),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", style="dim", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True)) as bars:
        task = bars.add_task("", total=1)
        yield lambda stage, done: bars.update(task, description=stage, completed=done)
        bars.update(task, description="", completed=1)


def _write(
    out: Path,
    explorer: Explorer,
    evaluation: Evaluation | None,
    survival: Survival | None,
    title: str,
    identifiers: bool,
) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_report(
            explorer, out / REPORT, evaluation=evaluation, title=title, identifiers=identifiers
        )
        write_slides(explorer, out / SLIDES, evaluation, title)
        is_short = explorer.table.n_rows * len(explorer.table.kinds) <= _MOST_WORKBOOK_CELLS
        write_workbook(explorer, out / WORKBOOK, evaluation, title, rows=is_short)
        write_csv(explorer.crosstab(details=True), out / CROSSTAB)
        if explorer.analysis.target:
            write_csv(explorer.found_pockets.frame(), out / POCKETS)
        if survival:
            write_csv(survival.frame(), out / SURVIVAL)
        write_rows_csv(explorer, out / ROWS)
        Model.of(explorer).save(out / MODEL)
    except OSError as error:
        raise MixatlasError(f"The results cannot be written to {out}: {error.strerror}.") from None


def _summarise(
    table: Table, explorer: Explorer, evaluation: Evaluation | None, survival: Survival | None
) -> None:
    analysis = explorer.analysis
    summary = Grid(show_header=False, box=None, pad_edge=False)
    summary.add_column(style="bold", no_wrap=True)
    summary.add_row("Rows", f"{table.n_rows:,} on {analysis.som.n_units_:,} units")
    summary.add_row("Columns", printable(", ".join(analysis.som.columns_)))
    summary.add_row("Segments", str(len(explorer.segmentation.segments)))
    if target := target_summary(explorer):
        summary.add_row("Target", printable(target.sentence))
    if analysis.target:
        summary.add_row("Pockets", printable(explorer.found_pockets.listed.sentence))
        for pocket in explorer.pockets():
            figures = f"{pocket.rate_text} ({pocket.interval_text}), {count(pocket.rows, 'row')}"
            summary.add_row(f"  {pocket.number}", printable(f"{figures}: {pocket.rule.text}"))
        if gains := evaluation and evaluation.gains_for(analysis.target.positive):
            summary.add_row("Gains", printable(gains.sentence))
            summary.add_row("Calibration", gains.calibration)
    if survival:
        summary.add_row("Survival", printable(f"{survival.sentence} {survival.basis}"))
    for metric in metrics(analysis, evaluation):
        summary.add_row(metric.label, _written(metric))
    if evaluation and evaluation.assessment:
        summary.add_row("Verdict", printable(evaluation.assessment.verdict))
    for note in [*table.notes, *analysis.notes]:
        summary.add_row("Note", printable(note))
    _console.print("", summary, "")


def _written(metric: Metric) -> str:
    return f"{metric.text} ({metric.detail})" if metric.detail else metric.text


def _compare_methods(analysis: Analysis, table: Table) -> None:
    with _bar("Compare") as progress:
        maps = method_maps(analysis, table, progress)
    grid = Grid("", *maps, "Comparable", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in compare(list(maps.values())):
        values = [_written(metric) if metric else "" for metric in row.values]
        grid.add_row(row.label, *values, "yes" if row.comparable else "no")
    _console.print(grid)
