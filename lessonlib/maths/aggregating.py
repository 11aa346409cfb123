"""Vovk's aggregating algorithm for squared loss: the same weights, but a prediction that is not their average."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import numpy as np

from lessonlib.maths import bounds, hypotheses, losses
from lessonlib.maths.arrays import Array
from lessonlib.maths.game import ForecastGame
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.rules import aggregate
from lessonlib.maths.run import Run


def aggregating_algorithm(
    forecasts: Any,
    outcomes: Any,
    *,
    low: float = 0,
    high: float = 1,
    rate: float | None = None,
    prior: Any = None,
    names: Sequence[str] | None = None,
) -> Run:
    """Squared loss on [low, high], by default at λ = 4α, which is 2 on [0, 1]: a quarter of averaging's bound."""
    loss = losses.squared(low, high)
    run = aggregate(forecasts, outcomes, loss, 4 * loss.alpha if rate is None else rate, prior, "mix", names=names)
    return _AggregatingRun("Aggregating algorithm", run.game, run.prior, run.rates, run.chosen, _theorems, "mix")


class _AggregatingRun(Run):
    @cached_property
    def predictions(self) -> Array:
        """The prediction whose losses at the two ends of the domain differ as the mix losses there do."""
        game = cast(ForecastGame, self.game)
        low, high = game.loss.low, game.loss.high
        at_low, at_high = (self.chosen.mix_loss(game.loss(y, game.filled), self.rate) for y in (low, high))
        return np.asarray(np.clip((low + high) / 2 + (at_low - at_high) / (2 * (high - low)), low, high))


def _theorems(run: Run) -> list[Guarantee]:
    words = f"squared loss is mixable at λ = {run.rate:.6g}, and the data stay in its domain"
    game = cast(ForecastGame, run.game)
    limit, inside = 4 * game.loss.alpha, hypotheses.inside_domain(game)
    too_large = None if bounds.admissible(run.rate, limit) else f"λ = {run.rate:.15g} is above 4α = {limit:.6g}"
    return [run.claim("mixable", bounds.exp_concave(run.prior, run.rate), words, too_large, inside)]
