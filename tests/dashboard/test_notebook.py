"""What a notebook shows of a study, of results and of the dashboard."""

import html
import re
import sys
from types import SimpleNamespace
from urllib.request import urlopen

import panel_material_ui as mui
import pytest
import xarray as xr

import infocore as ic
from tests.report.runs import AWKWARD, run


@pytest.fixture(scope="module")
def study():
    return ic.Study(before=run(1.0, names=AWKWARD), after=run(0.0, names=AWKWARD), forcings=AWKWARD[:1])


def rows(markup):
    assert "<img" not in markup
    table = re.findall("<tr>(.*?)</tr>", markup.partition("</table>")[0])
    return [[html.unescape(cell) for cell in re.findall(">([^<]*)</t[dh]>", row)] for row in table]


def test_a_study_lists_its_variables_as_text(study):
    assert [row[0] for row in rows(study._repr_html_())] == ["Variable", *AWKWARD]


def test_a_result_is_a_ranked_table_and_other_datasets_look_as_they_did(study, monkeypatch):
    printers = {}
    formatter = SimpleNamespace(type_printers=printers, for_type=printers.__setitem__)
    shell = SimpleNamespace(display_formatter=SimpleNamespace(formatters={"text/html": formatter}))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    result, show = ic.compare_networks(study), printers[xr.Dataset]
    titles, first, *others = rows(show(result))
    assert len(others) + 1 == result["analysed"].sum()
    assert tuple(first[:2]) == AWKWARD[2:]
    assert float(first[titles.index("change")]) == pytest.approx(result["change"].loc[AWKWARD[2:]].item(), abs=1e-3)
    assert len(rows(show(result.sel(source=AWKWARD[2], target=AWKWARD[3])))) == 2
    for other in (study.before, result[[]]):
        assert "The whole Dataset" not in show(other)


def test_the_dashboard_is_served_to_whoever_has_its_key_and_to_nobody_else(study, monkeypatch):
    opened = []
    monkeypatch.setattr("dashboard.notebook.page", lambda study: opened.append(study) or mui.Page(sx={}))
    shown = ic.dashboard(study)
    assert f'<iframe src="{shown.address}"' in shown._repr_html_()
    assert re.fullmatch(r"/user/a/proxy/\d+/\?key=\S{22}", ic.dashboard(study, proxy="/user/a/").address)
    for address in (shown.address[:-1], shown.address.partition("?")[0], shown.address):
        assert opened == []
        urlopen(address, timeout=90).close()
    assert [each.runs for each in opened] == [study.runs]
