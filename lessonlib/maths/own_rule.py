"""Play a rule of your own, and search for losses that hurt it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lessonlib.maths.arrays import Array, first
from lessonlib.maths.inputs import Names, checked_count, checked_prior, checked_rounds
from lessonlib.maths.losses import Loss
from lessonlib.maths.rounds import Rounds
from lessonlib.maths.run import Run
from lessonlib.maths.weights import Weights

type Rule = Callable[[Array], Any]
REACT = np.nan  # in an attack's plan, a round whose losses are chosen once the weights are known


def play(rule: Rule, table: Any, outcomes: Any = None, loss: Loss | None = None, *, names: Names = None) -> Run:
    """Run `rule(past)`, which is given the (t, M) losses so far and returns M weights ≥ 0, at any scale.

    `table` holds losses or, with `outcomes` and `loss`, forecasts to average. A sleeper's loss is NaN in `past`.
    The rule is not told who is awake now: its weights are rescaled over those who are.

    >>> ll.play(lambda past: 0.5 ** past.sum(axis=0), [[0, 1], [0, 1], [1, 0]]).weights.round(3).tolist()
    [[0.5, 0.5], [0.667, 0.333], [0.8, 0.2]]
    """
    rounds = checked_rounds(table, outcomes, loss, names)
    note = "No theorem is claimed for your rule."
    return Run("Your rule", rounds, checked_prior(None, rounds.names), _Player(rule), note=note)


def attack(rule: Rule, M: int = 2, n: int = 200, *, seed: int = 0, tries: int = 300) -> Run:
    """The run with the largest final regret among `tries` sequences of losses in [0, 1].

    It starts from the lessons' adversaries, and then keeps whichever random changes to the best plan do no worse.

    >>> float(ll.attack(lambda past: [1, 1], n=10).regret[-1].max())
    5.0
    """
    M, n, tries = checked_count("M", M, 2), checked_count("n", n, 1), checked_count("tries", tries, 1)
    random, openings = np.random.default_rng(seed), _known_plans(M, n)
    sample = play(rule, np.linspace(0, 1, n * M).reshape(M, n).T)
    most, best_plan, worst = -np.inf, np.zeros((n, M)), np.zeros((n, M))
    for _ in range(tries):
        if (plan := next(openings, None)) is None:
            plan = _varied(best_plan, random)
        regret, losses = _carry_out(plan, rule)
        if regret >= most:
            most, best_plan, worst = regret, plan, losses
    sample.update(sample.rounds)  # refuses a rule that the search has changed, as the result could not be replayed
    run = play(rule, worst)
    run.note = f"The worst of {tries} sequences tried. Finding nothing proves nothing: another may hurt your rule more."
    return run


class _Player:
    """Plays a rule. To predict or to attack is to play it again, which is sound only if it answers as it did before."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.before: Array | None = None

    def __call__(self, rounds: Rounds) -> Weights:
        p = _weights(self.rule, rounds)
        self.before = p if self.before is None else self.before
        if at := first(abs(p[: len(self.before)] - self.before) > 1e-9):
            raise ValueError(
                f"in round {at[0] + 1}, the rule gave other weights than before for the same past. If it keeps a "
                "state, reset that when the past is empty. If it draws at random, return the probabilities of the "
                "draw. If it reads a variable that you have changed, play it again."
            )
        return Weights(p, np.nan, lambda: np.log(p))


def _weights(rule: Rule, rounds: Rounds) -> Array:
    w, past = np.zeros((rounds.n, rounds.M)), _Past(rounds.n, rounds.M)
    for t, losses in enumerate(rounds.losses):
        w[t] = past.weights(rule, t)
        past.losses[t] = losses
    w *= rounds.awake
    if at := first(~w.any(axis=1)):
        raise ValueError(f"in round {at[0] + 1}, the rule gave weight only to experts who are asleep")
    return np.asarray(w / w.sum(axis=1, keepdims=True))


