import io
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path
from PIL import Image

from infocore.errors import InputError
from infocore.figures.display import Display, link_table, shown_links
from infocore.figures.export import figure_bytes
from infocore.figures.network.diagram import diagram
from infocore.figures.network.figure import network_figure
from infocore.figures.network.matrix import matrix
from infocore.figures.network.routes import resampled, router_for, simplified
from infocore.figures.network.scene import scene
from tests.figures.comparisons import comparison_of
from tests.report.runs import AWKWARD

CHAIN = [("rain", "soil"), ("soil", "tank"), ("rain", "tank"), ("tank", "flow")]
LONG = [f"scalarCanopyTranspirationOfLayer_{i}" if i % 4 == 0 else f"variable {i}" for i in range(40)]


def chain():
    return comparison_of(["flow", "tank", "soil", "rain"], CHAIN, ["rain"])


def cases():
    cycle = [*CHAIN, ("flow", "soil"), ("tank", "soil")]
    yield comparison_of(["rain", "soil", "tank", "flow"], cycle, ["rain"]), 40
    yield comparison_of(["a", "b"]), 40
    for seed, (count, top) in enumerate([(7, 42), (12, 60), (40, 40), (40, 200)]):
        yield comparison_of(LONG[:count], forcings=LONG[: seed % 3], seed=seed), top


def assert_clean(drawn):
    nodes = {node.name: node for node in drawn.nodes}
    for one, other in combinations(drawn.nodes, 2):
        apart = abs(one.x - other.x) > (one.width + other.width) / 2
        assert apart or abs(one.y - other.y) > (one.height + other.height) / 2
    for arrow in drawn.arrows:
        points = resampled(arrow.path, 300)
        assert not [node.name for node in drawn.nodes if Path(node.outline(-1)).contains_points(points).any()]
        for name, end in zip(arrow.mark.link, points[[0, -1]], strict=True):
            assert Path(nodes[name].outline(16)).contains_point(end)


@pytest.mark.parametrize("layout", ["layered", "circular"])
@pytest.mark.parametrize(("comparison", "top"), list(cases()))
def test_nodes_never_overlap_and_arrows_join_their_ends_without_crossing_a_node(comparison, top, layout):
    drawn = diagram(comparison, Display(top=top, layout=layout))
    assert len(drawn.arrows) == min(top, int(comparison["analysed"].sum()))
    assert_clean(drawn)


@pytest.mark.parametrize(("comparison", "top"), list(cases())[:4])
def test_that_holds_in_a_narrow_frame(comparison, top):
    assert_clean(diagram(comparison, Display(top=top), upright=True))


@pytest.mark.parametrize("seed", range(8))
def test_that_holds_wherever_nodes_are_dragged(seed):
    places = np.random.default_rng(seed).uniform(0, 300, (6, 2))
    positions = dict(zip(LONG[:6], map(tuple, places), strict=True))
    assert_clean(diagram(comparison_of(LONG[:9], seed=seed), Display(positions=positions)))


def test_a_models_links_all_point_from_left_to_right():
    x = {node.name: node.x for node in diagram(chain(), Display()).nodes}
    assert all(x[source] < x[target] for source, target in CHAIN)


def test_a_filter_moves_no_node_and_changes_no_colour():
    comparison = comparison_of(LONG[:8])
    few, many = (diagram(comparison, Display(top=top)) for top in (3, 30))
    assert few.nodes == many.nodes
    assert few.marks == many.marks[-3:]


def test_sure_changes_come_first_and_have_a_sign_as_well_as_a_colour():
    comparison = comparison_of(LONG[:6])
    links = link_table(comparison)
    assert links["changed"].is_monotonic_decreasing
    assert links["change"][links["changed"]].abs().is_monotonic_decreasing
    for mark in diagram(comparison, Display()).marks:
        link = comparison.sel(source=mark.link[0], target=mark.link[1])
        assert mark.sign == (("+" if link["change"] > 0 else "−") if link["changed"] else "")
        assert (mark.level is not None) == bool(link["changed"])


def test_significance_is_that_of_the_run_on_show():
    comparison = comparison_of(LONG[:6])
    shown = shown_links(comparison, Display(quantity="after", significant_only=True))
    assert 0 < len(shown) == int((comparison["after_q"] <= 0.05).sum()) < 30


