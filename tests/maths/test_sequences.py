"""Each named sequence makes its point, and no counterexample is ever called guaranteed."""

from math import log

import numpy as np
import pytest
from pytest import approx

import lessonlib as ll
from lessonlib import Status, sequences

pytestmark = pytest.mark.filterwarnings("error")
SQUARED = ll.losses.squared()
TUNED = 0.07447  # the best rate for the range bound with two experts and 1,000 rounds


@pytest.mark.parametrize(
    ("data", "loss", "rate", "centre", "regret", "status", "first_exceeded"),
    [
        (sequences.exactly_tight(), ll.losses.log(), 1, "mean", log(4), Status.GUARANTEED, None),
        (sequences.nearly_tight(), SQUARED, 0.5, "mean", 1.3803, Status.GUARANTEED, None),
        (sequences.swapping(), SQUARED, 1, "mean", 11.437, Status.EXCEEDED, 39),
        (sequences.just_above_alpha(), SQUARED, 0.55, "mean", 1.2611, Status.EXCEEDED, 143),
        (sequences.alternating(), SQUARED, 1, "mean", -107.78, Status.HELD, None),
        (sequences.alternating(), SQUARED, 1.86, "mean", -0.6306, Status.HELD, None),
        (sequences.alternating(), SQUARED, 1.87, "mean", 0.3750, Status.EXCEEDED, 323),
        (sequences.alternating(), SQUARED, 2, "mean", 12.902, Status.EXCEEDED, 9),
        (sequences.wrong_domain(), SQUARED, 0.5, "mean", 102.67, Status.EXCEEDED, 1),
        (sequences.wrong_domain(), ll.losses.squared(0, 3), 1 / 18, "mean", -163.145, Status.GUARANTEED, None),
        (sequences.range_nearly_tight(), ll.losses.absolute(), TUNED, "mean", 18.150, Status.EXCEEDED, 938),
        (sequences.mean_centring_fails(), SQUARED, 0.5, "mean", 122.35, Status.EXCEEDED, 2003),
        (sequences.mean_centring_fails(), SQUARED, 0.5, "mix", 1.0985, Status.GUARANTEED, None),
    ],
)
def test_the_exp_concave_bound(data, loss, rate, centre, regret, status, first_exceeded):
    run = ll.aggregate(*data, loss, rate, centre=centre)
    guarantee = run.guarantee("exp-concave")
    assert run.regret[-1].max() == approx(regret, rel=2e-4)
    assert (guarantee.status, guarantee.first_exceeded) == (status, first_exceeded)
    assert guarantee.applies == (status is Status.GUARANTEED)


def test_the_range_bound_is_nearly_tight():
    guarantee = ll.aggregate(*sequences.range_nearly_tight(), ll.losses.absolute(), TUNED).guarantee("range")
    assert guarantee.status is Status.GUARANTEED
    assert (guarantee.regret[-1, 1], guarantee.bound[-1, 1]) == approx((18.15, 18.62), abs=0.005)


def test_halving_the_rate_does_not_double_the_loss():
    totals = [ll.aggregate(*sequences.seven_in_ten(), SQUARED, rate).forecaster_loss.sum() for rate in (0.2, 0.1)]
    assert totals == approx([211.24, 211.71], abs=0.005)


def test_following_the_leader_fails():
    leader = ll.follow_the_leader(sequences.leader_trap())
    assert (leader.regret[-1].max(), leader.guarantees) == (499.75, ())
    assert ll.hedge(sequences.leader_trap(), TUNED).regret[-1].max() == approx(9.55, abs=0.005)


def test_charging_a_sleeper_nothing_invents_regret():
    run = ll.hedge(sequences.poor_specialist(), TUNED)
    assert run.forecaster_loss.sum() - np.nansum(run.losses[:, 1]) == approx(219.3, abs=0.05)
    assert run.regret[-1, 1] == approx(-50.7, abs=0.05)


def test_sleepers_need_centring():
    plain, centred = (ll.hedge(sequences.hard_rounds_alone(), TUNED, centre=centre) for centre in ("none", "mean"))
    assert (plain.regret[-1, 0], centred.regret[-1, 0]) == approx((490.94, 9.56), abs=0.005)
    assert not plain.guarantee("range").applies
    assert (plain.guarantee("range").status, centred.guarantee("range").status) == (Status.EXCEEDED, Status.GUARANTEED)


def test_mixture_centring_bounds_the_mixture_but_not_the_mean_loss():
    run = ll.aggregate(*sequences.mixture_centring_fails(), SQUARED, 0.05, centre="mixture")
    assert (run.mean_loss - run.losses[:, 0]).sum() == approx(986, abs=0.5)
    assert run.guarantee("range").bound[-1, 0] == approx(72, abs=0.5)
    assert run.guarantee("range").status is Status.GUARANTEED


def test_the_incremental_update_has_linear_regret():
    whole, incremental = (ll.decreasing_rate(sequences.incremental_trap(), incremental=flag) for flag in (False, True))
    assert whole.regret[-1].max() == approx(2.2, abs=0.05)
    assert incremental.regret[-1].max() == approx(4001, abs=0.5)
    assert incremental.guarantees == ()
