"""`run.plot()`: the panels that an explorer would show for a run, on ordinary axes that a student can change."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from lessonlib.interface.artists import line_options
from lessonlib.interface.panels import run_picture
from lessonlib.interface.picture import Area, Line, number
from lessonlib.maths.run import Run


def plot(run: Run, comparator: int | str | None) -> Figure:
    panels = run_picture(run, comparator).panels
    figure, row = plt.subplots(1, len(panels), figsize=(3.8 * len(panels), 3.8), layout="constrained")
    plt.close(figure)  # or a notebook would show it twice
    for axes, panel in zip(row, panels, strict=True):
        drawn = []
        for mark in panel.marks:
            if isinstance(mark, Line):
                drawn += axes.plot(mark.x, mark.y, label=_label(mark), **line_options(mark.style, np.size(mark.x)))
            elif isinstance(mark, Area):
                look = {"color": mark.style.colour, "alpha": mark.style.opacity, "label": mark.label}
                drawn.append(axes.fill_between(mark.x, mark.bottom, mark.top, **look))
        axes.set_title(_no_tex(panel.title), wrap=True)
        axes.set(xlabel=panel.x.label, ylabel=panel.y.label, xlim=(panel.x.low, panel.x.high))
        axes.locator_params("x", integer=True, nbins=5)
        axes.grid(alpha=0.3)
        columns = 1 if max(len(artist.get_label()) for artist in drawn) > 14 else 2
        axes.legend(handles=drawn, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=columns, frameon=False)
    return figure


def _label(line: Line) -> str:
    """An infinite value cannot be drawn, so the legend tells of it."""
    x, y = np.asarray(line.x), np.asarray(line.y)
    ending = f"\nis {number(y[-1])} from round {x[np.isinf(y).argmax()]}" if np.isinf(y[-1]) else ""
    return _no_tex(line.label) + ending


def _no_tex(text: str) -> str:
    return text.replace("$", r"\$")  # an expert's name may hold a $
