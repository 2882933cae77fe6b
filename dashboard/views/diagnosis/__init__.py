"""The tabs that examine a change and a link."""

from dashboard.views.diagnosis.trust import TrustView
from dashboard.views.diagnosis.when import WhenView

TABS: dict[str, type] = {"When": WhenView, "Evidence": TrustView}
