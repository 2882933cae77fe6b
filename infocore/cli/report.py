"""`infocore report`: the figures, the tables and a page that explains them."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import study_from, study_options
from infocore.cli.settings import WithSettings, settings_from
from infocore.errors import unknown


@click.command(cls=WithSettings)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to fill.")
@click.option("--compare", nargs=2, metavar="RUN RUN", help="The two runs to compare. Default: before after.")
@click.option("--quantity", metavar="NAME", help="What the diagram shows: change, before, after or observed.")
@click.option("--layout", metavar="NAME", help="layered, circular or matrix.")
@click.option("--significant-only/--all-links", default=None, help="Default: significant, unless links are declared.")
@click.option("--top", type=int, help="The most arrows to draw.")
@click.option("--focus", metavar="VARIABLE", help="Draw only this variable's links.")
@click.option("--width", default="double", metavar="NAME", help="The diagram's width in columns: single or double.")
@click.option("--dpi", type=click.IntRange(50, 1200), default=300, help="The resolution of PNG files.")
@study_options
def command(
    files: tuple[Path, ...], out: Path, compare: tuple[str, str] | None, width: str, dpi: int, **options: Any
) -> None:
    """Write a study's figures, tables and report to a folder."""
    from infocore.figures.display import Display, default_display, first_link, quantities
    from infocore.figures.style import inches
    from infocore.report.bundle import write_report
    from infocore.report.diagnosis import origin_sentence
    from infocore.report.exports import Presentation
    from infocore.report.findings import analyse
    from infocore.report.summary import missing_sentence, network_sentence

    names = (field.name for field in dataclasses.fields(Display))
    chosen = {name: options[name] for name in names if options.get(name) is not None}
    # A mistake in these is better told before the analysis than after it.
    Display(**chosen)
    inches(width)
    with progress_bar():
        study = study_from(files, options)
        study = study.comparing(*compare) if compare else study
        if options["focus"] not in (None, *study.variables):
            raise unknown("variable", options["focus"], study.variables)
        findings = analyse(study, *settings_from(study, options))
        display = dataclasses.replace(default_display(study, findings.comparison), **chosen)
        if display.quantity not in quantities(findings.comparison):
            raise unknown("quantity in this study", display.quantity, quantities(findings.comparison))
        link = first_link(findings.comparison, display)
        write_report(findings, Presentation(display=display, link=link, width=width, dpi=dpi), out)
    for line in (*study.notes, *findings.comparison.attrs.get("notes", "").splitlines()):
        click.echo(line, err=True)
    for sentence in filter(None, (origin_sentence(findings), network_sentence(findings), missing_sentence(findings))):
        click.echo(sentence)
    click.echo(f"Wrote {out / 'report.html'}")
