"""A student's own rule, played and attacked."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lessonlib as ll

pytestmark = pytest.mark.filterwarnings("error")
SQUARED = ll.losses.squared()
TABLE = np.random.default_rng(0).random((30, 3))


def exponential(rate):
    return lambda past: np.exp(-rate * past.sum(axis=0))


def leaders(past):
    totals = past.sum(axis=0)
    return totals == totals.min()


def first_leader(past):
    return np.eye(past.shape[1])[past.sum(axis=0).argmin()]


def incremental(past):
    return np.exp(-2 * np.sqrt(np.log(2) / np.arange(1, len(past) + 1)) @ past)


def test_a_played_rule_matches_the_librarys_but_claims_nothing():
    run = ll.play(exponential(0.3), TABLE)
    assert_allclose(run.regret, ll.hedge(TABLE, 0.3).regret)
    assert run.guarantees == ()
    assert "No theorem" in repr(run)
    assert "nan" not in repr(run)
    given = TABLE, TABLE.mean(axis=1).round(), SQUARED
    assert_allclose(ll.play(exponential(0.3), *given).predictions, ll.aggregate(*given, 0.3).predictions)


def test_the_rule_can_neither_see_ahead_nor_change_the_run():
    def prying(past):
        assert_array_equal(past, TABLE[: len(past)])
        assert not past.base[len(past) :].any()
        return [1, 1, 1]

    def meddling(past):
        past.base[:] = 7
        return [1, 1, 1]

    for rule in prying, meddling:
        assert_array_equal(ll.play(rule, TABLE).losses, TABLE)


def test_weights_are_rescaled_over_the_awake_from_any_scale():
    run = ll.play(lambda past: [1.5e308, 1.5e308, 0.5e308], [[0, 1, 1], [None, 1, 0]])
    assert_allclose(run.weights, [[3 / 7, 3 / 7, 1 / 7], [0, 0.75, 0.25]])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda past: [1, 1], "must return 3 weights"),
        (lambda past: 1, "must return 3 weights"),
        (lambda past: None, "must return 3 weights.*None"),
        (lambda past: "abc", "must return 3 weights"),
        (lambda past: [1, -1, 1], "negative"),
        (lambda past: [1, np.nan, 1], "NaN"),
        (lambda past: [1, np.inf, 1], "infinite"),
        (exponential(1e6), "every weight is 0.*subtract"),
        (lambda past: 1 / 0, "ZeroDivisionError"),
        (lambda past: past.fill(0), "read-only"),
    ],
)
def test_a_fault_names_its_round(fault, message):
    with pytest.raises(ValueError, match=f"in round 5, the rule.*{message}"):
        ll.play(lambda past: fault(past) if len(past) == 4 else [1, 1, 1], TABLE)


def test_faults_with_sleepers_say_so():
    with pytest.raises(ValueError, match="round 2.*np.nansum"):
        ll.play(exponential(1), [[0, None], [0, 1]])
    with pytest.raises(ValueError, match="round 2.*only to experts who are asleep"):
        ll.play(lambda past: [0, 1], [[0, 1], [0, None]])


@pytest.mark.parametrize("rule", [leaders, first_leader])
def test_the_attack_drives_follow_the_leader_to_half_the_rounds(rule):
    assert ll.attack(rule, n=200).regret[-1].max() >= 99


@pytest.mark.parametrize(("M", "n"), [(2, 200), (2, 30), (8, 100)])
def test_the_attack_gets_most_of_the_way_to_the_range_bound(M, n):
    rate = ll.bounds.range_optimal_rate(1 / M, n, 1)
    regret = ll.attack(exponential(rate), M, n).regret[-1].max()
    assert 0.8 < regret / ll.bounds.bounded_range(1 / M, rate, n, 1) <= 1


def test_the_attack_finds_the_linear_regret_of_the_incremental_update():
    for n in 100, 400:
        assert ll.attack(incremental, n=n, tries=50).regret[-1].max() > 0.35 * n


@pytest.mark.parametrize("n", [1, 2, 25])
def test_an_attack_is_seeded_and_can_be_replayed(n):
    run = ll.attack(exponential(1), 3, n)
    assert_array_equal(ll.attack(exponential(1), 3, n).losses, run.losses)
    assert_array_equal(ll.play(exponential(1), run.losses).regret, run.regret)
    assert 0 <= run.losses.min() <= run.losses.max() <= 1
    assert "Finding nothing proves nothing" in repr(run)


@pytest.mark.parametrize("bad", [{"M": 1}, {"n": 0}, {"n": 2.5}, {"tries": None}])
def test_an_attack_refuses_a_bad_size(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be a whole number"):
        ll.attack(leaders, **bad)


@pytest.mark.parametrize(
    "felt",
    [lambda past: past / (past.sum(axis=1, keepdims=True) + 1e-12), lambda past: past > 0.5],
    ids=["share", "half"],
)
def test_the_attack_finds_rules_that_ignore_the_size_of_a_loss(felt):
    assert ll.attack(lambda past: exponential(0.2)(felt(past)), n=100, tries=50).regret[-1].max() > 40


@pytest.mark.parametrize("lead", [3, 8])
def test_the_attack_finds_rules_that_commit_themselves_at_a_lead(lead):
    def rule(past):
        return leaders(past) if np.ptp(past.sum(axis=0)) >= lead else exponential(0.1)(past)

    seesaw = ll.play(rule, ([[0, 1]] * lead + [[1, 0], [0, 1]] * 50)[:100])
    assert ll.attack(rule, n=100, tries=100).regret[-1].max() >= seesaw.regret[-1].max() > 15


def updating_in_place(resets):
    w = np.ones(2)

    def rule(past):
        if len(past):
            w[:] = w * np.exp(-0.2 * past[-1]) / w.sum()
        elif resets:
            w[:] = 1
        return w

    return rule


USES = [lambda rule: ll.play(rule, [[0, 1]] * 10, [1] * 10, SQUARED).predict([0, 1])]
USES += [lambda rule: ll.attack(rule, n=20, tries=10).regret[-1].max()]


@pytest.mark.parametrize("use", USES, ids=["predict", "attack"])
def test_a_rule_that_cannot_be_replayed_is_refused(use):
    random = np.random.default_rng(0)
    for rule in updating_in_place(resets=False), lambda past: random.random(2):
        with pytest.raises(ValueError, match="in round 1, the rule gave other weights"):
            use(rule)
    assert use(updating_in_place(resets=True)) == pytest.approx(use(exponential(0.2)))


def test_predict_notices_that_a_variable_has_changed():
    rate = 0.1
    run = ll.play(lambda past: exponential(rate)(past), [[0, 1]] * 10, [1] * 10, SQUARED)
    rate = 5
    with pytest.raises(ValueError, match="in round 2.*play it again"):
        run.predict([0, 1])
