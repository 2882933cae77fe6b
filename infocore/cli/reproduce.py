"""`infocore reproduce`: the paper's experiments."""

from pathlib import Path

import click

from infocore.cli.progress import progress_bar


@click.command()
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option("--only", multiple=True, metavar="FIGURE", help="Only this figure: a1, b1, b2, c2, c3 or c4. Repeatable.")
@click.option("--quick", is_flag=True, help="Fewer repeats and noise levels than the paper's.")
@click.option(
    "--seed",
    default=0,
    show_default=True,
    type=click.IntRange(0, 2**32 - 1),
    help="The seed of every random draw.",
)
def command(out: Path, only: tuple[str, ...], quick: bool, seed: int) -> None:
    """Run the paper's experiments, and write each figure with its numbers."""
    from infocore.errors import unknown
    from infocore.experiments.catalogue import EXPERIMENTS
    from infocore.figures.export import FORMATS, save_figure
    from infocore.io.atomic import replacing
    from infocore.version import __version__

    for name in only:
        if name not in EXPERIMENTS:
            raise unknown("figure", name, EXPERIMENTS)
    out.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(only or EXPERIMENTS):
        experiment = EXPERIMENTS[name]
        with progress_bar():
            result = experiment.run(quick=quick, seed=seed)
        finding = experiment.verdict(result)
        facts = {"claim": experiment.claim, "finding": finding, "seed": seed, "quick": int(quick)}
        with replacing(out / f"figure_{name}.nc") as path:
            result.assign_attrs(title=experiment.title, **facts, infocore_version=__version__).to_netcdf(path)
        figure = experiment.figure(result)
        for ending in FORMATS:
            save_figure(figure, out / f"figure_{name}.{ending}")
        click.echo(f"{experiment.title}\n  The paper: {experiment.claim}\n  Here: {finding}")
    click.echo(f"Wrote the figures and their numbers to {out}.")
