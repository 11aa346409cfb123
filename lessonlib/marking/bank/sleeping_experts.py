import numpy as np

from lessonlib.marking.questions import Coding


def specialist_update(weights: np.ndarray, losses: np.ndarray, rate: float) -> np.ndarray:
    awake = ~np.isnan(losses)
    mean_loss = np.average(losses[awake], weights=weights[awake])
    return np.where(awake, weights * np.exp(-rate * (losses - mean_loss)), weights)


def awake_regret(forecaster_loss: np.ndarray, losses: np.ndarray) -> np.ndarray:
    gaps = forecaster_loss[:, None] - losses  # NaN where the expert sleeps
    return np.asarray(np.nansum(gaps, axis=0))


def _one_round(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray, float]:
    losses = rng.integers(0, 11, size + 1) / 10
    losses[rng.choice(size + 1, size // 2, replace=False)] = np.nan
    return rng.integers(1, 6, size + 1) / 10, losses, rng.choice([0.5, 2])


def _some_rounds(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    losses = rng.integers(0, 11, (size + 1, size)) / 10
    losses[rng.choice(size + 1, size, replace=False), np.arange(size)] = np.nan
    return rng.integers(1, 10, size + 1) / 10, losses


def _centred(weights: np.ndarray, losses: np.ndarray, rate: float, centre: float) -> np.ndarray:
    return np.asarray(weights * np.exp(-rate * np.nan_to_num(losses - centre)))


def _mean_loss(weights: np.ndarray, losses: np.ndarray) -> float:
    return float(np.nansum(weights * losses) / weights[~np.isnan(losses)].sum())


_AWAKE_ONLY = "The mean loss needs weights that sum to 1 over the *awake* experts."

QUESTIONS = [
    Coding(
        "specialist-update",
        "Write `specialist_update(weights, losses, rate)` for one round. It takes the unnormalised weights $w_{t,j}$ "
        "and the losses, with NaN for a sleeper, and returns $w_{t+1,j}$. Centre the update at the mean loss "
        r"$\bar\ell_t$, and do not normalise the result.",
        model=specialist_update,
        inputs=_one_round,
        mistakes={
            lambda w, losses, rate: _centred(w, losses, rate, 0): (
                r"No centring: awake experts can only lose weight, so sleeping pays. Subtract $\bar\ell_t$."
            ),
            lambda w, losses, rate: _centred(w, losses, rate, np.nansum(w * losses) / w.sum()): _AWAKE_ONLY,
            lambda w, losses, rate: _centred(w, losses, rate, np.nansum(w * losses)): _AWAKE_ONLY,
            lambda w, losses, rate: _centred(w, losses, rate, float(np.nanmean(losses))): (
                "You centred at the plain average. The mean loss weights each awake expert by $p_{t,j}$."
            ),
            lambda w, losses, rate: _centred(w, np.nan_to_num(losses), rate, _mean_loss(w, losses)): (
                "You charged the sleeper a loss of 0, which rewards it. Its weight should not change."
            ),
            lambda w, losses, rate: w * np.exp(-rate * (losses - _mean_loss(w, losses))): (
                "The sleeper's NaN has reached its weight, which should not change."
            ),
            lambda w, losses, rate: specialist_update(w, losses, -rate): (
                "The sign is wrong: a loss above the mean should lower a weight."
            ),
            lambda w, losses, rate: (new := specialist_update(w, losses, rate)) / new.sum(): (
                "You normalised the result. Return the weights as they are, so that a sleeper's stays the same."
            ),
        },
        hints=[
            "`~np.isnan(losses)` picks out the awake experts. Use only them for the mean loss.",
            r"Multiply each awake weight by $e^{-\lambda(\ell_{t,j} - \bar\ell_t)}$, and leave the others alone.",
        ],
        solution="A sleeper is treated as if it had lost exactly the mean loss, so its weight stays where it is.",
    ),
    Coding(
        "awake-regret",
        "Write `awake_regret(forecaster_loss, losses)`. It takes the forecaster's `n` losses and the experts' `(n, M)` "
        "losses, with NaN for a sleeper. It returns the `M` final regrets, each over that expert's awake rounds.",
        model=awake_regret,
        inputs=_some_rounds,
        mistakes={
            lambda own, losses: own.sum() - np.nansum(losses, axis=0): (
                "You charged the sleeper zero, while the forecaster paid for every round. Drop those rounds from both."
            ),
            lambda own, losses: own.sum() - losses.sum(axis=0): "A sleeper's NaN has spread through the sum.",
            lambda own, losses: -awake_regret(own, losses): "Regret is the forecaster's loss minus the expert's.",
            lambda own, losses: np.nanmean(own[:, None] - losses, axis=0): "That is the average. Regret is the sum.",
        },
        hints=[
            "Take the difference in each round first, and sum afterwards.",
            "`forecaster_loss[:, None] - losses` is NaN in just the rounds to leave out. See `np.nansum`.",
        ],
        solution="A round in which the expert sleeps counts for neither side.",
    ),
]
