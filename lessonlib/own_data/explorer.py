"""The explorer for any table of forecasts: the last lesson's own, or a student's."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from lessonlib.interface import panels, theme
from lessonlib.interface.controls import Slider, log_stops
from lessonlib.interface.explorer import Explorer
from lessonlib.interface.picture import Axis, Floats, Panel, Picture, number, round_up, shortened
from lessonlib.maths.adaptive_rates import adahedge
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.run import Run
from lessonlib.own_data.dataset import Dataset

LARGE = 200_000  # cells; past this a frame takes too long to make one for every stop
POINTS = 200  # on each curve of weights
# Multiples of the recommended λ, which may itself be of any size.
FACTOR = Slider("λ ÷ recommended λ", log_stops(0.1, 1000)[::2], 1)
PRESETS = {f"{factor} × recommended": {"factor": factor} for factor in (10, 100, 1000)}


def explorer_of(data: Dataset) -> Explorer:
    return Explorer(Pictures(data).draw, {"factor": FACTOR}, PRESETS, ahead=data.forecasts.size <= LARGE)


class Pictures:
    """Keeps the small things that do not depend on λ, and never a run, which is many times the size of its table."""

    def __init__(self, data: Dataset) -> None:
        self.full_names = [shortened(f"#{j} {name}", 44) for j, name in enumerate(data.names, 1)]
        # The number keeps shortened names apart, and matches the rows of "Who is awake".
        self.data = replace(data, names=[shortened(name, 16) for name in self.full_names])
        self.n, self.M = data.forecasts.shape
        self.has_sleepers = data.rounds_awake.min() < self.n
        self.rounds = np.unique(np.linspace(0, self.n - 1, POINTS).astype(int))

    def draw(self, factor: float) -> Picture:
        data, (beside, rival), shown = self.data, self.beside, self.shown
        run = data.run(factor * data.recommended.rate)
        shares = np.exp(run.log_unnormalised_weights[self.rounds])  # centred at the mix loss, they sum to 1
        guarantee, always = run.guarantee(data.recommended.theorem), data.expert_totals[data.rounds_awake == self.n]
        comparator = guarantee.culprit(int(np.where(data.rounds_awake, run.regret[-1], -np.inf).argmax()))
        weights = self.weights_panel("Unnormalised weights" if self.has_sleepers else "Your weights", shares)
        weights = weights if self.has_sleepers else replace(weights, y=beside.y)
        return Picture(
            [beside, weights, panels.regret_panel(run, guarantee, comparator)],
            panels.verdict(run, guarantee, comparator),
            {
                **{f"prediction for {when}": f"{run.predict(row):.6g}" for when, row in data.coming[:3]},
                "temperature λ": f"{run.rate:.4g}",
                "your loss per round": _mean(run.forecaster_loss.sum(), self.n),
                "plain average": _mean(data.plain_loss.sum(), self.n),
                "best always awake": _mean(always.min(), self.n) if always.size else "nobody",
                **rival,
            },
            guarantee.status,
            [
                ["expert" if len(shown) == self.M else f"top {len(shown)} of {self.M}, against the average"]
                + ["rounds awake", "its loss per round", "yours on those", "regret", "bound"],
                *(self.row(run, guarantee, j) for j in shown),
            ],
        )

    def row(self, run: Run, guarantee: Guarantee, j: int) -> list[str]:
        count, total, regret = self.data.rounds_awake[j], self.data.expert_totals[j], run.regret[-1, j]
        means = _mean(total, count), _mean(run.forecaster_loss[run.awake[:, j]].sum(), count)
        return [self.full_names[j], f"{count:,}", *means, _figure(regret), _figure(guarantee.bound[-1, j])]

    @cached_property
    def shown(self) -> list[int]:
        """Everyone if there are colours enough, or else the five who gain most on the plain average."""
        if len(theme.SERIES) >= self.M:
            return list(range(self.M))
        leads = np.where(self.data.rounds_awake, self.data.leads, -np.inf)
        return sorted(np.argsort(-leads, kind="stable")[:5].tolist())

    @cached_property
    def beside(self) -> tuple[Panel, dict[str, str]]:
        """Who is awake or, if everyone always is, AdaHedge's weights and loss per round."""
        data = self.data
        if self.has_sleepers:
            return panels.awake_panel(data.run(data.recommended.rate)), {}
        run = adahedge(data.forecasts, data.outcomes, data.loss)
        panel = self.weights_panel("AdaHedge's weights", run.weights[self.rounds])
        return replace(panel, y=Axis("weight", -0.02, 1.02)), {"AdaHedge": _mean(run.forecaster_loss.sum(), self.n)}

    def weights_panel(self, title: str, weights: Floats) -> Panel:
        names = self.data.names
        marks = panels.weight_marks(self.rounds + 1, weights, {j: names[j] for j in self.shown})
        top, leader = round_up(min(max(weights.max(), 2 / self.M), 1)), int(weights[-1].argmax())
        alt = f"{title}. They start at {1 / self.M:.3f}, and {names[leader]} ends with most: {weights[-1, leader]:.3f}."
        return Panel(title, panels.rounds_axis(self.n), Axis("weight", -0.02 * top, 1.02 * top), marks, alt)


def _mean(total: float, count: float) -> str:
    return _figure(total / count) if count else "none"


def _figure(value: float) -> str:
    return f"{value:,.0f}".replace("-", "−") if 1e3 <= abs(value) < 1e9 else number(value, 4)
