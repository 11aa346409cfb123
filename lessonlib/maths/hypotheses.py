"""The hypotheses of the theorems. Each check says how and where it fails, or returns None.

A loss of the user's own comes with claims, not proofs. So the step of the proof that rests on each claim is checked
on every round of the run.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from lessonlib.maths.arrays import TOLERANCE, Array, Mask, at_most, first
from lessonlib.maths.bounds import admissible
from lessonlib.maths.losses import Loss
from lessonlib.maths.rounds import Rounds
from lessonlib.maths.run import Run


def claimed(run: Run, what: str) -> str:
    """The words to add to a theorem's hypotheses if the loss is the user's own."""
    if not run.loss or run.loss.proved:
        return ""
    return f"; {what} is your claim, not proved, though neither the chord test nor this run refutes it"


def exp_concave(run: Run) -> tuple[str, *tuple[str | None, ...]]:
    """What every bound of the form C/λ needs, in words, followed by its checks."""
    loss = cast(Loss, run.loss)
    domain = "the data stay in the loss's domain"
    if loss.largest_miss < np.inf:
        domain = f"no forecast misses by more than {loss.largest_miss:.6g}"
    words = f"λ ≤ α = {loss.alpha:.6g}, and {domain}" + claimed(run, "α")
    return words, rate_at_most_alpha(loss, run.rate), inside_domain(run.rounds), _alpha_survives(run, loss)


def bounded_range(run: Run, B: float) -> tuple[str, *tuple[str | None, ...]]:
    """What every bound with a B² term needs, in words, followed by its checks."""
    words = f"each round's losses span at most B = {B:.6g}" + claimed(run, "that the loss is convex with this range")
    return words, within_range(run.rounds, B), convex(run)


def rate_at_most_alpha(loss: Loss, rate: float) -> str | None:
    if admissible(rate, loss.alpha):
        return None
    if loss.alpha == 0:
        return f"{loss.name} is not exp-concave for any α > 0" if loss.proved else f"no α is claimed for {loss.name}"
    return "λ = {} is above α = {}".format(*_told_apart(rate, loss.alpha))


def _alpha_survives(run: Run, loss: Loss) -> str | None:
    if loss.proved or not loss.alpha:
        return None
    mix = replace(run.chosen, rate=float(loss.alpha)).mix_loss(run.rounds.excess)
    refuted = loss.refuted.get("alpha") or loss.refuted.get("convex")
    return refuted or _step_fails(run, mix, f"your claim α = {loss.alpha:.6g}", "the mix loss at α")


def convex(run: Run) -> str | None:
    if not run.loss or run.loss.proved:
        return None
    return run.loss.refuted.get("convex") or _step_fails(run, run.mean_excess, "convexity", "the mean loss")


def _step_fails(run: Run, limit: Array, claim: str, what: str) -> str | None:
    noise = run.rounding[:, 0] + 1e-9 * (limit + np.abs(run.rounds.floor))  # the user's function rounds too
    if not (at := first(run.own_excess > limit + noise)):
        return None
    if np.isinf(cast(Loss, run.loss).last_digit(run.rounds.outcomes[at], run.predictions[at])):
        return f"in round {at[0] + 1} the prediction rounds to {run.predictions[at]:g}, where the loss is infinite"
    return f"{claim} is refuted in round {at[0] + 1}, where the prediction loses more than {what}"


def inside_domain(rounds: Rounds) -> str | None:
    loss, forecasts = cast(Loss, rounds.loss), rounds.table
    if at := first(_outside(forecasts, loss.low, loss.high)):
        return f"the forecast of {rounds.cell(*at)} is {_stray(forecasts[at], loss.low, loss.high)}"
    if at := first(_outside(rounds.outcomes, *loss.outcome_domain)):
        return f"the outcome in round {at[0] + 1} is {_stray(rounds.outcomes[at], *loss.outcome_domain)}"
    if loss.largest_miss < np.inf:
        misses, digit = np.abs(forecasts - rounds.outcomes[:, None]), np.spacing(np.abs(rounds.outcomes))[:, None]
        if at := first(misses > loss.largest_miss * (1 + TOLERANCE) + digit):
            miss, promise = _told_apart(misses[at], loss.largest_miss)
            return f"the forecast of {rounds.cell(*at)} misses by {miss}, more than the {promise} promised"
    return None


def within_range(rounds: Rounds, B: float) -> str | None:
    loss = rounds.loss
    if np.isinf(B):
        return "no range B is claimed" if loss and not loss.proved else "the losses have no finite range B"
    if not loss or loss.range > B:
        return spread_at_most(rounds, B)
    return inside_domain(rounds) or (None if loss.proved else loss.refuted.get("range") or spread_at_most(rounds, B))


def spread_at_most(rounds: Rounds, B: float) -> str | None:
    spread = rounds.excess.max(axis=1)
    if at := first(spread > B * (1 + TOLERANCE) + np.spacing(np.abs(rounds.floor))):
        return "the losses in round {} span {}, more than B = {}".format(at[0] + 1, *_told_apart(spread[at], B))
    return None


def centred(run: Run, allowed: tuple[str, ...]) -> str | None:
    if run.centre in allowed or not run.rounds.has_sleepers:
        return None
    needed = " or ".join(f'"{name}"' for name in allowed)
    return f'{run.rounds.first_sleeper()}, and with sleepers this bound needs centre={needed}, not "{run.centre}"'


def never_rising(rates: Array) -> str | None:
    at = first(~at_most(rates[1:], rates[:-1]))
    return f"the rate rises in round {at[0] + 2}" if at else None


def _outside(values: Array, low: float, high: float) -> Mask:
    slack = TOLERANCE * (high - low)
    return (values < low - slack) | (values > high + slack)


def _stray(value: float, low: float, high: float) -> str:
    return "{}, outside the loss's domain [{}, {}]".format(*_told_apart(value, low, high))


def _told_apart(*values: float) -> list[str]:
    """The values to six digits, or to as many as it takes to show that they differ."""
    short = [f"{value:.6g}" for value in values]
    return short if len(set(short)) == len(short) else [f"{value:.15g}" for value in values]
