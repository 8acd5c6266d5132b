"""Reads the results and trained networks of cocktail."""
