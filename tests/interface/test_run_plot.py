"""Any run can be plotted, or be the whole of a student's own explorer."""

import io
from functools import partial

import numpy as np
import pytest

import lessonlib as ll
from lessonlib.interface import panels, theme
from sweeps import sweep

SQUARED = ll.losses.squared()
DATA = ll.sequences.seven_in_ten(60)
RUNS = {
    "fixed": lambda: ll.aggregate(*DATA, SQUARED, 0.5, names=["$x^$", "_b", "c", "d"]),
    "sleepers": lambda: ll.hedge(ll.sequences.poor_specialist(60), 0.1),
    "infinite": lambda: ll.aggregate(*ll.sequences.exactly_tight(), ll.losses.log(), 1),
    "one round": lambda: ll.hedge([[0.5]], 0),
    "many": lambda: ll.hedge(np.random.default_rng(0).random((30, 200)), 1),
    "adahedge": lambda: ll.adahedge(ll.sequences.leader_trap(60)),
    "tracking": lambda: ll.tracking(*DATA, SQUARED, 0.5),
    "own": lambda: ll.play(lambda past: np.exp(-past.sum(axis=0)), ll.sequences.leader_trap(60)),
}


@pytest.mark.parametrize("name", RUNS)
def test_every_kind_of_run_is_plotted_and_explored(name):
    run = RUNS[name]()
    figure = run.plot()
    figure.savefig(io.BytesIO(), dpi=30)
    assert len(figure.axes) == 1 + max(len(run.guarantees), 1)
    mine = ll.explorer(x=ll.Slider("x", [0, 1], 0))(lambda x: run)
    assert "ll-panels" in mine.html(mine.defaults)


def test_the_figure_holds_the_runs_own_numbers_in_the_style_of_each_state():
    run = ll.aggregate(*ll.sequences.swapping(), SQUARED, rate=1)
    weights, *regrets = run.plot("expert 2").axes
    assert np.array_equal([line.get_ydata() for line in weights.lines], run.weights.T)
    for axes, guarantee in zip(regrets, run.guarantees, strict=True):
        bound, regret = axes.lines
        assert np.array_equal(regret.get_ydata(), run.regret[:, 1])
        assert np.array_equal(bound.get_ydata(), guarantee.bound[:, 1])
        assert bound.get_color() == theme.BOUND[guarantee.status].colour


@pytest.mark.parametrize("comparator", ["nobody", 4, -1, 0.5])
def test_an_unknown_comparator_is_refused(comparator):
    with pytest.raises(ValueError, match="column from 0 to 3"):
        RUNS["fixed"]().plot(comparator)


def test_a_bound_exceeded_for_another_expert_is_drawn_with_that_experts_curve():
    forecasts, outcomes = ll.sequences.swapping(100)
    run = ll.aggregate(np.c_[np.zeros(100), forecasts], outcomes, SQUARED, rate=2, prior=[0.2, 0.4, 0.4])
    guarantee = run.guarantee("exp-concave")
    lines = {mark.label: mark.y for mark in panels.regret_panel(run, guarantee, 0).marks}
    assert (lines["regret"] < lines["bound ○"]).all()
    assert (lines[f"to {run.names[guarantee.culprit(0)]}"] > lines["its bound ✗"]).any()


def test_an_explorer_of_ones_own_passes_the_sweep_that_ours_do():
    @ll.explorer(rate=ll.Slider("λ", [0.1, 0.2, 0.5, 1], 0.2))
    def mine(rate):
        return ll.aggregate(*DATA, SQUARED, rate)

    sweep(mine)
    assert mine.picture().status is ll.Status.GUARANTEED
    assert "image/png" in mine.still()[0]


def test_slips_in_an_explorer_of_ones_own_are_named():
    with pytest.raises(ValueError, match="Name the controls"):
        ll.explorer(lambda rate: None)
    with pytest.raises(ValueError, match="Give each argument a control"):
        ll.explorer(rate=[0.1, 0.2])(lambda rate: None)
    with pytest.raises(TypeError, match="a Run or a Picture, not NoneType"):
        ll.explorer(rate=ll.Slider("λ", [0, 1], 0))(lambda rate: None).still()


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_a_bound_that_rests_on_a_claim_is_shown_as_one():
    claimed = ll.losses.custom(lambda y, u: (y - u) ** 2, alpha=0.5, range=1)
    for loss, is_claim in (claimed, True), (SQUARED, False):
        for run in ll.aggregate(*DATA, loss, 0.5), ll.adahedge(*DATA, loss):
            texts = [legend(run.plot().axes[1])[0], panels.run_picture(run).verdict, *map(repr, run.guarantees)]
            assert all(("your claim" in text) == is_claim for text in texts)


def test_the_comparator_is_chosen_by_the_regret_that_is_drawn():
    run = ll.fixed_share([[0, 1]] * 100, [0] * 70 + [1] * 30, SQUARED, 0.5, switches=1)
    axes = run.plot().axes[1]
    assert axes.get_title() == "Regret to the best path to expert 2"
    assert axes.lines[1].get_ydata()[-1] == pytest.approx(run.forecaster_loss.sum())  # that path loses nothing


def test_one_round_is_drawn_as_a_point():
    assert all(line.get_marker() != "None" for axes in RUNS["one round"]().plot().axes for line in axes.lines)


def test_the_legend_tells_of_infinite_values():
    axes = ll.hedge([[0, 1], [1, 0], [np.inf, 0], [0, 1]], 1).plot().axes[1]
    assert legend(axes) == ["range bound ○\nis ∞ from round 1", "regret\nis ∞ from round 3"]
    assert axes.get_xlim() == (0, 4)


@pytest.mark.parametrize("rule", [ll.aggregate, ll.tracking, partial(ll.fixed_share, switches=1)])
def test_long_names_stay_apart_and_inside_the_figure(rule):
    names = [f"National Oceanic and Atmospheric Administration {j}" for j in range(4)]
    figure = rule(*DATA, SQUARED, 0.5, names=names).plot()
    figure.draw_without_rendering()
    assert len(set(legend(figure.axes[0]))) == 4
    for parts in [axes.title for axes in figure.axes], [axes.get_legend() for axes in figure.axes]:
        edges = [x for part in parts for x in part.get_window_extent().intervalx]
        assert (np.diff([0, *edges, figure.bbox.x1]) >= 0).all()


def test_a_students_own_title_may_hold_tex():
    title = RUNS["fixed"]().plot().axes[0].set_title("$x$")
    width = title.get_window_extent().width
    title.set_text(r"\$x\$")
    assert width < title.get_window_extent().width / 2
