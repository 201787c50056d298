"""The version of wordmap."""

VERSION = "0.2.0"
