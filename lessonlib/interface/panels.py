"""Panels and verdicts that several lessons share. A comparator is an expert's column, counted from 0."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lessonlib.interface import theme
from lessonlib.interface.picture import (
    Area,
    Axis,
    Bars,
    Floats,
    Line,
    Mark,
    Panel,
    Picture,
    Points,
    Rule,
    number,
    shortened,
)
from lessonlib.maths import bounds, hypotheses
from lessonlib.maths.guarantee import Guarantee, Status
from lessonlib.maths.run import Run

RANGE_BOUND = theme.Style(theme.BLUE, theme.DASH_DOT, 2, marker="s")
CULPRIT = theme.Style(theme.PINK, width=1.4)
MOST_BARS = 400  # keeps a frame small


def rounds_axis(n: int) -> Axis:
    return Axis("round t", 0, n)


def short_name(run: Run, j: int) -> str:
    """An expert's name, for a title or a legend. If it must be cut, its number keeps it apart from the others."""
    name = run.names[j]
    return name if shortened(name, 18) == name else shortened(f"#{j + 1} {name}", 18)


def awake_panel(run: Run, title: str = "Who is awake") -> Panel:
    """A row for each expert. A long run is cut into blocks, and a bar is as thick as its share of awake rounds."""
    n, M = run.awake.shape
    exact = n <= MOST_BARS and np.diff(run.awake, axis=0).sum() + M <= MOST_BARS
    block = 1 if exact else -(-n // max(MOST_BARS // M, 10))
    edges = np.r_[0:n:block, n]
    shares = np.add.reduceat(run.awake, edges[:-1], dtype=float) / np.diff(edges)[:, None]
    marks, few = [], len(theme.SERIES) >= M
    for j, share in enumerate(np.ceil(8 * shares.T) / 8):  # rounding up keeps a single awake round in sight
        starts = np.flatnonzero(np.diff(share, prepend=-1))
        left, right, half = edges[starts], edges[np.r_[starts[1:], -1]], 0.4 * share[starts]
        style, label = (theme.series(j), short_name(run, j)) if few else (theme.series(0), "")
        marks.append(Bars((left + right) / 2, -j + half, style, label, right - left, -j - half))
    rows = Axis("expert", 0.4 - M, 0.6, ticks=tuple((-j, str(j + 1)) for j in range(0, M, -(-M // 12))))
    counts = ", ".join(f"{name} {count}" for name, count in zip(run.names, run.awake.sum(axis=0), strict=True))
    return Panel(title, rounds_axis(n), rows, marks, f"Rounds awake, out of {n}: {counts}.")


def weight_marks(t: ArrayLike, weights: Floats, shown: Mapping[int, str]) -> list[Mark]:
    """A line for each expert who is shown, by column and name, over one band that holds the rest."""
    marks: list[Mark] = [Line(t, weights[:, j], theme.series(at), shown[j]) for at, j in enumerate(shown)]
    if (others := np.delete(weights, [*shown], axis=1)).size:
        marks.insert(0, Area(t, others.min(axis=1), others.max(axis=1), theme.MUTED, f"the other {others.shape[1]}"))
    return marks


def weights_panel(run: Run, title: str = "Weights") -> Panel:
    """Every expert's weight, round by round. With more experts than colours, all but the five heaviest share a band."""
    t, weights, M = np.arange(1, len(run.weights) + 1), run.weights, len(run.names)
    shown = list(range(M) if len(theme.SERIES) >= M else np.sort(np.argsort(-weights.sum(axis=0), kind="stable")[:5]))
    last = ", ".join(f"{run.names[j]} {weights[-1, j]:.2f}" for j in shown)
    alt = f"{title} over {len(t)} rounds. In the last round: {last}."
    marks = weight_marks(t, weights, {j: short_name(run, j) for j in shown})
    return Panel(title, rounds_axis(len(t)), Axis("weight", -0.02, 1.02), marks, alt)


def regret_panel(run: Run, guarantee: Guarantee | None, comparator: int, axis: Axis | None = None) -> Panel:
    """The regret to one expert, under a bound in the style of its status. A bound that is drawn as exceeded is always
    drawn with the curve that passes it, which may be another expert's."""
    t, name = np.arange(1, len(run.weights) + 1), short_name(run, comparator)
    name = guarantee.against.format(name) if guarantee else name
    regret = (guarantee or run).regret[:, comparator]
    marks, alt = [Line(t, regret, theme.FORECASTER, "regret")], f"Regret to {name} ends at {number(regret[-1], 4)}."
    if guarantee:
        status, culprit = guarantee.status, guarantee.culprit(comparator)
        bound, own_bound = guarantee.bound[:, culprit], guarantee.bound[:, comparator]
        label, whose = f"{guarantee.name} bound", short_name(run, culprit)
        if not np.allclose(bound, own_bound):
            marks.insert(0, Line(t, own_bound, theme.BOUND[Status.HELD], f"bound {theme.SIGN[Status.HELD]}"))
            label = "its bound"
        if culprit != comparator:
            marks.append(Line(t, guarantee.regret[:, culprit], CULPRIT, f"to {whose}"))
        at = len(marks) if label == "its bound" else 0
        whose_word = " (your claim)" if guarantee.applies and run.loss and not run.loss.proved else ""
        marks.insert(at, Line(t, bound, theme.BOUND[status], f"{label} {theme.SIGN[status]}{whose_word}"))
        alt += f" The {guarantee.name} bound for {whose} ends at {number(bound[-1], 4)} and is {status.value}."
    axis = axis or Axis.around("regret", *(mark.y for mark in marks))
    return Panel(f"Regret to {name}", rounds_axis(len(t)), axis, marks, alt)


def run_picture(run: Run, comparator: int | str | None = None) -> Picture:
    """Any run: its weights, and its regret under each bound. By default the comparator is the hardest to match."""
    j = _column(run, comparator)
    regrets = [regret_panel(run, guarantee, j) for guarantee in run.guarantees or [None]]
    # The verdict goes to the bound with most to say: a guarantee before a failure, and then the lower one.
    best = min(run.guarantees, key=lambda one: (not one.applies, not one.exceeded, one.bound[-1, j]), default=None)
    numbers = {"your total loss": run.forecaster_loss.sum(), f"regret to {run.names[j]}": run.regret[-1, j]}
    for one in run.guarantees:
        numbers[f"regret to {one.against.format(run.names[j])}"] = one.regret[-1, j]
        numbers[f"{one.name} bound {theme.SIGN[one.status]}"] = one.bound[-1, j]
    sentence = f"for the {best.name} bound, {verdict(run, best, j)}" if best else run.note
    return Picture([weights_panel(run), *regrets], sentence, numbers, best.status if best else None)


def _column(run: Run, comparator: int | str | None) -> int:
    if comparator is None:
        drawn = (run.guarantees[0].regret if run.guarantees else run.regret)[-1]
        return int(np.where(run.awake.any(axis=0), np.nan_to_num(drawn, nan=-np.inf), -np.inf).argmax())
    if isinstance(comparator, str) and comparator in run.names:
        return run.names.index(comparator)
    if isinstance(comparator, int | np.integer) and 0 <= comparator < len(run.names):
        return int(comparator)
    raise ValueError(
        f"comparator must be an expert's name, such as {run.names[0]!r}, or a column from 0 to {len(run.names) - 1}, "
        f"not {comparator!r}."
    )


def bounds_panel(run: Run, comparator: int, alpha: float, B: float, rates: Axis, heights: Axis) -> Panel:
    """Both bounds against λ, with a dot at the run's own λ. Pass `alpha=0` where C/λ is guaranteed at no λ."""
    mass, n = run.prior[comparator], len(run.weights)
    best_rate = bounds.range_optimal_rate(mass, n, B)
    grid = np.unique(np.clip([*np.geomspace(rates.low, rates.high, 60), alpha], rates.low, rates.high))
    allowed, beyond = grid[bounds.admissible(grid, alpha)], grid[grid >= alpha]
    sharp, general = bounds.exp_concave(mass, run.rate), bounds.bounded_range(mass, run.rate, n, B)
    marks: list[Mark] = [
        Area(beyond, heights.low, heights.high, theme.MUTED, "λ > α" if alpha else ""),
        Line(grid, bounds.bounded_range(mass, grid, n, B), RANGE_BOUND, "range bound"),
        Line(allowed, bounds.exp_concave(mass, allowed), theme.BOUND[Status.GUARANTEED], "C/λ ✓" if alpha else ""),
        Line(beyond, bounds.exp_concave(mass, beyond), theme.BOUND[Status.HELD], "C/λ, no guarantee"),
        *([Rule(alpha, "α", 0.85)] if alpha else []),
        Rule(best_rate, "λ_range", 0.95, text_on_left=best_rate < alpha),
        Points(run.rate, general, RANGE_BOUND),
        Points(run.rate, sharp, theme.BOUND[run.guarantee("exp-concave").status]),
    ]
    alt = (
        f"Bounds against λ. At λ = {number(run.rate)}, C/λ is {number(sharp)} and the range bound is "
        f"{number(general)}. The range bound is least at λ = {number(best_rate, 5)}."
    )
    return Panel(f"Bounds for {run.names[comparator]}", rates, heights, marks, alt)


def verdict(run: Run, guarantee: Guarantee, comparator: int) -> str:
    """One sentence that follows the status. If the bound is exceeded, it says for whom."""
    if guarantee.exceeded:
        expert = guarantee.culprit(comparator)
        first = guarantee.above[:, expert].argmax() + 1
        rival = guarantee.against.format(run.names[expert])
        return f"{guarantee.reason}, and the regret to {rival} passes its bound in round {first}."
    peak, bound = guarantee.regret[:, comparator].max(), guarantee.bound[-1, comparator]
    rival = guarantee.against.format(run.names[comparator])
    outcome = f"the regret to {rival} peaks at {number(peak, 5)}, within its bound of {number(bound)}"
    if guarantee.applies:
        return f"{outcome}{hypotheses.claimed(run, 'what the theorem needs of the loss')}."
    return f"{guarantee.reason}, yet {outcome}."


def with_marks(panel: Panel, *marks: Mark) -> Panel:
    return replace(panel, marks=[*panel.marks, *marks])
