import doctest
import re
from pathlib import Path

import pytest

TOP = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if ">>>" in text], ids=lambda page: page.name)
def test_the_examples_run(page):
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0


def test_every_link_leads_to_a_file():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+)[#)]", text)]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
