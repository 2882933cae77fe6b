"""Counts and spreads across sites. Each takes a table with a row per site and link, rule or observed variable."""

import pandas as pd

QUANTILES = {"p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


def link_shares(links: pd.DataFrame) -> pd.DataFrame:
    """For each link, how many sites say what. A share is of the sites that could have said it."""
    changed, compared = links["changed"], links["change"].notna()
    flags = {
        "sites": links["site"].notna(),
        "compared": compared,
        "changed": changed,
        "rose": changed & (links["change"] > 0),
        "fell": changed & (links["change"] < 0),
        "unresolved": links["unresolved"] & ~changed,
        "tested": links["tested"],
        "significant": links["significant"],
        "observed": links["stated"] != "",
        **{word: links["stated"] == word for word in ("overstated", "understated")},
        **{word: links["verdict"] == word for word in ("closer", "further", "overshot")},
    }
    ends = [links[name] for name in ("source", "target", "link")]
    table = pd.DataFrame(flags).groupby(ends, observed=True).sum()
    wholes = {
        "compared": ("changed", "rose", "fell"),
        "tested": ("significant",),
        "observed": ("overstated", "understated"),
    }
    for whole, parts in wholes.items():
        for part in parts:
            table[f"share_{part}"] = table[part] / table[whole].where(table[whole] > 0)
    table["median_change"] = links["change"].groupby(ends, observed=True).median()
    order = ["changed", "median_change", "significant"]
    return table.sort_values(order, key=abs, ascending=False, kind="stable").reset_index()


def start_shares(rules: pd.DataFrame) -> pd.DataFrame:
    """For each variable, the sites where its own rule changed, and those where it `leads` by having changed most."""
    flags = {
        "sites": rules["site"].notna(),
        "changed": rules["changed"],
        "leads": rules.index.isin(leading(rules, "score").index),
        "unresolved": rules["unresolved"] & ~rules["changed"],
    }
    table = pd.DataFrame(flags).groupby([rules["variable"], rules["label"]], observed=True).sum()
    table["share_changed"] = table["changed"] / table["sites"]
    return table.sort_values(["changed", "leads"], ascending=False, kind="stable").reset_index()


def missing_spread(missing: pd.DataFrame) -> pd.DataFrame:
    """For each observed variable and run, the quantiles of missing information and the sites that could do better."""
    groups = missing.groupby(["variable", "label", "run"], observed=True, sort=False)
    table = groups.agg(sites=("missing", "size"), improvable=("improvable", "sum"))
    table["share_improvable"] = table["improvable"] / table["sites"]
    table = table.assign(**{name: groups["missing"].quantile(level) for name, level in QUANTILES.items()})
    return table.reset_index().sort_values("variable", kind="stable", ignore_index=True)


def leading(rows: pd.DataFrame, size: str) -> pd.DataFrame:
    """Each site's row with the largest sure change."""
    return rows[rows["changed"]].sort_values(size, key=abs, ascending=False, kind="stable").drop_duplicates("site")
