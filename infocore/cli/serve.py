"""`infocore serve`: the dashboard."""

import importlib
from pathlib import Path
from typing import Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import recipe_from, study_options
from infocore.cli.settings import WithSettings, settings_from


@click.command(cls=WithSettings)
@click.option("--port", type=click.IntRange(0, 65535), default=5006, help="Default: 5006. 0 takes a free one.")
@click.option("--address", default="127.0.0.1", help="Where to listen. Default: this machine only.")
@click.option("--origin", multiple=True, metavar="HOST[:PORT]", help="A further name that browsers may use.")
@click.option("--show", is_flag=True, help="Open the page in a browser.")
@study_options
def command(
    files: tuple[Path, ...], port: int, address: str, origin: tuple[str, ...], show: bool, **options: Any
) -> None:
    """Open the dashboard on a study, on your own files or on the sample."""
    study = None
    if recipe := recipe_from(files, options):
        with progress_bar():
            study = recipe.build()
        study.network, study.missing = settings_from(study, options)
    elif any(value not in (None, (), {}) for value in options.values()):
        raise click.UsageError("These options need a study. Give a study file, or BEFORE [AFTER].")
    # The library does not depend on the page, so the page is found by its name.
    server = importlib.import_module("dashboard.server")
    server.serve(study, port=port, address=address, origins=origin, show=show, announce=click.echo)
