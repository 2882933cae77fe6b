"""Exports of where a change starts, when a link acts, and what rests on choices."""

from collections.abc import Callable, Iterable

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from infocore.analyses.decomposition import decompose
from infocore.analyses.origins import rule_curves
from infocore.analyses.when import link_by, local_transfer, networks_by
from infocore.figures.diagnosis import choices_figure, rule_figure, shared_figure
from infocore.figures.display import Link, labels, link_name, link_table
from infocore.figures.export import FORMATS
from infocore.figures.when import local_figure, parts_figure
from infocore.report import diagnosis as words
from infocore.report.choices import choices_table, leading_links
from infocore.report.exports.base import Content, Export, Presentation, of_figure, of_table
from infocore.report.exports.network import has_link
from infocore.report.findings import Findings
from infocore.report.series import PEAKS_KEY

_MOST_SPLIT_LINKS = 40  # a larger network is repeated in parts only if a split was asked for
_MOST_DRAWN_LINKS = 40
_WITH_TABLE = (*FORMATS, "csv")


def _with_table(
    draw: Callable[[Findings, Presentation], Figure], make: Callable[[Findings, Presentation], pd.DataFrame]
) -> Content:
    """A figure and, as CSV, its numbers."""

    def content(findings: Findings, shown: Presentation, formats: Iterable[str]) -> list[bytes]:
        formats = list(formats)
        pictures = [format for format in formats if format != "csv"]
        files = dict(zip(pictures, of_figure(draw)(findings, shown, pictures), strict=True)) if pictures else {}
        return [files.get(format) or of_table(make)(findings, shown, formats)[0] for format in formats]

    return content


def _rows(result: xr.Dataset, *facts: str) -> pd.DataFrame:
    """`result` as a table, with these of its attributes in the first columns."""
    table = result.to_dataframe().reset_index()
    return table.assign(**{fact: result.attrs[fact] for fact in facts})[[*facts, *table]]


def _link(shown: Presentation) -> Link:
    assert shown.link is not None
    return shown.link


def _origins(findings: Findings, shown: Presentation) -> pd.DataFrame:
    assert findings.origins is not None
    return _rows(findings.origins).sort_values("score", ascending=False, kind="stable")


def _rule(findings: Findings, shown: Presentation) -> xr.Dataset:
    ringed = findings.ringed
    return findings.result(rule_curves, shown.display.focus if shown.display.focus in ringed else ringed[0])


def _split(findings: Findings, shown: Presentation) -> str:
    return shown.by or findings.default_split()


def _parts(findings: Findings, shown: Presentation) -> xr.Dataset:
    return findings.result(link_by, *_link(shown), _split(findings, shown))


def _parts_caption(findings: Findings, shown: Presentation) -> str:
    name, steady = (
        link_name(findings.comparison, _link(shown)),
        words.steady_sentence(findings, _parts(findings, shown)),
    )
    return f"Transfer entropy along {name} in each part of the record, with 95% intervals. {steady} {words.PARTS_KEY}"


def _networks(findings: Findings, shown: Presentation) -> pd.DataFrame:
    networks = findings.result(networks_by, _split(findings, shown))
    tables = {str(part): link_table(networks.sel(part=part)) for part in networks["part"].values}
    return pd.concat(tables, names=[networks.attrs["by"]]).reset_index(0)


def _can_split(findings: Findings, shown: Presentation) -> bool:
    return bool(shown.by or findings.network_settings.by or findings.comparison["analysed"].sum() <= _MOST_SPLIT_LINKS)


def _local(findings: Findings, shown: Presentation) -> xr.Dataset:
    return findings.result(local_transfer, *_link(shown))


def _local_caption(findings: Findings, shown: Presentation) -> str:
    sentence = words.local_sentence(findings, _local(findings, shown))
    return f"{link_name(findings.comparison, _link(shown))}. {sentence} {PEAKS_KEY}"


def _choices(findings: Findings) -> xr.Dataset:
    assert findings.choices is not None
    return findings.choices


def _choices_figure(findings: Findings, shown: Presentation) -> Figure:
    links = leading_links(findings.comparison, findings.network_settings)
    return choices_figure(_choices(findings), links[:_MOST_DRAWN_LINKS], shown.width)


def _choices_caption(findings: Findings, shown: Presentation) -> str:
    choices, link = _choices(findings), leading_links(findings.comparison, findings.network_settings)[0]
    return f"{words.range_key(choices)} {link_name(choices, link)}: {words.choices_sentence(choices, link)}"


def _shared(findings: Findings, shown: Presentation) -> xr.Dataset:
    link = _link(shown)
    return findings.result(decompose, (link[0], findings.second_source(link, shown.second)), link[1])


EXPORTS = (
    Export("changes", "Table of changed rules", ("csv",), of_table(_origins), lambda f, _: f.origins is not None),
    Export(
        "rule",
        "Rule before and after",
        _WITH_TABLE,
        _with_table(
            lambda f, shown: rule_figure(_rule(f, shown), f.study.run_labels, shown.width),
            lambda f, shown: _rows(_rule(f, shown), "variable", "parent"),
        ),
        lambda f, _: bool(f.ringed),
        lambda f, shown: f"A rule that changed. {words.rule_sentence(_rule(f, shown))}",
    ),
    Export(
        "choices",
        "Changes under other choices",
        _WITH_TABLE,
        _with_table(_choices_figure, lambda f, _: choices_table(_choices(f))),
        lambda f, _: f.choices is not None,
        _choices_caption,
    ),
    Export(
        "when",
        "Selected link by part of the record",
        _WITH_TABLE,
        _with_table(
            lambda f, shown: parts_figure(_parts(f, shown), labels(f.comparison), f.study.run_labels, shown.width),
            lambda f, shown: _rows(_parts(f, shown), "source", "target", "by"),
        ),
        has_link,
        _parts_caption,
    ),
    Export("links_by", "Table of all links by part of the record", ("csv",), of_table(_networks), _can_split),
    Export(
        "local",
        "Local transfer entropy of the selected link",
        _WITH_TABLE,
        _with_table(
            lambda f, shown: local_figure(_local(f, shown), f.study.run_labels, shown.width, shown.display.span),
            lambda f, shown: _rows(_local(f, shown), "source", "target"),
        ),
        has_link,
        _local_caption,
    ),
    Export(
        "shared",
        "Information shared with a second source",
        _WITH_TABLE,
        _with_table(
            lambda f, shown: shared_figure(_shared(f, shown), labels(f.comparison), f.study.run_labels, shown.width),
            lambda f, shown: _rows(_shared(f, shown), "first", "second", "target"),
        ),
        lambda f, shown: has_link(f, shown) and bool(f.other_sources(_link(shown))),
        lambda f, shown: words.shared_sentence(f, _shared(f, shown)),
    ),
)
