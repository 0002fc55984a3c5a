"""Shifts in a suite's scores over time."""
