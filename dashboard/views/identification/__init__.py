"""Identifying a model in the page, and the paper's experiments."""

from dashboard.views.identification.identify import IdentifyView
from dashboard.views.identification.paper import PaperView

TABS: dict[str, type] = {"Identify": IdentifyView, "Paper": PaperView}
