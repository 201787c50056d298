"""Draws each kind of block as lines of text. The command line shares this, so it imports no Textual."""
