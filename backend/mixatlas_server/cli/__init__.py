"""The command line. Commands import what they need when they run, so that --help is quick."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mixatlas.errors import MixatlasError
from mixatlas_server.cli import (
    analyze,
    api,
    inspect,
    login_link,
    migrate,
    openapi,
    score,
    serve,
    token,
    worker,
)


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows is not UTF-8.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except MixatlasError as error:
            typer.secho(f"Error: {error}", fg="red", err=True)
            raise typer.Exit(1) from None


app = typer.Typer(
    cls=_Commands,
    help="Turn a table of numbers and categories into a map that a team can explore.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(version("mixatlas"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(serve.serve)
app.command()(inspect.inspect)
app.command()(analyze.analyze)
app.command()(score.score)
app.command()(login_link.login_link)
app.command()(token.token)
app.command()(migrate.migrate)
app.command()(api.api)
app.command()(worker.worker)
app.command()(openapi.openapi)
