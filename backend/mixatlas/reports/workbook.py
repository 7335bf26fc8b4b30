"""A workbook of the summary, the comparison table, the pockets and the rows."""

from functools import partial
from itertools import groupby

import xlsxwriter

from mixatlas._core.archive import File
from mixatlas._core.progress import Progress, silent
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.errors import LimitError
from mixatlas.reports.briefing import (
    POCKET_NOTE,
    ROLE_HEADINGS,
    SIGNS,
    TINT_NOTE,
    Briefing,
    ComparisonLine,
    number_format,
)
from mixatlas.reports.export import write_rows_xlsx
from mixatlas.reports.export.columns import writing
from mixatlas.reports.look import ACCENT, TINTS, ink_on
from mixatlas.reports.sheets import BLANK, HEADING, Entry, SheetWriter, Style
from mixatlas.segments import Explorer
from mixatlas.segments.crosstab import Cell, Mark

_MOST_COLUMNS, _MOST_VALUES = 300, 30
_WHOLE, _SHARE = "#,##0", "0.0%"
_VERDICTS = {"higher": "Clearly higher", "lower": "Clearly lower", "unclear": "May be chance"}


def write_workbook(
    explorer: Explorer,
    file: File,
    evaluation: Evaluation | None = None,
    title: str = "Analysis",
    *,
    rows: bool = True,
    progress: Progress = silent,
) -> None:
    """Write an Excel workbook: the summary, the table, any pockets, and every row.

    The rows are those of :func:`mixatlas.export.rows_frame`, identifiers included. They are left
    out if ``rows`` is false, or if a sheet cannot hold them, and then the summary says why.

    Examples
    --------
    >>> import io, pandas
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> write_workbook(explorer, file := io.BytesIO())  # Or give a path.
    >>> len(pandas.read_excel(file, "Rows", engine="calamine"))
    200
    """
    briefing, why_no_rows = Briefing(explorer, evaluation, title), None
    if rows:
        try:
            add_sheets = partial(_add_sheets, briefing, None)
            write_rows_xlsx(explorer, file, progress=progress, add_sheets=add_sheets)
            return
        except LimitError as error:
            why_no_rows = str(error)
    with writing(file) as sink, xlsxwriter.Workbook(sink, {"in_memory": True}) as workbook:
        _add_sheets(briefing, why_no_rows, workbook)


def _add_sheets(briefing: Briefing, why_no_rows: str | None, workbook: xlsxwriter.Workbook) -> None:
    _add_summary(workbook, briefing, why_no_rows)
    _add_comparison(workbook, briefing)
    if briefing.pockets:
        _add_pockets(workbook, briefing)


def _add_summary(
    workbook: xlsxwriter.Workbook, briefing: Briefing, why_no_rows: str | None
) -> None:
    rates, form = briefing.rates, briefing.rate_format
    outcome = {briefing.measure: 16, "From": 10, "To": 10, "Against the rest": 18} if rates else {}
    headings = [
        "Segment",
        "Name",
        "Rows",
        "Share",
        *outcome,
        "How to recognise it",
        "What sets it apart",
    ]
    sheet = SheetWriter(workbook, "Summary", [11, 34, 10, 8, *outcome.values(), 44, 64])
    sheet.say(briefing.title, font_color=ACCENT, bold=True)
    sheet.say(briefing.headline, font_size=15, bold=True)
    for finding in briefing.findings:
        sheet.say(finding)
    if why_no_rows:
        sheet.say(f"The rows are not in this workbook. {why_no_rows}", bold=True)
    sheet.skip()
    sheet.add([(heading, HEADING) for heading in headings])
    for segment in briefing.segments:
        figures: list[Entry] = [BLANK] * len(outcome)
        if rate := rates.get(segment.id):
            figures = [(each, {"num_format": form}) for each in (rate.value, rate.low, rate.high)]
            figures.append((_VERDICTS[rate.verdict], _tinted(briefing.mark(segment))))
        told = [*(d for d in segment.differences if d.notable), *segment.described]
        sheet.add(
            [
                (segment.id, _swatch(segment.colour) | {"bold": True}),
                ("\n".join(filter(None, [segment.name, segment.note])), {}),
                (segment.rows, {"num_format": _WHOLE}),
                (segment.share, {"num_format": _SHARE}),
                *figures,
                (briefing.rule(segment.rule.conditions) if segment.rule else None, {}),
                ("\n".join(map(briefing.worded, told)), {}),
            ]
        )
    sheet.skip()
    sheet.note(briefing.basis if rates else "", briefing.weighting)


