"""Draws panels with matplotlib: as SVG for the live page, which is sharp on any screen, and as PNG for saved notebooks.

Axes, ticks and legends cost far more than curves, so these parts of a backdrop are drawn once and kept.
"""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from html import escape
from itertools import groupby
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox, BboxTransformTo
from PIL import Image

from lessonlib.interface import theme
from lessonlib.interface.artists import artists, legend_key
from lessonlib.interface.cell_output import lock
from lessonlib.interface.picture import Axis, Panel, Rule, Text, number

HEIGHT = 300
WIDTH = {1: 500, 2: 430, 3: 272}  # of each panel, by how many there are; any wider is illegible in a narrow window
LEFT, BOTTOM, RIGHT, TOP = 54, 92, 16, 28  # margins; the legend takes three lines of the bottom one
NEEDLESS = re.compile(rf"""(?<=\.\d\d)\d+| \n|font-family: '{theme.FONT}';?| transform="rotate\(-?0 [^"]*\"""")

# The browser draws the text, with fonts of its own.
warnings.filterwarnings("ignore", "Glyph .* missing from", module=__name__)


@cache
def _our_settings() -> dict[Any, Any]:
    with mpl.style.context(["default", theme.MATPLOTLIB]):
        return {key: mpl.rcParams[key] for key in mpl.rcParams if key not in ("backend", "interactive")}


@contextmanager
def our_style() -> Iterator[None]:
    """Draw the same whatever style a student has chosen. Setting only what differs saves checking the rest."""
    with lock, mpl.rc_context({key: ours for key, ours in _our_settings().items() if mpl.rcParams[key] != ours}):
        yield


def _plot_area(width: int) -> Bbox:
    return Bbox.from_extents(LEFT, BOTTOM, width - RIGHT, HEIGHT - TOP)


class Grid(NamedTuple):
    """A panel's axes, with their ticks and labels."""

    width: int
    x: Axis
    y: Axis

    def draw(self, figure: Figure | SubFigure) -> Axes:
        area = _plot_area(self.width)
        axes = figure.add_axes((area.x0 / self.width, area.y0 / HEIGHT, area.width / self.width, area.height / HEIGHT))
        axes.set(xscale="log" if self.x.log else "linear", yscale="log" if self.y.log else "linear")
        _ticks(axes.xaxis, self.x, most=self.width // 60)
        _ticks(axes.yaxis, self.y, most=5)
        axes.set(xlim=(self.x.low, self.x.high), ylim=(self.y.low, self.y.high), axisbelow=True)
        axes.set(xlabel=self.x.label, ylabel=self.y.label)
        # Fixed places keep the labels still, and spare matplotlib from measuring every tick.
        axes.xaxis.set_label_coords(0.5, -24 / area.height)
        axes.yaxis.set_label_coords((16 - LEFT) / area.width, 0.5)
        axes.set_title("", y=1)
        axes.tick_params(length=0, pad=5, labelsize=11, grid_color="#e6e6e6")
        axes.grid(clip_on=False)
        axes.spines[:].set_color(theme.PALE)
        return axes


class Captions(NamedTuple):
    """A panel's title and legend."""

    width: int
    title: str
    legend: tuple[tuple[str, type, theme.Style], ...]

    @classmethod
    def of(cls, panel: Panel, width: int) -> Captions:
        marks = [mark for mark in panel.marks if not isinstance(mark, Rule | Text) and mark.label]
        return cls(width, panel.title, tuple((mark.label, type(mark), mark.style) for mark in marks))

    def draw(self, figure: Figure | SubFigure) -> None:
        figure.text(0.5, 1 - 12 / HEIGHT, self.title, ha="center", va="center", size=12, weight="bold")
        if self.legend:
            figure.legend(
                [legend_key(kind, style) for _, kind, style in self.legend],
                [label for label, _, _ in self.legend],
                loc="upper center",
                bbox_to_anchor=(0.5, (BOTTOM - 34) / HEIGHT),
                ncols=max(self.width // 200, -(-len(self.legend) // 3)),
                frameon=False,
                fontsize=11,
                labelspacing=0.3,
                columnspacing=1,
                handletextpad=0.5,
            )


def draw_backdrop(figure: Figure | SubFigure, panel: Panel, width: int) -> Axes:
    Captions.of(panel, width).draw(figure)
    return Grid(width, panel.x, panel.y).draw(figure)


def _ticks(drawn: MatplotlibAxis, axis: Axis, most: int) -> None:
    drawn.set_minor_locator(NullLocator())
    if axis.ticks is not None:
        drawn.set_ticks([position for position, _ in axis.ticks], [text for _, text in axis.ticks])
        return
    drawn.set_major_formatter(lambda value, _: _tick_text(value))
    if not axis.log:
        drawn.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.high - axis.low > 2))


