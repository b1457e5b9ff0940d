"""Grows large nodes a level at a time, from histograms and the few rows that could matter."""
