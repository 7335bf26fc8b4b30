from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.reading import ReadOptions
from mixatlas_server.cli.flags import split_pair, with_flags
from mixatlas_server.startup import loading_libraries

if TYPE_CHECKING:
    from mixatlas_server.cli.fetching import Fetch


@with_flags
def analyze(
    file: Annotated[str, typer.Argument(help="The table to map, or a database’s or bucket’s URL.")],
    *,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write the results to.")],
    query: Annotated[str | None, typer.Option(help="The SELECT to run at the URL.")] = None,
    path: Annotated[str | None, typer.Option(help="The objects to read at an s3:// URL.")] = None,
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
        source = _source(file, query, path)
        from mixatlas_server.cli.local_analysis import run, with_hierarchies

    files = dict(split_pair("hierarchies", pair) for pair in hierarchies or ())
    options = with_hierarchies(options, {column: Path(name) for column, name in files.items()})
    run(
        source,
        out,
        options,
        reading,
        start_from,
        evaluating=evaluate,
        comparing=compare_methods,
        identifiers=identifiers,
        outcome=survival and (*survival, event_value),
    )


def _source(file: str, query: str | None, path: str | None) -> "Path | Fetch":
    if "://" in file:
        from mixatlas_server.cli.fetching import Fetch

        return Fetch(file, query, path)
    if query or path:
        raise MixatlasError("--query and --path need a URL in place of the file.")
    if not Path(file).exists() or Path(file).is_dir():
        raise typer.BadParameter(f"There is no file {file!r}.", param_hint="'FILE'")
    return Path(file)
