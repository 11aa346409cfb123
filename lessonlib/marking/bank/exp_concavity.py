from lessonlib.marking.questions import Choice

QUESTIONS = [
    Choice(
        "smaller-temperatures",
        r"You know that $g(u) = e^{-\alpha L(y,u)}$ is concave in $u$. "
        r"Why is $e^{-\lambda L(y,u)}$ then concave for every $0 < \lambda < \alpha$?",
        right=r"It equals $g^{\lambda/\alpha}$, and that power is both concave and increasing.",
        wrong={
            r"It equals $g^{\lambda/\alpha}$, and any concave function of a concave one is concave.": (
                r"That drops monotonicity. Both $-x$ and $-u^2$ are concave, yet $-(-u^2) = u^2$ is convex."
            ),
            r"A smaller $\lambda$ only loosens the bound $C_j/\lambda$, so the theorem stays true.": (
                r"That mixes up conclusion and hypothesis. A new $\lambda$ is a new forecaster, "
                "and its bound has to be earned by concavity at that temperature."
            ),
            r"It equals $(\lambda/\alpha)\,g$, and a positive multiple keeps concavity.": (
                r"Scaling an exponent gives a power, not a multiple: $e^{ca} = (e^a)^c$."
            ),
        },
        write="Now give the whole argument, starting from the definition of concavity.",
        checklist=[
            r"You wrote $e^{-\lambda L}$ as $h(g)$, with $h(x) = x^{\lambda/\alpha}$.",
            r"You used $\lambda/\alpha \le 1$ to say that $h$ is concave.",
            "You pointed to the step that needs $h$ to be increasing.",
        ],
        hints=[
            r"Write $e^{-\lambda L}$ in terms of $g$.",
            r"Apply $h(x) = x^{\lambda/\alpha}$ to both sides of the inequality that says $g$ is concave. "
            "What keeps its direction?",
        ],
        solution=r"Put $h(x) = x^{\lambda/\alpha}$, so that $e^{-\lambda L} = h(g)$. As $0 < \lambda/\alpha < 1$, "
        r"$h$ is increasing and concave for $x > 0$. For predictions $u, v$ and $0 \le s \le 1$,"
        "\n\n"
        r"$$h\big(g(su + (1-s)v)\big) \ge h\big(s\,g(u) + (1-s)\,g(v)\big) \ge s\,h(g(u)) + (1-s)\,h(g(v)).$$"
        "\n\n"
        "The first step holds because $g$ is concave and $h$ is increasing, and the second because $h$ is concave.",
    ),
]
