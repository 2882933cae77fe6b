"""The findings in plain sentences. They are text, never markup."""

from typing import SupportsFloat

import numpy as np
import pandas as pd
import xarray as xr

from infocore.analyses.missing_words import missing_verdict
from infocore.analyses.scope import RUNS
from infocore.figures.display import Display, Link, link_name, link_table, quantities, shown_links
from infocore.report.findings import Findings
from infocore.timeaxis import duration

LIMIT = "The diagram judges the processes that the model has. It cannot show one that the model lacks."


def nats(amount: SupportsFloat, signed: bool = False, decimals: int = 3) -> str:
    value = float(amount)
    return f"{round(value, decimals) + 0.0:{'+' if signed else ''}.{decimals}f}".replace("-", "−")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def missing_sentence(findings: Findings) -> str:
    """Whether the latest run could do better, at the variable where it misses most."""
    if findings.missing is None:
        return findings.skipped
    runs = [str(run) for run in findings.missing["run"].values]
    run = "after" if "after" in runs else runs[0]
    scores = findings.missing.sel(run=run)
    worst = np.lexsort((scores["missing"].fillna(-np.inf).values, scores["improvable"].values))[-1]
    return missing_verdict(findings.missing, run, str(scores["variable"].values[worst]))


def budget_sentence(findings: Findings, variable: str) -> str:
    """What each of the compared runs misses about `variable`."""
    assert findings.missing is not None
    scores, names = findings.missing.sel(variable=variable), findings.study.run_labels
    parts = [
        "{} {} ({} to {})".format(names[run], *(nats(row[key], decimals=2) for key in ("missing", "low", "high")))
        for run in names
        if run in scores["run"] and np.isfinite((row := scores.sel(run=run))["missing"])
    ]
    return f"In nats: {', '.join(parts)}." if parts else "There are too few steps to judge."


def network_sentence(findings: Findings) -> str:
    links, quantity = link_table(findings.comparison), quantities(findings.comparison)[0]
    unresolved = int((links["unresolved"] != "").sum())
    doubt = f" The data cannot resolve {counted(unresolved, 'link')}." if unresolved else ""
    total = counted(len(links), "link")
    if quantity == "change":
        if not (changed := links["changed"].sum()):
            return f"No sure change was found in the {total}.{doubt}"
        top = links.iloc[0]
        name = link_name(findings.comparison, (top["source"], top["target"]))
        return (
            f"{changed} of {total} changed{':' if changed == 1 else ', most of all'} {name}, which "
            f"{'rose' if top['change'] > 0 else 'fell'} "
            f"from {nats(top['before'])} to {nats(top['after'])} nats.{doubt}"
        )
    if links[f"{quantity}_q"].isna().all():
        return f"None of the {total} was tested for significance.{doubt}"
    strong = shown_links(findings.comparison, Display(quantity=quantity, significant_only=True, top=len(links)))
    strong = strong[strong[f"{quantity}_q"].notna()]
    if strong.empty:
        return f"None of the {total} carries more information than chance would.{doubt}"
    top = strong.iloc[0]
    name = link_name(findings.comparison, (top["source"], top["target"]))
    strongest = f"The strongest is {name}, with {nats(top[quantity])} nats."
    return f"{len(strong)} of {total} passed the test of significance. {strongest}{doubt}"


def link_sentence(comparison: xr.Dataset, link: Link) -> str:
    """The evidence on one link."""
    row = comparison.sel(source=link[0], target=link[1])
    parts = []
    if np.isfinite(change := float(row["change"])):
        interval = f"({nats(row['low'], True)} to {nats(row['high'], True)})"
        finding = ("Rose" if change > 0 else "Fell") if row["changed"] else "No sure change"
        parts.append(f"{finding}: {nats(change, True)} nats {interval}")
    else:
        parts += [f"{run} {nats(row[run])} nats" for run in RUNS if np.isfinite(row[run])]
    if np.isfinite(row["lag"]):
        parts.append(f"lag {lag_words(comparison, float(row['lag']))}, {counted(int(row['samples']), 'sample')}")
    if verdict := str(row["verdict"].item()):
        parts.append(f"against observations: {verdict}")
    if reason := str(row["unresolved"].item()):
        parts.append(f"unresolved: {reason.rstrip('.')}")
    text = "; ".join(parts)
    return f"{text[:1].upper()}{text[1:]}."


def lag_words(comparison: xr.Dataset, lag: float) -> str:
    return "" if np.isnan(lag) else duration(lag, comparison.attrs.get("step_seconds"))


def readable_links(findings: Findings, links: pd.DataFrame) -> pd.DataFrame:
    """`links` as people read them, with only the columns that the study fills."""
    comparison, names = findings.comparison, findings.study.run_labels
    ends = zip(links["source"], links["target"], strict=True)
    table = pd.DataFrame({"link": [link_name(comparison, link) for link in ends]})
    for run in (run for run in names if comparison[run].count()):
        table[run] = links[run]
    finding = np.where(links["significant"], "significant", "not significant")
    finding = np.where(links[[f"{run}_q" for run in RUNS]].isna().all(axis=1), "not tested", finding)
    if "change" in quantities(findings.comparison):
        table["change"] = links["change"]
        bounds = zip(links["low"], links["high"], strict=True)
        table["interval"] = [
            "" if np.isnan(low) else f"{nats(low, True)} to {nats(high, True)}" for low, high in bounds
        ]
        finding = np.where(links["significant"], "no sure change", finding)
        finding = np.where(links["changed"], np.where(links["change"] > 0, "rose", "fell"), finding)
    table["lag"] = [lag_words(comparison, lag) for lag in links["lag"]]
    table["finding"] = np.where(links["unresolved"] != "", "unresolved", finding)
    if (links["verdict"] != "").any():
        table["verdict"] = links["verdict"]
    return table


def column_titles(findings: Findings) -> dict[str, str]:
    runs = {run: f"{name[:1].upper()}{name[1:]} (nats)" for run, name in findings.study.run_labels.items()}
    plain = {name: name.capitalize() for name in ("link", "interval", "lag", "finding")}
    return runs | plain | {"change": "Change (nats)", "verdict": "Verdict"}


def shown_sentence(comparison: xr.Dataset, display: Display) -> str:
    """How many links the filters let through."""
    shown, total = len(shown_links(comparison, display)), int(comparison["analysed"].sum())
    return f"All {counted(total, 'link')}" if shown == total > 1 else f"{shown} of {counted(total, 'link')}"


def network_caption(findings: Findings, display: Display) -> str:
    names = findings.study.run_labels
    if display.quantity == "change":
        subject = f"Change in transfer entropy from “{names['before']}” to “{names['after']}”"
        key = "Red shows the size of a sure change, and + or − its sign; grey links show no sure change."
    else:
        subject = f"Transfer entropy in “{names[display.quantity]}”"
        key = "Blue shows the information along a significant link."
    width = "" if display.layout == "matrix" else " An arrow's width shows the information that it carries."
    return f"{subject}. {shown_sentence(findings.comparison, display)} shown. {key}{width} {LIMIT}"
