"""Spaces: their words and rows, and how they are kept."""
