"""Runs cards against models and agents."""
