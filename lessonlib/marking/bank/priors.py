from lessonlib.marking.questions import Formula

QUESTIONS = [
    Formula(
        "prior-one-eighth",
        r"The loss is $\alpha$-exp-concave, and you run at a temperature $\lambda \le \alpha$. "
        "An expert has prior mass $1/8$. What is the bound on your regret to that expert?",
        answer="ln(8)/λ",
        variables={"λ": (0.05, 0.5), "α": (0.5, 2)},
        mistakes={
            "3/λ": "You took the logarithm to base 2. The weights use $e$, so the bound uses $\\ln$.",
            "log10(8)/λ": "You took the logarithm to base 10. The weights use $e$, so the bound uses $\\ln$.",
            "ln(1/8)/λ": r"The sign is wrong. The complexity is $\ln(1/\pi_j)$, which is never negative.",
            "ln(8)/α": r"The bound has the rate in use, $\lambda$. The certificate $\alpha$ only limits that rate.",
            "λ ln(8)": r"That is inverted. A slower learner pays more, so $\lambda$ divides.",
        },
        hints=[r"The exp-concave bound is $C_j/\lambda$.", r"The complexity is $C_j = \ln(1/\pi_j)$."],
        solution=r"The complexity is $C_j = \ln(1/\pi_j) = \ln 8$, so the bound is "
        r"$\ln 8/\lambda \approx <<ln(8)>>/\lambda$. The masses of the other experts play no part.",
    ),
]
