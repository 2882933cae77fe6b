"""Identifying a model in the page, and the paper's experiments."""

TABS: dict[str, type] = {}
