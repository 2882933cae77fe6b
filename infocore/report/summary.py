"""The findings in plain sentences. They are text, never markup."""

from typing import SupportsFloat

import numpy as np
import pandas as pd
import xarray as xr

from infocore.analyses.missing_words import missing_verdict
from infocore.analyses.scope import RUNS
from infocore.figures.display import (
    Display,
    Link,
    labels,
    link_name,
    link_table,
    quantities,
    shown_links,
    untested,
)
from infocore.report.choices import badges, examined_links, within_spread
from infocore.report.findings import Findings
from infocore.study.variables import Variable
from infocore.timeaxis import duration

LIMIT = "The diagram judges the processes that the model has. It cannot show one that the model lacks."
OBSERVED_KEY = (
    "Against the observations, a link is unresolved where the difference is within its error. Measurement noise "
    "lowers an observed value, which makes a model look as if it overstated the link."
)


def nats(amount: SupportsFloat, signed: bool = False, decimals: int = 3) -> str:
    value = float(amount)
    return f"{round(value, decimals) + 0.0:{'+' if signed else ''}.{decimals}f}".replace("-", "−")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def axis_name(variable: Variable) -> str:
    return f"{variable.label} ({variable.units})" if variable.units else variable.label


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
        "{} {} nats ({} to {})".format(names[run], *(nats(row[key], decimals=2) for key in ("missing", "low", "high")))
        for run in names
        if run in scores["run"] and np.isfinite((row := scores.sel(run=run))["missing"])
    ]
    if not parts:
        return "There are too few steps to judge."
    beaten = (scores["missing"].sel(run=[run for run in names if run in scores["run"]]) < 0).any()
    text = ", ".join(parts)
    return f"{text[:1].upper()}{text[1:]}.{' Below 0, a run is ahead of the benchmark.' if beaten else ''}"


def network_sentence(findings: Findings) -> str:
    return f"{_links_sentence(findings)} {_observed_sentence(findings)}".rstrip()


def _observed_sentence(findings: Findings) -> str:
    """How the latest run states the links whose ends are observed."""
    run = "after" if "after" in findings.study.runs else "before"
    links = link_table(findings.comparison)
    links = links[links[f"{run}_stated"] != ""]
    if links.empty:
        return ""
    stated, moved = links[f"{run}_stated"].value_counts(), links["verdict"].value_counts()
    subject = f"“{findings.study.run_labels[run]}”" if findings.paired else "the model"
    errors = " and ".join(f"{word[:-1]}s {stated[word]}" for word in ("overstated", "understated") if word in stated)
    words = {"closer": "came closer", "further": "moved further away", "overshot": "overshot"}
    moves = ", ".join(f"{moved[verdict]} {text}" for verdict, text in words.items() if verdict in moved)
    sentence = f"Of {counted(len(links), 'observed link')}, {subject} {errors or 'is surely off in none'}"
    if len(links) == 1:
        sentence = f"Against the observations, {subject} {f'{errors[:-2]} one link' if errors else 'is not surely off'}"
    return f"{sentence}; {moves}." if moves else f"{sentence}."


def _links_sentence(findings: Findings) -> str:
    links, quantity = link_table(findings.comparison), quantities(findings.comparison)[0]
    unresolved = int((links["unresolved"] != "").sum())
    doubt = f" The data cannot resolve {counted(unresolved, 'link')}." if unresolved else ""
    total = counted(len(links), "link")
    if quantity == "change":
        if not (changed := links["changed"].sum()):
            return f"No sure change was found in {'the one link' if len(links) == 1 else f'the {total}'}.{doubt}"
        top = links.iloc[0]
        name = link_name(findings.comparison, link := (top["source"], top["target"]))
        if within_spread(findings.choices, link):
            doubt = f" Equally good runs of the unchanged model differ as much there.{doubt}"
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
        interval = f"(95% interval {nats(row['low'], True)} to {nats(row['high'], True)})"
        finding = ("Rose" if change > 0 else "Fell") if row["changed"] else "No sure change"
        parts.append(f"{finding}: {nats(change, True)} nats {interval}")
        if not (row["significant"] or row["unresolved"].item() or np.isnan([row[f"{run}_q"] for run in RUNS]).all()):
            parts.append("not significant in any run")
    else:
        parts += [f"{run} {nats(row[run])} nats" for run in RUNS if np.isfinite(row[run])]
    if np.isfinite(row["lag"]):
        samples = f"{counted(int(row['samples']), 'sample')} ({row['effective_samples'].item():,.0f} effective)"
        parts.append(f"lag {lag_words(comparison, float(row['lag']))}, {samples}")
    if row["verdict"].item():
        parts.append(f"against observations: {_verdict_words(row)}")
    if reason := str(row["unresolved"].item()):
        parts.append(f"unresolved: {reason.rstrip('.')}")
    text = "; ".join(parts)
    return f"{text[:1].upper()}{text[1:]}. {row['caveat'].item()}".rstrip()


