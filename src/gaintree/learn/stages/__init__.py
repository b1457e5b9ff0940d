"""The stages of a recipe. Each takes a draft tree and its training, and gives a draft tree."""
