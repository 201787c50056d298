"""The panes of the Explore tab."""
