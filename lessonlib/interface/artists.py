"""Turns a panel's marks into matplotlib artists, placed in the unit square of its axes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import matplotlib.text
import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from lessonlib.interface.picture import Area, Bars, Floats, Line, Mark, Panel, Points, Rule, Text
from lessonlib.interface.theme import INK, Style

COLUMNS = 200  # a curve is thinned to two points in each of this many columns, about one a pixel
EDGE = 1e-6


def artists(panel: Panel) -> Iterator[Artist]:
    for mark in panel.marks:
        yield from _mark(mark, panel)


def legend_key(kind: type, style: Style) -> Artist:
    if kind in (Line, Points):
        return (_line if kind is Line else _points)([], [], style)
    return _shape(Path.unit_rectangle(), style)


def _mark(mark: Mark, panel: Panel) -> Iterator[Artist]:
    def place(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        across, up = np.broadcast_arrays(panel.x.share(x), panel.y.share(y))
        return across, up

    match mark:
        case Line():
            x, y = _thin(*place(mark.x, mark.y))
            yield _line(x, y, mark.style)
            yield from _arrows_off_the_axes(x, y, mark.style)
        case Points():
            x, y = place(mark.x, mark.y)
            inside = (np.abs(x - 0.5) <= 0.5 + EDGE) & (np.abs(y - 0.5) <= 0.5 + EDGE)
            yield _points(x[inside], y[inside], mark.style)
            yield from _arrows_off_the_axes(x, y, mark.style)
        case Area():
            top, bottom = _thin(*place(mark.x, mark.top)), _thin(*place(mark.x, mark.bottom))
            outline = np.vstack([np.column_stack(top), np.column_stack(bottom)[::-1]])
            yield _shape(Path(outline), mark.style)
            yield from _arrows_off_the_axes(outline[:, 0], outline[:, 1], mark.style)
        case Bars():
            centre, half = np.asarray(mark.x, float), np.asarray(mark.width) / 2
            left, bottom_, right, top_ = np.broadcast_arrays(
                *place(centre - half, mark.bottom), *place(centre + half, mark.top)
            )
            corners = np.stack([left, bottom_, right, bottom_, right, top_, left, top_], axis=1).reshape(-1, 4, 2)
            yield _shape(Path.make_compound_path_from_polys(corners), mark.style)
            yield from _arrows_off_the_axes(np.tile((left + right) / 2, 2), np.r_[top_, bottom_], mark.style)
        case Rule():
            x = panel.x.share(mark.x)
            yield _line(x.repeat(2), [0, 1], mark.style)
            yield from _arrows_off_the_axes(x, np.array([mark.height]), mark.style)
            at = float(np.clip(x[0], 0.02, 0.98))
            offset, align = (0.015, "left") if at < (0.3 if mark.text_on_left else 0.7) else (-0.015, "right")
            yield _text(at + offset, mark.height, mark.text, align)
        case Text():
            x, y = np.clip(place(mark.x, mark.y), 0, 1)
            yield _text(x[0], y[0], mark.text, mark.align)


def _thin(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Keep the ends and each column's lowest and highest point, so that no spike is lost."""
    run = -(-len(x) // COLUMNS)
    if run <= 2:
        return x, y
    columns = np.pad(y, (0, -len(y) % run), mode="edge").reshape(-1, run)
    starts = np.arange(0, len(y), run)
    keep = np.unique(np.r_[0, starts + columns.argmin(1), starts + columns.argmax(1), len(y) - 1])
    return x[keep], y[keep]


def _arrows_off_the_axes(x: Floats, y: Floats, style: Style) -> Iterator[Artist]:
    """Small triangles on the edge, pointing to whatever lies beyond it."""
    for beyond, along, arrow in (
        (y > 1 + EDGE, x, "^"),
        (y < -EDGE, x, "v"),
        (x > 1 + EDGE, y, ">"),
        (x < -EDGE, y, "<"),
    ):
        if beyond.any():
            _, spaced = np.unique(np.round(np.clip(along[beyond], 0, 1) * 3), return_index=True)
            across, up = np.clip([x[beyond][spaced], y[beyond][spaced]], 0, 1)
            yield _points(across, up, replace(style, marker=arrow, hollow=False), size=5)


def line_options(style: Style, points: int = 2) -> dict[str, Any]:
    """A line through a single point would not show, so that gets a marker."""
    look = {"color": style.colour, "linewidth": style.width, "linestyle": (0, style.dashes) if style.dashes else "-"}
    return look | ({"marker": style.marker, "clip_on": False} if points == 1 else {})


def _line(x: ArrayLike, y: ArrayLike, style: Style) -> Line2D:
    return Line2D(x, y, **line_options(style, np.size(x)))


def _points(x: ArrayLike, y: ArrayLike, style: Style, size: float = 7) -> Line2D:
    face = "white" if style.hollow else style.colour
    return Line2D(x, y, ls="", color=style.colour, marker=style.marker, ms=size, mfc=face, clip_on=False)


def _shape(path: Path, style: Style) -> PathPatch:
    return PathPatch(
        path, fill=not style.hollow, color=style.colour, alpha=style.opacity, lw=style.width * style.hollow
    )


def _text(x: float, y: float, text: str, align: str) -> Artist:
    return matplotlib.text.Text(x, y, text, color=INK, va="center", ha=align, clip_on=False)
