"""Rebuilds `sample-raw`, `sample` and its estimated words from public sources. NOTICE.md says how to run it."""
