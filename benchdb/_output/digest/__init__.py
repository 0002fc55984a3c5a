"""What happened lately, as a team lead would post it."""
