"""All of wordmap's logic. Nothing here imports an interface library."""
