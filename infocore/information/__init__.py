"""Estimators, their kernels, surrogates and resampling. Arrays only."""
