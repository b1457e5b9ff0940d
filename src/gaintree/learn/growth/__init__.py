"""Grows a tree: large nodes from bin counts, a layer at a time, and small ones from sorted rows."""
