import numpy as np

from lessonlib.marking.questions import Choice, Coding, Formula


def range_optimal_rate(prior_mass: float, n: int, B: float) -> float:
    complexity = np.log(1 / prior_mass)
    return float(np.sqrt(8 * complexity / (n * B**2)))


QUESTIONS = [
    Choice(
        "convexity-roles",
        "The range bound for a forecaster that averages needs a convex domain and a convex loss. What does each do?",
        right=r"The domain keeps $u_t$ a legal prediction; the loss gives $\ell_t \le \bar\ell_t$.",
        wrong={
            r"The loss keeps $u_t$ a legal prediction; the domain gives $\ell_t \le \bar\ell_t$.": (
                "That confuses a convex set with a convex function. A set contains its averages; "
                "a function lies below its chords."
            ),
            r"The domain keeps $u_t$ a legal prediction; the loss is needed in Hoeffding's lemma.": (
                "Hoeffding's lemma needs only the range of the losses. It holds for any numbers in an interval."
            ),
            r"The domain keeps the losses bounded; the loss gives $\ell_t \le \bar\ell_t$.": (
                "The whole real line is convex, and squared loss is unbounded on it. The range is its own hypothesis."
            ),
        },
        write="Say where each assumption enters the proof, and what could go wrong without it.",
        checklist=[
            "You said that $u_t$ is a convex combination of forecasts, so a convex domain contains it.",
            r"You used Jensen's inequality to get $\ell_t \le \bar\ell_t$.",
            "You noted that Hoeffding's lemma uses only the range.",
        ],
        hints=[
            "One assumption is about a set, and the other is about a function.",
            r"The proof bounds the mean loss $\bar\ell_t$. How does it get from there to the loss of the prediction?",
        ],
        solution=r"The prediction $u_t = \sum_j p_{t,j} f_{t,j}$ is a convex combination of points of the domain, so a "
        r"convex domain contains it. On the domain $\lbrace 0, 1 \rbrace$, an average need not be a prediction at all."
        "\n\n"
        r"A convex loss gives $\ell_t = L(y_t, u_t) \le \sum_j p_{t,j}\ell_{t,j} = \bar\ell_t$, by Jensen's "
        "inequality. Without it, the average of two good forecasts can be bad. "
        r"The rest of the proof bounds $\bar\ell_t$ by Hoeffding's lemma, which uses only the range.",
    ),
    Formula(
        "range-minimiser",
        r"Which temperature $\lambda > 0$ minimises $C/\lambda + n\lambda B^2/8$? Take $C > 0$ and $B > 0$.",
        answer="sqrt(8C/(n B^2))",
        variables={"C": (0.2, 5), "n": (10, 1000), "B": (0.2, 5)},
        mistakes={
            "B sqrt(n C/2)": r"That is the minimum of the bound, not the minimiser $\lambda$ that attains it.",
            "8C/(n B^2)": r"That is $\lambda^2$. The square root is missing.",
            "sqrt(8C/(n B))": "You have $B$ where the bound has $B^2$.",
            "sqrt(8C/n)": "That is right only where $B = 1$. The range has gone missing.",
            "sqrt(n B^2/(8C))": "That is upside down. A longer run calls for a smaller temperature.",
        },
        write="Derive it, and say why it is a minimum.",
        checklist=[
            r"You set the derivative $-C/\lambda^2 + nB^2/8$ to zero, or made the two terms equal by AM-GM.",
            "You took the positive root.",
            "You showed that it is a minimum, for instance by convexity.",
        ],
        hints=[r"Differentiate with respect to $\lambda$.", r"Solve $-C/\lambda^2 + nB^2/8 = 0$."],
        solution=r"The derivative $-C/\lambda^2 + nB^2/8$ has one positive root, $\lambda = \sqrt{8C/(nB^2)}$. "
        r"The second derivative $2C/\lambda^3$ is positive, so the bound is convex and this is its minimum. "
        r"There the two terms are equal, and they sum to $B\sqrt{nC/2}$.",
    ),
    Choice(
        "range-not-a-limit",
        r"Your loss is $\alpha$-exp-concave, and $\alpha$ is above the range-optimal $\lambda_{\text{range}}$. "
        r"May you run at $\lambda = \alpha$ and claim the bound $C_j/\alpha$?",
        right=r"Yes: $\lambda_{\text{range}}$ only minimises another bound, and is no hypothesis.",
        wrong={
            r"No: both theorems must hold, so use $\min(\alpha, \lambda_{\text{range}})$.": (
                r"The range bound holds for every $\lambda > 0$, so it sets no limit. "
                "And each theorem needs only its own hypotheses."
            ),
            r"Yes, but $\lambda_{\text{range}}$ would give the smallest loss on the actual sequence.": (
                r"$\lambda_{\text{range}}$ minimises a worst-case bound, not the realised loss. "
                "It is computed without looking at the sequence."
            ),
            r"No: Hoeffding's lemma fails once $\lambda$ is above $\lambda_{\text{range}}$.": (
                r"Hoeffding's lemma holds for every $\lambda$, and the exp-concave proof does not use it."
            ),
        },
        write=r"Explain the difference between the roles of $\alpha$ and $\lambda_{\text{range}}$.",
        checklist=[
            r"You said that the range bound holds for every $\lambda > 0$.",
            r"You said that $\lambda_{\text{range}}$ is where that bound is smallest.",
            r"You named $\lambda \le \alpha$ as the only condition on the temperature.",
        ],
        hints=[
            r"List what each theorem assumes about $\lambda$.",
            r"Does $\lambda_{\text{range}}$ appear in a hypothesis, or only after the theorem is proved?",
        ],
        solution=r"The range bound holds for every $\lambda > 0$, and $\lambda_{\text{range}}$ is merely where it is "
        r"smallest. The exp-concave theorem asks only for $\lambda \le \alpha$. At $\lambda = \alpha$ both hold, "
        r"and you may quote the smaller. So $\alpha$ is a limit, and $\lambda_{\text{range}}$ is only advice.",
    ),
    Coding(
        "range-optimal-rate",
        "Write `range_optimal_rate(prior_mass, n, B)`. It returns the temperature that minimises the range bound "
        "for an expert with that prior mass, over `n` rounds with losses of range `B`.",
        model=range_optimal_rate,
        inputs=lambda rng, size: (rng.choice([0.5, 0.25, 0.1]), 50 * size, rng.choice([0.5, 2, 3])),
        mistakes={
            lambda mass, n, B: B * np.sqrt(-n * np.log(mass) / 2): "That is the minimum, not the minimiser.",
            lambda mass, n, B: -8 * np.log(mass) / (n * B**2): "The square root is missing.",
            lambda mass, n, B: np.sqrt(-8 * np.log(mass) / (n * B)): "You have $B$ where the bound has $B^2$.",
            lambda mass, n, B: np.sqrt(-8 * np.log(mass) / n * B**2): "$B^2$ should divide: bracket `(n * B**2)`.",
            lambda mass, n, B: np.sqrt(-8 * np.log2(mass) / (n * B**2)): "Use the natural logarithm, `np.log`.",
            lambda mass, n, B: np.sqrt(8 * mass / (n * B**2)): r"You used $\pi_j$ in place of $C_j = \ln(1/\pi_j)$.",
            lambda mass, n, B: np.sqrt(8 * np.log(mass) / (n * B**2)): r"$\ln \pi_j$ is negative: use $\ln(1/\pi_j)$.",
        },
        hints=[r"First turn the prior mass into $C_j = \ln(1/\pi_j)$.", "At the minimum the two terms are equal."],
        solution=r"Setting $C_j/\lambda = n\lambda B^2/8$ gives $\lambda = \sqrt{8C_j/(nB^2)}$.",
    ),
]
