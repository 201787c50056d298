"""Plots, heatmaps, strips and clouds as SVG."""

import textwrap
import unicodedata
from html import escape

import numpy as np

from wordmap.core.blocks import Cloud, Drawing, Grid, Plot, Strips
from wordmap.core.wording import shortened, visible

from .cloud import Viewport, nearest_cells, place_among_dots
from .placement import Frame, arrow_cells, group_colour, heat_colour, place_labels

_CELL_WIDTH = 8
_CELL_HEIGHT = 16
_COLUMNS = 90
_ROWS = 30
_LEFT = 70
_TOP = 44
_SQUARE = 40
_CLOUD_CELLS = (120, 52)
_INK = {"strong": "#b34606", "note": "#767676", "heading": "#2166ac", "warning": "#b2182b"}
_ARROW = (
    '<defs><marker id="tip" viewBox="0 0 10 10" refX="12" refY="5" markerWidth="7" markerHeight="7" orient="auto">'
    '<path d="M0 0L10 5L0 10z" fill="#b34606"/></marker></defs>'
)


def to_svg(block: Drawing) -> str:
    shapes, width, height = _shapes(block)
    caption = textwrap.wrap(visible(block.caption), (width - 32) // _CELL_WIDTH)
    shapes += [_text(16, height + 16 * line, text, fill="#555") for line, text in enumerate(caption)]
    height += 16 * len(caption)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" role="img">'
        f'<title>{escape(visible(block.title))}</title><rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join([_text(16, 24, shortened(block.title, width // 9), 'font-weight="bold"'), *shapes])
        + "\n</svg>\n"
    )


def _shapes(block: Drawing) -> tuple[list[str], int, int]:
    """With the width and the height that they take."""
    if isinstance(block, Plot):
        return _plot(block)
    if isinstance(block, Cloud):
        return _cloud(block)
    return _grid(block) if isinstance(block, Grid) else _strips(block)


def _text(x: float, y: float, text: str, attributes: str = "", fill: str = "#111") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{fill}" {attributes}>{escape(visible(text))}</text>'


def _label(text: str) -> tuple[str, int]:
    text = shortened(visible(text), 32)
    return text, sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _line(start: tuple[float, float], end: tuple[float, float], attributes: str) -> str:
    return f'<path d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}" {attributes}/>'


def _plot(plot: Plot) -> tuple[list[str], int, int]:
    frame = Frame.of(plot)
    width = _COLUMNS * _CELL_WIDTH
    height = _ROWS * _CELL_HEIGHT
    shares = [frame.position(point.x, point.y) for point in plot.points]
    pixels = [(_LEFT + x * width, _TOP + y * height) for x, y in shares]
    labels = [_label(point.label if point.labelled else "") for point in plot.points]
    cells = [(int(x * _COLUMNS), int(y * _ROWS)) for x, y in shares]
    places = place_labels(cells, [size for _, size in labels], (_COLUMNS, _ROWS), arrow_cells(plot, cells))
    shapes = [_ARROW, f'<rect x="{_LEFT}" y="{_TOP}" width="{width}" height="{height}" fill="none" stroke="#ccc"/>']
    for line in plot.lines:
        style = 'stroke="#b34606" stroke-width="1.5" marker-end="url(#tip)"' if line.arrow else 'stroke="#9ab8d6"'
        shapes.append(_line(pixels[line.start], pixels[line.end], style))
    for point, (x, y), (label, size), place in zip(plot.points, pixels, labels, places, strict=True):
        ink = _INK.get(point.tone, "#111")
        tip = escape(visible(point.label))
        if place:
            left = _LEFT + place[0] * _CELL_WIDTH
            middle = _TOP + (place[1] + 0.5) * _CELL_HEIGHT
            nearest = (min(max(x, left), left + size * _CELL_WIDTH), min(max(y, middle - 6), middle + 6))
            shapes += [_line((x, y), nearest, 'stroke="#ccc"'), _text(left, middle + 4, label, fill=ink)]
        shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{ink}"><title>{tip}</title></circle>')
    bottom = _TOP + height
    end = 'text-anchor="end"'
    centre = 'text-anchor="middle"'
    shapes += [
        _text(_LEFT, bottom + 16, f"{frame.x_range[0]:.2f}"),
        _text(_LEFT + width, bottom + 16, f"{frame.x_range[1]:.2f}", end),
        _text(_LEFT + width / 2, bottom + 16, shortened(plot.x_name), centre),
        _text(_LEFT - 6, bottom, f"{frame.y_range[0]:.2f}", end),
        _text(_LEFT - 6, _TOP + 10, f"{frame.y_range[1]:.2f}", end),
        _text(-(_TOP + height / 2), _LEFT - 12, shortened(plot.y_name, 50), f'{centre} transform="rotate(-90)"'),
    ]
    return shapes, _LEFT + width + 20, bottom + 44


