import numpy as np

from lessonlib.marking.questions import Coding


def stable_weights(losses: np.ndarray, rate: float) -> np.ndarray:
    totals = np.cumsum(losses, axis=0) - losses  # before each round
    log_weights = -rate * totals
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _losses_and_rate(rng: np.random.Generator, size: int) -> tuple[np.ndarray, float]:
    offset = rng.choice([0, 0, 2000])  # enough to make exp underflow
    return offset + rng.integers(0, 11, (size + 1, size)) / 10, rng.choice([0.5, 2])


def _before(losses: np.ndarray) -> np.ndarray:
    return np.asarray(np.cumsum(losses, axis=0) - losses)


def _normalised(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _softmax(log_weights: np.ndarray) -> np.ndarray:
    return _normalised(np.exp(log_weights - log_weights.max(axis=1, keepdims=True)))


_LOOK_AHEAD = "Look-ahead: your weights for round $t$ use the losses of round $t$, which are not known yet."

QUESTIONS = [
    Coding(
        "stable-weights",
        "Write `stable_weights(losses, rate)`. Given an `(n, M)` array of losses, it returns the `(n, M)` weights "
        "$p_{t,j}$ held *before* each round, from a uniform prior. It must work when the losses are in the thousands.",
        model=stable_weights,
        inputs=_losses_and_rate,
        mistakes={
            lambda losses, rate: _softmax(-rate * losses.cumsum(axis=0)): _LOOK_AHEAD,
            lambda losses, rate: _normalised(np.exp(-rate * losses.cumsum(axis=0))): _LOOK_AHEAD,
            lambda losses, rate: _normalised(np.exp(-rate * _before(losses))): (
                "Underflow: every weight in a row rounds to 0, and 0/0 is NaN. "
                "Subtract each row's largest log weight before you exponentiate."
            ),
            lambda losses, rate: _softmax(rate * _before(losses)): "The sign is wrong: a loss should lower a weight.",
            lambda losses, rate: _softmax(-_before(losses)): "The rate is missing from the exponent.",
        },
        hints=[
            "Row $t$ needs the total losses of rounds 1 to $t - 1$. In the first row they are all 0.",
            "Adding one number to every log weight in a row does not change that row's weights. Make the largest 0.",
        ],
        solution="After the shift the leader has weight $e^0 = 1$, so no row can sum to 0.",
    ),
]
