"""Reads files as people save and type them."""
