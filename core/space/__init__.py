"""Spaces: their words and rows, where they come from, and how they are kept."""
