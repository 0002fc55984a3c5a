"""Records, errors, settings, git, and reading typed files."""