class _Past:
    """The losses revealed so far. They are a copy that grows, so the rule can neither see ahead nor alter the run."""

    def __init__(self, n: int, M: int) -> None:
        self.M, self.losses = M, np.zeros((n, M))
        self.read_only = self.losses.view()
        self.read_only.flags.writeable = False

    def weights(self, rule: Rule, t: int) -> Array:
        """The rule's weights after t rounds, checked, and scaled so that the largest is 1."""
        past, where = self.read_only[:t], f"in round {t + 1}, the rule"
        try:
            answer = rule(past)
        except Exception as error:
            raise ValueError(f"{where}, given a past of shape {past.shape}, raised {error!r}") from error
        try:
            w = np.asarray(answer, dtype=float)
        except TypeError, ValueError:
            w = np.zeros(())
        if w.shape != (self.M,):
            raise ValueError(f"{where} must return {self.M} weights, one an expert, not {answer!r:.200}")
        least, largest = w[w.argmin()], w[w.argmax()]  # several times quicker than min and max on a short row
        if not (least >= 0 and 0 < largest < np.inf):
            raise ValueError(f"{where} returned {w}: {_fault(w, past)}")
        return np.asarray(w / largest)


def _fault(w: Array, past: Array) -> str:
    if np.isnan(w).any():
        sleepers = " A sleeper's loss is NaN in the past: try np.nansum." if np.isnan(past).any() else ""
        return f"a weight is NaN.{sleepers}"
    if w.min() < 0:
        return "a weight is negative."
    fault = "a weight is infinite" if w.any() else "every weight is 0"
    return f"{fault}. If an exponential left the range of a float, subtract the largest exponent from them all."


def _carry_out(plan: Array, rule: Rule) -> tuple[float, Array]:
    """The final regret and the losses. To react is to give a loss of 1 to the heaviest half of the weight."""
    past, own = _Past(*plan.shape), 0.0
    with np.errstate(all="ignore"):
        for t, reacts in enumerate(np.isnan(plan[:, 0])):
            w = past.weights(rule, t)
            p = w / w.sum()
            if reacts:
                order = (-p).argsort(kind="stable")
                past.losses[t][order] = p[order].cumsum() - p[order] / 2 <= 0.5
            else:
                past.losses[t] = plan[t]
            own += p.dot(past.losses[t])
    return own - past.losses.sum(axis=0).min(), past.losses


def _known_plans(M: int, n: int) -> Iterator[Array]:
    """Plans in two parts. In one part a single expert is right, and the other part builds up or uses a false lead."""

    def plan(opening: Any, turn: float, ending: Any) -> Array:
        return np.asarray(np.where(np.indices((n, M))[0] < round(turn), opening, ending))

    first_right, last_right = 1 - np.eye(M)[[0, -1]]
    for share in 1, 0.9, 0, 0.3, 0.8, 0.45, 0.6, 0.95:
        for right in first_right, last_right:
            yield plan(REACT, share * n, right)
            yield plan(1 - right, share * n, right)
        yield np.vstack([np.linspace(0.5, 0, M), plan(REACT, share * n, last_right)[1:]])  # this start leaves no ties
    for level in 0, 0.495, 0.99:  # a lead that is won by a hair, for rules that do not weigh it by its size
        yield plan(level + first_right / 100, n / 2, last_right)
    for lead in range(1, min(n, 25)):  # for rules that commit themselves at a fixed lead
        yield plan(first_right, lead, last_right)
        yield plan(first_right, lead, np.roll(np.resize([last_right, first_right], (n, M)), lead, axis=0))


def _varied(plan: Array, random: np.random.Generator) -> Array:
    """The plan, with a stretch of any length from 1 to n replaced."""
    (n, M), plan = plan.shape, plan.copy()
    length = round(n ** random.random())
    start = random.integers(1 - length, n)
    stretch = plan[max(start, 0) : start + length]
    moves = REACT, plan[random.integers(n)], random.integers(2, size=M), random.integers(2, size=stretch.shape)
    stretch[:] = (*moves, random.random(M), stretch / 2, (1 + stretch) / 2)[random.integers(7)]
    return plan
