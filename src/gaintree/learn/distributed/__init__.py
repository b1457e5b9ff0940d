"""Learns from rows that lie in parts on many workers, whose answers are merged."""
