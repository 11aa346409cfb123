from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from jupyterlab_harness import NOTEBOOKS
from lessonlib.cli import course
from lessonlib.cli.export import render
from lessonlib.cli.main import main

PAGES = [path.with_suffix(".html") for path in course.files() if path.suffix in (".ipynb", ".md")]
each_page = pytest.mark.parametrize("page", [Path("index.html"), *PAGES], ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "my site"
    main(["export", str(folder)])
    return folder


def parse(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_the_contents_list_every_page(site):
    assert [link["href"] for link in parse(site / "index.html").select("li a")] == [page.as_posix() for page in PAGES]


@each_page
def test_links_and_pictures_lead_somewhere(site, page):
    for element in parse(site / page).select("a[href], img[src]"):
        url = urlsplit(element.get("href") or element["src"])
        target = (site / page).parent / unquote(url.path) if url.path else site / page
        if not url.scheme:
            assert target.is_file(), url.geturl()
        if not url.scheme and url.fragment:
            names = {unquote(named["id"]) for named in parse(target).select("[id]")}
            assert unquote(url.fragment) in names, url.geturl()


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_saved_picture_is_shown_with_its_alt_text(site, notebook):
    outputs = [output for cell in nbformat.read(notebook, as_version=4).cells for output in cell.get("outputs", [])]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    shown = parse(site / "notebooks" / f"{notebook.stem}.html").select(".jp-RenderedImage img")
    assert [image["alt"] for image in shown] == [picture.metadata["image/png"]["alt"] for picture in pictures]


@each_page
def test_reads_offline_with_its_maths_typeset(site, page, browser):
    tab, failed = browser.context.new_page(), []
    tab.on("requestfailed", lambda request: failed.append(request.url))
    tab.goto((site / page).as_uri())
    tab.evaluate("MathJax.Hub.Register.StartupHook('End', () => { window.typeset = true }) && 0")
    tab.wait_for_function("window.typeset")
    assert set(failed) <= {"about:blank"}  # MathJax measures against a font that cannot load
    assert tab.locator(".MathJax_Error, .merror").all_inner_texts() == []
    assert tab.locator(".MathJax").count() == tab.locator("script[type^='math/tex']").count()
    tab.evaluate("document.querySelectorAll('pre, code, script, style').forEach(element => element.remove())")
    assert "$" not in tab.locator("main").text_content()


def test_a_link_to_source_code_becomes_text():
    text = "# A title\n\n[the code](../lessonlib/cli/main.py), [a site](https://example.org/a.md) and [up](#a-title)"
    page = BeautifulSoup(render(Path("docs/a.md"), text), "html.parser")
    assert [link["href"] for link in page.select("p a")] == ["https://example.org/a.md", "#a-title"]
    assert page.p.text.startswith("the code")
    assert (page.title.text, page.h1["id"]) == ("A title", "a-title")


def test_replaces_an_earlier_export_and_nothing_else(site, tmp_path):
    (site / "index.html").write_text("old")
    main(["export", str(site)])
    assert "Lessons" in (site / "index.html").read_text(encoding="utf-8")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SystemExit, match="Name a new or empty folder"):
        main(["export", str(tmp_path)])
    assert (tmp_path / "index.html").read_text() == "mine"
