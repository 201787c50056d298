"""Why an answer came out."""
