"""A file that holds only totals has no cards, so its figures stand on one of this name."""

TOTALS_CARD = "total"
