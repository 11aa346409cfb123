import pytest

from sweeps import all_explorers, sweep

EXPLORERS = all_explorers()


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_setting_draws_cleanly(name):
    sweep(EXPLORERS[name])
