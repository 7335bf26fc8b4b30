from pathlib import Path
from typing import Annotated

import typer

from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.reading import ReadOptions
from mixatlas_server.cli.flags import split_pair, with_flags
from mixatlas_server.startup import loading_libraries


@with_flags
def analyze(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The table to map.")],
    *,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write the results to.")],
    options: AnalysisOptions,
    reading: ReadOptions,
    hierarchies: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=FILE",
            help="An expert's hierarchy: JSON, or CSV rows of value, group, supergroup.",
        ),
    ] = None,
    start_from: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A model file whose orientation to keep."),
    ] = None,
    evaluate: Annotated[bool, typer.Option(help="Test the map on unseen rows.")] = True,
    compare_methods: Annotated[
        bool, typer.Option("--compare-methods", help="Also compare the four value distances.")
    ] = False,
    identifiers: Annotated[
        bool, typer.Option("--identifiers", help="Name the report's rows by their identifier.")
    ] = False,
    survival: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="TIME EVENT",
            help="Keep two columns off the map, test survival by segment and write survival.csv.",
        ),
    ] = None,
    event_value: Annotated[
        str | None, typer.Option(help="The value of EVENT that means an event, if not plain.")
    ] = None,
) -> None:
    """Map a table with no server: write a report, slides, a workbook, CSV files and the model."""
    if event_value is not None and not survival:
        raise MixatlasError("--event-value needs --survival TIME EVENT.")
    with loading_libraries():
        from mixatlas_server.cli.local_analysis import run, with_hierarchies

    files = dict(split_pair("hierarchies", pair) for pair in hierarchies or ())
    options = with_hierarchies(options, {column: Path(path) for column, path in files.items()})
    run(
        file,
        out,
        options,
        reading,
        start_from,
        evaluating=evaluate,
        comparing=compare_methods,
        identifiers=identifiers,
        outcome=survival and (*survival, event_value),
    )
