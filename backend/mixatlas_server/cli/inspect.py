from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from mixatlas.options.reading import ReadOptions
from mixatlas_server.cli.flags import with_flags
from mixatlas_server.startup import loading_libraries

if TYPE_CHECKING:
    from mixatlas.tables import Change, ColumnSummary

_BLOCKS = " ▁▂▃▄▅▆▇█"


@with_flags
def inspect(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The table to read.")],
    *,
    reading: ReadOptions,
    max_columns: Annotated[int, typer.Option(min=0, help="How many columns to describe.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Show how a file is read: its settings, its columns, and what deserves a second look."""
    with loading_libraries():
        from pydantic_core import to_json
        from rich import box
        from rich.console import Console
        from rich.table import Column
        from rich.table import Table as Layout
        from rich.text import Text

        from mixatlas._core.wording import printable, shorten
        from mixatlas.tables import AmbiguityError, Reading
        from mixatlas_server.cli.tables import read_file

    try:
        table = read_file(file, reading)
    except AmbiguityError as error:
        raise AmbiguityError("\n".join([str(error), *map(_offer, error.changes)])) from error
    n_rows, n_columns = table.n_rows, len(table.kinds)
    settled = (table.reading or Reading()).options.stated()
    columns = table.summary(list(table.kinds)[:max_columns])
    if as_json:
        about = {"n_rows": n_rows, "n_columns": n_columns, "target": table.target}
        details = {"settled": settled, "columns": columns, "findings": table.findings}
        typer.echo(to_json(about | details, indent=2, ensure_ascii=True))
        return

    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
    console.print(f"{printable(file.name)}: {n_rows:,} rows, {n_columns:,} columns", style="bold")
    console.print(", ".join(f"{name} {value!r}" for name, value in settled.items()), style="dim")
    if table.target:
        console.print(f"The file declares {table.target!r} as its class.")
    counts = (Column(name, justify="right") for name in ("Missing", "Distinct"))
    names, values = Column("Column", overflow="fold"), Column("Values", overflow="fold")
    layout = Layout(names, "Kind", *counts, values, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        cells = column.kind, f"{column.missing:,}", f"{column.distinct:,}"
        name = Text(printable(column.name))
        name.append(column.label and f"\n{printable(shorten(column.label, 100))}", "dim")
        layout.add_row(name, *cells, printable(_values(column, console.options.ascii_only)))
    console.print(layout, soft_wrap=False)
    if n_columns > len(columns):
        console.print(f"And {n_columns - len(columns):,} more columns; see --max-columns.\n")
    for finding in table.findings:
        is_hint = finding.level == "hint"
        console.print(f"{finding.level.title()}: {finding.text}", style="yellow" if is_hint else "")
        for change in finding.changes[:3] if is_hint else ():
            console.print(_offer(change), style="dim")


def _values(column: "ColumnSummary", ascii_only: bool) -> str:
    if column.low is None:
        text = ", ".join(bar.label for bar in column.histogram)
        return text if len(text) <= 50 else f"{text[:47]}..."
    tallest = max(bar.count for bar in column.histogram)
    bars = "".join(_BLOCKS[-(-8 * bar.count // tallest)] for bar in column.histogram)
    unit = f" {column.unit}" if column.kind == "numeric" and column.unit not in ("", "%") else ""
    return f"{column.low} to {column.high}{unit}" + ("" if ascii_only else f"  {bars}")


def _offer(change: "Change") -> str:
    """Write a change as the flags that make it."""
    from mixatlas._core.wording import printable

    flags = []
    for option, value in change.options.items():
        flag = option.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        elif isinstance(value, dict):
            lists = {name: v if isinstance(v, list) else [v] for name, v in value.items()}
            flags += [f"--{flag} {quote(f'{name}={v}')}" for name in lists for v in lists[name]]
        else:
            flags.append(f"--{flag} {quote(str(value))}")
    more = " and so on" if len(flags) > 3 else ""
    return printable(f"  {change.label}: {' '.join(flags[:3])}{more}")
