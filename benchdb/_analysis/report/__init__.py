"""What the report shows: each ranking or one system's progress, and each card's results."""
