"""The page across the sites of a batch."""
