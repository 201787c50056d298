"""Benchmarks of one space, and comparisons of two."""
