"""The verdict on missing information in words, for the page and the report alike."""

import numpy as np
import xarray as xr

CAVEATS = (
    "The missing part is a lower bound: a better benchmark could find more. Information is blind to bias: "
    "a run that is always twice too high captures as much as one that is right."
)
RULES_MEANING = (
    "Each condition was found on half of the record and confirmed on the other half. It describes a failure "
    "and does not explain it."
)
PRIORS_MEANING = (
    "Divergence is how far a run moves a prior that knows only the forcings. It is above zero even for a useless "
    "run, so gain checks it: the rise in the log density of what was observed."
)


def rounded(value: float) -> str:
    """To two decimals, with a true minus sign, and none on zero."""
    return f"{value:z.2f}".replace("-", "−")


def missing_verdict(result: xr.Dataset, run: str | None = None, variable: str | None = None) -> str:
    """One sentence of plain text on a result of `missing_information`. Default: its first row."""
    row = result.sel(run=run or result["run"].values[0], variable=variable or result["variable"].values[0])
    model, label = f"The {row['run_label'].item()} run", row["label"].item()
    missing, low, high = (float(row[name]) for name in ("missing", "low", "high"))
    if np.isnan(missing):
        return f"{model} has too few steps of {label} to be judged."
    interval = f"{100 * result.attrs['level']:.4g}% interval"
    fitted = ", calibration period included" if row["scored"].item().startswith("including") else ""
    if row["improvable"]:
        return (
            f"{model} could do better with the same data: it misses at least {missing:.2f} nats about "
            f"{label} ({interval} {low:.2f} to {high:.2f}{fitted}), "
            f"{missing / float(row['benchmark']):.0%} of what the benchmark captures."
        )
    if high < 0:
        return (
            f"{model} beats the benchmark on {label} by {-missing:.2f} nats ({interval} {-high:.2f} to "
            f"{-low:.2f}{fitted}), so this benchmark cannot show that it could do better."
        )
    if low > 0:
        return f"{model} is not shown to be improvable on {label}: the benchmark has no sure skill{fitted}."
    return (
        f"{model} is not shown to be improvable on {label}: its missing information is {rounded(missing)} nats "
        f"({interval} {rounded(low)} to {rounded(high)}{fitted})."
    )
