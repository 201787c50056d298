"""The atlas: a map of a whole space, and what its neighbour graph shows."""
