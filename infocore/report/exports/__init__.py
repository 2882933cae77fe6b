"""Everything that can be exported. The page's Export dialog and the report both offer `EXPORTS`."""

from infocore.report.exports import diagnosis, missing, network, series
from infocore.report.exports.base import Export, Presentation

__all__ = ["EXPORTS", "Export", "Presentation"]

EXPORTS = (*network.EXPORTS, *diagnosis.EXPORTS, *missing.EXPORTS, *series.EXPORTS)
