"""The query language and the protocol."""
