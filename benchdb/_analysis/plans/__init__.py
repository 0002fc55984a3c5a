"""What to run next, and how many repeats a suite needs."""
