"""The tabs that examine a change and a link."""

TABS: dict[str, type] = {}
