"""Running a batch: which sites are still to do, and storing each as it finishes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from infocore.batch import cluster, folder
from infocore.batch.across import Batch, open_batch
from infocore.batch.attributes import joined, table_attributes
from infocore.batch.fingerprints import Stamps
from infocore.batch.names import STUDY_FILE, printable
from infocore.batch.report import FILE_NAMES, write_report
from infocore.batch.sites import Plan, Site, plan_of_files, plan_of_studies
from infocore.batch.task import TABLES, Outcome, Task, perform
from infocore.errors import InputError
from infocore.io.files import recipe_from_files
from infocore.io.recipe import Recipe
from infocore.io.study_file import study_toml
from infocore.report import methods
from infocore.settings.base import Settings
from infocore.settings.missing import MissingSettings
from infocore.settings.network import NetworkSettings
from infocore.version import __version__
from infocore.work import checkpoint, thread_count

File = str | os.PathLike[str]
Table: TypeAlias = File | pd.DataFrame
Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    """How a batch runs and what it writes. Nothing here changes a number."""

    workers: int | None = None
    scheduler: str | None = None
    attributes: Sequence[Table] = ()
    site_reports: bool = False
    measure: str | None = None
    against: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.workers is not None and self.scheduler is not None:
            raise InputError("A scheduler has its own workers. Leave out --workers or --scheduler.")
        if self.workers is not None and not 0 <= self.workers <= (most := max(4 * thread_count(), 8)):
            raise InputError(f"workers cannot be {self.workers}. Give 0 to {most}; one per core is fastest.")


def run_batch(
    studies: File | Iterable[File] | Mapping[str, Any],
    out: File,
    *,
    over: str | None = None,
    network: NetworkSettings | Mapping[str, Any] | None = None,
    missing: MissingSettings | Mapping[str, Any] | None = None,
    attributes: Table | Sequence[Table] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    site_reports: bool = False,
    measure: str | None = None,
    against: Sequence[str] = (),
) -> Batch:
    """Analyse many sites, and write their results and a report across them to the folder `out`.

    `studies` are study files or their folders; or one study whose runs have a site dimension; or such runs as
    `{"before": FILE, "after": FILE, "observed": FILE}`, with any `forcings` and reading options. Settings objects
    replace each study's own, and mappings change them. `workers=0` works in this process. A site that fails is
    listed in the result's `failed`, and one whose inputs and settings are unchanged is not analysed again.
    """
    options = BatchOptions(
        workers=workers,
        scheduler=scheduler,
        attributes=[attributes] if isinstance(attributes, str | os.PathLike | pd.DataFrame) else attributes,
        site_reports=site_reports,
        measure=measure,
        against=[against] if isinstance(against, str) else against,
    )

    def adjust(recipe: Recipe) -> Recipe:
        return replace(recipe, network=_settings(recipe.network, network), missing=_settings(recipe.missing, missing))

    adjust(Recipe(runs={}))  # a wrong setting is the caller's mistake, and not each site's
    if isinstance(studies, Mapping):
        plan = plan_of_files(adjust(recipe_from_files(**{"before": None, **studies})), over)
    else:
        plan = plan_of_studies([studies] if isinstance(studies, str | os.PathLike) else studies, over, adjust)
    return run_plan(plan, Path(out), options)


def _settings(own: Chosen, given: Chosen | Mapping[str, Any] | None) -> Chosen:
    return own.updated(given) if isinstance(given, Mapping) else given or own


def run_plan(plan: Plan, out: Path, options: BatchOptions, say: Callable[[str], None] = lambda line: None) -> Batch:
    """`say` gets a line for each site that is done or fails."""
    cluster.require_dask()
    names = [site.name for site in plan.sites]
    tables = (table if isinstance(table, pd.DataFrame) else Path(table) for table in options.attributes)
    attributes = joined([*plan.attributes, *(table_attributes(table, names) for table in tables)], len(names))
    with folder.claimed(out, FILE_NAMES):
        work = _Work(plan, out.resolve(), options, say)
        listed = {
            "infocore_version": __version__,
            "notes": plan.notes,
            "sites": list(work.entries.values()),
            "attributes": attributes.astype(object).where(attributes.notna(), None).to_dict("list"),
        }
        folder.write_list(out, listed)
        try:
            work.run()
        finally:
            folder.write_list(out, listed)  # now with the problems
        checkpoint("Writing the report")
        batch = replace(open_batch(out), analysed=tuple(work.analysed))
        write_report(batch, options.measure, options.against)
    return batch


class _Work:
    """This process is the only one that writes, so workers need not reach the batch's folder."""

    def __init__(self, plan: Plan, out: Path, options: BatchOptions, say: Callable[[str], None]) -> None:
        self._out, self._options, self._say = out, options, say
        self._stamps = Stamps()
        self._sites = {site.folder: site for site in plan.sites}
        self._tasks: list[Task] = []
        self._settled = 0
        self.analysed: list[str] = []
        self.entries = {
            site.folder: {"name": site.name, "folder": site.folder, "stamp": "", "problem": "", "skipped": site.skipped}
            for site in plan.sites
        }
        for done, site in enumerate(plan.sites):
            checkpoint("Checking the inputs", done / len(plan.sites))
            try:
                self._check(site)
            except InputError as error:
                self._settle(site, str(error))

    def _check(self, site: Site) -> None:
        if site.recipe is None:
            raise InputError(site.problem)
        recipe, place = _anchored(site.recipe), self._out / site.folder
        folder.check_free(place, (f"{table}.csv" for table in TABLES))
        stamp = self.entries[site.folder]["stamp"] = self._stamps.of(recipe, place)
        record = folder.whole_record(place)
        if record and self._options.site_reports and methods.STUDY_FILE not in record["files"]:
            record = None
        if record and record["stamp"] == stamp:
            self._settled += 1
        else:
            known = record["fingerprint"] if record else ""
            self._tasks.append(Task(folder=site.folder, recipe=recipe, report=self._options.site_reports, known=known))

    def run(self) -> None:
        if not self._tasks:
            return
        self._show_progress()
        with ExitStack() as stack:
            for task, outcome in self._outcomes(stack):
                self._finish(task, outcome)

    def _outcomes(self, stack: ExitStack) -> Iterator[tuple[Task, Outcome]]:
        asked, scheduler = self._options.workers, self._options.scheduler
        if asked == 0:
            return ((task, perform(task)) for task in self._tasks)
        workers = min(asked or thread_count(), len(self._tasks))
        # With fewer sites than cores, each site gets the cores that are left over.
        threads = 1 if scheduler else (asked or thread_count()) // workers
        client = stack.enter_context(cluster.connected(scheduler, workers))
        return cluster.outcomes(client, (replace(task, threads=threads) for task in self._tasks), self._say)

    def _finish(self, task: Task, outcome: Outcome) -> None:
        site = self._sites[task.folder]
        try:
            if outcome.problem:
                raise InputError(outcome.problem)
            self._store(task, outcome)
        except InputError as error:
            self._settle(site, str(error))
        else:
            self.analysed += [site.name] * bool(outcome.files)
            self._settle(site, word="done" if outcome.files else "unchanged")

    def _store(self, task: Task, outcome: Outcome) -> None:
        place = self._out / task.folder
        if (stamp := self._stamps.of(task.recipe, place)) != self.entries[task.folder]["stamp"]:
            raise InputError("Its files changed while the batch ran. Run the batch again.")
        earlier = {} if outcome.files else folder.whole_record(place)
        if earlier is None:
            raise InputError("Its results changed while the batch ran. Run the batch again.")
        text = study_toml(task.recipe.without("observed") if outcome.unobserved else task.recipe, place)
        names = {STUDY_FILE, *({methods.STUDY_FILE} & {*outcome.files, *earlier.get("files", ())})}
        files = outcome.files | dict.fromkeys(sorted(names), text.encode())
        record = {"infocore_version": __version__, "stamp": stamp, "fingerprint": outcome.fingerprint}
        if earlier:
            folder.amend(place, earlier | record | {"constants": outcome.constants}, files)
        else:
            folder.store(place, record | {"constants": outcome.constants, "summary": outcome.summary}, files)

    def _settle(self, site: Site, problem: str = "", word: str = "") -> None:
        if problem and (self._out / site.folder / folder.RECORD_FILE).exists():
            problem += " Its folder still holds the results of an earlier batch."
        self.entries[site.folder]["problem"] = problem
        self._settled += 1
        self._say(printable(f"[{self._settled}/{len(self._sites)}] {site.name}: {word or f'failed. {problem}'}"))
        self._show_progress()

    def _show_progress(self) -> None:
        checkpoint(f"{self._settled:,} of {len(self._sites):,} sites", self._settled / len(self._sites))


def _anchored(recipe: Recipe) -> Recipe:
    """`recipe` with paths that hold in any working directory."""
    runs = {}
    for name, source in recipe.runs.items():
        path = Path(source.path).expanduser()
        runs[name] = replace(source, path=path.parent.resolve() / path.name)
    return replace(recipe, runs=runs)