def test_kept_routes_are_those_that_a_fresh_start_gives():
    comparison = comparison_of(LONG[:8])
    displays = [Display(top=20), Display(top=30), Display(top=9), Display(top=30, quantity="after"), Display(top=25)]
    for display, kept in [(display, diagram(comparison, display)) for display in displays]:
        router_for.cache_clear()
        for one, other in zip(kept.arrows, diagram(comparison, display).arrows, strict=True):
            np.testing.assert_array_equal(one.path, other.path)
            np.testing.assert_array_equal(one.badge, other.badge)


def test_a_simplified_arrow_stays_within_a_pixel_of_its_path():
    paths = [arrow.shaft for arrow in diagram(comparison_of(LONG[:12]), Display(top=60)).arrows]
    for path in paths:
        line = resampled(simplified(path, 0.06), 2000)
        assert np.linalg.norm(path[:, None] - line, axis=-1).min(1).max() < 1.5
    assert sum(len(simplified(path, 0.06)) for path in paths) < sum(map(len, paths)) / 2


@pytest.mark.parametrize("layout", ["layered", "circular", "matrix"])
def test_panels_side_by_side_share_links_places_and_one_scale_and_keep_apart(layout):
    comparison = comparison_of(LONG[:6])
    comparison["after"] = comparison["before"] / 2
    shown = scene(comparison, Display(side_by_side=True, layout=layout, top=12), run_labels={"after": "version 2"})
    assert [panel.title for panel in shown.panels] == ["(a) Change", "(b) Before", "(c) Version 2"]
    change, before, after = (panel.geometry for panel in shown.panels)
    assert [m.link for m in change.marks] == [m.link for m in before.marks] == [m.link for m in after.marks]
    levels = [(one.level, other.level) for one, other in zip(before.marks, after.marks, strict=True)]
    ratios = [one / other for one, other in levels if one and other]
    assert ratios == pytest.approx([2] * max(len(ratios), 1))
    for one, other in combinations(shown.panels, 2):
        assert (np.abs(one.shift - other.shift) >= np.maximum(one.geometry.extent[1], other.geometry.extent[1])).any()
    if layout != "matrix":
        node = shown.nodes[2]
        assert {shown.node_at(panel.shift + np.array([node.x, node.y]))[0].name for panel in shown.panels} == {
            node.name
        }


def test_a_click_finds_the_link_in_both_geometries():
    drawn, cells = diagram(chain(), Display()), matrix(chain(), Display(layout="matrix"))
    assert [drawn.link_at(arrow.shaft[20] + 1, 12) for arrow in drawn.arrows] == [m.link for m in drawn.marks]
    assert [cells.link_at(np.array([c.x, c.y]), 1) for c in cells.cells] == [m.link for m in cells.marks]
    assert drawn.link_at(np.array([-500, -500]), 12) is None


@pytest.mark.parametrize("layout", ["layered", "matrix"])
def test_svg_holds_names_legend_and_colour_bar_as_text(layout):
    figure = network_figure(comparison_of(list(AWKWARD)), Display(layout=layout))
    texts = [text.text for text in ElementTree.fromstring(figure_bytes(figure, "svg")).iterfind(".//{*}text")]
    assert all(name in " ".join(texts) for name in (*AWKWARD, "Size of the change (nats)", "fell"))


def test_exports_have_journal_widths_and_embedded_fonts():
    for width, millimetres in (("single", 89), ("double", 183)):
        figure = network_figure(chain(), Display(), width, ringed=["soil"])
        assert Image.open(io.BytesIO(figure_bytes(figure, "png", 254))).width == pytest.approx(10 * millimetres, abs=1)
    assert b"/FontFile2" in figure_bytes(figure, "pdf")
    with pytest.raises(InputError, match="figure format"):
        figure_bytes(figure, "bmp")


def test_threads_export_the_same_bytes():
    def export(_):
        return figure_bytes(network_figure(chain(), Display()), "svg")

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(export, range(3))) == {export(0)}


def test_a_diagram_with_no_link_left_can_still_be_exported():
    comparison = comparison_of(LONG[:20])
    comparison["significant"][:] = comparison["changed"][:] = False
    assert figure_bytes(network_figure(comparison, Display(significant_only=True)), "pdf").startswith(b"%PDF")
