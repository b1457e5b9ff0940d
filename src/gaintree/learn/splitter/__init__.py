"""Finds the best split of one node. Every way of growing a tree ends in this one search."""
