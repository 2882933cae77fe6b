"""What the sites say together, in plain sentences and a readable table. It is text, never markup."""

import json
from collections.abc import Mapping

import pandas as pd

from infocore.batch.across import LINKS_CHANGED, LINKS_SIGNIFICANT, NOWHERE, STARTS_AT, Batch
from infocore.report.summary import counted, nats

CAVEAT = (
    "Each site is tested by itself, under its own false-discovery control, so a share of a few per cent can be "
    "chance. Sites that share their weather are not independent evidence."
)
_MOST_SHOWN_MISSING = 4
_MOST_REMARKS = 8
_CHANCE = 0.05  # the share of unchanged sites at which the default test may still find a change


def status_sentence(batch: Batch) -> str:
    counts = batch.sites["status"].value_counts()
    rest = [f"{counts[status]:,} {status}" for status in ("failed", "waiting") if status in counts]
    done = f"{counts.get('done', 0):,} of {counted(len(batch.sites), 'site')} done"
    return f"{', '.join([done, *rest])}."


def findings(batch: Batch) -> list[str]:
    """Where changes start, which link changed most often, and where the model could do better."""
    return list(filter(None, (_starts(batch), _links(batch), _observed(batch), _missing(batch))))


def _of(part: int, whole: int) -> str:
    return f"{part:,} of {counted(whole, 'site')}"


def _starts(batch: Batch) -> str:
    if batch.starts.empty:
        return ""
    top = batch.starts.iloc[0]
    if not top["changed"]:
        return "No variable's own rule stands out as changed at any site."
    names = batch.starts["label"][batch.starts["changed"] == top["changed"]].tolist()
    nowhere = int((batch.sites[STARTS_AT] == NOWHERE).sum())
    rest = f" At {counted(nowhere, 'site')} no rule stands out." if nowhere else ""
    if len(names) > 1:
        each = f"their own rules each changed at {counted(top['changed'], 'site')}"
        return f"Changes start most often at {', '.join(names[:-1])} and {names[-1]}: {each}.{rest}"
    return f"Changes start most often at {names[0]}: its own rule changed at {_of(top['changed'], top['sites'])}.{rest}"


def _links(batch: Batch) -> str:
    links = batch.links
    if links["changed"].any():
        top = links.iloc[0]
        moves = " and ".join(f"{word} at {top[word]:,}" for word in ("rose", "fell") if top[word])
        doubt = " So few may be chance." if top["share_changed"] <= _CHANCE else ""
        sites = counted(top["compared"], "site")
        return f"No link changed more often than {top['link']}, which {moves} of {sites}.{doubt}"
    if links["compared"].any():
        return "No link surely changed at any site."
    if not links["significant"].any():
        return "No link passed the test of significance at any site." if links["tested"].any() else ""
    top = links.loc[links["significant"].idxmax()]
    return f"No link is significant more often than {top['link']}, at {_of(top['significant'], top['tested'])}."


def _observed(batch: Batch) -> str:
    wrong = batch.links["overstated"] + batch.links["understated"]
    if not wrong.any():
        return ""
    top = batch.links.loc[wrong.idxmax()]
    errors = " and ".join(f"{word} at {top[word]:,}" for word in ("overstated", "understated") if top[word])
    return f"Against the observations, {top['link']} is {errors} of {counted(top['observed'], 'site')}."


def _missing(batch: Batch) -> str:
    if (top := _most_improvable(batch)) is None:
        return ""
    median, low, high = (nats(top[key], decimals=2) for key in ("median", "p25", "p75"))
    return (
        f"{top['label']} is improvable with the same data at {_of(top['improvable'], top['sites'])} in “{top['run']}”. "
        f"The median of its missing information is {median} nats, and the middle half runs from {low} to {high}."
    )


def _most_improvable(batch: Batch) -> pd.Series | None:
    """The latest run's row of `batch.missing`, at the variable where it could do better most often."""
    spread = batch.missing
    if spread.empty:
        return None
    latest = spread[spread["run"] == ("after" if (spread["run"] == "after").any() else spread["run"].iloc[0])]
    return latest.sort_values(["improvable", "median"], ascending=False, kind="stable").iloc[0]


def main_measure(batch: Batch) -> str | None:
    """The number that a scatter shows unasked."""
    if (top := _most_improvable(batch)) is not None:
        return f"missing: {top['label']}, {top['run']}"
    return next((name for name in (LINKS_CHANGED, LINKS_SIGNIFICANT) if name in batch.measures), None)


def remarks(batch: Batch) -> list[str]:
    """What was skipped and assumed."""
    mixed = ["The sites' settings differ, so their values may not be comparable."] * (len(batch.settings) > 1)
    return [*batch.notes, *_commonest("Skipped at", batch.skipped), *_commonest("At", batch.assumed), *mixed]


def _commonest(lead: str, counts: Mapping[str, int]) -> list[str]:
    lines = [f"{lead} {counted(count, 'site')}: {text}" for text, count in counts.items()]
    if len(lines) > _MOST_REMARKS:
        lines[_MOST_REMARKS:] = [f"There are {len(lines) - _MOST_REMARKS:,} rarer notes. Open a site to see its own."]
    return lines


def methods_paragraph(batch: Batch) -> str:
    chosen = [
        f"{analysis}.{name} = {json.dumps(value, ensure_ascii=False)}"
        for settings in batch.settings
        for analysis, values in settings.items()
        for name, value in values.items()
    ]
    settings = f"The settings were the defaults{', but for ' * bool(chosen)}{'; '.join(chosen)}."
    return (
        f"Each site was analysed by itself with infocore {batch.version}. {f'{settings} ' * (len(batch.settings) == 1)}"
        "A site's folder holds its tables and a study.toml, from which infocore report makes its figures and its full "
        f"methods. A share is of the finished sites at which the quantity was estimated. {CAVEAT}"
    )


def shown_columns(batch: Batch) -> list[str]:
    """The measures that a table of the sites has room for."""
    counts = LINKS_CHANGED if LINKS_CHANGED in batch.measures else LINKS_SIGNIFICANT
    missing = [name for name in batch.measures if name.startswith("missing: ")][:_MOST_SHOWN_MISSING]
    return [name for name in (STARTS_AT, counts, "most changed link", *missing) if name in batch.measures]


def column_title(batch: Batch, name: str) -> str:
    if name in batch.attributes:
        return name
    return f"{name[:1].upper()}{name[1:]}{' (nats)' if name.startswith(('missing: ', 'change: ')) else ''}"


def cell_text(batch: Batch, name: str, value: object) -> str:
    if pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    if name in batch.attributes or name in (LINKS_CHANGED, LINKS_SIGNIFICANT):
        return (f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.5g}").replace("-", "−")
    return nats(value)
