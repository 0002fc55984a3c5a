"""Views and queries as DataFrames and as files."""
