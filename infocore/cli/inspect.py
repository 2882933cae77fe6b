"""`infocore inspect`: what was read, and what was left out and why."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infocore.cli.reading import study_from, study_options

if TYPE_CHECKING:
    from infocore.study.inventory import Entry


@click.command()
@study_options
@click.option("--toml", is_flag=True, help="Print a study file for these files and options instead.")
def command(files: tuple[Path, ...], toml: bool, **options: Any) -> None:
    """Show what is read from a file or a study, and what is left out and why."""
    from infocore.io.study_file import study_toml
    from infocore.study.inventory import inventory

    study = study_from(files, options)
    if toml:
        click.echo(study_toml(study, Path.cwd()), nl=False)
        return
    found = inventory(study, width=20)
    lines = [found.period]
    for run in study.runs:
        source = study.sources.get(run)
        lines += ["", f"{run}: {source.shown}" if source else run]
        lines += _table([entry for entry in found.entries if entry.run == run])
        reasons: dict[str, list[str]] = {}
        for name, why in study.left_out[run].items():
            reasons.setdefault(why, []).append(name)
        lines += [f"  Left out: {', '.join(names)} ({why})" for why, names in reasons.items()]
    lines += ["", *found.notes] if found.notes else []
    # A name from a file must not be able to drive the terminal.
    click.echo("\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines))


def _table(entries: "list[Entry]") -> list[str]:
    rows = [("variable", "role", "units", "gaps", "least", "most", "", "")]
    rows += [
        (e.name, e.role, e.units, f"{e.gaps:,}", f"{e.least:.5g}", f"{e.most:.5g}", e.sparkline, e.remark)
        for e in entries
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:{side}{width}}" for cell, side, width in zip(row, "<<<>>><<", widths, strict=True)).rstrip()
        for row in rows
    ]
