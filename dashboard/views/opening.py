"""Opening the user's own files: the upload, which file is which run, open questions, and the forcings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as mui
from panel.viewable import Viewer

from dashboard.state import Request, State
from dashboard.uploads import MOST_BYTES, TOO_LARGE, Uploads
from dashboard.views.parts import Text, bar_button, problem, several
from infocore.errors import InputError
from infocore.io.recipe import Recipe
from infocore.markup import tag
from infocore.report.summary import counted
from infocore.report.workspace import Workspace, open_workspace
from infocore.runs.options import ChoiceNeeded
from infocore.study import Study
from infocore.study.core import MAIN_RUNS
from infocore.study.inventory import inventory

_FIELD: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": (8, 0), "size": "small"}
_NONE = "(none)"
_INTRODUCTION = (
    "Give one or two runs of a model and any observations, as NetCDF, text, Excel or MATLAB files; a "
    "study.toml together with its runs; or a saved workspace. They are private to this tab, and are deleted "
    "when it closes."
)


class StreamedFileInput(mui.FileInput):
    """Hands over each piece of an upload as it comes, where its base would gather them all in memory."""

    piece: Callable[[str, bytes, bool], None]
    ended: Callable[[bool], None]

    def _handle_msg(self, msg: Any) -> None:
        if msg["status"] == "upload_event":
            self.piece(str(msg["name"]), bytes(msg["data"]), msg["chunk"] == 1)
        elif msg["status"] == "finished":
            self._send_msg({"status": "finished"})
            self.ended(True)
        elif msg["status"] == "error":
            self.ended(False)


class OpenDialog(Viewer):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.button = bar_button("Open files", self._open)
        label = "Choose or drop files"
        chooser = StreamedFileInput(label=label, uploaded_label=label, multiple=True, max_total_file_size=MOST_BYTES)
        chooser.param.update(variant="outlined", sizing_mode="stretch_width", margin=(10, 0), sx={"padding": "18px"})
        chooser.piece, chooser.ended = self._receive, self._received
        self._roles, self._questions = (pn.Column(sizing_mode="stretch_width") for _ in range(2))
        self._status = Text(margin=(4, 0))
        hint = "What drives the model. Check the list: no link may lead into a forcing."
        self._forcings = several("Forcings", helper_text=hint, margin=(12, 0))
        self._analyse = mui.Button(label="Analyse", margin=(10, 0), on_click=self._confirm)
        parts = (chooser, self._roles, self._questions, self._status.pane, self._forcings, self._analyse)
        content = pn.Column(Text(_INTRODUCTION).pane, *parts, width=520)
        self._dialog = mui.Dialog(content, title="Open files", show_close_button=True)
        self._reset()

    def __panel__(self) -> mui.Dialog:
        return self._dialog

    def _reset(self) -> None:
        """Begin afresh. The files of the study on show are held by its request, and stay."""
        self._state.jobs.cancel("upload")
        self._uploads = Uploads()
        self._runs: dict[str, str] = {}
        self._answers: list[tuple[str, Any]] = []
        self._study: Study | None = None
        self._refusal, self._arrived = "", False
        self._roles.objects, self._questions.objects = [], []
        self._analyse.disabled, self._forcings.visible = True, False
        self._status.show()

    def _open(self) -> None:
        self._reset()
        self._dialog.open = True

    def _receive(self, name: str, content: bytes, first: bool) -> None:
        self._arrived = True
        try:
            self._uploads.write(name, content, first)
        except InputError as error:
            self._refusal = str(error)

    def _received(self, accepted: bool) -> None:
        refusal = self._refusal if accepted else TOO_LARGE
        refusal = refusal or ("" if self._arrived else "That file is empty. Choose one that holds a run.")
        self._refusal, self._arrived = "", False
        if refusal:
            self._status.show(problem(refusal))
        elif name := self._uploads.workspace:
            self._reopen(name)
        else:
            kept = {run: name for run, name in self._runs.items() if name in self._uploads.files}
            self._assign(self._uploads.likely_runs(kept))

    def _reopen(self, name: str) -> None:
        """A workspace leaves nothing to ask. It is read whole, so its file can go."""
        uploads = self._uploads
        self._reset()

        def show(saved: Workspace) -> None:
            self._dialog.open = False
            self._state.ask(Request.of(f"{saved.study.title or name} (workspace)", saved))

        self._status.show(tag("p", "Reading…", class_="quiet"))
        self._state.jobs.start("upload", lambda: open_workspace(uploads.files[name], name), show, self._failed)

    def _assign(self, runs: dict[str, str]) -> None:
        self._runs, self._answers, self._questions.objects = runs, [], []
        self._roles.objects = [] if self._uploads.study_file else [self._role(run) for run in MAIN_RUNS]
        self._read()

    def _role(self, run: str) -> mui.Select:
        def choose(event: Any) -> None:
            """A file that already is another run changes places with this one."""
            swapped = {other: self._runs.get(run, _NONE) for other, name in self._runs.items() if name == event.new}
            runs = self._runs | swapped | {run: event.new}
            self._assign({run: name for run, name in runs.items() if name in self._uploads.files})

        options = [_NONE, *self._uploads.files]
        select = mui.Select(label=run.capitalize(), options=options, value=self._runs.get(run, _NONE), **_FIELD)
        select.param.watch(choose, "value")
        return select

    def _read(self) -> None:
        uploads, runs, answers = self._uploads, dict(self._runs), list(self._answers)

        def read() -> tuple[Study, str]:
            recipe = uploads.recipe(runs)
            for run, options in answers:
                recipe = recipe.with_options(run, options)
            study = recipe.build()
            return study, f"{counted(len(study.variables), 'variable')}; {inventory(study).period}."

        self._analyse.disabled, self._forcings.visible = True, False
        self._status.show(tag("p", "Reading…", class_="quiet"))
        self._state.jobs.start("upload", read, self._ready, self._failed)

    def _failed(self, error: InputError) -> None:
        if not (isinstance(error, ChoiceNeeded) and error.choices):
            self._status.show(problem(str(error)))
            return
        self._status.show(tag("p", str(error), class_="quiet"))
        select = mui.Select(label=error.question, options=["Choose…", *error.choices], **_FIELD)
        select.param.watch(partial(self._answer, error, len(self._answers)), "value")
        self._questions.append(select)

    def _answer(self, question: ChoiceNeeded, place: int, event: Any) -> None:
        """An answer takes the place of an earlier one to the same question, and of all that followed it."""
        if event.new in question.choices:
            self._answers[place:] = [(question.run, question.choices[event.new])]
            self._questions.objects = self._questions.objects[: place + 1]
            self._read()

    def _ready(self, reading: tuple[Study, str]) -> None:
        self._study, extent = reading
        notes = tag("ul", *(tag("li", note) for note in self._study.notes), class_="quiet")
        self._status.show(tag("p", extent), notes)
        self._forcings.param.update(options=list(self._study.variables), value=list(self._study.forcings), visible=True)
        self._analyse.disabled = False

    def _confirm(self, _: object) -> None:
        study, uploads, forcings = self._study, self._uploads, list(self._forcings.value or ())
        if study is None:
            return

        def request() -> Request:
            same = set(forcings) == set(study.forcings)
            confirmed = study if same else _with_forcings(Recipe.of(study), forcings).build()
            return Request.of(f"{study.title or uploads.study_file} (uploaded)", confirmed, uploads)

        self._dialog.open, self._study = False, None
        self._state.load(request)


def _with_forcings(recipe: Recipe, forcings: list[str]) -> Recipe:
    variables = {
        name: replace(known, role=None) if name in forcings else known for name, known in recipe.variables.items()
    }
    return replace(recipe, forcings=forcings, variables=variables)
