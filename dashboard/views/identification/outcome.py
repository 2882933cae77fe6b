"""An identification made in the page: its files, its study, and what the tab shows of it."""

import io
import zipfile
from collections.abc import Mapping

import xarray as xr

from dashboard.state import Request
from dashboard.uploads import Uploads
from dashboard.views.answer import picture, pixels
from infocore.analyses.identification import Identification, identify
from infocore.errors import InputError, listing
from infocore.figures.identification import identification_drawers, identification_figures, pdf_files
from infocore.io.identified_study import identification_files
from infocore.markup import tag
from infocore.models import Model
from infocore.models.interface import Quantity
from infocore.runs.names import find_name
from infocore.settings.identification import IdentificationSettings
from infocore.work import checkpoint

_CAPTIONS = {
    "skill": "The error of each stage",
    "processes": "Which process to rewrite",
    "series": "The series, observed and modelled",
    "rules": "The learnt rules, beside the original ones",
}


class Outcome(Uploads):
    """The files of an identification, which are as private and as short-lived as uploaded ones."""

    def __init__(self, result: Identification) -> None:
        super().__init__()
        figures = identification_figures(result)
        for name, content in identification_files(result, pdf_files(figures)).items():
            self.write(name, content, first=True)
        self.drawers = identification_drawers(result)
        self.finding, self.period = result.finding, result.study.calibration
        self.figures = [
            tag("div", tag("h2", caption), picture(figures[stem], caption), style=f"flex: 0 1 {pixels(figures[stem])}")
            for stem, caption in _CAPTIONS.items()
            if stem in figures
        ]

    def archive(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, path in self.files.items():
                archive.write(path, name)
        return buffer.getvalue()


def likely_columns(model: Model, run: xr.Dataset) -> dict[Quantity, str | None]:
    """The column, going by its name, for each forcing, each linked variable and any other that `run` holds."""
    names = [str(name) for name in run.data_vars]
    linked = {end for link in model.links for end in link}
    found = {quantity: find_name(quantity.name, names) for quantity in (*model.forcings, *model.variables)}
    return {quantity: column for quantity, column in found.items() if column or quantity.name in linked}


def identified_request(title: str, run: xr.Dataset, model: Model, columns: Mapping[str, str], period: str) -> Request:
    """Identify `model` on the `columns` of `run`, which are given by the model's names."""
    if lacking := [forcing.label or forcing.name for forcing in model.forcings if forcing.name not in columns]:
        raise InputError(f"{model.name} needs {listing(lacking)}. Choose a column for it, or another model.")
    if len(columns) == len(model.forcings):
        raise InputError(f"{model.name} needs something observed to learn from. Choose a column that holds it.")
    chosen = list(columns.values())
    if twice := [column for column in chosen if chosen.count(column) > 1]:
        raise InputError(f"{twice[0]} is chosen for two variables. Choose it for one.")
    data = xr.Dataset({name: run[column] for name, column in columns.items()})
    result = identify(data, model, IdentificationSettings(period=period.strip() or None), title=title)
    checkpoint("Drawing the figures")
    outcome = Outcome(result)
    return Request.of(f"{title} (identified)", outcome.recipe({}).build(), outcome)
