"""All that touches Datasette's insides."""
