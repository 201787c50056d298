"""The bias lab. It describes vectors, not people."""
