"""Lesson 03's first explorer in the other ways of plotting in Jupyter. Each uses the course's own maths."""

import ipywidgets as widgets
import numpy as np

from lessonlib.interface.picture import Line
from lessonlib.lessons.choosing_temperature import temperature

SIZE = (11, 3.4)


def panels(**values):
    """Each panel with its curves."""
    picture = temperature.draw(**values)
    return [(panel, [mark for mark in panel.marks if isinstance(mark, Line)]) for panel in picture.panels]


def sliders():
    return {
        name: widgets.SelectionSlider(
            options=list(zip(control.tracks[0].stops, control.stops, strict=True)),
            value=control.default,
            description=name,
            layout={"width": "600px"},
        )
        for name, control in temperature.controls.items()
    }


def with_sliders(view, redraw):
    controls = sliders()
    for slider in controls.values():
        slider.observe(lambda _: redraw(**{name: one.value for name, one in controls.items()}), "value")
    return widgets.VBox([*controls.values(), view])


def plot(figure, **values):
    drawn = []
    for axes, (panel, curves) in zip(figure.subplots(1, 3), panels(**values), strict=True):
        drawn += [axes.plot(curve.x, curve.y, label=curve.label)[0] for curve in curves]
        axes.set(xscale="log" if panel.x.log else "linear", yscale="log" if panel.y.log else "linear")
        axes.set(title=panel.title, xlabel=panel.x.label, ylabel=panel.y.label, ylim=(panel.y.low, panel.y.high))
        axes.legend(loc="upper right")
        axes.grid()
    return drawn


def interact():
    """A new figure for every frame, as ipywidgets' own examples do it."""
    import matplotlib.pyplot as plt

    def redraw(rate, mass, B):
        plot(plt.figure(figsize=SIZE, layout="constrained"), rate=rate, mass=mass, B=B)
        plt.show()

    widgets.interact(redraw, **sliders())


def ipympl():
    """One figure, laid out once, whose lines get new data."""
    import matplotlib.pyplot as plt

    plt.switch_backend("module://ipympl.backend_nbagg")
    with plt.ioff():
        figure = plt.figure(figsize=SIZE, layout="constrained")
    lines = plot(figure, **temperature.defaults)
    figure.draw_without_rendering()
    figure.set_layout_engine(None)

    def redraw(**values):
        for line, curve in zip(lines, [curve for _, curves in panels(**values) for curve in curves], strict=True):
            line.set_data(curve.x, curve.y)
        figure.canvas.draw_idle()

    return with_sliders(figure.canvas, redraw)


def bqplot():
    """Drawn in the browser from float32 arrays, with one message for each mark that changes."""
    import bqplot as bq

    def groups(curves):
        return [curves] if len({len(curve.x) for curve in curves}) == 1 else [[curve] for curve in curves]

    figures, marks = [], []
    for panel, curves in panels(**temperature.defaults):
        x, y = (
            (bq.LogScale if axis.log else bq.LinearScale)(min=axis.low, max=axis.high) for axis in (panel.x, panel.y)
        )
        lines = [bq.Lines(x=group[0].x, scales={"x": x, "y": y}, display_legend=True) for group in groups(curves)]
        axes = [bq.Axis(scale=x, label=panel.x.label), bq.Axis(scale=y, label=panel.y.label, orientation="vertical")]
        figures.append(
            bq.Figure(marks=lines, axes=axes, title=panel.title, layout={"width": "360px", "height": "340px"})
        )
        marks += lines

    def redraw(**values):
        fresh = [group for _, curves in panels(**values) for group in groups(curves)]
        for mark, group in zip(marks, fresh, strict=True):
            mark.y = np.float32([curve.y for curve in group])

    redraw(**temperature.defaults)
    return with_sliders(widgets.HBox(figures), redraw)
