"""Answers thousands of analogies at once, exactly, by sharing work among questions that share words."""
