"""The terminal app. It computes nothing."""
