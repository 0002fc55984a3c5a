"""Every sentence and table that is printed."""
