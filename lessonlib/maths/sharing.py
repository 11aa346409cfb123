"""The fixed-share update. It is linear in the weights, so stretches of rounds can be worked side by side."""

import math

import numpy as np

from lessonlib.maths.arrays import Array

# A stretch is played once from each expert, which pays only while the experts are few.
FEW_EXPERTS = 8


def shared_log_weights(shares: Array, costs: Array) -> Array:
    """ln p before each round. `costs` holds λℓ."""
    n, M = costs.shape
    length = math.isqrt(n) if M <= FEW_EXPERTS else n
    # Indexed by round within the stretch, expert and stretch. The last stretch is padded.
    rounds = np.arange(0, n, length) + np.arange(length)[:, None]
    shares, costs = shares.take(rounds, mode="clip"), costs.take(rounds, axis=0, mode="clip").transpose(0, 2, 1)
    starts = np.zeros((rounds.shape[1], M))
    if len(starts) > 1:
        from_each = np.where(np.eye(M, dtype=bool), 0, -np.inf)[:, :, None]
        across = _play(from_each, shares, costs[:, :, None])
        for k in range(len(starts) - 1):
            end = np.logaddexp.reduce(across[:, :, k] + starts[k], axis=1)
            starts[k + 1] = end - end.max()
    log_p = np.empty_like(costs)
    _play(starts.T, shares, costs, record=log_p)
    return np.asfortranarray(log_p.transpose(2, 0, 1).reshape(-1, M)[:n])


def _play(log_w: Array, shares: Array, costs: Array, record: Array | None = None) -> Array:
    """Share, then update, in each round. Experts lie along the first axis of `log_w`."""
    with np.errstate(divide="ignore"):
        kept, given = np.log1p(-shares), np.log(shares / len(log_w))
    log_scale = 0.0
    for t, cost in enumerate(costs):
        log_total = np.logaddexp.reduce(log_w)
        log_w, log_scale = np.logaddexp((log_w - log_total) + kept[t], given[t]), log_scale + log_total
        if record is not None:
            record[t] = log_w
        log_w -= cost
    return log_w + log_scale
