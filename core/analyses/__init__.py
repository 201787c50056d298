"""The features. Each is a Request that runs on spaces and gives a Result."""
