"""Blocks as HTML and SVG, for notebooks and for files."""
