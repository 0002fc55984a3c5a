"""Has a model award the judged rows of runs."""
