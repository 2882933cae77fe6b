"""The data to identify a model on: those of a sample, or an uploaded file with its open questions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as mui
import xarray as xr

from dashboard.state import State
from dashboard.uploads import MOST_BYTES, TOO_LARGE, Uploads
from dashboard.views.opening import StreamedFileInput
from dashboard.views.parts import Text, problem
from infocore.analyses.identification import observations
from infocore.errors import InputError
from infocore.io.runs import read_source
from infocore.markup import tag
from infocore.runs.options import ChoiceNeeded, ReadOptions, Source
from infocore.runs.reading import notes_of
from infocore.study import Study
from infocore.timeaxis import moment

FIELD: dict[str, Any] = {"size": "small", "margin": (10, 10, 4, 0)}


@dataclass(frozen=True)
class Record:
    name: str
    run: xr.Dataset
    calibration: str | None = None


class RecordChooser:
    """`changed` gets the chosen record once it has been read, and None until then."""

    def __init__(self, state: State, changed: Callable[[Record | None], None]) -> None:
        self._state, self._changed = state, changed
        self._uploads, self._arriving, self._refusal = Uploads(), Uploads(), ""
        opened = state.shown.name if state.shown and state.shown.name in state.library else next(iter(state.library))
        self.select = mui.Select(label="Data", options=list(state.library), value=opened, width=270, **FIELD)
        self.select.param.watch(lambda _: self.read(), "value")
        label = "Upload a file"
        self.upload = StreamedFileInput(label=label, uploaded_label=label, max_total_file_size=MOST_BYTES)
        self.upload.param.update(variant="outlined", margin=FIELD["margin"])
        self.upload.piece, self.upload.ended = self._receive, self._received
        self.questions, self.status = pn.Row(), Text(margin=(4, 0))

    def _receive(self, name: str, content: bytes, first: bool) -> None:
        try:
            self._arriving.write(name, content, first)
        except InputError as error:
            self._refusal = str(error)

    def _received(self, accepted: bool) -> None:
        arrived, refusal = self._arriving, self._refusal if accepted else TOO_LARGE
        self._arriving, self._refusal = Uploads(), ""
        if refusal or not arrived.files:
            self.status.show(problem(refusal or "That file is empty. Choose one with forcings and observations."))
            return
        self._uploads, option = arrived, f"{next(iter(arrived.files))} (uploaded)"
        same = option == self.select.value
        self.select.param.update(options=[*self._state.library, option], value=option)
        if same:
            self.read()

    def read(self, answers: tuple[Any, ...] = ()) -> None:
        self.questions.objects = self.questions.objects[: len(answers)]
        self._changed(None)
        self.status.show(tag("p", "Reading…", class_="quiet"))
        name, library = self.select.value, self._state.library
        work = partial(_of_study, name, library[name]) if name in library else partial(_of_file, self._uploads, answers)
        if name in library and self._state.shown and name == self._state.shown.name:
            # It is at hand, and a control misses a value that comes while the browser is first drawing it.
            self._state.jobs.cancel("record")
            try:
                self._ready(work())
            except InputError as error:
                self._failed(answers, error)
            return
        self._state.jobs.start("record", work, self._ready, partial(self._failed, answers))

    def _ready(self, record: Record) -> None:
        steps = record.run.indexes["time"]
        extent = f"{steps.size:,} steps, from {moment(steps[0])} to {moment(steps[-1])}."
        self.status.show(tag("p", " ".join([extent, *notes_of(record.run)]), class_="quiet"))
        self._changed(record)

    def _failed(self, answers: tuple[Any, ...], error: InputError) -> None:
        self.status.show(problem(str(error)))
        if isinstance(error, ChoiceNeeded) and error.choices:
            select = mui.Select(label=error.question, options=["Choose…", *error.choices], width=360, **FIELD)
            select.param.watch(partial(self._answered, answers, error), "value")
            self.questions.append(select)

    def _answered(self, earlier: tuple[Any, ...], question: ChoiceNeeded, event: Any) -> None:
        if event.new in question.choices:
            self.read((*earlier, question.choices[event.new]))


def _of_study(name: str, load: Callable[[], Study]) -> Record:
    study = load()
    return Record(name, observations(study), study.calibration)


def _of_file(uploads: Uploads, answers: tuple[Any, ...]) -> Record:
    name, path = next(iter(uploads.files.items()))
    options = ReadOptions()
    for answer in answers:
        options = options.updated(answer)
    return Record(name, read_source(Source(path, options, name))[0])
