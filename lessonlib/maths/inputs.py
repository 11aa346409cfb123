"""Checks and copies what the caller gives a rule. Each refusal names its cause."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array, first
from lessonlib.maths.losses import Loss
from lessonlib.maths.rounds import Rounds

type Names = Sequence[str] | None


def checked_rounds(table: Any, outcomes: Any, loss: Loss | None, names: Names, *, forecasts: bool = False) -> Rounds:
    """A table of losses, or of forecasts if the rule needs them or if outcomes or a loss come with it."""
    forecasts = forecasts or outcomes is not None or loss is not None
    argument = "forecasts" if forecasts else "losses"
    cells = _numbers(argument, table)
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(f"{argument} must have a row a round and a column an expert, not shape {cells.shape}")
    if forecasts:
        if not isinstance(loss, Loss):
            raise TypeError(f"loss must be a Loss, such as ll.losses.squared() or ll.losses.custom(...), not {loss!r}")
        outcomes = _numbers("outcomes", outcomes, in_order_of=table).copy()
        if outcomes.shape != cells.shape[:1]:
            raise ValueError(f"outcomes must hold {len(cells)} numbers, one a round, not shape {outcomes.shape}")
        if not np.isfinite(outcomes).all():
            t = np.isfinite(outcomes).argmin()
            raise ValueError(f"outcomes must be finite, but round {t + 1} has {outcomes[t]}")
    rounds = Rounds(cells, _names(names, getattr(table, "columns", None), cells.shape[1]), outcomes, loss)
    if not rounds.lowest.min() > -math.inf or (forecasts and rounds.highest.max() == math.inf):
        _refuse_entries(rounds)
    return rounds


def with_next_round(rounds: Rounds, forecasts: Any, given: int) -> Rounds:
    """One more round, whose outcome is not known yet. It has forecasts for the first `given` experts."""
    row = np.full(rounds.M, np.nan)
    row[:given] = _by_expert("next_forecasts", forecasts, rounds.names[:given])
    table = _numbers("forecasts", np.vstack([rounds.table, row]))
    longer = Rounds(table, rounds.names, np.append(rounds.outcomes, np.nan), rounds.loss)
    if np.isinf(row).any() or np.isnan(row).all():
        _refuse_entries(longer)
    return longer


def require_every_loss(rounds: Rounds, rule: str) -> None:
    if rounds.has_sleepers:
        raise ValueError(f"{rule} needs every expert awake, but {rounds.first_sleeper()}")
    if math.inf in (rounds.excess.max(), np.nanmax(rounds.floor)) and (at := first(np.isinf(rounds.losses))):
        raise ValueError(f"{rule} needs finite losses, but that of {rounds.cell(*at)} is infinite")


def checked_prior(prior: Any, names: tuple[str, ...]) -> Array:
    """The prior as masses that sum to 1, in the experts' order. None is uniform."""
    if prior is None:
        return np.full(len(names), 1 / len(names))
    masses = _by_expert("prior", prior, names)
    if not (masses.min() >= 0 and 0 < masses.sum() < math.inf):
        raise ValueError(f"prior must be finite masses, none negative and not all zero; got {masses}")
    return np.asarray(masses / masses.sum())


def checked_size(argument: str, value: Any) -> float:
    """One finite number that is not negative."""
    if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
        raise ValueError(f"{argument} must be one finite number, zero or more, not {value!r}")
    return float(value)


def checked_count(argument: str, value: Any, least: int) -> int:
    if not (isinstance(value, Real) and float(value).is_integer() and float(value) >= least):
        raise ValueError(f"{argument} must be a whole number, {least} or more, not {value!r}")
    return int(float(value))


