"""Scores with their intervals, and the experiments behind ``results/``."""