def _tick_text(value: float) -> str:
    """The margins have room for four digits, so a longer number is written as 10k or 2M."""
    text = number(value)
    return min(EngFormatter(sep="")(value), text, key=len) if len(text) > 4 and abs(value) >= 1000 else text


class _Renderer(RendererSVG):
    """Leaves out what needs an id: named groups, and markers that are drawn once and then referred to."""

    draw_markers = RendererBase.draw_markers

    def open_group(self, s: str, gid: str | None = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass


def _svg_body(width: int, drawn: Iterable[Artist]) -> str:
    """The SVG elements that draw these artists, without the spaces, digits and attributes that change nothing."""
    text = io.StringIO()
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    renderer = _Renderer(width, HEIGHT, text, metadata=no_metadata)  # type: ignore[no-untyped-call]
    for artist in drawn:
        artist.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    # The renderer opens with a stylesheet in <defs>, and ours adds no other. A test holds matplotlib to that.
    body = text.getvalue().partition("</defs>")[2].rpartition("</svg>")[0]
    # Text sits between tags with its angle brackets escaped, so it is left as it is.
    return re.sub(r"\s*(<[^>]*>)\s*", lambda tag: NEEDLESS.sub("", tag[1]), body)


@lru_cache(maxsize=512)
def _backdrop_svg(backdrop: Grid | Captions) -> str:
    figure = Figure((backdrop.width / 72, HEIGHT / 72), dpi=72, frameon=False)
    backdrop.draw(figure)
    return _svg_body(backdrop.width, [figure])


@lru_cache(maxsize=1)
def _sheet() -> Figure:
    """Text artists ask a figure for its resolution."""
    return Figure(dpi=72)


def _cropped(body: str, area: Bbox) -> str:
    """A nested <svg> hides whatever leaves it."""
    x, y, width, height = (f"{value:g}" for value in (area.x0, HEIGHT - area.y1, area.width, area.height))
    return f'<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">{body}</svg>'


def svg(panels: Sequence[Panel]) -> str:
    """An element for each panel, to put in the page as it is. None has ids: all pictures share that page."""
    with our_style():
        return "".join(_panel_svg(panel, WIDTH[len(panels)]) for panel in panels)


def _panel_svg(panel: Panel, width: int) -> str:
    area = _plot_area(width)
    marks, placement = list(artists(panel)), BboxTransformTo(area)
    for artist in marks:
        artist.set_figure(_sheet())
        artist.set_transform(placement)
    body = _backdrop_svg(Grid(width, panel.x, panel.y)) + _backdrop_svg(Captions.of(panel, width))
    for clipped, run in groupby(marks, Artist.get_clip_on):
        drawn = _svg_body(width, run)
        body += _cropped(drawn, area) if clipped else drawn
    return (
        f'<svg role="img" aria-label="{escape(panel.alt)}" viewBox="0 0 {width} {HEIGHT}" stroke-linejoin="round" '
        f'font-family="{theme.FONT},Verdana,sans-serif">{body}</svg>'
    )


def png(panels: Sequence[Panel], caption: Sequence[str]) -> tuple[bytes, int]:
    """The panels side by side above lines of text, at twice the resolution; and the width to show it at."""
    width, below = WIDTH[len(panels)], 17 * len(caption) + 8
    with our_style():
        figure = Figure((width * len(panels) / 72, (HEIGHT + below) / 72), dpi=144)
        grid = figure.add_gridspec(2, len(panels), height_ratios=[HEIGHT, below])
        for column, panel in enumerate(panels):
            axes = draw_backdrop(figure.add_subfigure(grid[0, column]), panel, width)
            for artist in artists(panel):
                artist.set(transform=axes.transAxes, zorder=3)
                axes.add_artist(artist)
        figure.add_subfigure(grid[1, :]).text(0.01, 1, "\n".join(caption), va="top", linespacing=1.4)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    file = io.BytesIO()
    # A palette makes the saved notebooks a third of the size.
    pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    pixels.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "PNG")
    return file.getvalue(), width * len(panels)
