import math
from decimal import Decimal, localcontext

import numpy as np
import pytest

import lessonlib as ll


def huber(delta):
    def loss(y, u):
        miss = abs(y - u)
        if miss <= delta:
            return miss * miss / 2
        return delta * (miss - delta / 2)

    return loss


def logistic(y, u):
    return math.log(1 + math.exp(-y * u))


def squared(y, u):
    return (y - u) ** 2


def gap_to_fifty_digits(loss, chord):
    """The definition, straight from exp(−αL), for a loss that also works on decimals."""
    with localcontext(prec=50):
        alpha, y, u, v = map(Decimal, (chord.alpha, chord.y, chord.u, chord.v))
        height = ((-alpha * loss(y, u)).exp() + (-alpha * loss(y, v)).exp()) / 2
        return float(loss(y, (u + v) / 2) + height.ln() / alpha)


# A loss as a student might type it, its best constant, and where that holds.
KNOWN = {
    "squared": (squared, 0.5, {}),
    "wide": (squared, 1 / 18, {"high": 3}),
    "narrow": (squared, 5e11, {"high": 1e-6}),
    "far from zero": (squared, 0.5, {"low": 1e9, "high": 1e9 + 1}),
    "multiplied out": (lambda y, u: y * y - 2 * y * u + u * u, 0.5, {"low": 1000, "high": 1001}),
    "exp(−αL) underflows": (lambda y, u: 1e6 + squared(y, u), 0.5, {}),
    "exp(−αL) overflows": (lambda y, u: squared(y, u) - 1e6, 0.5, {}),
    "tiny units": (lambda y, u: 1e-30 * squared(y, u), 5e29, {}),
    "huge units": (lambda y, u: 1e30 * squared(y, u), 5e-31, {}),
    "single precision": (lambda y, u: np.float32(1) + np.float32(y - u) ** 2, 0.5, {}),
    "an array of one": (lambda y, u: np.array([y - u]) ** 2, 0.5, {}),
    "power": (lambda y, u: abs(y - u) ** 1.25, 0.2, {}),
    "math.log": (lambda y, u: -math.log(u) if y == 1 else -math.log(1 - u), 1, {}),
    "np.log": (lambda y, u: -y * np.log(u) - (1 - y) * np.log(1 - u), 1, {}),
    "np.where": (lambda y, u: np.where(y, -np.log(u), -np.log(1 - u)), 1, {"outcomes": {0, 1}}),
    "words": (lambda y, u: -math.log(u if y == "rain" else 1 - u), 1, {"outcomes": ["rain", "dry"]}),
    "an index": (lambda y, u: -math.log([1 - u, u][y]), 1, {"outcomes": np.arange(2)}),
    "counts": (
        lambda y, u: u - y * math.log(u) + math.log(math.factorial(y)),
        2,
        {"low": 1, "high": 3, "outcomes": 2},
    ),
    "bits": (lambda y, u: math.log2(1 / u), math.log(2), {"outcomes": 1}),
    "logistic": (logistic, math.exp(-2), {"low": -2, "high": 2, "outcomes": [-1, 1]}),
    "library power": (ll.losses.power(3, -1, 1), 1 / 12, {}),
    "library log": (ll.losses.log(), 1, {}),
    "library log, clipped": (ll.losses.log(0.2), 1, {}),
}


@pytest.mark.parametrize(("loss", "alpha", "where"), KNOWN.values(), ids=KNOWN)
def test_the_best_constant_stands_and_a_larger_one_falls(loss, alpha, where):
    assert not ll.find_violation(loss, alpha, **where)
    assert not ll.find_violation(loss, alpha * 1e-9, **where)
    assert ll.find_violation(loss, alpha * 1.1, **where)


@pytest.mark.parametrize(("delta", "alpha"), [(0.996, 1), (0.996, 0.5), (0.996, 1e-3), (0.9999, 1), (0.5, 1e-6)])
def test_the_straight_end_of_huber_loss_is_found(delta, alpha):
    chord = ll.find_violation(huber(delta), alpha)
    assert chord.gap == pytest.approx(gap_to_fifty_digits(huber(Decimal(delta)), chord), rel=1e-4)


def test_finding_none_is_not_a_certificate():
    result = ll.find_violation(huber(0.999999999), 0.5)  # its best constant is 0
    assert "None found" in repr(result)
    assert "no proof" in repr(result)


