"""Our SVG as PNG and as PDF."""

from wordmap.core.errors import needs

_ZOOM = 2.5


def to_png(svg: str) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg, zoom=_ZOOM))


def to_pdf(svg: str) -> bytes:
    with needs("pdf", "Saving a PDF"):
        import vl_convert

    return bytes(vl_convert.svg_to_pdf(svg))
