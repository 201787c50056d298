"""The other tabs. Each is imported when it is first shown."""
