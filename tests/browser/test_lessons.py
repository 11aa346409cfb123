"""Every notebook as a student meets it in JupyterLab: before running, running, reloaded and restarted."""

import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from jupyterlab_harness import NOTEBOOKS, chromium, jupyterlab

pytestmark = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
expect.set_options(timeout=60_000)

RAW_TEX = re.compile(r".{0,30}(?:\$|\\[a-zA-Z(\[]|[_^]\{).{0,30}")
# What a student reads, less code and the formulas that MathJax has drawn.
PROSE = """() => [...document.querySelectorAll('.jp-RenderedMarkdown, .jp-OutputArea-output > .jupyter-widgets')]
    .map(part => {
        const copy = part.cloneNode(true);
        copy.querySelectorAll('mjx-container, code, pre, style').forEach(node => node.remove());
        return copy.textContent;
    }).join('\\n')"""
TOO_WIDE = """() => [...document.querySelectorAll(
    '.jp-OutputArea-output:has(.jupyter-widgets), .ll-explorer, .ll-explorer :is(.widget-label, .widget-readout)')]
    .filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.innerText.slice(0, 80))"""
FRAME = "cell => [cell.querySelector('.ll-panels').innerHTML.replace(/aria-label=[^>]*/g, ''), cell.offsetHeight]"
# ipywidgets gives a slider's handle and its readout no name, and offers no way to set one.
NOT_OURS = re.compile("noUi-handle|widget-readout")


@pytest.fixture(scope="module")
def untrusted(needs_chromium):
    with jupyterlab(NOTEBOOKS) as lab:
        yield lab


@pytest.fixture(scope="module")
def trusted_and_dark(needs_chromium):
    with jupyterlab(NOTEBOOKS, trusted=True, theme="JupyterLab Dark") as lab:
        yield lab


def saved_pictures(path):
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


def check_page(notebook, stills, explorers):
    page = notebook.page
    expect(page.locator(".jp-RenderedImage img")).to_have_count(stills)
    expect(page.locator(".ll-panels")).to_have_count(explorers)
    assert notebook.errors() == []
    assert page.locator(".ll-error, mjx-merror, [data-mjx-error]").all_inner_texts() == []
    assert page.evaluate("[...document.querySelectorAll('.jp-Cell img')].every(i => i.naturalWidth > 0)")
    for _ in range(60):  # MathJax works in the background
        if not RAW_TEX.search(page.evaluate(PROSE)):
            break
        page.wait_for_timeout(500)
    assert RAW_TEX.findall(page.evaluate(PROSE)) == []
    assert page.evaluate(TOO_WIDE) == []


def check_accessibility(page):
    found = Axe().run(page, context=".jp-OutputArea-output > .jupyter-widgets").response["violations"]
    ours = [(rule["id"], node["html"]) for rule in found for node in rule["nodes"] if not NOT_OURS.search(node["html"])]
    assert ours == []


def check_each_slider(cell):
    """With the keyboard alone, a slider changes the picture and the words, and the cell keeps its height."""
    settings = cell.locator(".ll-settings")
    defaults = settings.inner_text()
    for handle in cell.locator(".noUi-handle").all():
        cell.get_by_role("button", name="Reset", exact=True).press("Enter")
        expect(settings).to_have_text(defaults)
        pictures, heights, words = set(), set(), set()
        for key in "Home", "PageUp", "End":
            handle.press(key)
            row = handle.locator("xpath=ancestor::*[contains(@class, 'widget-slider')]")
            label, readout = (row.locator(part).inner_text() for part in (".widget-label", ".widget-readout"))
            expect(settings).to_contain_text(re.compile(re.escape(f"{label}: {readout}") + "(,|$)"))
            picture, height = cell.evaluate(FRAME)
            pictures.add(picture)
            heights.add(height)
            words.add(tuple(cell.locator(".ll-numbers, .ll-verdict, .ll-table").all_inner_texts()))
        assert len(pictures) > 1, label
        assert len(words) > 1, label
        assert len(heights) == 1, label


def test_a_whole_visit(browser, untrusted, path):
    pictures = saved_pictures(path)
    assert pictures > 0
    notebook = browser.open(untrusted.url(path.name))
    check_page(notebook, stills=pictures, explorers=0)
    check_page(notebook.run_all(), stills=0, explorers=pictures)
    check_accessibility(notebook.page)
    for cell in notebook.cells(".ll-explorer").all():
        check_each_slider(cell)
    check_page(notebook.save().reload(), stills=0, explorers=pictures)
    check_page(notebook.restart_kernel().run_all(), stills=0, explorers=pictures)
    notebook.command("kernelmenu:shutdown")


def test_trusted_dark_and_narrow(trusted_and_dark, path):
    pictures = saved_pictures(path)
    with chromium(width=800) as browser:
        notebook = browser.open(trusted_and_dark.url(path.name))
        check_page(notebook, stills=pictures, explorers=0)
        check_page(notebook.run_all(), stills=0, explorers=pictures)
        check_accessibility(notebook.page)
        notebook.command("kernelmenu:shutdown")
    assert browser.outside_requests == []
