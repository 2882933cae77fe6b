"""The sites as a table that sorts and filters. A site's name opens it."""

import pandas as pd
import panel as pn
from panel.viewable import Viewer

from dashboard.sites.state import SitesState
from dashboard.views.parts import fill, table
from infocore.batch import words

_MOST_ATTRIBUTES = 60
_LINK = {"type": "link", "urlField": "address", "target": "_blank"}  # whose label Tabulator escapes
_NATS = {"type": "money", "precision": 3, "thousand": False, "negativeSign": "−"}
_CSS = """
a { color: #3D9BC9 }
.tabulator .tabulator-col .tabulator-col-title { white-space: normal !important }
.tabulator-header-filter input { padding: 1px 4px !important; color: inherit; background: none; border: 1px solid gray }
"""


class SiteTable(Viewer):
    def __init__(self, state: SitesState) -> None:
        super().__init__()
        batch, sites = state.batch, state.batch.sites
        unfinished = ["status"] if (sites["status"] != "done").any() else []
        notes = ["notes"] if sites["notes"].any() else []
        names = ["site", *unfinished, *words.shown_columns(batch), *batch.attributes[:_MOST_ATTRIBUTES], *notes]
        # Tabulator reads a dot in a field's name as a path, so the fields are numbered.
        fields = {f"c{place}": name for place, name in enumerate(names)}
        rows = pd.DataFrame({field: sites[name] for field, name in fields.items()}).assign(address=state.addresses)
        numbers = list(rows.select_dtypes("number"))
        texts = [field for field in fields if field not in numbers]
        rows[numbers] = rows[numbers].map(lambda value: value if value % 1 == 0 else float(f"{value:.5g}"))
        rows = rows.astype(object).where(rows.notna(), None).fillna(dict.fromkeys(texts, ""))
        sorters = {field: {"sorter": "number", "sorterParams": {"alignEmptyValues": "bottom"}} for field in numbers}
        self._table = table(
            disabled=True,
            selectable=False,
            height=385,
            css_classes=["sites"],
            configuration={
                "columns": [
                    {"field": field} | sorters.get(field, {"sorter": "alphanum", "minWidth": 76}) for field in fields
                ]
            },
        )
        self._table.stylesheets = [*self._table.stylesheets, _CSS]
        in_nats = [field for field, name in fields.items() if name in batch.measures and name.startswith("missing: ")]
        fill(
            self._table,
            rows,
            {field: words.column_title(batch, name) for field, name in fields.items()},
            formatters={"c0": _LINK} | dict.fromkeys(in_nats, _NATS),
            layout="fit_data_stretch",
            widths=dict.fromkeys(numbers, 96),
            hidden_columns=["address"],
            text_align=dict.fromkeys(numbers, "right"),
            header_filters={field: {"type": "input", "func": "like", "placeholder": "Filter"} for field in texts},
        )

    def __panel__(self) -> pn.widgets.Tabulator:
        return self._table
