"""Writes and checks cards and run folders."""
