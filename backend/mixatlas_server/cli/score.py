import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Annotated

import typer

from mixatlas.errors import LimitError, MixatlasError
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
    if out and out.exists() and (out.samefile(file) or out.samefile(model)):
        raise MixatlasError(f"The result would overwrite {out}; choose another --out file.")
    with loading_libraries():
        from mixatlas import Model
        from mixatlas._core.wording import count, printable, some_names
        from mixatlas.reports.export import workbook
        from mixatlas.tables.reader.every_row import Batch, EveryRow, read_every_row
        from mixatlas_server.scoring import files
        from mixatlas_server.settings import settings

    loaded = Model.load(model)
    read = partial(read_every_row, file, reading, like=loaded.reading, limits=settings().limits)

    def write_csv(draft: IO[bytes], rows: EveryRow) -> files.ScoreSummary:
        draft.seek(0)
        draft.truncate()
        counts = [files.write_batch(loaded, rows.first, draft, header=True)]
        for packed in rows.rest:
            counts.append(files.write_batch(loaded, rows.reader(packed), draft, header=False))
        return files.summarise(loaded, rows, counts)

    def write_workbook(draft: IO[bytes], rows: EveryRow) -> files.ScoreSummary:
        table, n_rows = rows.first.table, 0
        for size in rows.sizes():
            if (n_rows := n_rows + size) > workbook.MAX_ROWS:
                raise LimitError(
                    f"A sheet holds {workbook.MAX_ROWS:,} rows, and this file has more. "
                    "Use CSV instead."
                )
        if n_rows > table.n_rows:  # Cells keep their type in a workbook, and all rows decide that.
            return read(partial(write_workbook, draft), streams=False)
        scored, counts = files.score_batch(loaded, Batch(table, table.as_written()))
        workbook.write_xlsx(scored, draft)
        return files.summarise(loaded, rows, [counts])

    write = write_workbook if out and out.suffix.lower() == ".xlsx" else write_csv
    with _delivered(out) as draft:
        summary = read(partial(write, draft))
    for note in summary.notes:
        typer.echo(f"Note: {printable(note)}", err=True)
    if summary.absent:
        absent = printable(some_names(summary.absent))
        typer.echo(f"Note: The file lacks {absent}, which counted as unknown.", err=True)
    typer.echo(
        f"Scored {count(summary.rows, 'row')}: {summary.unusual:,} with an anomaly above "
        f"{files.UNUSUAL}, and {summary.unseen:,} with a category never seen in training.",
        err=True,
    )


@contextmanager
def _delivered(out: Path | None) -> Iterator[IO[bytes]]:
    """Yield a temporary file, which becomes ``out`` or is printed only if the block succeeds.

    A fault far down a long file then leaves no half result, and an earlier result as it was.
    """
    try:
        if out and (out.is_file() or not out.exists()):
            target = out.resolve()
            with TemporaryDirectory(dir=target.parent) as folder:
                with (path := Path(folder, target.name)).open("w+b") as draft:
                    yield draft
                if target.exists():
                    shutil.copymode(target, path)
                path.replace(target)
            return
        with TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            with out.open("wb") if out else nullcontext(sys.stdout.buffer) as sink:
                shutil.copyfileobj(draft, sink)
    except BrokenPipeError:
        raise  # Typer ends quietly, as `| head` expects.
    except OSError as error:
        raise MixatlasError(f"The result cannot be written: {error.strerror}.") from None
