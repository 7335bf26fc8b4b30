"""Turn a sheet's cells into a table, with the decisions that were taken on the way."""

from collections.abc import Mapping
from typing import Any

from mixatlas._core.progress import Progress, silent
from mixatlas.options.reading import BY_COLUMN
from mixatlas.tables.findings import Remark, to_findings
from mixatlas.tables.reader.columns.column import TypedColumn
from mixatlas.tables.reader.columns.hints import review_last_row, review_numbers
from mixatlas.tables.reader.columns.interpret import interpret
from mixatlas.tables.reader.frames import join_columns
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.table import Table


def type_sheet(
    sheet: Sheet, request: Request, progress: Progress = silent, reviews_stored: bool = False
) -> Table:
    """Turn a sheet's cells into values, and keep what was decided.

    Stand-ins for missing are looked for in new columns, and if ``reviews_stored`` in known ones
    too. Options for columns that the sheet lacks are ignored.
    """
    typed, remarks = decide_columns(sheet, request, progress, reviews_stored)
    return to_table(typed, remarks, sheet, request, typed, {})


def decide_columns(
    sheet: Sheet, request: Request, progress: Progress = silent, reviews_stored: bool = False
) -> tuple[dict[str, TypedColumn], list[Remark]]:
    """Return each column's values and rule, and what there is to say about them."""
    options, like = request.options, request.like
    typed = interpret(sheet, options, like, progress)
    remarks = [remark for column in typed.values() for remark in column.remarks]
    guessed = [
        name
        for name, column in typed.items()
        if column.rule.kind == "numeric" and (reviews_stored or name not in like.columns)
    ]
    # A source with types has its own way to say that a value is missing.
    has_types = sheet.has_types or bool(sheet.markers)
    blanks = not has_types if options.stand_ins is None else options.stand_ins
    return typed, remarks + review_numbers(typed, guessed, options, blanks, like.columns)


def to_table(
    typed: dict[str, TypedColumn],
    remarks: list[Remark],
    sheet: Sheet,
    request: Request,
    last_rows: dict[str, TypedColumn],
    earlier_sums: Mapping[str, float],
) -> Table:
    """Join columns. ``last_rows`` end the file, and ``earlier_sums`` add up those before them."""
    options, like, settled = request.options, request.like, request.settled
    remarks = request.remarks + remarks
    if "skip_footer" in settled and options.skip_footer is None and not options.transpose:
        remarks += review_last_row(last_rows, settled["skip_footer"], earlier_sums)

    rules = {name: column.rule for name, column in typed.items()}
    in_rules = dict.fromkeys(BY_COLUMN)
    reading = Reading(
        given=like.given.changed(request.given.stated() | in_rules),
        options=options.changed(_agreed(rules) | settled | in_rules),
        sheets=sheet.sheets or request.source.members,
        columns=rules,
    )
    frame = join_columns({name: column.values for name, column in typed.items()})
    originals = {name: col.originals for name, col in typed.items() if col.originals is not None}
    return Table(frame, reading.kinds, to_findings(remarks), reading, sheet.target, originals)


def _agreed(rules: dict[str, ColumnRule]) -> dict[str, Any]:
    """Return the decimal mark and the day order, where the columns that have one agree."""
    found: dict[str, set[Any]] = {
        "decimal": {rule.decimal for rule in rules.values() if rule.kind == "numeric"} - {None},
        "day_first": {rule.day_first for rule in rules.values()} - {None},
    }
    return {option: values.pop() for option, values in found.items() if len(values) == 1}
