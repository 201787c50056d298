"""The Annoy index: building it, and previewing answers from it."""
