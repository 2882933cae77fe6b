"""Blocks of time for fitting and for scoring."""

from dataclasses import dataclass

import numpy as np

from infocore.kernels import Flags, Ints

FOLDS = 5


@dataclass(frozen=True)
class Fold:
    """Steps to hold out, and the steps to train on. These start after the held-out ones and wrap round."""

    held_out: Ints
    training: Ints


def purged_folds(usable: Flags, purge: int) -> list[Fold]:
    """Contiguous folds of the usable steps. No training step lies within `purge` steps of its fold."""
    steps = np.flatnonzero(usable)
    return [
        Fold(part, np.concatenate([steps[steps > part[-1] + purge], steps[steps < part[0] - purge]]))
        for part in np.array_split(steps, FOLDS)
    ]


def equal_blocks(rows: int, count: int) -> Ints:
    """A label for each row, from 0 to count - 1, in runs of equal length."""
    return np.arange(rows) * count // rows


def thinned(rows: Ints, most: int, seed: int) -> Ints:
    """At most `most` of the rows, in order. They are drawn at random: a stride could lock on to a cycle."""
    if rows.size <= most:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(rows.size, most, replace=False))]
