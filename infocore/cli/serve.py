"""`infocore serve`: the dashboard."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import recipe_from, study_options
from infocore.cli.settings import WithSettings, settings_from

if TYPE_CHECKING:
    from infocore.report.workspace import Workspace
    from infocore.study import Study


@click.command(cls=WithSettings)
@click.option("--port", type=click.IntRange(0, 65535), default=5006, help="Default: 5006. 0 takes a free one.")
@click.option("--address", default="127.0.0.1", help="Where to listen. Default: this machine only.")
@click.option("--origin", multiple=True, metavar="HOST[:PORT]", help="A further name that browsers may use.")
@click.option("--show", is_flag=True, help="Open the page in a browser.")
@study_options
def command(
    files: tuple[Path, ...], port: int, address: str, origin: tuple[str, ...], show: bool, **options: Any
) -> None:
    """Open the dashboard on a study, your own files, a workspace, a batch's folder or the sample."""
    with progress_bar():
        subject = _subject(files, options)
    # The library does not depend on the page, so the page is found by its name.
    server = importlib.import_module("dashboard.server")
    server.serve(subject, port=port, address=address, origins=origin, show=show, announce=click.echo)


def _subject(files: tuple[Path, ...], options: Mapping[str, Any]) -> "Study | Workspace | Path | None":
    from infocore.batch.folder import is_batch, read_list
    from infocore.io.workspace import is_workspace
    from infocore.report.workspace import open_workspace

    has_options = any(value not in (None, (), {}) for value in options.values())
    if any(is_batch(file) or is_workspace(file) for file in files):
        if len(files) > 1 or has_options:
            raise click.UsageError("A workspace or a batch has its own files and settings. Give it alone.")
        if is_workspace(files[0]):
            return open_workspace(files[0])
        read_list(files[0])  # which refuses a damaged or a newer one
        return files[0].resolve()
    if recipe := recipe_from(files, options):
        study = recipe.build()
        study.network, study.missing = settings_from(study, options)
        return study
    if has_options:
        raise click.UsageError("These options need a study. Give a study file, or BEFORE [AFTER].")
    return None
