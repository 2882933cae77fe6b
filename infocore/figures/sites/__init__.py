"""Figures across many sites. The page draws from the same bars and points."""
