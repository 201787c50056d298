"""Blocks, and the documents made of them."""
