"""The report as text, Markdown or JSON."""
