"""One play of a rule. Everything is worked out when it is first read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lessonlib.maths import summary
from lessonlib.maths.arrays import TOLERANCE, Array, Mask
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.weights import Weights, as_factor, log_sum_exp


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The weights that a rule chose over n rounds of M experts, what they cost, and what was guaranteed."""

    rule: str
    game: Game
    prior: Array  # (M,)
    rates: Array  # (n,), the λ behind each round's weights
    chosen: Weights
    theorems: Callable[[Run], Iterable[Guarantee]]
    centre: str = "none"

    @property
    def names(self) -> tuple[str, ...]:
        return self.game.names

    @property
    def losses(self) -> Array:
        """(n, M): the experts' losses; NaN for a sleeper."""
        return self.game.losses

    @property
    def awake(self) -> Mask:
        return self.game.awake

    @property
    def rate(self) -> float:
        """λ, or the last round's λ if the rule changes it."""
        return float(self.rates[-1])

    @property
    def weights(self) -> Array:
        """(n, M): p before each round; 0 for a sleeper."""
        return self.chosen.p

    @property
    def log_weights(self) -> Array:
        """(n, M): ln p, exact even where p has underflowed."""
        return self.chosen.log

    @cached_property
    def predictions(self) -> Array:
        """(n,): the weighted average of the forecasts."""
        game = self.game
        if not isinstance(game, ForecastGame):
            raise AttributeError("a run on a table of losses has no predictions: give ll.aggregate the forecasts")
        return game.average(self.weights)

    @cached_property
    def forecaster_loss(self) -> Array:
        """(n,): the loss of the prediction, or the mean loss where there are no forecasts."""
        game = self.game
        if not isinstance(game, ForecastGame):
            return self.mean_loss
        return np.asarray(game.loss.of_average(game.outcomes, self.predictions, game.filled, self.chosen))

    @cached_property
    def mean_loss(self) -> Array:
        """(n,): Σ p·ℓ."""
        return self.game.floor + self.mean_excess

    @cached_property
    def mix_loss(self) -> Array:
        """(n,): −(1/λ) ln Σ p·exp(−λℓ)."""
        return self.game.floor + self.mix_excess

    @cached_property
    def regret(self) -> Array:
        """(n, M): the forecaster's loss minus the expert's, summed over the rounds in which that expert was awake."""
        return self._lead_over(self.own_excess)

    @cached_property
    def log_unnormalised_weights(self) -> Array:
        """(n + 1, M): ln w for the centred update of `aggregate` and `hedge`. Row 0 is ln π; row t follows round t."""
        excess = {"mean": "mean_excess", "mix": "mix_excess", "mixture": "own_excess"}.get(self.centre)
        lead = self._lead_over(getattr(self, excess) if excess else -self.game.floor)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.prior) + as_factor(self.rate) * np.pad(lead, ((1, 0), (0, 0))))

    @cached_property
    def log_total_weight(self) -> Array:
        """(n + 1,): ln W, sleepers included. It starts at 0."""
        return np.asarray(log_sum_exp(self.log_unnormalised_weights))

    @cached_property
    def guarantees(self) -> tuple[Guarantee, ...]:
        """One for each theorem about this rule, whether or not it applies."""
        return tuple(self.theorems(self))

    def guarantee(self, name: str) -> Guarantee:
        """The guarantee of that name, such as "exp-concave" or "range"."""
        by_name = {guarantee.name: guarantee for guarantee in self.guarantees}
        if name not in by_name:
            raise KeyError(f"this run has no {name!r} guarantee; it has {list(by_name)}")
        return by_name[name]

    def claim(self, name: str, bound: Array, hypotheses: str, *checks: str | None) -> Guarantee:
        """Set a theorem's bound, and the checks of its hypotheses, against this run's regret."""
        bound = np.broadcast_to(bound, self.regret.shape)
        return Guarantee(name, bound, self.regret, hypotheses, tuple(filter(None, checks)), self._rounding)

    @cached_property
    def mean_excess(self) -> Array:
        return np.asarray(self.chosen.mean_loss(self.game.excess))

    @cached_property
    def mix_excess(self) -> Array:
        return np.asarray(self.chosen.mix_loss(self.game.excess, as_factor(self.rates)))

    @cached_property
    def own_excess(self) -> Array:
        game = self.game
        return (
            np.asarray(game.above_floor(self.forecaster_loss)) if isinstance(game, ForecastGame) else self.mean_excess
        )

    def _lead_over(self, excess: Array) -> Array:
        """How far each expert is ahead, over its awake rounds, of someone who loses `excess` above each floor."""
        with np.errstate(invalid="ignore"):
            steps = excess[:, None] - self.game.excess
            return np.where(self.awake & ~np.isnan(steps), steps, 0).cumsum(axis=0)

    @cached_property
    def _rounding(self) -> Array:
        """(n, 1): how far rounding may have moved the regret. It grows with the run, as the error of a sum does."""
        game = self.game
        with np.errstate(invalid="ignore"):
            errors = [TOLERANCE * np.abs(self.own_excess) + 1e-100]  # below that, squared losses underflow
            if isinstance(game, ForecastGame):  # far from zero, a float has few digits left for differences
                last_digit = game.loss.last_digit(game.outcomes, self.predictions)
                errors += [4 * np.spacing(game.floor), len(self.names) * last_digit]
        return np.asarray(np.where(np.isfinite(errors), np.abs(errors), 0).sum(axis=0).cumsum()[:, None])

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)
