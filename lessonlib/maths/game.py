"""What a rule is played on: the caller's tables, checked and copied."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lessonlib.maths.arrays import MANY_EXPERTS, Array, Mask, first
from lessonlib.maths.losses import Loss


@dataclass(frozen=True, eq=False)
class Game:
    """n rounds of M experts, known by their losses alone."""

    table: Array  # (n, M), NaN where an expert sleeps
    names: tuple[str, ...]

    @cached_property
    def awake(self) -> Mask:
        return np.asarray(self.table == self.table)

    @cached_property
    def has_sleepers(self) -> bool:
        return not self.awake.all()

    @cached_property
    def lowest(self) -> Array:
        """The smallest entry in each round."""
        return np.asarray(np.fmin.reduce(self.table, axis=1))

    @cached_property
    def highest(self) -> Array:
        return np.asarray(np.fmax.reduce(self.table, axis=1))

    @cached_property
    def losses(self) -> Array:
        return self.table

    @cached_property
    def floor(self) -> Array:
        """Each round's smallest loss."""
        return np.asarray(np.fmin.reduce(self.losses, axis=1))

    @cached_property
    def excess(self) -> Array:
        """The losses above their round's floor, 0 for a sleeper. Sums of these lose no digits to an offset."""
        with np.errstate(invalid="ignore"):
            excess = self.losses - self.floor[:, None]
        return np.fmax(excess, 0, out=excess)

    def assumed_range(self, B: float | None) -> float:
        """The B for a range bound: the caller's, or else the widest spread of the losses in a round."""
        return float(self.excess.max()) if B is None else B

    def cell(self, t: int, j: int) -> str:
        return f"{self.names[j]} in round {t + 1}"

    def first_sleeper(self) -> str:
        t, j = np.argwhere(~self.awake)[0]
        return f"{self.names[j]} sleeps in round {t + 1}"


@dataclass(frozen=True, eq=False)
class ForecastGame(Game):
    """A game whose table holds forecasts, which a loss function scores against the outcomes."""

    outcomes: Array
    loss: Loss

    @cached_property
    def losses(self) -> Array:
        return np.asarray(self.loss(self.outcomes[:, None], self.table))

    @cached_property
    def filled(self) -> Array:
        """The forecasts, with a stand-in for each sleeper so that its zero weight can multiply it."""
        return np.fmax(self.table, self.lowest[:, None]) if self.has_sleepers else self.table

    def assumed_range(self, B: float | None) -> float:
        return self.loss.range if B is None else B


def loss_game(losses: Any, names: Sequence[str] | None) -> Game:
    game = Game(*_table("losses", losses, names))
    _require_someone_awake(game)
    if game.lowest.min() == -np.inf and (at := first(game.table == -np.inf)):
        raise ValueError(f"losses must not be −∞, as for {game.cell(*at)}")
    return game


def forecast_game(forecasts: Any, outcomes: Any, loss: Loss | None, names: Sequence[str] | None) -> ForecastGame:
    if not isinstance(loss, Loss):
        raise TypeError(f"loss must be a Loss, such as ll.losses.squared(), not {loss!r}")
    game = ForecastGame(*_table("forecasts", forecasts, names), _numbers("outcomes", outcomes), loss)
    _require_someone_awake(game)
    if (game.lowest.min() == -np.inf or game.highest.max() == np.inf) and (at := first(np.isinf(game.table))):
        raise ValueError(f"forecasts must be finite, but that of {game.cell(*at)} is not")
    if game.outcomes.shape != game.table.shape[:1]:
        raise ValueError(f"outcomes must hold {len(game.table)} numbers, one a round, not shape {game.outcomes.shape}")
    if at := first(~np.isfinite(game.outcomes)):
        raise ValueError(f"outcomes must be finite, but round {at[0] + 1} has {game.outcomes[at]}")
    return game


