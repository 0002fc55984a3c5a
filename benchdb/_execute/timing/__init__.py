"""Times a candidate command against a baseline, as a user would run them."""
