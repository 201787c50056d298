"""The version of wordmap."""

VERSION = "0.1.0"
