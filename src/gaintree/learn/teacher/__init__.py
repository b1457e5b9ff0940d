"""A small boosted model smooths the targets, and the tree is grown on its predictions."""
