"""The tab in which a built-in model is identified, and which shows what was learnt."""

from collections.abc import Callable
from functools import partial

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import State
from dashboard.views.export import Download
from dashboard.views.identification.outcome import Outcome, identified_request, likely_columns
from dashboard.views.identification.source import FIELD, Record, RecordChooser
from dashboard.views.parts import Text, follow, problem, quiet
from dashboard.views.saving import FigureSaver
from infocore.errors import InputError
from infocore.markup import tag
from infocore.models import Model
from infocore.models.catalogue import BUILT_IN

_MODELS = {model.name: model for model in BUILT_IN.values()}
_NONE = "(none)"
_INTRODUCTION = (
    "Which process should be rewritten? Calibrate a built-in model, learn corrections to its rules, and rank its "
    "processes. Choose a column for each forcing (daily, with no gaps) and for whatever was observed, in the units "
    "shown unless the file states its own. The result opens as a new study."
)
_STAGES = (
    "Calibrated is the model with fitted parameters. Assimilated has its states corrected by the observations of the "
    "calibration period. Identified has its rules corrected, and runs freely."
)
_GALLERY = "margin-top: 8px; display: flex; flex-wrap: wrap; gap: 14px 24px"


class IdentifyView(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._record: Record | None = None
        self._outcome: Outcome | None = None
        self._selects: dict[str, mui.Select] = {}
        self._chooser = RecordChooser(state, self._offer)
        self._model = mui.Select(label="Model", options=list(_MODELS), width=150, **FIELD)
        self._model.param.watch(lambda _: self._offer_columns(), "value")
        hint = "START:END. If empty, the first half"
        self._period = mui.TextInput(label="Calibration period", helper_text=hint, width=230, **FIELD)
        self._start = mui.Button(label="Identify", margin=FIELD["margin"], on_click=lambda _: self._identify())
        self._columns = pn.FlexBox(sizing_mode="stretch_width")
        self._problem, self._finding, self._figures = (
            Text(margin=(4, 0)),
            Text(margin=(8, 10, 6, 0)),
            Text(margin=(8, 0)),
        )
        self._download = Download(self._archive, label="Download the study", filename="study.zip", variant="outlined")
        self._saving = pn.Column(self._download, width=180)
        self._saver = FigureSaver()
        self._chooser.read()
        self._present(None)
        follow(state, "findings", self._show)

    def __panel__(self) -> pn.Column:
        chooser = self._chooser
        return pn.Column(
            pn.Row(self._finding.pane, self._saving, sizing_mode="stretch_width"),
            pn.Row(chooser.select, chooser.upload, self._model, self._period, self._start),
            chooser.status.pane,
            chooser.questions,
            self._columns,
            self._problem.pane,
            self._figures.pane,
            self._saver,
            sizing_mode="stretch_width",
        )

    def _offer(self, record: Record | None) -> None:
        self._record, self._start.disabled = record, record is None
        if record is not None:
            self._period.value = record.calibration or ""
            if not _is_driven(_MODELS[self._model.value], record):
                driven = (name for name, model in _MODELS.items() if _is_driven(model, record))
                self._model.value = next(driven, self._model.value)
        self._offer_columns()

    def _offer_columns(self) -> None:
        self._selects = {}
        if self._record is not None:
            options = [_NONE, *map(str, self._record.run.data_vars)]
            for quantity, column in likely_columns(_MODELS[self._model.value], self._record.run).items():
                label = f"{quantity.label} ({quantity.units})"
                select = mui.Select(label=label, options=options, value=column or _NONE, width=210, **FIELD)
                self._selects[quantity.name] = select
        self._columns.objects = list(self._selects.values())
        self._problem.show()

    def _identify(self) -> None:
        if (record := self._record) is None:
            return
        model = _MODELS[self._model.value]
        columns = {name: select.value for name, select in self._selects.items() if select.value != _NONE}
        title = f"{model.name} on {record.name.partition(': ')[0]}"
        work = partial(identified_request, title, record.run, model, columns, self._period.value)
        self._problem.show()
        # It is the study's own job, so Stop ends it, and so does asking for something else.
        self._state.jobs.start("study", work, self._state.ask, self._refuse, stage="Calibrating")

    def _refuse(self, error: InputError) -> None:
        """The page's own place for a message may be out of sight from here."""
        self._state.refuse(error)
        self._problem.show(problem(str(error)))

    def _show(self) -> None:
        files = self._state.shown and self._state.shown.uploads
        outcome = files if isinstance(files, Outcome) else None
        if outcome is not self._outcome:
            self._present(outcome)

    def _present(self, outcome: Outcome | None) -> None:
        self._outcome, self._saving.visible = outcome, outcome is not None
        self._saver.offer(outcome.drawers if outcome else {})
        if outcome is None:
            self._finding.show(quiet(_INTRODUCTION))
            self._figures.show()
        else:
            self._finding.show(
                tag("p", tag("b", outcome.finding), f" Calibrated on {outcome.period}.", class_="finding")
            )
            self._figures.show(quiet(_STAGES), tag("div", *outcome.figures, style=_GALLERY))

    def _archive(self) -> Callable[[], bytes]:
        if self._outcome is None:
            raise InputError("The open study was not identified here. Press Identify first.")
        return self._outcome.archive


def _is_driven(model: Model, record: Record) -> bool:
    columns = likely_columns(model, record.run)
    return all(columns[forcing] for forcing in model.forcings)
