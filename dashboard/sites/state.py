"""One browser tab's state on the page across sites. It holds no widgets."""

from urllib.parse import urlencode

import param

from infocore.batch import words
from infocore.batch.across import LINKS_CHANGED, STARTS_AT, Batch
from infocore.batch.exports import map_axes, telling_attributes
from infocore.figures.palette import LIGHT
from infocore.figures.sites.scatter import Scatter

SITE_KEY = "site"


class SitesState(param.Parameterized):
    x = param.Parameter(doc="The attribute or measure along the scatter's horizontal axis.")
    y = param.Parameter()
    colour = param.String(doc="The attribute or measure that colours the sites, if any.")
    theme = param.Parameter(LIGHT)

    def __init__(self, batch: Batch) -> None:
        """The scatter starts as a map or else, if it can, as the main measure against an attribute."""
        self.batch = batch
        measure = words.main_measure(batch) or next(iter(batch.measures), None)
        others = (*telling_attributes(batch), LINKS_CHANGED, *batch.measures)
        across = next((name for name in others if name != measure and name in batch.sites), measure)
        axes = map_axes(batch)
        colour = STARTS_AT if STARTS_AT in batch.measures else measure if axes else None
        x, y = axes or (across, measure)
        super().__init__(x=x, y=y, colour=colour or "")
        self.addresses = [f"?{urlencode({SITE_KEY: folder})}" for folder in batch.sites["folder"]]

    @property
    def scatter(self) -> Scatter:
        return Scatter(self.x, self.y, self.colour or None, is_map=(self.x, self.y) == map_axes(self.batch))