def _add_comparison(workbook: xlsxwriter.Workbook, briefing: Briefing) -> None:
    """Add the figures, and a sheet of the same shape for each of index, base and p-value."""
    table = briefing.table(_MOST_COLUMNS, _MOST_VALUES)
    lines = [
        ComparisonLine(briefing.label(compared.column), compared, figures)
        for compared in table.columns
        for figures in compared.lines
    ]
    notes = table.note, briefing.omissions(table)
    for name, caption, entry in (
        ("Side by side", f"Means and shares. {TINT_NOTE}", _estimate),
        ("Index", "Each figure, if the total’s is 100.", _index),
        ("Bases", "The rows that have a value in each column.", _base),
        (
            "p-values",
            "Each segment against the other rows, adjusted for the number of tests.",
            _p_value,
        ),
    ):
        shown = [line for line in lines if entry is not _p_value or line.compared.role != "mapped"]
        if not shown:
            continue
        sheet = SheetWriter(workbook, name, [40, 24, 11, *[15] * len(table.segments)])
        sheet.say(caption, bold=True)
        sheet.add(
            [(heading, HEADING) for heading in ("Column", "Value", "Total")]
            + [(f"{s.id} · {s.name}", _swatch(s.colour)) for s in table.segments]
        )
        sheet.freeze(columns=3)
        sizes = [table.rows, *(segment.rows for segment in table.segments)]
        sheet.add([("Rows", {}), BLANK, *((size, {"num_format": _WHOLE}) for size in sizes)])
        for role, own in groupby(shown, lambda line: line.compared.role):
            sheet.say(ROLE_HEADINGS[role], **HEADING)
            for line in own:
                value = "Mean" if line.figures.value is None else line.figures.value
                cells = [line.figures.overall, *line.figures.cells]
                sheet.add([(line.label, {}), (value, {}), *(entry(line, cell) for cell in cells)])
        sheet.skip()
        sheet.note(*notes)


def _estimate(line: ComparisonLine, cell: Cell) -> Entry:
    value, kind = cell.estimate, line.compared.kind
    if kind == "date" and line.figures.value is None:
        return cell.text, _tinted(line.tint(cell))
    form = _SHARE
    if line.figures.value is None:
        form = number_format([each.text for each in line.figures.cells])
    # The mark is part of the format, so that the cell stays a number.
    marked = f'{form}" {SIGNS[cell.mark]}"' if cell.mark else form
    return value, _tinted(line.tint(cell)) | {"num_format": marked}


def _index(line: ComparisonLine, cell: Cell) -> Entry:
    return cell.index, _tinted(line.tint(cell)) | {"num_format": _WHOLE}


def _base(_: ComparisonLine, cell: Cell) -> Entry:
    return cell.base, {"num_format": _WHOLE}


def _p_value(_: ComparisonLine, cell: Cell) -> Entry:
    return cell.p_value, _tinted(cell.mark) | {"num_format": "[<0.001]0.0E+00;0.000"}


def _add_pockets(workbook: xlsxwriter.Workbook, briefing: Briefing) -> None:
    assert briefing.pockets
    pockets = briefing.pockets.pockets
    sheet = SheetWriter(workbook, "Pockets", [10, 70, 10, 9, 10, 16, 10, 10, 8, 12])
    sheet.say(briefing.pockets.sentence, bold=True)
    if not pockets:
        return
    rate = number_format([pocket.rate_text for pocket in pockets])
    columns = [
        ("Rows", "rows", _WHOLE),
        ("Share", "share", _SHARE),
        ("Held-out rows", "held_out_rows", _WHOLE),
        (briefing.measure, "rate", rate),
        ("From", "low", rate),
        ("To", "high", rate),
        ("Lift", "lift", '0.0"×"'),
        (briefing.cases, "share_of_cases", _SHARE),
    ]
    sheet.skip()
    sheet.add([(heading, HEADING) for heading in ("Pocket", "Where", *(c[0] for c in columns))])
    for pocket in pockets:
        figures = [(getattr(pocket, field), {"num_format": form}) for _, field, form in columns]
        rule = briefing.rule(pocket.rule.conditions)
        sheet.add([(pocket.number, {}), (rule, {}), *figures])
    sheet.skip()
    sheet.note(POCKET_NOTE, briefing.weighting)


def _tinted(mark: Mark | None) -> Style:
    return {"bg_color": TINTS[mark]} if mark else {}


def _swatch(colour: str) -> Style:
    return {"bg_color": colour, "font_color": ink_on(colour)}
