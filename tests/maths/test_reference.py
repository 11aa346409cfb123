"""Against cases worked out to 50 digits with plain products of weights."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lessonlib as ll

CASES = json.loads((Path(__file__).parents[1] / "data" / "cases.json").read_text())["cases"]
LOSSES = {"squared": ll.losses.squared(), "power_5_4": ll.losses.power(1.25), "log": ll.losses.log()}


def play(given, centre):
    shared = {"rate": given["rate"], "prior": given["prior"], "centre": centre}
    if "losses" in given:
        return ll.hedge(given["losses"], B=given["B"], **shared)
    return ll.aggregate(given["forecasts"], given["outcomes"], loss=LOSSES[given["loss"]], **shared)


def centres(given):
    if given["centre"] != "none":
        return [given["centre"]]
    return ["none", "mean", "mix"] + ["mixture"] * ("forecasts" in given)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    given, expected = case["input"], case["expected"]
    for centre in centres(given):
        run = play(given, centre)
        guarantee = run.guarantee("exp-concave" if given["bound_kind"] == "exp_concave" else "range")
        found = {name: getattr(run, name) for name in ("weights", "forecaster_loss", "mean_loss", "mix_loss")}
        found |= {"regret": run.regret[-1], "bound": guarantee.bound[-1]}
        if "forecasts" in given:
            found["prediction"] = run.predictions
        if centre == given["centre"] != "none":
            found["final_log_weights"] = run.log_unnormalised_weights[-1] - run.log_total_weight[-1]
        for name, values in found.items():
            assert_allclose(values, np.array(expected[name], dtype=float), rtol=1e-12, atol=1e-12, err_msg=name)
        assert guarantee.exceeded == (not all(expected["bound_holds"]))
