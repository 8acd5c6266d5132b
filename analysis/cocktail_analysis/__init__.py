"""Reads the results and trained networks of cocktail, and reports on them."""
