"""The features as Python calls, in a process of their own."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import mixatlas
from benchmarks.everything.measuring import FILTER, TARGET, UPLOAD_LIMIT, Cost, Files, Meter
from mixatlas import export, figures
from mixatlas.comparison import compare, method_maps
from mixatlas.figures import hierarchy, selection, wall
from mixatlas.insights.rows import row_page, rows_of
from mixatlas.mining import ROOT
from mixatlas.options.reading import Limits
from mixatlas.tables import append

_LIMITS = Limits(file_bytes=UPLOAD_LIMIT)


def run(files: Files) -> dict[str, Cost]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        fresh.submit(_features, files.for_warming()).result()
        return fresh.submit(_features, files).result()


def _features(files: Files) -> dict[str, Cost]:
    timed, out = Meter([os.getpid()]), files.table.with_name
    with timed("Read"):
        table = mixatlas.read_table(files.table, limits=_LIMITS)
    with timed("Map"):
        analysis = mixatlas.analyze(table, target=TARGET)
        explorer = mixatlas.Explorer(analysis, table)
        figures.map_figure(explorer)
    with timed("Test on unseen rows"):
        evaluation = mixatlas.evaluate(analysis, table)
    with timed("Profile"):
        explorer.profile(range(3))
    with timed("Segments"):
        explorer.segments()
        figures.target_figure(explorer)
    with timed("Recut"):
        explorer.recut(len(explorer.segmentation.segments) + 1).segments()
    with timed("Side by side"):
        explorer.crosstab()
    with timed("Pockets"):
        explorer.pockets()
    with timed("Planes"):
        for name in wall.column_names(explorer)[:24]:
            wall.plane_of(explorer, name)
    with timed("Unusual rows"):
        row_page(explorer, rows_of(explorer), "unusual")
    with timed("Votes"):
        selection.votes(analysis.selection)
        selection.preferences(analysis.selection)
    if files.has_categories:
        with timed("Hierarchies"):
            for tree in analysis.som.hierarchies_.values():
                hierarchy.dendrogram(tree)
    with timed("Plots"):
        workspace = mixatlas.Workspace(explorer)
        figures.scatter_matrix(workspace.view())
    with timed("Finish a tree"):
        workspace.summarise(workspace.finish(workspace.start(), ROOT))
    with timed("Report"):
        mixatlas.write_report(explorer, out("report.html"), evaluation)
    with timed("Slides"):
        mixatlas.write_slides(explorer, out("report.pptx"))
    with timed("Workbook"):
        mixatlas.write_workbook(explorer, out("report.xlsx"), rows=False)
    with timed("rows.csv"):
        export.write_rows_csv(explorer, out("rows.csv"))
    if files.fits_a_sheet:
        with timed("rows.xlsx"):
            export.write_rows_xlsx(explorer, out("rows.xlsx"))
    with timed("Score a file"):
        model = mixatlas.Model.of(explorer)
        again = mixatlas.read_table(files.table, like=model.reading, limits=_LIMITS)
        export.write_csv(export.beside(again.frame, model.score(again)), out("rows.csv"))
    del again
    if analysis.som.hierarchies_:
        with timed("Compare methods"):
            compare(list(method_maps(analysis, table).values()))
    with timed("Append"):
        longer = append(table, mixatlas.read_table(files.more, like=table.reading))
    with timed("Retrain"):
        mixatlas.retrain(explorer, longer)
    with timed("Find groups"):
        figures.map_figure(mixatlas.Explorer(mixatlas.analyze(longer, excluded=[TARGET]), longer))
    with timed("Prepare"):
        mixatlas.prepare({"given": longer}, FILTER)
    return timed.costs
