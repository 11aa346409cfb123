"""A loss of the user's own: its claims are tested, and never give a guarantee that is then exceeded."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lessonlib as ll
from lessonlib import Status
from lessonlib.maths.losses import custom

pytestmark = pytest.mark.filterwarnings("error")
DATA = ll.sequences.seven_in_ten(50)


def square(y, u):
    return (y - u) ** 2


def test_true_claims_give_the_same_run_and_are_shown_as_claims():
    forecasts = np.where(np.eye(50, 4), np.nan, DATA[0])
    mine, ours = (
        ll.aggregate(forecasts, DATA[1], loss, 0.5, centre="mixture")
        for loss in (custom(square, 0, 1, alpha=0.5, range=1), ll.losses.squared())
    )
    assert_allclose(mine.regret, ours.regret)
    for guarantee in mine.guarantees:
        assert guarantee.status is Status.GUARANTEED
        assert "your claim, not proved" in repr(guarantee)


def test_a_loss_may_branch_and_have_labels_for_outcomes():
    def logistic(y, u):
        return math.log1p(math.exp(-u if y > 0 else u))

    loss = custom(logistic, -2, 2, alpha=math.exp(-2), range=2, outcomes=[-1, 1])
    run = ll.aggregate([[-2, 0.5, 2]] * 40, [1, 1, -1, 1] * 10, loss, loss.alpha)
    assert [guarantee.status for guarantee in run.guarantees] == [Status.GUARANTEED] * 2


@pytest.mark.parametrize(
    ("function", "claims", "name", "reason"),
    [
        (square, {}, "exp-concave", "no α is claimed"),
        (square, {}, "range", "no range B is claimed"),
        (square, {"alpha": 0.6}, "exp-concave", "α = 0.6 is refuted by the chord"),
        (square, {"range": 0.9}, "range", "B = 0.9 is refuted"),
        (lambda y, u: abs(y - u) ** 0.5, {"range": 1}, "range", "convexity is refuted by the chord"),
    ],
)
def test_a_missing_or_refuted_claim_gives_no_guarantee(function, claims, name, reason):
    guarantee = ll.aggregate(*DATA, custom(function, **claims), 0.1).guarantee(name)
    assert not guarantee.applies
    assert reason in guarantee.reason


def test_the_data_refute_what_the_chord_test_missed():
    def sly(y, u):  # the chord test never tries this outcome
        return 5.0 * (u > 0.01) if y == 0.3 else square(y, u)

    loss, data = custom(sly, alpha=0.5, range=1), ([[0, 1]] * 30, [0.3] * 30)
    assert not loss.refuted
    runs = [rule(*data, loss, 0.5) for rule in (ll.aggregate, ll.tracking, ll.fixed_share)]
    runs += [ll.adahedge(*data, loss), ll.decreasing_rate(*data, loss, B=5)]
    for guarantee in (guarantee for run in runs for guarantee in run.guarantees):
        assert not guarantee.applies
        assert "is refuted in round 1" in guarantee.reason
    assert "round 1 span 5" in runs[0].guarantee("range").reason


def test_a_loss_built_by_hand_is_a_claim_too():
    overrated = ll.Loss("squared loss", square, alpha=1, range=1, low=0, high=1)
    assert not ll.aggregate(*ll.sequences.swapping(), overrated, 1).guarantee("exp-concave").applies


def test_a_flaw_too_small_to_see_in_one_round_still_ends_the_guarantee():
    loss = ll.Loss("offset", lambda y, u: 1e8 + square(y, u), alpha=1, range=1, low=0, high=1)
    guarantee = ll.aggregate(*ll.sequences.swapping(), loss, 1).guarantee("exp-concave")
    assert (guarantee.exceeded, guarantee.applies) == (True, False)


@pytest.mark.parametrize("value", [lambda: math.log(0), lambda: math.nan])
def test_a_loss_with_no_value_names_the_point(value):
    loss = custom(lambda y, u: value() if u == 0.7 else square(y, u))
    with pytest.raises(ValueError, match="no value at y = 1, u = 0.7"):
        ll.aggregate(*DATA, loss, 1)


@pytest.mark.parametrize(
    ("bad", "name"), [({"alpha": -1}, "alpha"), ({"range": math.nan}, "range"), ({"low": 2}, "low")]
)
def test_a_bad_argument_is_named(bad, name):
    with pytest.raises(ValueError, match=name):
        custom(square, **bad)


def test_a_loss_that_soars_beside_an_end_of_its_domain_has_its_range_refuted():
    assert "range" in custom(lambda y, u: -math.log(u if y else 1 - u), range=20, outcomes=[0, 1]).refuted


def test_a_true_claim_is_not_called_refuted_because_the_prediction_rounds_to_certainty():
    loss = custom(lambda y, u: -np.log(u if y else 1 - u), alpha=1, outcomes=[0, 1])
    guarantee = ll.aggregate([[1, 0.5]] * 100, [1] * 99 + [0], loss, 1).guarantee("exp-concave")
    assert guarantee.reason == "in round 100 the prediction rounds to 1, where the loss is infinite"
