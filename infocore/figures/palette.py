"""The colours of every figure and of the page. They stay distinct for colour-blind readers."""

from dataclasses import dataclass

# From the Okabe-Ito set. A run keeps its colour, dashes and marker, so colour is never the only cue.
RUN_COLOURS = {"before": "#0072B2", "after": "#D55E00", "observed": "#009E73"}
RUN_DASHES: dict[str, tuple[int, ...]] = {"before": (4, 2), "after": (), "observed": (1, 2)}
RUN_MARKERS = {"before": "square", "after": "circle", "observed": "triangle"}
FURTHER_COLOURS = ("#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F")


@dataclass(frozen=True, kw_only=True)
class Theme:
    paper: str
    ink: str
    muted: str
    grid: str
    quiet: str  # a link with nothing to report
    accent: str
    nodes: dict[str, str]  # the fill for each role
    reds: tuple[str, ...]  # the size of a change, from least to most
    blues: tuple[str, ...]  # the information in one run, from least to most


LIGHT = Theme(
    paper="#FFFFFF",
    ink="#1F2933",
    muted="#616E7C",
    grid="#E4E7EB",
    quiet="#AEB7C2",
    accent="#0B6E99",
    nodes={"forcing": "#E1EFF8", "store": "#FBF3DF", "flux": "#F3F5F7"},
    reds=("#F6B5A0", "#EE7B5F", "#D13B30", "#8A0F1B"),
    blues=("#A9CCE6", "#5FA2D0", "#2670B0", "#0B3A75"),
)
DARK = Theme(
    paper="#1B2129",
    ink="#E6EAEF",
    muted="#9AA5B1",
    grid="#323B46",
    quiet="#66727F",
    accent="#6CC3EA",
    nodes={"forcing": "#1F3A4D", "store": "#453C25", "flux": "#2B333D"},
    reds=("#924640", "#CA5245", "#F0614A", "#FFA488"),
    blues=("#3F6A93", "#458BC2", "#62AEE3", "#B5DFFA"),
)


def run_colour(run: str, position: int = 0) -> str:
    """The colour of before, after or observed; any other run takes one by its `position`."""
    return RUN_COLOURS.get(run, FURTHER_COLOURS[position % len(FURTHER_COLOURS)])


def shade(ramp: tuple[str, ...], fraction: float) -> str:
    """The colour that lies `fraction` of the way along `ramp`."""
    place = min(max(fraction, 0.0), 1.0) * (len(ramp) - 1)
    index = min(int(place), len(ramp) - 2)
    low, high = (bytes.fromhex(colour[1:]) for colour in ramp[index : index + 2])
    return "#" + bytes(round(a + (b - a) * (place - index)) for a, b in zip(low, high, strict=True)).hex()


def readable_on(colour: str) -> str:
    """Dark or white, whichever stands out on `colour`."""
    red, green, blue = bytes.fromhex(colour[1:])
    return LIGHT.ink if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else LIGHT.paper
