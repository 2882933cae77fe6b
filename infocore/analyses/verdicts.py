"""Each link of a model against the same link in the observations."""

from collections.abc import Mapping, Sequence

import numpy as np

from infocore.information.resampling import Estimate
from infocore.information.significance import q_values
from infocore.kernels import Flags

Differences = Mapping[tuple[str, str], Estimate]

_STATED = {1: "overstated", -1: "understated", 0: "unresolved"}


def verdicts(links: Sequence[Differences], changed: Flags, alpha: float) -> dict[str, list[str]]:
    """Whether each run over- or understates each link, and the verdict. All are "" where it is not observed.

    With one model run, the verdict is how that run states the link. With two, it is closer, further, overshot
    or unresolved.
    """
    sides = {run: _sides([link.get((run, "observed")) for link in links], alpha) for run in ("before", "after")}
    stated = {run: ["" if side is None else _STATED[side] for side in each] for run, each in sides.items()}
    verdict = [
        _movement(link, before, after, moved) if before is not None and after is not None else first or second
        for link, moved, before, after, first, second in zip(
            links, changed, *sides.values(), *stated.values(), strict=True
        )
    ]
    return {"verdict": verdict, "before_stated": stated["before"], "after_stated": stated["after"]}


def _sides(errors: list[Estimate | None], alpha: float) -> list[int | None]:
    """The sign of each error where it is sure, else 0."""
    sure = q_values(np.array([error.p if error else np.nan for error in errors])) <= alpha
    return [
        int(np.sign(error.value)) * int(known) if error else None for error, known in zip(errors, sure, strict=True)
    ]


def _movement(link: Differences, before: int, after: int, changed: bool) -> str:
    if not changed:
        return "unresolved"
    if before * after < 0:
        return "overshot"
    shrank = abs(link["after", "observed"].value) < abs(link["before", "observed"].value)
    if shrank and before:
        return "closer"
    return "further" if after and not shrank else "unresolved"