def _verdict_words(row: xr.Dataset) -> str:
    verdict, before, after = (row[name].item() for name in ("verdict", "before_stated", "after_stated"))
    if {before, after} <= {"unresolved", ""}:
        return "unresolved, as the difference is within its error"
    if not (before and after):
        return verdict
    stated = f"{before} in both runs" if before == after else f"{before}, then {after}"
    return f"{stated}; {'closer or further is unresolved' if verdict == 'unresolved' else f'now {verdict}'}"


def lag_words(comparison: xr.Dataset, lag: float) -> str:
    return "" if np.isnan(lag) else duration(lag, comparison.attrs.get("step_seconds"))


def readable_links(findings: Findings, links: pd.DataFrame) -> pd.DataFrame:
    """`links` as people read them, with only the columns that the study fills."""
    comparison, names = findings.comparison, findings.study.run_labels
    ends = list(zip(links["source"], links["target"], strict=True))
    label, shown = labels(comparison), quantities(comparison)
    table = pd.DataFrame({"link": [f"{label[source]} → {label[target]}" for source, target in ends]})
    for run in (run for run in names if run in shown):
        table[run] = links[run]
    finding = np.where(links["significant"], "significant", "not significant")
    finding = np.where(untested(links), "not tested", finding)
    if "change" in shown:
        table["change"] = links["change"]
        bounds = zip(links["low"], links["high"], strict=True)
        table["interval"] = [
            "" if np.isnan(low) else f"{nats(low, True)} to {nats(high, True)}" for low, high in bounds
        ]
        finding = np.where(links["significant"], "no sure change", finding)
        examined = examined_links(findings.choices)
        moves = zip(np.where(links["change"] > 0, "rose", "fell"), ends, strict=True)
        moved = [
            ", ".join([move, *(badges(findings.choices, link)[:1] if link in examined else [])]) for move, link in moves
        ]
        finding = np.where(links["changed"], moved, finding)
    table["lag"] = [lag_words(comparison, lag) for lag in links["lag"]]
    counts = zip(links["samples"], links["effective_samples"], strict=True)
    table["samples"] = [f"{nominal:,.0f} ({effective:,.0f})".removesuffix(" (nan)") for nominal, effective in counts]
    table["finding"] = np.where(links["unresolved"] != "", "unresolved", finding)
    if (links["verdict"] != "").any():
        stated = zip(links["before_stated"], links["after_stated"], strict=True)
        table["stated"] = [" → ".join(dict.fromkeys(filter(None, pair))) for pair in stated]
        if findings.paired:
            table["verdict"] = links["verdict"].where(
                (links["before_stated"] != "") & (links["after_stated"] != ""), ""
            )
    return table


def column_titles(findings: Findings) -> dict[str, str]:
    runs = {run: f"{name[:1].upper()}{name[1:]} (nats)" for run, name in findings.study.run_labels.items()}
    return runs | {
        "link": "Link",
        "change": "Change (nats)",
        "interval": "95% interval (nats)",
        "lag": "Lag",
        "samples": "Samples (all and effective)",
        "finding": "Finding",
        "stated": "Model (against observed)",
        "verdict": "Verdict",
    }


def shown_sentence(comparison: xr.Dataset, shown: int) -> str:
    """How many links the filters let through."""
    total = int(comparison["analysed"].values.sum())
    return f"All {counted(total, 'link')}" if shown == total > 1 else f"{shown:,} of {counted(total, 'link')}"


def network_caption(findings: Findings, display: Display) -> str:
    names = findings.study.run_labels
    shown = quantities(findings.comparison)
    if display.side_by_side and len(shown) > 1:
        panels = ("its change" if each == "change" else f"in “{names[each]}”" for each in shown)
        subject = "Transfer entropy: " + ", ".join(f"({at}) {each}" for at, each in zip("abcd", panels, strict=False))
        key = "Red shows the size of a sure change, and + or − its sign. " * ("change" in shown)
        key += "Blue shows the information along a significant link, on one scale for all runs."
    elif display.quantity == "change":
        subject = f"Change in transfer entropy from “{names['before']}” to “{names['after']}”"
        key = "Red shows the size of a sure change, and + or − its sign; grey links show no sure change."
    else:
        subject = f"Transfer entropy in “{names[display.quantity]}”"
        key = "Blue shows the information along a significant link."
    width = "" if display.layout == "matrix" else " An arrow's width shows the information that it carries."
    if findings.ringed and display.layout != "matrix":
        width += " A ring marks a variable whose own rule changed."
    count = shown_sentence(findings.comparison, len(shown_links(findings.comparison, display)))
    return f"{subject}. {count} shown. {key}{width} {LIMIT}"
