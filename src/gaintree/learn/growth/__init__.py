"""Grows a tree: large nodes from bin counts, a level at a time, and small ones from sorted rows."""
