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
    starts = [0]
    while starts[-1] < size and len(starts) <= bins:
        starts.append(_run_of(ordered, starts[-1])[1])
    if starts[-1] == size:
        return ordered[np.array(starts)[1:-1]]

    # A run that fills a bin cannot slip between two of these probes.
    runs = [_run_of(ordered, probe * size // bins) for probe in range(bins)]
    ties = [
        run
        for index, run in enumerate(runs)
        if (run[1] - run[0]) * bins >= size and (index == 0 or run != runs[index - 1])
    ]
    cuts, shared_bins, shared_size = set(starts[:1]), bins, size
    for first, end in ties:
        cuts.update((first, end))
        shared_bins -= 2 if first > 0 and end < size else 1  # In the middle it also splits a shared bin in two.
        shared_size -= end - first
    for share in range(1, shared_bins):
        place = share * shared_size / shared_bins
        for first, end in ties:
            place += (end - first) * (first <= place)
        first, end = _run_of(ordered, int(place))
        cuts.add(first if first + end >= 2 * place else end)
    return ordered[np.array([cut for cut in sorted(cuts) if 0 < cut < size][: bins - 1])]


@kernel
def _run_of(ordered: Floats, place: int) -> tuple[int, int]:
    """Where the values equal to the one at `place` start and end."""
    return int(np.searchsorted(ordered, ordered[place])), int(np.searchsorted(ordered, ordered[place], side="right"))


@kernel
def left_out_cuts(values: Floats, order: Ints, blocks: Ints, bins: int) -> Floats:
    """A row of quantile cuts for each block left out, filled up with infinity. `order` sorts the values."""
    cuts = np.full((blocks.max() + 1, bins - 1), np.inf)
    ordered, labels = values[order], blocks[order]
    for block in range(len(cuts)):
        own = quantile_cuts(_others(ordered, labels, block), bins)
        cuts[block, : own.size] = own
    return cuts


@kernel
def digitise_others(values: Floats, cuts: Floats, blocks: Ints, block: int) -> Ints:
    return digitise(_others(values, blocks, block), cuts)


@kernel
def _others(values: Floats, blocks: Ints, block: int) -> Floats:
    """The values outside a block, gathered without a branch to mispredict."""
    kept, count = np.empty(values.size), np.uint64(0)
    for index in range(values.size):
        kept[count] = values[index]
        count += np.uint64(blocks[index] != block)
    return kept[: np.int64(count)]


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
