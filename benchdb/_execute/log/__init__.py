"""Records the results of a team's own app or tests, from within its process."""
