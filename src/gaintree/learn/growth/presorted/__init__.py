"""Grows small nodes depth first, from rows that are sorted once for each column."""
