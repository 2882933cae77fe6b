"""`infocore report`: the figures, the tables and a page that explains them."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import study_from, study_options
from infocore.cli.settings import WithSettings, settings_from
from infocore.errors import InputError, unknown

if TYPE_CHECKING:
    from infocore.study import Study


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Figures are made of many small objects, and searching those for garbage is an eighth of a report's work."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@click.command(cls=WithSettings)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to fill.")
@click.option("--compare", nargs=2, metavar="RUN RUN", help="The two runs to compare. Default: before after.")
@click.option("--quantity", metavar="NAME", help="What the diagram shows: change, before, after or observed.")
@click.option("--side-by-side", is_flag=True, default=None, help="A panel of the diagram for each quantity.")
@click.option("--layout", metavar="NAME", help="layered, circular or matrix.")
@click.option("--significant-only/--all-links", default=None, help="Default: significant, unless links are declared.")
@click.option("--top", type=int, help="The most arrows to draw.")
@click.option("--focus", metavar="VARIABLE", help="Draw only this variable's links.")
@click.option("--link", nargs=2, metavar="SOURCE TARGET", help="The link to examine. Default: the first shown.")
@click.option("--width", metavar="NAME", help="The figures' width in columns: single or double. Default: double.")
@click.option("--dpi", type=click.IntRange(50, 1200), help="The resolution of PNG files. Default: 300.")
@study_options
@_rare_collections()
def command(files: tuple[Path, ...], out: Path, compare: tuple[str, str] | None, **options: Any) -> None:
    """Write the figures, tables and report of a study or a workspace to a folder."""
    from infocore.figures.display import Display
    from infocore.figures.style import inches
    from infocore.report.bundle import write_report
    from infocore.report.diagnosis import origin_sentence
    from infocore.report.findings import analyse
    from infocore.report.summary import missing_sentence, network_sentence
    from infocore.report.view import DISPLAY_KEYS, KEYS, presentation

    chosen = {key: options[key] for key in KEYS if options.get(key) is not None}
    # A mistake in these is better told before the analysis than after it.
    Display(**{key: value for key, value in chosen.items() if key in DISPLAY_KEYS})
    inches(chosen.get("width", "double"))
    with progress_bar():
        study, saved = _opened(files, options)
        study = study.comparing(*compare) if compare else study
        for name in (options["focus"], *(options["link"] or ())):
            if name not in (None, *study.variables):
                raise unknown("variable", name, study.variables)
        findings = analyse(study, *settings_from(study, options))
        if faults := presentation(findings, chosen)[1]:
            raise InputError(faults[0])
        if chosen.get("layout", saved.get("layout")) != saved.get("layout"):
            chosen["positions"] = {}
        shown, outdated = presentation(findings, {**saved, **chosen})
        write_report(findings, shown, out)
    for line in (*outdated, *study.notes, *findings.comparison.attrs.get("notes", "").splitlines()):
        click.echo(line, err=True)
    for sentence in filter(None, (origin_sentence(findings), network_sentence(findings), missing_sentence(findings))):
        click.echo(sentence)
    click.echo(f"Wrote {out / 'report.html'}")


def _opened(files: tuple[Path, ...], options: Mapping[str, Any]) -> tuple["Study", Mapping[str, Any]]:
    """The study and its saved view. A workspace's results are not used: a report vouches for its numbers."""
    from infocore.io.workspace import is_workspace
    from infocore.report.workspace import open_workspace

    if not any(map(is_workspace, files)):
        return study_from(files, options), {}
    if len(files) > 1 or any(key.startswith("read_") and options[key] not in (None, (), {}) for key in options):
        raise click.UsageError("A workspace has been read already. Give it alone, with no options for reading.")
    saved = open_workspace(files[0], results=False)
    return saved.study, saved.view
