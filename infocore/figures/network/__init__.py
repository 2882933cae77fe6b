"""The network diagram: one geometry, which the page and the exported figure both draw.

Lengths are in units in which a node's label is `nodes.FONT` high. y grows downward.
"""
