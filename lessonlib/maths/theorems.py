"""What is proved about each rule: for a run, each theorem's bound with the checks of its hypotheses."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from lessonlib.maths import bounds, hypotheses
from lessonlib.maths.arrays import TOLERANCE, Array, round_numbers
from lessonlib.maths.guarantee import Guarantee
from lessonlib.maths.losses import Loss
from lessonlib.maths.run import Run


def fixed_rate(run: Run, B: float | None) -> Iterator[Guarantee]:
    """C/λ when λ ≤ α, and C/λ + λnB²/8 at any λ. Centred at the mix loss, n counts an expert's awake rounds only."""
    price, B = bounds.price(_complexities(run.prior), run.rate), _range(run, B)
    if run.loss:
        yield run.claim("exp-concave", price, *hypotheses.exp_concave(run), hypotheses.centred(run, ("mix", "mixture")))
    n = run.awake.cumsum(axis=0) if run.centre == "mix" else round_numbers(run.rounds.n)[:, None]
    bound = price + bounds.bounded_range(1, run.rate, n, B)
    centred = hypotheses.centred(run, ("mean", "mix", "mixture"))
    yield run.claim("range", bound, *hypotheses.bounded_range(run, B), centred)


def mixable(run: Run) -> Iterator[Guarantee]:
    """C/λ for the aggregating algorithm, when λ ≤ 4α."""
    words = f"squared loss is mixable at λ = {run.rate:.6g}, and the data stay in its domain"
    limit = 4 * cast(Loss, run.loss).alpha
    too_large = None if bounds.admissible(run.rate, limit) else f"λ = {run.rate:.15g} is above 4α = {limit:.6g}"
    yield run.claim("mixable", bounds.price(_complexities(run.prior), run.rate), words, too_large)


def decreasing_rate(run: Run, B: float | None) -> Iterator[Guarantee]:
    """C/λ[n] + (B²/8)·Σ λ[t], when the rate never rises."""
    B, rates = _range(run, B), run.rates[:, None]
    bound = bounds.price(_complexities(run.prior), rates) + bounds.bounded_range(1, rates.cumsum(axis=0), 1, B)
    yield run.claim("range", bound, *hypotheses.bounded_range(run, B), hypotheses.never_rising(run.rates))


def adahedge(run: Run) -> Iterator[Guarantee]:
    """2Δ, which is at most 2√(V ln M) + B((4/3) ln M + 2), where V sums the variances of the losses."""
    excess, log_M, convex = run.rounds.excess, np.log(run.rounds.M), hypotheses.convex(run)
    gap = np.maximum(run.mean_excess - run.mix_excess, 0).cumsum()
    claimed = hypotheses.claimed(run, "that the loss is convex")
    yield run.claim("gap", 2 * gap[:, None], f"2Δ bounds the regret on any finite losses{claimed}", convex)
    variance = (run.weights * (excess - run.mean_excess[:, None]) ** 2).sum(axis=1).cumsum()
    B = np.maximum.accumulate(excess.max(axis=1))
    bound = 2 * np.sqrt(variance * log_M) + B * (4 / 3 * log_M + 2)
    words = f"B is the widest spread of the losses so far, in the end {B[-1]:.6g}{claimed}"
    yield run.claim("variance", bound[:, None], words, convex)


def intervals(run: Run) -> Iterator[Guarantee]:
    """ln(M·s(s + 1))/λ from any round s on. For each round and expert, it shows the interval closest to its bound."""
    n, M = run.regret.shape
    allowed = bounds.interval(M, round_numbers(n), run.rate)
    before = np.vstack([np.zeros(M), run.regret[:-1]])
    ceiling = before + allowed[:, None]
    is_lowest = ceiling == np.minimum.accumulate(ceiling)
    start = np.maximum.accumulate(np.where(is_lowest, np.arange(n)[:, None], 0))
    guarantee = run.claim("interval", allowed[start], *hypotheses.exp_concave(run))
    yield replace(guarantee, regret=run.regret - np.take_along_axis(before, start, axis=0), against="{} on an interval")


def switching(run: Run, shares: Callable[[int], Array], switches: int) -> Iterator[Guarantee]:
    """Fixed share's bound, for a constant share or 1/t, on the regret to the best path that ends at each expert."""
    n, M = run.regret.shape
    share, t = shares(n), round_numbers(n)
    if (share == share[0]).all():
        bound = bounds.switching(M, t, switches, share[0], run.rate)
    elif np.allclose(share * t, 1, rtol=TOLERANCE, atol=0):
        bound = bounds.switching_untuned(M, t, switches, run.rate)
    else:
        return
    regret = run.regret
    for _ in range(min(switches, n - 1)):
        gain_by_switching = np.maximum.accumulate(regret.max(axis=1, keepdims=True) - run.regret)
        regret = run.regret.copy(order="F")
        regret[1:] += gain_by_switching[:-1]
    guarantee = run.claim("switching", bound[:, None], *hypotheses.exp_concave(run))
    yield replace(guarantee, regret=regret, against="the best path to {}" if switches else "{}")


def _complexities(prior: Array) -> Array:
    """C = ln(1/π). A mass near 1 has lost the digits that matter, so the largest takes its C from the others."""
    C, top = bounds.complexity(prior), prior.argmax()
    C[top] = np.log1p(np.delete(prior, top).sum() / prior[top])
    return np.asarray(C)


def _range(run: Run, B: float | None) -> float:
    """The B for a range bound: the caller's, or the loss's, or else the widest spread of the losses in a round."""
    if B is not None:
        return B
    return run.loss.range if run.loss else float(run.rounds.excess.max())
