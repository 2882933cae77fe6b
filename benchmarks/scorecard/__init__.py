"""A scorecard of known truths."""
