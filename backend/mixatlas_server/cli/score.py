import sys
from pathlib import Path
from typing import Annotated

import typer

from mixatlas.errors import MixatlasError
from mixatlas.options.reading import ReadOptions
from mixatlas_server.cli.flags import with_flags
from mixatlas_server.startup import loading_libraries


@with_flags
def score(
    model: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A model file.")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The rows to score.")],
    *,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A .csv or .xlsx file, instead of printing.")
    ] = None,
    reading: ReadOptions,
) -> None:
    """Give each row of a file its unit, segment, anomaly and class shares, with no server."""
    with loading_libraries():
        from mixatlas import Model
        from mixatlas._core.wording import count, printable, some_names
        from mixatlas.reports.export import write_csv, write_xlsx
        from mixatlas.tables.reader.every_row import read_every_row
        from mixatlas_server.scoring.files import UNUSUAL, score_table
        from mixatlas_server.settings import settings

    if out and out.exists() and (out.samefile(file) or out.samefile(model)):
        raise MixatlasError(f"The result would overwrite {out}; choose another --out file.")
    loaded = Model.load(model)
    table, cells = read_every_row(file, reading, None, loaded.reading, settings().limits)
    is_workbook = out and out.suffix.lower() == ".xlsx"
    # In a workbook, numbers and dates keep their type.
    scored, summary = score_table(loaded, table, table.as_written() if is_workbook else cells)
    try:
        write = write_xlsx if is_workbook else write_csv
        write(scored, out or sys.stdout.buffer)
    except BrokenPipeError:
        raise  # Typer ends quietly, as `| head` expects.
    except OSError as error:
        raise MixatlasError(f"The result cannot be written: {error.strerror}.") from None
    for note in summary.notes:
        typer.echo(f"Note: {printable(note)}", err=True)
    if summary.absent:
        absent = printable(some_names(summary.absent))
        typer.echo(f"Note: The file lacks {absent}, which counted as unknown.", err=True)
    typer.echo(
        f"Scored {count(summary.rows, 'row')}: {summary.unusual:,} with an anomaly above "
        f"{UNUSUAL}, and {summary.unseen:,} with a category never seen in training.",
        err=True,
    )
