"""Comparisons of two sides, baselines, and the pull request workflow."""
