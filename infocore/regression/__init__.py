"""Data-driven benchmarks, priors and rules, all judged on held-out blocks of time. Arrays only."""
