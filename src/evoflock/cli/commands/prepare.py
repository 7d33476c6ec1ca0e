"""`evoflock prepare`."""

from typing import Annotated

import typer

from evoflock.cli.output import Json, progress_bar, show

app = typer.Typer()


@app.command()
def prepare(
    site: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Take Pyodide's files from here, instead of by npm."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Fetch what phones need, once. After that, they need no internet."""
    from evoflock.api.preparing import prepare

    with progress_bar() as progress:
        result = prepare(site=site, progress=progress)
    text = f"Ready for phones: their Python ({result.bytes / 1e6:.0f} MB) is in {result.folder}."
    show(result, text, as_json)
