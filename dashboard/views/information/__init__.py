"""The tabs about missing information."""

TABS: dict[str, type] = {}
