"""Calibration, assimilation and system identification. Arrays only."""