def _cloud(cloud: Cloud) -> tuple[list[str], int, int]:
    xs = np.array(cloud.xs)
    ys = np.array(cloud.ys)
    view = Viewport.around(xs, ys, _CLOUD_CELLS)
    columns, lines = view.to_cells(xs, ys, _CLOUD_CELLS)
    moves = [
        f"M{16 + x * _CELL_WIDTH:.1f} {_TOP + y * _CELL_HEIGHT:.1f}h0" for x, y in zip(columns, lines, strict=True)
    ]
    by_colour: dict[int, list[str]] = {}
    for group, move in zip(cloud.groups, moves, strict=True):
        by_colour.setdefault(group, []).append(move)
    # A line of no length with round ends is a dot, in a fifth of a circle's bytes.
    style = f'stroke-width="{2.5 if len(moves) > 3000 else 5}" stroke-linecap="round" stroke-opacity="0.75"'
    shapes = [
        f'<path d="{"".join(own)}" stroke="{group_colour(g, 0.58)}" {style}/>' for g, own in sorted(by_colour.items())
    ]
    shapes += _cloud_labels(cloud, view)
    bottom = _TOP + _CLOUD_CELLS[1] * _CELL_HEIGHT + 16
    for place, name in enumerate(cloud.legend):
        line, column = divmod(place, 4)
        ink = group_colour(place + 1, 0.42)
        shapes.append(_text(16 + 240 * column, bottom + 16 * line, f"■ {shortened(name, 26)}", fill=ink))
    return shapes, 32 + _CLOUD_CELLS[0] * _CELL_WIDTH, bottom + 16 * -(-len(cloud.legend) // 4) + 12


def _cloud_labels(cloud: Cloud, view: Viewport) -> list[str]:
    xs = np.array([label.x for label in cloud.labels])
    ys = np.array([label.y for label in cloud.labels])
    columns, lines = view.to_cells(xs, ys, _CLOUD_CELLS)
    cells = nearest_cells(columns, lines, _CLOUD_CELLS)
    texts = [_label(label.text) for label in cloud.labels]
    centred = [label.is_name for label in cloud.labels]
    places = place_among_dots(cells, [size for _, size in texts], centred, _CLOUD_CELLS)
    halo = 'stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke" font-weight="bold"'
    return [
        _text(
            18 + place[0] * _CELL_WIDTH,
            _TOP + 12 + place[1] * _CELL_HEIGHT,
            text,
            halo,
            group_colour(label.group, 0.26),
        )
        for label, (text, _), place in zip(cloud.labels, texts, places, strict=True)
        if place
    ]


def _grid(grid: Grid) -> tuple[list[str], int, int]:
    labels = [_label(label) for label in grid.labels]
    margin = 24 + _CELL_WIDTH * max((size for _, size in labels), default=0)
    offsets = [_SQUARE * i + 6 * sum(0 < start <= i for start in grid.group_starts) for i in range(len(labels))]
    top = margin + 24
    shapes = []
    for (label, _), offset, values in zip(labels, offsets, grid.values, strict=False):
        shapes.append(_text(margin - 6, top + offset + 25, label, 'text-anchor="end"'))
        shapes.append(_text(6 - top, margin + offset + 25, label, 'transform="rotate(-90)"'))
        shapes += [_square(margin + x, top + offset, value) for x, value in zip(offsets, values, strict=False)]
    side = max(offsets, default=0) + _SQUARE
    shapes.append(_text(16, top + side + 41, "cosine"))
    shapes += [_square(76 + _SQUARE * step, top + side + 16, step / 2 - 1) for step in range(5)]
    return shapes, max(margin + side + 20, 480), top + side + 80


def _strips(strips: Strips) -> tuple[list[str], int, int]:
    labels = [_label(label) for label in strips.labels]
    margin = 24 + _CELL_WIDTH * max((size for _, size in labels), default=0)
    width = _COLUMNS * _CELL_WIDTH
    largest = strips.largest
    shapes = []
    for place, ((label, _), values) in enumerate(zip(labels, strips.values, strict=False)):
        top = _TOP + _SQUARE * place
        shapes.append(_text(margin - 6, top + 22, label, 'text-anchor="end"'))
        for index, value in enumerate(values):
            cell = width / len(values)
            paper, _ = heat_colour(value / largest)
            shapes.append(
                f'<rect x="{margin + cell * index:.1f}" y="{top}" width="{cell:.2f}" height="34" fill="{paper}"/>'
            )
    bottom = _TOP + _SQUARE * len(labels)
    shapes.append(_text(margin, bottom + 12, f"From blue, {-largest:.2g}, to orange, {largest:.2g}."))
    return shapes, margin + width + 20, bottom + 40


def _square(x: int, y: int, value: float) -> str:
    paper, ink = heat_colour(value)
    number = _text(x + _SQUARE / 2, y + 24, f"{value:z.2f}", 'text-anchor="middle" font-size="11"', ink)
    return f'<rect x="{x}" y="{y}" width="{_SQUARE - 1}" height="{_SQUARE - 1}" fill="{paper}"/>{number}'
