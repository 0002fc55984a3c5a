"""Each card's leaderboard, its runs in order of time, and its unscored runs."""
