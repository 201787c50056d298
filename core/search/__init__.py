"""Exact search: estimate every row, then rescore the few that could matter."""
