"""Checks and copies what the caller gives a rule. Each refusal names its cause."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from lessonlib.maths.arrays import MANY_EXPERTS, Array, Mask, first
from lessonlib.maths.game import ForecastGame, Game
from lessonlib.maths.losses import Loss


def loss_game(losses: Any, names: Sequence[str] | None) -> Game:
    game = Game(*_table("losses", losses, names))
    if not game.lowest.min() > -math.inf:
        _refuse_entry(game, game.table == -np.inf, "losses must not be −∞")
    return game


def forecast_game(forecasts: Any, outcomes: Any, loss: Loss | None, names: Sequence[str] | None) -> ForecastGame:
    if not isinstance(loss, Loss):
        raise TypeError(f"loss must be a Loss, such as ll.losses.squared(), not {loss!r}")
    outcomes = _numbers("outcomes", _in_row_order(outcomes, forecasts))
    game = ForecastGame(*_table("forecasts", forecasts, names), outcomes, loss)
    if not -math.inf < game.lowest.min() <= game.highest.max() < math.inf:
        _refuse_entry(game, np.isinf(game.table), "forecasts must be finite")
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
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{name} must be one finite number, zero or more, not {value!r}")
    return float(value)


def checked_range(B: float | None) -> float | None:
    return None if B is None else checked_size("B", B)


def checked_schedule(name: str, values: Any, n: int) -> Array:
    """A finite number, zero or more, for each round. One number serves for all."""
    schedule = _numbers(name, values)
    if schedule.shape not in {(), (n,)} or not 0 <= schedule.min() <= schedule.max() < math.inf:
        raise ValueError(f"{name} must be finite and zero or more: one number, or {n}, one a round")
    return np.broadcast_to(schedule, n)


def _refuse_entry(game: Game, bad: Mask, rule: str) -> NoReturn:
    """Name the first bad entry or, if there is none, the first round with no entries."""
    if at := first(bad):
        raise ValueError(f"{rule}, but that of {game.cell(*at)} is {game.table[at]}")
    raise ValueError(f"nobody is awake in round {np.isnan(game.lowest).argmax() + 1}: its whole row is missing")


def _in_row_order(outcomes: Any, forecasts: Any) -> Any:
    """A Series with the labels of a data frame's rows is matched to them, as pandas would match it."""
    if not (hasattr(outcomes, "reindex") and hasattr(forecasts, "reindex")):
        return outcomes
    same_labels = outcomes.index.is_unique and set(outcomes.index) == set(forecasts.index)
    return outcomes.reindex(forecasts.index) if same_labels else outcomes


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
    if given is None:
        return tuple([f"expert {j + 1}" for j in range(M)])
    names = tuple(map(str, given))
    if not len(names) == len(set(names)) == M:
        raise ValueError(f"the {M} experts need {M} different names, not {list(names)}")
    return names


def _numbers(argument: str, values: Any) -> Array:
    """A private copy as floats, with NaN for whatever is missing."""
    try:
        if hasattr(values, "isna"):  # pandas, whose NA is no float
            values = values.to_numpy(na_value=np.nan) if values.isna().any(axis=None) else values
        elif hasattr(values, "filled"):  # a masked array
            values = values.astype(float).filled(np.nan)
        array = np.asarray(values, dtype=float)
        return array.copy(order="C" if array.ndim == 2 and array.shape[1] >= MANY_EXPERTS else "F")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{argument} must hold only numbers, in rows of one length: {error}") from None