def checked_schedule(argument: str, given: Any, table: Any, most: float = math.inf) -> Callable[[int], Array]:
    """One number, a list with one a round, or a function of t, as a function that gives the first n values."""
    given = given if callable(given) else _numbers(argument, given, in_order_of=table).copy()

    def schedule(n: int) -> Array:
        values = _numbers(argument, list(map(given, range(1, n + 1)))) if callable(given) else given
        if values.shape not in {(), (n,)}:
            raise ValueError(f"{argument} must be one number, a function of t, or {n} numbers, one a round")
        values = np.broadcast_to(values, n)
        if at := first(~(np.isfinite(values) & (values >= 0) & (values <= most))):
            limits = "finite and zero or more" if most == math.inf else f"between 0 and {most:g}"
            raise ValueError(f"{argument} must be {limits}, but round {at[0] + 1} has {values[at]:g}")
        return np.asarray(values)

    return schedule


def _refuse_entries(rounds: Rounds) -> None:
    """Name the first bad entry or, if there is none, the first round with no entries."""
    if at := first(np.isinf(rounds.table) if rounds.loss else rounds.table == -np.inf):
        rule = "forecasts must be finite" if rounds.loss else "losses must not be −∞"
        raise ValueError(f"{rule}, but that of {rounds.cell(*at)} is {rounds.table[at]}")
    raise ValueError(f"nobody is awake in round {np.isnan(rounds.lowest).argmax() + 1}: its whole row is missing")


def _by_expert(argument: str, values: Any, names: tuple[str, ...]) -> Array:
    """A number for each expert. A dict, a labelled Series or a data frame of one row is matched by name."""
    if hasattr(values, "columns"):
        if len(values) != 1:
            raise ValueError(f"{argument} must hold one number for each expert, not a table of {len(values)} rows")
        values = values.iloc[0]
    if hasattr(values, "keys"):
        labels = list(map(str, values.keys()))
        numbers = _numbers(argument, values if hasattr(values, "isna") else list(values.values()))
        if sorted(labels) == sorted(names):
            values = numbers[np.argsort(labels)[np.argsort(np.argsort(names))]]
        elif labels == list(map(str, range(len(labels)))):  # a Series that nobody labelled
            values = numbers
        else:
            raise ValueError(f"{argument} is labelled {labels}, but the experts are {list(names)}")
    numbers = _numbers(argument, values)
    if numbers.shape != (len(names),):
        raise ValueError(f"{argument} must hold {len(names)} numbers, one an expert, not shape {numbers.shape}")
    return numbers


def _names(given: Any, columns: Any, M: int) -> tuple[str, ...]:
    if given is None and columns is None:
        return tuple(map("expert {}".format, range(1, M + 1)))
    names = tuple(map(str, columns if given is None else given))
    if isinstance(given, str | set) or not len(names) == len(set(names)) == M:
        raise ValueError(f"the {M} experts need a list of {M} different names, not {given or list(names)!r}")
    for name, column in zip(names, names if columns is None else map(str, columns), strict=True):
        if name != column and column in names:
            raise ValueError(f"names would call the column {column!r} {name!r}: reorder the data frame instead")
    return names


def _numbers(argument: str, values: Any, in_order_of: Any = None) -> Array:
    """The values as floats, with NaN for whatever is missing. A Series is matched to a data frame's rows."""
    if hasattr(values, "reindex") and hasattr(in_order_of, "reindex") and not values.index.equals(in_order_of.index):
        if not (values.index.is_unique and set(values.index) == set(in_order_of.index)):
            raise ValueError(
                f"the index of {argument} cannot be matched to that of the table: give them the same labels, "
                f"or pass {argument}.to_numpy() to pair them by position"
            )
        values = values.reindex(in_order_of.index)
    try:
        if hasattr(values, "isna"):  # pandas, whose NA is no float
            values = values.to_numpy(na_value=np.nan) if values.isna().any(axis=None) else values
        elif hasattr(values, "filled"):  # a masked array
            values = values.astype(float).filled(np.nan)
        array = np.asarray(values)
        if array.dtype.kind in "cmM":  # NumPy would make floats of complex numbers and dates
            raise TypeError(f"it holds {array.dtype}")
        return np.asarray(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{argument} must hold only numbers, in rows of one length: {error}") from None
