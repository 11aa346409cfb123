"""Exponential weights, with the hypotheses of each theorem checked on every run."""