@pytest.mark.parametrize("seed", range(25))
def test_every_chord_returned_violates_in_exact_arithmetic(seed):
    random = np.random.default_rng(seed)
    p, width, low = 1 + 3 * random.random(), 10 ** random.uniform(-3, 3), random.uniform(-100, 100)
    loss = ll.losses.power(p, low, low + width)
    assert not ll.find_violation(loss, loss.alpha, outcomes=[loss.low, loss.high])
    chord = ll.find_violation(loss, loss.alpha * (1 + 10 ** random.uniform(-2, 3)))
    assert loss.low <= chord.u < chord.v <= loss.high
    assert gap_to_fifty_digits(lambda y, u: abs(y - u) ** Decimal(p), chord) == pytest.approx(chord.gap, rel=1e-2)


@pytest.mark.parametrize(
    ("loss", "alpha", "where"),
    [
        (lambda y, u: y * y - 2 * y * u + u * u, 0.5, {"low": 1e6, "high": 1e6 + 1}),
        (lambda y, u: 1e12 + squared(y, u), 0.5, {}),
        (lambda y, u: round(squared(y, u), 4), 0.5, {}),
        (lambda y, u: -np.log(np.float32(u)), 1, {}),
        (lambda y, u: -np.log(np.exp(-squared(y, u))), 1 / 20_000, {"high": 100}),
        (lambda y, u: -math.log(math.exp(-squared(y, u))), 1 / 20_000, {"high": 100}),
        (logistic, math.exp(-40), {"low": -40, "high": 40, "outcomes": [-1, 1]}),
        (logistic, 1, {"low": 0, "high": 40, "outcomes": [1]}),
        (lambda y, u: (np.float32(y) - np.float32(u)) ** 2, 0.5, {"low": 3000, "high": 3001}),
        (lambda y, u: -math.log(1 - 1 / (1 + math.exp(-u))), math.exp(-29), {"low": -29, "high": 29, "outcomes": 0}),
        (lambda y, u: 7, 1e6, {}),
    ],
)
def test_errors_in_the_loss_itself_refute_no_true_constant(loss, alpha, where):
    assert not ll.find_violation(loss, alpha, **where)


@pytest.mark.parametrize(
    "loss",
    [
        ll.losses.absolute(),
        lambda y, u: max(0, 1 - y * u),
        lambda y, u: (u > 0.5) != (y > 0.5),
        lambda y, u: min(squared(y, u), 0.9),
        lambda y, u: math.inf if u > 0.7 else squared(y, u),
        lambda y, u: math.nan if u < 0.5 else abs(y - u),
        lambda y, u: -math.log(max(u, 1e-3)),
    ],
)
def test_losses_with_no_constant_are_refuted(loss):
    assert ll.find_violation(loss, 0.01)


def test_a_label_is_shown_as_it_was_listed():
    assert "y = 'rain'," in repr(ll.find_violation(lambda y, u: u, 1, outcomes="rain"))


def test_points_with_no_value_are_skipped_and_named():
    result = ll.find_violation(lambda y, u: -math.log(u), 1, outcomes=[1])
    assert result.skipped == ((1, 0),)
    assert "L(1, 0)" in repr(result)
    assert ll.find_violation(lambda y, u: math.nan if 0.4 < u < 0.6 else squared(y, u), 0.5).skipped


@pytest.mark.parametrize(
    ("loss", "arguments", "words"),
    [
        (squared, {"alpha": 0}, "alpha"),
        (squared, {"alpha": math.nan}, "alpha"),
        (squared, {"low": 2}, "domain"),
        (squared, {"high": math.inf}, "domain"),
        (squared, {"low": 1e14, "high": 1e14 + 1}, "too few"),
        (squared, {"outcomes": []}, "outcomes"),
        (squared, {"outcomes": [math.nan]}, "outcomes"),
        (lambda y, u: None, {}, "is None"),
        (lambda y, u: (y - u) ** 1.5, {}, "one real number"),
        (lambda y, u: math.log(-1), {}, "no finite value"),
        (lambda y, u: math.inf, {}, "no finite value"),
    ],
)
def test_bad_input_names_its_cause(loss, arguments, words):
    with pytest.raises(ValueError, match=words):
        ll.find_violation(loss, **{"alpha": 0.5} | arguments)


def test_a_bug_in_the_loss_is_not_hidden():
    with pytest.raises(AttributeError):
        ll.find_violation(lambda y, u: math.ln(u), 1)
