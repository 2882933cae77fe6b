"""The recipe of a study with the user's corrections to names, labels, roles and links."""

import copy
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from infocore.errors import InputError
from infocore.io.recipe import Recipe
from infocore.io.study_file import NO_FILE
from infocore.runs.convert import as_run
from infocore.runs.options import Source
from infocore.study import Study, Variable
from infocore.study.core import MAIN_RUNS
from infocore.study.variables import as_link

NO_ROLE = "unset"
_CARRIED = ("forcings", "links", "calibration", "variables", "title", "description", "network", "missing")


@dataclass(frozen=True, kw_only=True)
class _HeldRecipe(Recipe):
    """For a study from a workspace or from Python, which has its runs and no files."""

    held: Study | None = None

    @classmethod
    def of(cls, study: Study) -> Self:
        named = copy.copy(study)
        named.sources = dict.fromkeys(study.runs, Source(NO_FILE))
        return replace(super().of(named), held=study)

    def build(self) -> Study:
        assert self.held is not None
        runs = {name: as_run(run, name, self.runs[name].options) for name, run in self.held.runs.items()}
        study = Study(
            **{name: runs.pop(name, None) for name in MAIN_RUNS},  # type: ignore[arg-type]
            other_runs=runs,
            **{name: getattr(self, name) for name in _CARRIED},
        )
        # The cycles were removed when the runs were first read.
        earlier = self.held.facts()
        history = {name: earlier[name] for name in ("remove_cycles", "left_out", "inputs")}
        return Study.restored(study.runs, study.facts() | history | {"notes": [*earlier["notes"], *study.notes]})


def links_text(study: Study) -> str:
    return "\n".join(f"{source} -> {target}" for source, target in study.links or ())


def corrected(study: Study, read: pd.DataFrame, edited: pd.DataFrame, links: str) -> Recipe:
    """`read` and `edited` have a row for each variable of each run: its run, name, label and role.

    A new name holds for its run alone, so that names can be matched. A label or a role holds for all runs.
    """
    recipe = Recipe.of(study) if study.sources else _HeldRecipe.of(study)
    pairs = list(zip(read.itertuples(), edited.sort_index().itertuples(), strict=True))
    kept = {new.name for _, new in pairs}
    variables = {name: known for name, known in study.variables.items() if name in kept}
    renamed = {old.name: new.name for old, new in pairs if old.name not in kept}
    for old, new in pairs:
        if not new.name.strip():
            raise InputError(f"{old.name} was left without a name. Give it one.")
        if new.name != old.name:
            recipe = _renaming(recipe, old.run, old.name, new.name)
        variable = variables.get(new.name, study.variables[old.name])
        if new.label != old.label or variable.label == old.name != new.name:
            variable = replace(variable, label=new.label if new.label != old.label else "")
        if new.role != old.role:
            variable = replace(variable, role=None if new.role == NO_ROLE else new.role)
        variables[new.name] = variable
    declared = (
        study.links if links == links_text(study) else [as_link(line) for line in links.splitlines() if line.strip()]
    )
    return replace(
        recipe,
        forcings=[name for name, variable in variables.items() if variable.role == "forcing"],
        variables={name: _declared(name, variable) for name, variable in variables.items()},
        links=[(renamed.get(source, source), renamed.get(target, target)) for source, target in declared or ()] or None,
    )


def _declared(name: str, variable: Variable) -> Variable:
    return replace(variable, label="") if variable.label == name else variable


def _renaming(recipe: Recipe, run: str, old: str, new: str) -> Recipe:
    if run not in recipe.runs:
        raise InputError(f"{old} in {run} comes from another run's file. Change its label instead of its name.")
    in_file = next((name for name, given in recipe.runs[run].options.rename.items() if given == old), old)
    return recipe.with_options(run, {"rename": {in_file: new}})
