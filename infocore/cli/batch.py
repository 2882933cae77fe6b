"""`infocore batch`: many sites at once, and a report across them."""

import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import is_study, recipe_from, recipe_options, with_given
from infocore.cli.settings import WithSettings, settings_from

if TYPE_CHECKING:
    from infocore.batch.sites import Plan
    from infocore.io.recipe import Recipe

_MOST_FAILURES = 10  # that are told again at the end


@click.command(cls=WithSettings)
@click.argument("files", nargs=-1, type=Path, metavar="STUDIES... | BEFORE [AFTER]")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to fill.")
@click.option("--over", metavar="NAME", help="The site dimension, or a variable that labels it. Default: found.")
@click.option("--workers", type=int, help="Processes on this machine. Default: one per core. 0 uses no cluster.")
@click.option("--scheduler", metavar="ADDRESS", help="A running dask scheduler, whose workers can read the files.")
@click.option("--attributes", multiple=True, type=Path, metavar="FILE", help="A table with a row for each site.")
@click.option("--site-reports", is_flag=True, help="Also write each site's figures and report, which is slow.")
@click.option("--measure", metavar="NAME", help="The column of sites.csv that the map and the scatter show.")
@click.option("--against", multiple=True, metavar="NAME", help="An attribute for the scatter. Default: the first 12.")
@recipe_options
def command(files: tuple[Path, ...], out: Path, over: str | None, **options: Any) -> None:
    """Analyse many studies, or every site in NetCDF files, and report across them.

    A second run does only the sites that are absent, or whose inputs or settings changed. The exit status is 1 if a
    site failed.
    """
    from infocore.batch import words
    from infocore.batch.cluster import require_dask
    from infocore.batch.names import printable
    from infocore.batch.report import REPORT_FILE
    from infocore.batch.run import BatchOptions, run_plan

    require_dask()
    chosen = BatchOptions(**{field.name: options[field.name] for field in dataclasses.fields(BatchOptions)})
    try:
        with progress_bar():
            batch = run_plan(_plan(files, out, over, options), out, chosen, lambda line: print(line, file=sys.stderr))
    except KeyboardInterrupt:
        click.echo("Stopped. The finished sites are kept, and the same command does the rest.", err=True)
        sys.exit(130)
    failed = [f"Failed: {site}: {why}" for site, why in batch.failed.items()]
    if len(failed) > _MOST_FAILURES:
        failed[_MOST_FAILURES:] = [f"The report lists {len(failed) - _MOST_FAILURES:,} more that failed."]
    for line in (*words.remarks(batch), *failed):
        click.echo(printable(line), err=True)
    kept = int((batch.sites["status"] == "done").sum()) - len(batch.analysed)
    click.echo(f"{words.status_sentence(batch)} {len(batch.analysed):,} analysed now, {kept:,} kept from before.")
    for sentence in words.findings(batch):
        click.echo(printable(sentence))
    click.echo(f"Wrote {out / REPORT_FILE}")
    sys.exit(bool(batch.failed))


def _plan(files: tuple[Path, ...], out: Path, over: str | None, options: dict[str, Any]) -> "Plan":
    from infocore.batch.names import STUDY_FILE
    from infocore.batch.sites import plan_of_files, plan_of_studies
    from infocore.io.recipe import Recipe

    def adjust(recipe: "Recipe") -> "Recipe":
        network, missing = settings_from(recipe, options)
        return dataclasses.replace(with_given(recipe, options), network=network, missing=missing)

    adjust(Recipe(runs={}))  # a wrong setting is one mistake, and not each site's
    if any(map(is_study, files)):
        # A pattern such as * also takes in the results of the last run.
        studies = (file for file in files if file.resolve() != out.resolve() or (file / STUDY_FILE).exists())
        return plan_of_studies(studies, over, adjust)
    if len(files) > 2 or (recipe := recipe_from(files, options)) is None:
        raise click.UsageError("Give study files or their folders, or BEFORE [AFTER] with a site dimension.")
    return plan_of_files(adjust(recipe), over)
