"""`infocore identify`: from forcings and observations to a study."""

import dataclasses
import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from infocore.cli.progress import progress_bar
from infocore.cli.reading import read_options, reading_options
from infocore.errors import InputError

if TYPE_CHECKING:
    from infocore.analyses.identification import Identification
    from infocore.models import Model


@click.command()
@click.argument("file", type=Path)
@click.option("--model", default="hymod", show_default=True, help="hymod, land, or your own as package.module:name.")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The study's folder.")
@click.option("--calibrate", "period", metavar="START:END", help="The period to learn from. Default: the first half.")
@click.option("--evaluate", metavar="START:END", help='The period to score, or "others". Default: all that follows.')
@click.option("--observe", metavar="NAME", multiple=True, help="Fit only these variables.")
@click.option("--warm-up", metavar="STEPS", help="Steps at the start of the record to leave out. Default: 65.")
@click.option("--error", "errors", metavar="NAME=SIZE", multiple=True, help="Such as streamflow=10%+0.05.")
@click.option("--correlation", metavar="VALUE", help="Between variables' errors: estimated, unknown or a number.")
@click.option("--memory", metavar="STEPS", help="The correlation time of the errors. Default: measured.")
@click.option("--members", metavar="N", help="The size of the ensemble. Default: 100.")
@click.option("--lag", metavar="STEPS", help="How far the smoother looks ahead; 0 is the filter. Default: 7.")
@click.option("--alternatives", metavar="N", help="Equally good parameter sets to keep. Default: 2.")
@click.option("--seed", metavar="N", help="The seed of every random draw. Default: 0.")
@click.option("--title", default="", help="The study's title.")
@reading_options
def command(file: Path, model: str, out: Path, title: str, **options: Any) -> None:
    """Calibrate a model on FILE, learn corrections to its rules, and write the study."""
    from infocore.analyses.identification import identify
    from infocore.figures.identification import identification_figures, pdf_files
    from infocore.io.identified_study import write_identification
    from infocore.io.runs import read_run
    from infocore.settings.identification import IdentificationSettings

    names = [field.name for field in dataclasses.fields(IdentificationSettings)]
    settings = IdentificationSettings(**{name: options[name] for name in names if options.get(name)})
    if file.resolve() == (out / "observed.csv").resolve():
        raise InputError(f"The study would be written over {file}. Choose another folder with --out.")
    chosen = _model(model)
    with progress_bar():
        run = read_run(file, **read_options(options))
        result = identify(run, chosen, settings, title=title or f"{chosen.name} on {file.stem}")
        path = write_identification(result, out, pdf_files(identification_figures(result)))
    click.echo(_summary(result))
    click.echo(f"Wrote {path}. Open it with: infocore serve {out}")


def _model(name: str) -> "Model":
    """A built-in model, or the user's own. This is the only place where a name loads code."""
    from infocore.models import Model
    from infocore.models.catalogue import as_model

    module, colon, attribute = name.partition(":")
    if not colon:
        return as_model(name)
    sys.path.append(str(Path.cwd()))
    try:
        model = getattr(importlib.import_module(module), attribute)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The model {name} cannot be loaded: {error!r}. Name it as package.module:name, with the module "
            "installed or in this folder."
        ) from None
    if not isinstance(model, Model):
        raise InputError(f"{name} is a {type(model).__name__}. Name an infocore.models.Model.")
    return model


def _summary(result: "Identification") -> str:
    errors = result.skill["mse"].stack(row=("variable", "period")).transpose().to_pandas()
    parameters = result.parameters
    narrowing = parameters.attrs["narrowing"]
    lines = [
        "Mean squared error",
        errors.rename_axis(index=[None, None], columns=None).to_string(float_format="{:.4g}".format, na_rep="none"),
        "",
        result.finding,
        f"Taking the errors as independent would have made the parameters' uncertainty {abs(narrowing):.0%} "
        f"{'narrower' if narrowing >= 0 else 'wider'}.",
    ]
    if at_bound := list(parameters["parameter"].values[parameters["at_bound"].values]):
        lines.append(f"Calibrated to a bound: {', '.join(at_bound)}.")
    lines += [f"The {name} balance closes to {error:.1g}." for name, error in result.balances.items()]
    return "\n".join(lines)
