"""A batch's results, read from its folder and set side by side."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from infocore.batch import folder as stored
from infocore.batch.fingerprints import fingerprint
from infocore.batch.names import STUDY_FILE
from infocore.batch.tallies import leading, link_shares, missing_spread, start_shares
from infocore.batch.task import COLUMNS
from infocore.errors import InputError, unknown
from infocore.io.study_file import open_study
from infocore.study import Study

MOST_MEASURED_LINKS = 40
STARTS_AT, LINKS_CHANGED, LINKS_SIGNIFICANT = "starts at", "links changed", "links significant"
NOWHERE = "nowhere surely"
_ABOUT = ("site", "folder", "status", "notes")
_STALE = "This site's files or settings have changed since the batch, so these results may differ from its tables."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Batch:
    """What the sites of a batch say together. Only finished sites count."""

    folder: Path
    sites: pd.DataFrame
    """A row per site: its name, folder, status (done, failed or waiting) and notes, its measures and attributes."""
    measures: list[str]
    attributes: list[str]
    links: pd.DataFrame
    starts: pd.DataFrame
    missing: pd.DataFrame
    site_links: pd.DataFrame
    """A row per site and link."""
    skipped: Mapping[str, int]
    """What could not be done and why, with the number of sites."""
    assumed: Mapping[str, int]
    """What was done to read and match the runs, with the number of sites."""
    notes: list[str]
    settings: list[dict[str, Any]]
    """Each distinct set of settings, without those at their defaults."""
    version: str
    analysed: tuple[str, ...] = ()
    """The sites that `run_batch` analysed, as opposed to those that it found done."""

    @property
    def failed(self) -> dict[str, str]:
        failed = self.sites[self.sites["status"] == "failed"]
        return dict(zip(failed["site"], failed["notes"], strict=True))

    def study(self, site: str) -> Study:
        """The study of the site with this name, with the settings that the batch used."""
        folders = dict(zip(self.sites["site"], self.sites["folder"], strict=True))
        if site not in folders:
            raise unknown("site", site, folders)
        return site_study(self.folder, folders[site])

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.sites["status"].value_counts().items())
        return f"<Batch in {self.folder}: {counts}>"


def site_study(out: Path, key: str) -> Study:
    """The study of the site whose folder is called `key` in the batch's own list. It is never taken as a path."""
    entry = next((entry for entry in stored.read_list(out)["sites"] if entry["folder"] == key), None)
    if entry is None:
        raise InputError("This batch has no such site. Choose one from its table.")
    if (record := _result(out, entry)) is None:
        raise InputError(f"{entry['name']} has no results. {entry['problem'] or 'Run the batch again.'}")
    study = open_study(out / entry["folder"] / STUDY_FILE)
    study.title = entry["name"]
    if fingerprint(study) != record["fingerprint"]:
        study.description = f"{_STALE} {study.description}".strip()
    return study


def _result(out: Path, entry: stored.Record) -> stored.Record | None:
    record = None if entry["problem"] else stored.read_record(out / entry["folder"])
    return record if record and record["stamp"] == entry["stamp"] else None


def open_batch(out: str | os.PathLike[str]) -> Batch:
    """The batch in the folder `out`, as far as it has come."""
    out = Path(out)
    listed = stored.read_list(out)
    try:
        return _batch(out, listed)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The records in {out} are damaged ({error!r}). Run the batch into a new folder.") from None


def _batch(out: Path, listed: stored.Record) -> Batch:
    rows: dict[str, list[list[Any]]] = {kind: [] for kind in COLUMNS}
    labels: dict[str, str] = {}
    about, constants, settings, skipped, assumed = [], [], {}, Counter[str](), Counter[str]()
    for entry in listed["sites"]:
        status, notes = "failed" if entry["problem"] else "waiting", [entry["problem"]]
        if record := _result(out, entry):
            summary = record["summary"]
            status, notes = "done", [*entry["skipped"], *summary["skipped"]]
            skipped.update(notes)
            assumed.update(dict.fromkeys(summary["notes"], 1))
            labels |= summary["labels"]
            settings[json.dumps(summary["settings"])] = summary["settings"]
            for kind, table in rows.items():
                table += ([entry["name"], *row] for row in summary[kind])
        constants.append(record["constants"] if record else {})
        about.append((entry["name"], entry["folder"], status, " ".join(notes)))
    links, rules, missing = (
        pd.DataFrame(rows.pop(kind), columns=["site", *types]).astype(types) for kind, types in COLUMNS.items()
    )
    uses = Counter(labels.values())
    labels = {name: label if uses[label] == 1 else name for name, label in labels.items()}
    links.insert(
        3, "link", [f"{labels[a]} → {labels[b]}" for a, b in zip(links["source"], links["target"], strict=True)]
    )
    rules["label"], missing["label"] = rules["variable"].map(labels), missing["variable"].map(labels)
    shares = link_shares(links)
    sites = pd.DataFrame(about, columns=_ABOUT)
    measures = _measures(links, rules, missing, shares["link"][shares["compared"] > 0][:MOST_MEASURED_LINKS])
    attributes = {
        f"{name} (attribute)" if name in (*_ABOUT, *measures) else name: pd.Series(values)
        for name, values in (_varying(constants) | listed["attributes"]).items()
    }
    own = {name: values.reindex(sites["site"]).reset_index(drop=True) for name, values in measures.items()}
    return Batch(
        folder=out,
        sites=pd.concat([sites, pd.DataFrame(own | attributes)], axis=1),
        measures=list(measures),
        attributes=list(attributes),
        links=shares,
        starts=start_shares(rules),
        missing=missing_spread(missing),
        site_links=links,
        skipped=dict(skipped.most_common()),
        assumed=dict(assumed.most_common()),
        notes=listed["notes"],
        settings=list(settings.values()),
        version=listed["infocore_version"],
    )


def _varying(constants: list[dict[str, Any]]) -> dict[str, pd.Series]:
    """The constants in which the sites differ. One that is a number here and text there is text."""
    table = pd.DataFrame(constants)
    columns = {str(name): table[name] for name in table if table[name].nunique() > 1}
    return {name: own if own.dtype.kind == "f" else own.map(str, na_action="ignore") for name, own in columns.items()}


def _measures(
    links: pd.DataFrame, rules: pd.DataFrame, missing: pd.DataFrame, measured: Iterable[str]
) -> dict[str, pd.Series]:
    """What can be said of a site in one value. Each is indexed by the sites that have it."""
    rules, scores, by_site = rules.set_index("site", drop=False), missing.set_index("site"), links.set_index("site")
    starts = leading(rules, "score")["label"].reindex(rules.index.unique(), fill_value=NOWHERE)
    measures = {
        STARTS_AT: starts,
        LINKS_CHANGED: by_site["changed"][by_site["change"].notna()].groupby("site").sum(),
        "most changed link": leading(links, "change").set_index("site")["link"],
        LINKS_SIGNIFICANT: by_site["significant"][by_site["tested"]].groupby("site").sum(),
    }
    for column, word in (("missing", "missing"), ("improvable", "improvable"), ("nse", "NSE")):
        for (label, run), own in scores.groupby(["label", "run"], sort=False):
            values = own[column].map({True: "yes", False: "no"}) if column == "improvable" else own[column]
            measures[f"{word}: {label}, {run}"] = values
    measures |= {f"score: {label}": own["score"] for label, own in rules.groupby("label", sort=False)}
    measures |= {f"change: {link}": by_site["change"][by_site["link"] == link] for link in measured}
    return {name: values for name, values in measures.items() if values.notna().any()}
