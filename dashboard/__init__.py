"""The infocore page."""
