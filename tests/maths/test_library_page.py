import doctest
from pathlib import Path


def test_the_examples_run():
    page = Path(__file__).parents[2] / "docs" / "library.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0
