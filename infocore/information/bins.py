"""From numbers to integer codes."""

import numpy as np

from infocore.kernels import Floats, Ints, kernel


@kernel
def quantile_cuts(ordered: Floats, bins: int) -> Floats:
    """The lowest value of each bin after the first, for at most `bins` bins of equal counts.

    Equal values stay together. A value that would fill a bin alone, as zero does in a rain record, gets
    its own, and the other bins share the rest, so that the wet days are still told apart.
    """
    size = ordered.size
    starts = np.empty(size + 1, np.int64)
    distinct = 0
    for index in range(size):
        starts[distinct] = index
        distinct += index == 0 or ordered[index] != ordered[index - 1]
    starts[distinct] = size
    if distinct <= bins:
        return ordered[starts[1:distinct]]

    shared_bins, shared_size = bins, size
    for value in range(distinct):
        count = starts[value + 1] - starts[value]
        if count * bins >= size:
            # In the middle of the range it also splits a shared bin in two.
            shared_bins -= 2 if 0 < value < distinct - 1 else 1
            shared_size -= count
    shared_bins = max(shared_bins, 1)

    cuts = np.empty(bins - 1)
    made, passed, current, after_tie = 0, 0, 0, False
    for value in range(distinct):
        count = starts[value + 1] - starts[value]
        tie = count * bins >= size
        cut = tie or after_tie
        if not tie:
            while (2 * passed + count) * shared_bins >= 2 * shared_size * (current + 1):
                current += 1
                cut = True
            passed += count
        if cut and value > 0 and made < cuts.size:
            cuts[made] = ordered[starts[value]]
            made += 1
        after_tie = tie
    return cuts[:made]


def width_cuts(values: Floats, bins: int) -> Floats:
    """Cuts at equal distances. They sit a hair low, so that rounding never moves a value on a cut."""
    low, high = values.min(), values.max()
    return low + (high - low) * (np.arange(1, bins) / bins - 1e-12)


@kernel
def digitise(values: Floats, cuts: Floats) -> Ints:
    """How many of the rising `cuts` each value has reached."""
    if cuts.size > 32:
        return np.searchsorted(cuts, values, side="right").astype(np.int16)
    codes = np.zeros(values.size, np.int16)
    for start in range(0, values.size, 2048):
        part, coded = values[start : start + 2048], codes[start : start + 2048]
        for cut in cuts:
            for index in range(part.size):
                coded[index] += part[index] >= cut
    return codes


@kernel
def whole_numbers(values: Floats) -> Ints:
    """The values as integers, or an empty array unless all of them are whole and of modest size."""
    codes = np.empty(values.size, np.int32)
    whole = True
    for index in range(values.size):
        codes[index] = np.int32(min(max(values[index], -1e9), 1e9))
        whole &= codes[index] == values[index]
    return codes if whole else codes[:0]
