"""Reads Markdown as a GitHub-flavoured parser does."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode


def tree(text):
    return SyntaxTreeNode(MarkdownIt("gfm-like", {"linkify": False}).parse(text))


def tables(text):
    """Each as a list of rows, and each row as a dictionary by heading."""
    found = []
    for table in (node for node in tree(text).children if node.type == "table"):
        names, *rows = (
            [
                "".join(leaf.content for leaf in cell.walk() if leaf.type in ("text", "code_inline"))
                for cell in row.children
            ]
            for part in table.children
            for row in part.children
        )
        found.append([dict(zip(names, row, strict=True)) for row in rows])
    return found
