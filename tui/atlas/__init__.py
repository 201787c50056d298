"""The Atlas tab."""
