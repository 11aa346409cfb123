"""Every notebook as a student meets it in JupyterLab: with its default settings, on the first day and the second."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from jupyterlab_harness import EVERY_PAGE, NOTEBOOKS, chromium, jupyterlab

LESSON_3, SHORTEST = NOTEBOOKS[3], NOTEBOOKS[0]
RAW_TEX = re.compile(r".{0,30}(?:\$|\\[a-zA-Z(\[]|[_^]\{).{0,30}")
# What a student reads, less code and the formulas that MathJax has drawn.
PROSE = """() => [...document.querySelectorAll('.jp-RenderedMarkdown, .jp-OutputArea-output > .jupyter-widgets')]
    .map(part => {
        const copy = part.cloneNode(true);
        copy.querySelectorAll('mjx-container, code, pre, style').forEach(node => node.remove());
        return copy.textContent;
    }).join('\\n')"""
TOO_WIDE = """() => [...document.querySelectorAll(
    '.jp-OutputArea-output:has(.ll-card), .ll-explorer, .ll-controls .widget-label:not(.ll-readout *)')]
    .filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.textContent.slice(0, 80))"""
PLACE = "cell => [cell.offsetHeight, Math.round(cell.getBoundingClientRect().top)]"
LAST_STOP = "row => `${row.querySelector('label').textContent}: ${row.querySelector('select').lastChild.value}`"
# The smallest text in an explorer's panels, and the room that its controls and panels take together, in px.
LEGIBILITY = """explorer => {
    const panels = [...explorer.querySelectorAll('.ll-panels > svg')];
    const size = text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a || Infinity;
    const last = panels.at(-1).getBoundingClientRect(), controls = explorer.querySelector('.ll-controls');
    return [Math.min(...[...explorer.querySelectorAll('svg text:not([transform])')].map(size)),
        last.bottom - controls.getBoundingClientRect().top];
}"""
NOT_OURS = re.compile("noUi-handle")  # ipywidgets gives a handle no name, and offers no way to set one


@pytest.fixture(scope="module")
def window(needs_chromium):
    with chromium() as browser:
        yield browser
    assert browser.outside_requests == []


@pytest.fixture(scope="module")
def course(window):
    """One JupyterLab tab for all the lessons, as a student has."""
    with jupyterlab(NOTEBOOKS) as lab:
        notebook = window.open(lab.url(NOTEBOOKS[0].name))
        notebook.close()
        yield lab, notebook


@pytest.fixture
def lesson(course, path):
    lab, notebook = course
    notebook.page.set_viewport_size({"width": 1280, "height": 900})
    yield notebook.switch_to(lab, path.name)
    notebook.save().close()


def saved_pictures(path):
    """The text that goes with each."""
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
    return [output.data["text/plain"] for output in outputs if "image/png" in output.get("data", {})]


def check_page(notebook, stills, explorers):
    page = notebook.page
    expect(page.locator(".jp-RenderedImage img")).to_have_count(stills)
    expect(page.locator(".ll-panels")).to_have_count(explorers)
    assert notebook.errors() == []
    assert page.locator(".ll-error, mjx-merror, [data-mjx-error]").all_text_contents() == []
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
    """With the keyboard alone, a slider takes the frame to its end, and the cell keeps its size and place."""
    settings, rows = cell.locator(".ll-settings"), cell.locator(".ll-slider")
    for handle, row in zip(cell.locator(".noUi-handle").all(), rows.all(), strict=True):
        handle.focus()
        before = cell.evaluate(PLACE)
        cell.page.keyboard.press("End")
        expect(settings).to_contain_text(re.compile(re.escape(row.evaluate(LAST_STOP)) + "(,|$)"))
        assert cell.evaluate(PLACE) == before, row.text_content()


def check_a_narrow_window(notebook):
    """At 800 px by 900, with the sidebar open, each picture can be read while its controls are on screen."""
    notebook.page.set_viewport_size({"width": 800, "height": 900})
    room = notebook.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    for explorer in notebook.page.locator(".ll-explorer").all():
        smallest, height = notebook.scroll_to(explorer).evaluate(LEGIBILITY)
        assert smallest >= 9 and height <= room, explorer.locator(".ll-settings").text_content()
    assert notebook.page.evaluate(TOO_WIDE) == []


@pytest.mark.parametrize("path", NOTEBOOKS if EVERY_PAGE else [LESSON_3], ids=lambda path: path.stem)
def test_a_first_visit(lesson, path):
    pictures, notebook = saved_pictures(path), lesson
    explorers = sum(text.startswith("Drawn for") for text in pictures)
    check_page(notebook, stills=len(pictures), explorers=0)
    check_page(notebook.run_all(), stills=len(pictures) - explorers, explorers=explorers)
    check_accessibility(notebook.page)
    for cell in notebook.cells(".ll-explorer").all():
        check_each_slider(notebook.scroll_to(cell))
    check_a_narrow_window(notebook)


def test_the_second_day(window, tmp_path):
    """A saved lesson is trusted, which is when JupyterLab would prefer a dead widget to the still beside it."""
    pictures = saved_pictures(SHORTEST)
    explorers = sum(text.startswith("Drawn for") for text in pictures)
    with jupyterlab([SHORTEST]) as lab:
        notebook = window.open(lab.url(SHORTEST.name)).start()
        expect(notebook.page.locator("h1").first).to_be_in_viewport()
        notebook.save().page.close()
        saved = Path(shutil.copy(lab.root / SHORTEST.name, tmp_path))
    assert saved.read_bytes() != SHORTEST.read_bytes()
    with jupyterlab([saved], trusted=True, theme="JupyterLab Dark") as lab:
        notebook = window.open(lab.url(saved.name))
        check_page(notebook, stills=len(pictures), explorers=0)
        question = notebook.cells().filter(has_text='ask("practice-average")')
        expect(question).to_contain_text("press ▸▸")
        question.locator(".jp-InputPrompt").click()
        check_page(notebook.start(), stills=len(pictures) - explorers, explorers=explorers)
        expect(question).to_be_in_viewport()
        check_accessibility(notebook.page)
