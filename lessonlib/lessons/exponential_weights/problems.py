"""The problems of lesson 01: rules that must commit themselves, and a rule of the student's own."""

from collections.abc import Mapping
from functools import partial

import numpy as np

import lessonlib as ll
from lessonlib.lessons.judging import table_fault
from lessonlib.marking.questions import Challenge, Coding, Formula, Function, Problem
from lessonlib.maths.arrays import at_most


def halving(forecasts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    survivors = np.ones(forecasts.shape[1], dtype=bool)
    predictions = []
    for f, y in zip(forecasts, outcomes, strict=True):
        predictions.append(int(f[survivors].mean() >= 0.5))
        survivors &= f == y
    return np.array(predictions)


def _with_a_perfect_expert(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    forecasts = rng.integers(0, 2, (4, size + 2))
    return forecasts, forecasts[:, rng.integers(size + 2)].copy()


def _last_round_only(forecasts: np.ndarray, outcomes: np.ndarray) -> list[int]:
    voters = np.vstack([np.ones_like(forecasts[0]), (outcomes == forecasts.T).T[:-1]])
    return [int(np.average(f, weights=votes) >= 0.5) for f, votes in zip(forecasts, voters, strict=True)]


def _dismisses_only_after_a_mistake(forecasts: np.ndarray, outcomes: np.ndarray) -> list[int]:
    survivors, predictions = np.ones(forecasts.shape[1], dtype=bool), []
    for f, y in zip(forecasts, outcomes, strict=True):
        predictions.append(int(f[survivors].mean() >= 0.5))
        if predictions[-1] != y:
            survivors &= f == y
    return predictions


def _after_dismissals(forecasts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    return outcomes


PANELS = {"2": 1, "8": 3, "21": 4}  # experts, and the mistakes that can be forced


def hard_forecasts(M: int) -> np.ndarray:
    rounds = int(np.log2(M))
    return np.array([[(j >> t) % 2 for j in range(M)] for t in range(rounds)])


def _forces_mistakes(tables: Mapping[str, np.ndarray]) -> tuple[bool, str]:
    for M, most in PANELS.items():
        table = tables[M]
        if not (isinstance(table, np.ndarray) and table.shape[1:] == (int(M),) and np.isin(table, [0, 1]).all()):
            return False, f"For $M = {M}$, return a table of 0s and 1s, with a row a round and {M} columns."
        columns = set(map(tuple, table.T))
        every = ([(number >> t) % 2 for t in range(len(table))] for number in range(2 ** len(table)))
        if escape := next((outcomes for outcomes in every if tuple(outcomes) not in columns), None):
            return False, (
                f"For $M = {M}$, a rule that predicts {[1 - y for y in escape]} meets the outcomes {escape}, "
                "and none of your experts forecast them all."
            )
        if len(table) < most:
            return False, f"For $M = {M}$ you force {len(table)} of the mistakes, and more are possible."
    return True, "Whatever a rule predicts, it is wrong in every round, and one of your experts is perfect."


def _one(expert: float, past: np.ndarray) -> np.ndarray:
    return np.eye(past.shape[1])[int(expert) % past.shape[1]]


GAME = 60
PICKERS: dict[str, tuple[Function, int]] = {  # each rule, and its number of experts
    "copies the leader": (lambda past: _one(past.sum(axis=0).argmin(), past), 2),
    "takes the experts in turn": (lambda past: _one(len(past), past), 3),
    "jumps about": (lambda past: _one(1000 * np.sin(len(past) + past[:, 0].sum()), past), 5),
}


def opponent(rule: Function, M: int, n: int) -> np.ndarray:
    losses = np.zeros((n, M))
    for t in range(n):
        losses[t, np.argmax(rule(losses[:t]))] = 1
    return losses


def _beats_the_pickers(tables: Mapping[str, np.ndarray]) -> tuple[bool, str]:
    for habit, (rule, M) in PICKERS.items():
        losses = tables[habit]
        if fault := table_fault(losses, GAME, M):
            return False, fault
        regret = ll.play(rule, losses).regret[-1].max()
        if not at_most(GAME * (1 - 1 / M), regret):
            return False, f"With $M = {M}$, the picker that {habit} escapes with a regret of {regret:.4g}."
    return True, "Every picker ends with at least the regret that you proved."


ROUNDS, EASY_LIMIT, ATTACK_LIMIT = 200, 1.5, 13


def my_rule(past: np.ndarray) -> np.ndarray:
    totals = past.sum(axis=0)
    rate = 2 / np.sqrt(len(past) + 1)
    return np.exp(-rate * (totals - totals.min()))


def _fixed(rate: float, past: np.ndarray) -> np.ndarray:
    return np.exp(-rate * past.sum(axis=0))


def _easy_and_attacked(rule: Function) -> dict[str, float]:
    easy = [ll.play(rule, [losses] * ROUNDS).regret[-1].max() for losses in ([0, 1], [1, 0])]
    return {"easy": max(easy), "attacked": ll.attack(rule, M=2, n=ROUNDS).regret[-1].max()}


def _good_at_both(regret: Mapping[str, float]) -> tuple[bool, str]:
    passed = regret["easy"] <= EASY_LIMIT and regret["attacked"] <= ATTACK_LIMIT
    return passed, (
        f"Your regret is {regret['easy']:.2f} with a clear winner (limit {EASY_LIMIT}), "
        f"and {regret['attacked']:.2f} under attack (limit {ATTACK_LIMIT})."
    )


HALVING = Problem(
    "halving",
    "Forecasts, predictions and outcomes are all 0 or 1, and we count **mistakes**: rounds in which the prediction is "
    "not the outcome. You are promised that at least one of the $M$ experts never errs. The **halving rule** predicts "
    "as the majority of the *survivors*, the experts who have not erred yet, and predicts 1 in a tie.",
    title="The halving rule",
    minutes=30,
    parts=[
        Formula(
            "halving-mistakes",
            "**(a)** Bound the number of mistakes that the rule makes, however long the game. Use $M$, and make the "
            "bound as small as you can without rounding it to a whole number.",
            answer="log2(M)",
            variables={"M": (3, 1000)},
            mistakes={
                "ln(M)": r"Check the base: solve $2^k \le M$ for $k$.",
                "1": "The majority of the survivors can be wrong again and again, as long as there are two of them.",
            },
            also_true={
                "M - 1": "That holds even if you copy any one survivor. Following the majority does far better.",
                "M/2": "A mistake removes half of the survivors every time, and not only the first time.",
                "floor(log2(M))": "A count is a whole number, so you may round down. Give it before rounding.",
                "log2(M) + 1": "The last survivor is never dismissed, so you can save the 1.",
            },
            write="Write the proof.",
            checklist=[
                "You showed that each mistake dismisses at least half of the survivors, even after a tie.",
                "You said that the other rounds never add a survivor.",
                "You used the promise, to keep at least one survivor.",
            ],
            hints=[
                "Follow the number of survivors. What must happen to it in a round in which you err?",
                "After $k$ mistakes it is at most $M/2^k$. How small can it get?",
            ],
            solution="Let $S$ be the number of survivors. It starts at $M$ and never rises. When the rule errs, at "
            "least half of the survivors said what it said, so they are dismissed and $S$ is at least halved. After "
            r"$k$ mistakes, then, $S \le M/2^k$. The perfect expert always survives, so $1 \le M/2^k$, which is "
            r"$k \le \log_2 M$."
            "\n\nRemember the shape of this proof. One total falls whenever you do badly, and a good expert holds "
            "it up. Lesson 3 argues in the same way about the total weight.",
        ),
        Coding(
            "halving-code",
            "**(b)** Write `halving(forecasts, outcomes)`. It takes an `(n, M)` array and an `(n,)` array of 0s and "
            "1s, and returns the $n$ predictions. An expert who errs is dismissed whether or not you erred too.",
            model=halving,
            inputs=_with_a_perfect_expert,
            mistakes={
                _after_dismissals: "You never err, so you have looked ahead. Predict first, and dismiss afterwards.",
                lambda forecasts, outcomes: forecasts.mean(axis=1) >= 0.5: "Only the survivors have a vote.",
                lambda forecasts, outcomes: 1 - halving(1 - forecasts, 1 - outcomes): "A tie goes to 1.",
                _last_round_only: "An expert who has erred once never votes again.",
                _dismisses_only_after_a_mistake: "Dismiss the experts who err even when you were right.",
            },
            hints=[
                "Keep a Boolean array that says who survives.",
                "In each round, compare the mean of the survivors' forecasts with 1/2. Only then use the outcome.",
            ],
            solution="The Boolean array is the weights of section 1.2 at an infinite temperature, and a vote takes "
            "the place of the average.",
        ),
        Challenge(
            "halving-tight",
            "**(c)** Show that no rule has a better guarantee. An opponent hears each prediction, and makes the "
            "outcome its opposite. Write `hard_forecasts(M)`, which returns a table of 0s and 1s with a row a round "
            "and a column an expert, such that some expert ends up perfect *whatever is predicted*. Use as many "
            "rounds as possible. The card tries $M = 2$, 8 and 21.",
            model=hard_forecasts,
            trial=lambda function: {M: function(int(M)) for M in PANELS},
            judge=_forces_mistakes,
            mistakes={
                lambda M: np.eye(M)[: int(np.log2(M))]: "Every round must split each group of survivors in two.",
                lambda M: [np.arange(M) % 2]: "One round is enough only for two or three experts.",
            },
            hints=[
                "Any sequence of outcomes may come about. So what must the columns contain?",
                "There are $2^k$ sequences of length $k$. Count in binary.",
            ],
            solution=r"Take $k = \lfloor \log_2 M \rfloor$ rounds, and let the columns be the last $k$ binary digits "
            r"of $0, 1, \dots, M - 1$. Every sequence of $k$ outcomes is then some expert's column, so the promise is "
            "kept while the rule errs $k$ times. Halving is therefore optimal among rules that toss no coins.",
        ),
    ],
)

WEIGHTED_MAJORITY = Problem(
    "majority",
    "Forecasts, predictions and outcomes are still 0 or 1, but now every expert may err. The **weighted majority** "
    "rule gives each expert the unnormalised weight $w = 1/M$, and multiplies it by a fixed $b$, with $0 < b < 1$, "
    "whenever that expert errs. It predicts whichever of 0 and 1 has more weight behind it, and 1 in a tie. These are "
    r"the weights of section 1.2 with $b = e^{-\lambda}$, and $W_t$ is again their total.",
    title="Weighted majority",
    minutes=25,
    parts=[
        Formula(
            "majority-shrinks",
            "**(a)** The rule errs in round $t$. What is the largest that $W_{t+1}/W_t$ can be? Use $b$.",
            answer="(1 + b)/2",
            variables={"b": (0.1, 0.9)},
            mistakes={
                "b": "That is the smallest, when every expert errs.",
                "1/2": "The experts who err keep a fraction $b$ of their weight.",
                "1 - b/2": "The experts who err lose a fraction $1 - b$ of their weight, not $b$.",
                "b/2": "Add the weight of the experts who were right.",
            },
            hints=[
                "Let the experts who err hold a fraction $x$ of $W_t$. Write the ratio in terms of $x$ and $b$.",
                "The rule erred. What does that say about $x$?",
            ],
            solution=r"The ratio is $(1 - x) + bx = 1 - (1 - b)x$, where $x$ is the fraction of $W_t$ that erred. The "
            r"rule followed those experts, so $x \ge 1/2$ and the ratio is at most $(1 + b)/2$. A tie reaches it.",
        ),
        Formula(
            "majority-floor",
            "**(b)** Some expert makes $m$ mistakes in the $n$ rounds, and you know nothing about the others. Give the "
            "best lower bound on $W_{n+1}$ that holds for every $n$. Use $b$, $m$ and $M$.",
            answer="b^m/M",
            variables={"b": (0.5, 0.9), "m": (1, 8), "M": (2, 20)},
            mistakes={
                "b^m": "The expert started with $1/M$, not 1.",
                "b m/M": "Each mistake multiplies the weight by $b$.",
            },
            hints=["A sum of positive terms is at least any one of them."],
            solution="That expert's own unnormalised weight is $b^m/M$. The others' are positive, but may be as small "
            "as you like if they go on erring.",
        ),
        Formula(
            "majority-bound",
            "**(c)** Put (a) and (b) together, to bound the number of mistakes that the rule makes. Use $b$, $m$ and "
            "$M$, and do not round.",
            answer="(ln(M) + m ln(1/b))/ln(2/(1 + b))",
            variables={"b": (0.1, 0.9), "m": (1, 30), "M": (2, 100)},
            mistakes={
                "m ln(1/b)/ln(2/(1 + b))": "You have lost the $1/M$ with which the expert started.",
                "(ln(M) + m ln(1/b))/ln((1 + b)/2)": "That is negative. Dividing by a negative logarithm turns the "
                "inequality round.",
                "log2(M) + m log2(1/b)": "A mistake does not halve the total weight here. Use your answer to (a).",
            },
            also_true={
                "2 (ln(M) + m ln(1/b))/(1 - b)": r"That weakens the logarithm by $\ln(1 - x) \le -x$. Keep it exact.",
                "floor((ln(M) + m ln(1/b))/ln(2/(1 + b)))": "Give it before rounding.",
            },
            write=r"Write the proof. Then find what the bound becomes when $m = 0$ and $b \to 0$, and the limit of the "
            r"coefficient of $m$ as $b \to 1$. Does the bound make the regret grow more slowly than $n$?",
            checklist=[
                "You said that the total weight starts at 1, and does not rise in the rounds without a mistake.",
                "You trapped $W_{n+1}$ between two bounds, and took logarithms with the right signs.",
                r"You recovered $\log_2 M$, and found that the coefficient of $m$ tends to 2.",
                "You saw that twice the best expert's mistakes leaves room for a regret in proportion to $n$.",
            ],
            hints=[
                "If the rule makes $k$ mistakes, how large can $W_{n+1}$ be?",
                r"Take logarithms of $b^m/M \le ((1 + b)/2)^k$.",
                r"For the limit, put $b = 1 - x$ and use $\ln(1 - x) \approx -x$.",
            ],
            solution="The total weight starts at 1 and never rises, and each of the rule's $k$ mistakes multiplies it "
            r"by at most $(1 + b)/2$. With (b), $b^m/M \le W_{n+1} \le ((1 + b)/2)^k$. Take logarithms, and divide by "
            r"$\ln((1 + b)/2)$, which is negative:"
            "\n\n"
            r"$$k \le \frac{\ln M + m \ln(1/b)}{\ln(2/(1 + b))}.$$"
            "\n\n"
            r"For $m = 0$ and $b \to 0$ this is $\log_2 M$, the halving bound. With $b = 1 - x$ the coefficient of $m$ "
            r"is $\ln(1 - x)/\ln(1 - x/2)$. It tends to 2 as $x \to 0$, and is always above 2, since "
            "$1 - x < (1 - x/2)^2$. So the bound allows a regret $k - m$ of more than $m$, which may be in proportion "
            "to $n$. No better proof can help: against two experts who always say 0 and 1, an opponent can make the "
            r"rule err in every round, and $m \le n/2$.",
        ),
    ],
)

HEDGING = Problem(
    "hedging",
    "The experts' losses lie in $[0, 1]$ and you pay the mean loss, as in section 1.5. A **picker** is a rule that "
    "puts all its weight on one expert in each round. It may choose that expert from the past losses in any way at "
    "all, but it tosses no coins. Show that every picker can be ruined, and then design something better.",
    title="Why you must hedge",
    minutes=40,
    parts=[
        Formula(
            "hedging-lower-bound",
            "**(a)** An opponent knows the picker's rule, and chooses the losses. What is the largest regret to the "
            "best expert that it can force on *every* picker? Use $n$ and $M$, and take $n$ to be a multiple of $M$.",
            answer="n (1 - 1/M)",
            variables={"n": (100, 1000), "M": (3, 20)},
            mistakes={
                "n": "The picker can be made to lose $n$, but then the experts cannot all escape.",
                "n/M": "That is the most that the best expert need lose. The regret is a difference.",
            },
            also_true={"n/2": "That much can be forced with two experts. With more, the best of them loses less."},
            write="Prove that this much can be forced, and give a picker on which no more can. Where does your "
            "opponent fail against exponential weights?",
            checklist=[
                "Your opponent works out the pick in advance, and gives a loss to that expert alone.",
                "You bounded the best expert's total by the average of the totals.",
                "You gave a picker that copies each expert in $n/M$ of the rounds.",
                "You said that a rule which spreads its weight pays only part of one expert's loss.",
            ],
            hints=[
                "The opponent can run the picker's code, so it knows who will be picked.",
                "Give that expert a loss of 1, and the others 0. What do the $M$ totals add up to?",
                "For the converse, in which rounds can your regret to expert $j$ not grow?",
            ],
            solution="The pick depends only on the past, so the opponent can compute it. It gives that expert a loss "
            "of 1 and the others 0. The picker loses $n$. The experts' totals add up to $n$, so the least is at most "
            "$n/M$, and the regret is at least $n(1 - 1/M)$.\n\nNow take the picker that copies the experts in turn. "
            "Its regret to expert $j$ does not grow in the $n/M$ rounds in which it copies $j$, and grows by at most 1 "
            "in each of the others. So no more can be forced, and in the worst case no picker beats one that ignores "
            "the data.\n\nExponential weights is just as predictable. But a loss of 1 for expert $j$ costs it only "
            "$p_{t,j}$, and that is near $1/M$ while the totals are close.",
        ),
        Challenge(
            "hedging-opponent",
            "**(b)** Write `opponent(rule, M, n)`, which returns an `(n, M)` array of losses in $[0, 1]$ that forces "
            "the regret of (a) on the picker `rule`. You may call `rule(past)` on any `(t, M)` array of losses, with "
            "$t = 0$ for the first round. It returns $M$ weights, of which one is 1 and the rest are 0.",
            model=opponent,
            trial=lambda function: {habit: function(rule, M, GAME) for habit, (rule, M) in PICKERS.items()},
            judge=_beats_the_pickers,
            mistakes={
                lambda rule, M, n: np.ones((n, M)): "If everyone loses, nobody has any regret.",
                lambda rule, M, n: np.tile(rule(np.zeros((0, M))), (n, 1)): "Ask the rule again in every round.",
            },
            hints=[
                "Start from `np.zeros((n, M))`, and fill in one row at a time.",
                "Before round `t`, counted from 0, the picker has seen `losses[:t]`.",
            ],
            solution="The table is built in advance, yet it answers every move, because the picker will make the same "
            "moves when it is played again.",
        ),
        Challenge(
            "hedging-own-rule",
            f"**(c)** Write a rule `my_rule(past)` for two experts and {ROUNDS} rounds, as in section 1.6. Its regret "
            f"must be at most {EASY_LIMIT} when either expert always loses 0 and the other 1, and at most "
            f"{ATTACK_LIMIT} under attack. No fixed temperature does both. The card attacks with "
            f"`ll.attack(my_rule, M=2, n={ROUNDS})`.",
            model=my_rule,
            trial=_easy_and_attacked,
            judge=_good_at_both,
            mistakes={partial(_fixed, 0.5): "A fixed temperature cannot be both quick to learn and slow to react."},
            hints=[
                r"Recall the two costs of section 1.4: about $(\ln 2)/\lambda$ once, and $\lambda/8$ in every round. "
                "Which of them is paid early?",
                "Let the temperature depend on `len(past)`. Which would you choose if the game ended in this round?",
                r"Try $\lambda_t = c/\sqrt t$ on the *totals*, for a few values of $c$. Here $t$ is `len(past) + 1`.",
            ],
            solution=r"One answer is a falling temperature, $\lambda_t = 2/\sqrt t$. A clear winner leads by $t - 1$, "
            r"so the exponent grows like $2\sqrt t$ and the loser is dropped within a few rounds. Noise costs about "
            r"$\sum_t \lambda_t/8 \approx \sqrt n/2$, and a late run about $(\ln 2)/\lambda_n$, which also grows like "
            r"$\sqrt n$. Surviving an attack is evidence and no proof; lesson 8 proves a bound for such rules.",
        ),
    ],
)

PROBLEMS = [HALVING, WEIGHTED_MAJORITY, HEDGING]
