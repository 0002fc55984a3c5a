"""What writes cards and runs: record, run, judge, log, probe and time."""
