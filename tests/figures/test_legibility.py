"""Figures stay legible: with long names, at both widths, in both themes and to colour-blind readers."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

import infocore as ic
from infocore.figures.display import Display, default_display, first_link
from infocore.figures.network.figure import network_figure
from infocore.figures.palette import DARK, LIGHT, RUN_COLOURS, shade
from infocore.figures.style import WIDTHS, new_figure, styled
from infocore.report.exports import EXPORTS, Presentation, base
from infocore.report.findings import analyse
from tests.figures.comparisons import comparison_of
from tests.figures.legibility import faults
from tests.report.runs import run

STEMS = ("Canopy interception storage", "Root zone volumetric soil moisture", "scalarLatentHeatFluxOfTranspiration")
FORTY = [f"{STEMS[number % 3]}_{number}" for number in range(40)]
# What each kind of dichromat sees, in linear RGB (Machado, Oliveira and Fernandes, 2009).
SIGHTS = {
    "full": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.fixture(scope="module")
def findings():
    before, after, observed = (run(gain, seed=seed, names=FORTY[:3]) for seed, gain in enumerate((1.0, 0.0, 0.5)))
    study = ic.Study(before=before, after=after, observed=observed[FORTY[2:3]], forcings=FORTY[:1])
    return analyse(study, ic.NetworkSettings(lags=[1, 2], examined=2), ic.MissingSettings(benchmark="linear"))


@styled()
def test_the_check_finds_planted_faults():
    figure = new_figure("single", 3)
    figure.subplots().set_xlabel("Lag")
    for x, text, size in ((0.5, "one", 8), (0.52, "other", 8), (0.98, "outside", 8), (0.2, "tiny", 3)):
        figure.text(x, 0.5, text, size=size)
    assert set(faults(figure)) == {
        "10.5 inches high",
        "'one' overlaps 'other'",
        "'outside' is clipped",
        "'tiny' has 3.0 points",
        "the y axis of '' has no label",
    }


@pytest.mark.parametrize("width", WIDTHS)
def test_every_exported_figure_is_fit_for_a_journal(findings, width, monkeypatch):
    monkeypatch.setattr(base, "figure_bytes", lambda figure, *_: [faults(figure)])
    display = default_display(findings.study, findings.comparison)
    shown = Presentation(display=display, link=first_link(findings.comparison, display), width=width)
    offered = [export for export in EXPORTS if "pdf" in export.formats and export.offered(findings, shown)]
    found = {export.name: export.content(findings, shown, ["pdf"])[0][0] for export in offered}
    assert len(found) >= 11
    assert found == {name: [] for name in found}


@pytest.mark.parametrize(
    ("display", "width"),
    [
        (Display(top=15), "double"),
        (Display(top=10), "single"),
        (Display(top=40), "double"),
        (Display(top=8, side_by_side=True), "double"),
        (Display(layout="matrix"), "double"),
    ],
)
def test_a_network_of_forty_long_names_is_fit_for_a_journal(display, width):
    links = [(FORTY[number], FORTY[(number + step) % 40]) for number in range(40) for step in (1, 7)]
    assert faults(network_figure(comparison_of(FORTY, links), display, width), smallest=4.9) == []


def seen(colour, sight):
    """CIE XYZ, relative to white."""
    levels = np.array(to_rgb(colour))
    linear = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    to_xyz = np.array([[0.434, 0.376, 0.190], [0.2126, 0.7152, 0.0722], [0.018, 0.109, 0.873]])
    return to_xyz @ np.clip(SIGHTS[sight] @ linear, 0, 1)


def lab(colour, sight):
    x, y, z = np.cbrt(seen(colour, sight))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def contrast(one, other):
    dark, light = sorted(seen(colour, "full")[1] + 0.05 for colour in (one, other))
    return light / dark


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_colour_blind_readers_can_tell_runs_apart_and_order_a_colour_bar(sight, theme):
    for one, other in combinations(RUN_COLOURS.values(), 2):
        assert np.linalg.norm(lab(one, sight) - lab(other, sight)) > 10
    for ramp in (theme.reds, theme.blues):
        standing_out = [abs(lab(shade(ramp, at), sight) - lab(theme.paper, sight))[0] for at in np.linspace(0, 1, 5)]
        assert (np.diff(standing_out) > 5).all()


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_text_and_runs_stand_out_from_their_ground(theme):
    assert all(contrast(colour, theme.paper) >= 4.5 for colour in (theme.ink, theme.muted, theme.accent))
    assert all(contrast(theme.ink, fill) >= 7 for fill in theme.nodes.values())
    assert all(contrast(colour, theme.paper) >= 3 for colour in RUN_COLOURS.values())
