"""Many sites at once: finding them, analysing them on a cluster, storing their results, and what they share."""
