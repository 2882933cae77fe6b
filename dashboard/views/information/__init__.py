"""The tabs about missing information."""

from dashboard.views.information.budget import InformationView
from dashboard.views.information.conditions import ConditionsView

TABS: dict[str, type] = {"Information": InformationView, "Conditions": ConditionsView}