def either_game(table: Any, outcomes: Any, loss: Loss | None, names: Sequence[str] | None) -> Game:
    """A table of losses, or of forecasts if outcomes or a loss come with it."""
    if outcomes is None and loss is None:
        return loss_game(table, names)
    return forecast_game(table, outcomes, loss, names)


def require_every_loss(game: Game, rule: str) -> None:
    if game.has_sleepers:
        raise ValueError(f"{rule} needs every expert awake, but {game.first_sleeper()}")
    if at := first(np.isinf(game.losses)):
        raise ValueError(f"{rule} needs finite losses, but that of {game.cell(*at)} is infinite")


def checked_prior(prior: Any, names: tuple[str, ...]) -> Array:
    """The prior as masses that sum to 1, in the experts' order. None is uniform."""
    if prior is None:
        return np.full(len(names), 1 / len(names))
    masses = _numbers("prior", _by_name(prior, names) if hasattr(prior, "keys") else prior)
    if masses.shape != (len(names),):
        raise ValueError(f"prior must hold {len(names)} numbers, one an expert, not shape {masses.shape}")
    if not (masses.min() >= 0 and 0 < masses.sum() < math.inf):
        raise ValueError(f"prior must be finite masses, none negative and not all zero; got {masses}")
    return np.asarray(masses / masses.sum())


def checked_size(name: str, value: Any) -> float:
    """One finite number that is not negative."""
    number = _numbers(name, value)
    if number.ndim or not 0 <= number < math.inf:
        raise ValueError(f"{name} must be one finite number, zero or more, not {value!r}")
    return float(number)


def checked_range(B: float | None) -> float | None:
    return None if B is None else checked_size("B", B)


def checked_schedule(name: str, values: Any, n: int) -> Array:
    """A finite number, zero or more, for each round. One number serves for all."""
    schedule = _numbers(name, values)
    if schedule.shape not in {(), (n,)} or not 0 <= schedule.min() <= schedule.max() < math.inf:
        raise ValueError(f"{name} must be finite and zero or more: one number, or {n}, one a round")
    return np.broadcast_to(schedule, n)


def _require_someone_awake(game: Game) -> None:
    if at := first(np.isnan(game.lowest)):
        raise ValueError(f"nobody is awake in round {at[0] + 1}: its whole row is missing")


def _by_name(prior: Any, names: tuple[str, ...]) -> list[Any]:
    labels, masses = [str(label) for label, _ in prior.items()], [mass for _, mass in prior.items()]
    if sorted(labels) == sorted(names):
        by_label = dict(zip(labels, masses, strict=True))
        return [by_label[name] for name in names]
    if labels == [str(j) for j in range(len(labels))]:  # a Series that nobody labelled
        return masses
    raise ValueError(f"prior is labelled {labels}, but the experts are {list(names)}")


def _table(argument: str, values: Any, names: Sequence[str] | None) -> tuple[Array, tuple[str, ...]]:
    table = _numbers(argument, values)
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"{argument} must have a row a round and a column an expert, not shape {table.shape}")
    return table, _names(getattr(values, "columns", None) if names is None else names, table.shape[1])


def _names(given: Any, M: int) -> tuple[str, ...]:
    names = tuple(f"expert {j + 1}" for j in range(M)) if given is None else tuple(map(str, given))
    if not len(names) == len(set(names)) == M:
        raise ValueError(f"the {M} experts need {M} different names, not {list(names)}")
    return names


def _numbers(argument: str, values: Any) -> Array:
    """A private copy as floats, with NaN for whatever is missing."""
    try:
        if hasattr(values, "isna"):  # pandas, whose NA is no float
            values = values.to_numpy(na_value=np.nan)
        elif hasattr(values, "filled"):  # a masked array
            values = values.astype(float).filled(np.nan)
        array = np.asarray(values, dtype=float)
        return array.copy(order="C" if array.ndim == 2 and array.shape[1] >= MANY_EXPERTS else "F")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{argument} must hold only numbers, in rows of one length: {error}") from None
