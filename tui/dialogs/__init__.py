"""Dialogs, and the actions that open them."""
