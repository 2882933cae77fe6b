"""Results in, matplotlib figures out. No statistics."""
