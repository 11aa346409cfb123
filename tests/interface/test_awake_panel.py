import numpy as np
import pytest

import lessonlib as ll
from lessonlib.interface.panels import awake_panel


def rows(awake):
    return awake_panel(ll.hedge(np.where(awake, 0.0, np.nan), rate=1)).marks


def test_a_short_run_is_drawn_round_by_round():
    always, sometimes, never = rows([[1, 0, 0], [1, 1, 0], [1, 1, 0], [1, 0, 0]])
    assert (always.x.tolist(), always.width.tolist()) == ([2], [4])
    shown = sometimes.top > sometimes.bottom
    assert (sometimes.x[shown].tolist(), sometimes.width[shown].tolist()) == ([2], [2])
    assert (never.top == never.bottom).all()


@pytest.mark.parametrize("M", [3, 20])
def test_a_long_run_has_few_bars_and_loses_no_awake_round(M):
    awake = np.random.default_rng(0).random((5003, M)) < 0.5
    awake[:, :2] = True, False
    awake[-1, 1] = True
    bars = rows(awake)
    assert sum(len(row.x) for row in bars) <= 400
    assert all(row.width.sum() == 5003 for row in bars)
    assert (bars[1].top > bars[1].bottom).tolist() == [False, True]
