"""Counting, split search, growth and pruning. Nothing here prints or opens a file."""
