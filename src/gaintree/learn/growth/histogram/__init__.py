"""Grows large nodes a layer at a time, from histograms and the few rows that could matter."""
