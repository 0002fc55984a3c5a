"""Weighted rubrics."""
