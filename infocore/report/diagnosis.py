"""The diagnosis in plain sentences: where a change starts, when a link acts, and how sure that is."""

import numpy as np
import pandas as pd
import xarray as xr

from infocore.figures.display import Link, labels
from infocore.report.choices import within_spread
from infocore.report.findings import Findings
from infocore.report.summary import counted, lag_words, nats

_MOST_NAMED = 3
_RANGE_KEY = (
    "A diamond is the change as set, and dots are the change with other bins, estimators and lags. A change is "
    "robust if its sign holds in all of them and its interval leaves out zero at every block length."
)
_SPREAD_KEY = "A grey band reaches as far as equally good runs of the unchanged model lie from before."
PARTS_KEY = "Parts hold fewer steps and may have fewer bins, so compare them with each other, not with the whole."


def origin_sentence(findings: Findings) -> str:
    """Where the change starts. It is empty with one run of the model, and while the answer is awaited."""
    if (origins := findings.origins) is None:
        return findings.no_origins and f"Where the change starts is unresolved. {findings.no_origins}"
    names = labels(findings.comparison)
    starts = [names.get(name, name) for name in findings.ringed]
    unresolved = int((origins["unresolved"] != "").sum())
    doubt = f" The data cannot resolve {counted(unresolved, 'rule')}." if unresolved else ""
    if not starts:
        open_question = ", so where the change starts is unresolved" if findings.comparison["changed"].any() else ""
        return f"No variable's own rule stands out as changed{open_question}.{doubt}"
    if len(starts) == 1:
        if (origins["role"] != "forcing").sum() == 1:
            return f"The runs differ in the rule of {starts[0]}, the only variable that is not a forcing."
        return f"The change starts at {starts[0]}: no other variable's own rule surely changed.{doubt}"
    if len(starts) <= _MOST_NAMED:
        return f"The change starts at {', '.join(starts[:-1])} and {starts[-1]}: their own rules changed.{doubt}"
    rules = int((origins["role"] != "forcing").sum())
    return f"The change has no single start: {len(starts)} of {rules} rules changed, most of all at {starts[0]}.{doubt}"


def readable_origins(findings: Findings) -> pd.DataFrame:
    """Each variable's rule as people read it, the most changed first."""
    assert findings.origins is not None
    rules = findings.origins.to_dataframe().query("role != 'forcing'").sort_values("score", ascending=False)
    finding = np.where(rules["unresolved"] != "", "unresolved: " + rules["unresolved"], "no sure change")
    return pd.DataFrame(
        {
            "Variable": rules["label"],
            "Score (no unit)": rules["score"],
            "Its own rule": np.where(rules["changed"], "changed", finding),
            "Differs most with": rules["parent"]
            .map(rules["label"].to_dict() | labels(findings.comparison))
            .mask(rules["parent"] == rules.index, "its own past")
            .where(rules["changed"]),
        }
    )


def rule_sentence(rule: xr.Dataset) -> str:
    name = rule["value"].attrs["long_name"]
    return f"{name}, with its other inputs alike. The band is the 95% interval of the difference."


def steady_sentence(findings: Findings, parts: xr.Dataset) -> str:
    """Whether the link is the same in all parts of the record."""
    kind = parts.attrs["by"].partition(":")[0].strip()
    if kind == "step":
        return "Coarser steps reuse the same record, so their differences are not tested."
    sentences = []
    for run, p in zip(parts["run"].values, parts["steady_p"].values, strict=True):
        if np.isnan(p):
            finding = f"unresolved, since fewer than two separate {kind}s have an interval"
        else:
            differs = "differs" if p <= findings.network_settings.alpha else "no sure difference"
            finding = f"{differs} between {kind}s ({'p < 0.001' if p < 0.001 else f'p = {p:.2g}'})"
        name = findings.study.run_labels[run]
        sentences.append(f"{name[:1].upper()}{name[1:]}: {finding}.")
    return " ".join([*sentences, *parts.attrs["notes"].splitlines()])


def local_sentence(findings: Findings, local: xr.Dataset) -> str:
    lag = lag_words(findings.comparison, local.attrs["lag"])
    return (
        f"Local transfer entropy is each step's share of the link, here at a lag of {lag}. "
        "Below zero, the source misleads."
    )


def range_key(choices: xr.Dataset) -> str:
    return f"{_RANGE_KEY} {_SPREAD_KEY}" if choices["spread"].count() else _RANGE_KEY


def choices_sentence(choices: xr.Dataset, link: Link) -> str:
    row = choices.sel(source=link[0], target=link[1])
    if np.isnan(row["change"]):
        return "Unresolved: this link has no bounded estimate in both runs, so it has no change to examine."
    span = f"{nats(row['change'], True)} nats as set, and {nats(row['least'], True)} to {nats(row['most'], True)} nats"
    if row["robust"]:
        finding = "Its sign holds under every choice."
    elif row["least"] * row["most"] > 0:
        finding = "Its sign holds, but its interval includes zero under some of them."
    else:
        finding = "Its sign rests on the choices."
    if np.isnan(row["spread"]):
        spread = "There is no equally good run to set it against."
    else:
        side = "within" if within_spread(choices, link) else "beyond"
        spread = f"It is {side} the spread of equally good runs of the unchanged model, {nats(row['spread'])} nats."
    return f"The change is {span} over the choices. {finding} {spread}"


def shared_sentence(findings: Findings, shared: xr.Dataset) -> str:
    first, second, target = (findings.study.variables[shared.attrs[end]].label for end in ("first", "second", "target"))
    return (
        f"What {first} and {second} tell about {target}, with 95% intervals. Redundant is the smaller of their two "
        "transfers, so the weaker source has no unique part. Synergistic is what only both together tell."
    )
