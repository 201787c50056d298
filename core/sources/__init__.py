"""From a SOURCE to a Space: files, built-in and derived spaces, downloads, and the cache."""
