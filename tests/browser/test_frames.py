"""Frames made ahead, in a real browser: they serve with no kernel, and none for other settings stays on screen."""

import random

import pytest
from playwright.sync_api import expect

from jupyterlab_harness import KERNEL, jupyterlab, scratch_notebook
from lessonlib.interface.controls import Masses
from sweeps import all_explorers

EXPLORERS = all_explorers()
SILENCE = "The kernel is not answering"
FIRST = "choosing_temperature.temperature"
WITH_MASSES = [name for name, one in EXPLORERS.items() if Masses in map(type, one.controls.values())][:1]

# The stop of each control, and whether the frame on screen is the given HTML.
STOPS = """cell => [...cell.querySelectorAll('.noUi-handle, .widget-toggle-button.mod-active')].map(control =>
    control.ariaValueNow ? Number(control.ariaValueNow) : [...control.parentNode.children].indexOf(control))"""
SHOWS = """(cell, html) => {
    const [fresh, shown] = [document.createElement('div'), cell.querySelectorAll('.ll-panels')];
    fresh.innerHTML = html;
    return shown.length === 1 && shown[0].parentNode.innerHTML === fresh.innerHTML;
}"""


def notebook_of(folder, names):
    modules = [f"import lessonlib.lessons.{name.rpartition('.')[0]}" for name in names]
    return scratch_notebook(
        folder / "frames.ipynb", "\n".join(modules), *(f"lessonlib.lessons.{name}" for name in names)
    )


def shows_its_controls(cell, explorer):
    stops, values = iter(cell.evaluate(STOPS)), {}
    for name, control in explorer.controls.items():
        at = [next(stops) for _ in control.tracks]
        values[name] = tuple(stop / 100 for stop in at) if len(at) > 1 else control.moved(None, 0, at[0])
    return cell.evaluate(SHOWS, explorer.html(values))


# Counts the frames that the kernel sends, and notes when it last spoke.
LISTEN = """
window.traffic = {frames: 0, heard: 0};
window.WebSocket = new Proxy(WebSocket, {construct(Socket, rest) {
    const socket = new Socket(...rest);
    socket.addEventListener('message', ({data}) => {
        if (!data.byteLength) return;
        traffic.heard = performance.now();
        traffic.frames += new TextDecoder().decode(data).includes('"ll-panels');
    });
    return socket;
}});
"""


def wait_for_silence(page):
    page.wait_for_timeout(300)
    silent = f"() => performance.now() - traffic.heard > 800 && {KERNEL}.status !== 'busy'"
    page.wait_for_function(silent, polling=100)


def random_move(cell, draw):
    handle = draw.choice(cell.locator(".noUi-handle").all())
    kind, page = draw.random(), cell.page
    if kind < 0.25:
        draw.choice(cell.locator(".ll-explorer button").all()).click()
    elif kind < 0.6:
        handle.focus()
        for _ in range(draw.randint(1, 4)):
            page.keyboard.press(draw.choice(["ArrowLeft", "ArrowRight", "ArrowRight", "PageDown"]))
    else:
        handle.hover()
        page.mouse.down()
        page.mouse.move(draw.randint(600, 1000), handle.bounding_box()["y"], steps=draw.randint(1, 6))
        page.mouse.up()
    page.wait_for_timeout(draw.choice([0, 0, 30, 150, 500]))


@pytest.mark.parametrize(
    ("link", "names"),
    [({}, WITH_MASSES), ({"rtt": 100, "mbit": 10}, [FIRST, "choosing_temperature.stress_test"])],
    ids=["local", "slow link"],
)
def test_after_random_moves_the_picture_is_a_fresh_render_of_the_controls(browser, tmp_path, link, names):
    draw = random.Random(6)
    browser.context.add_init_script(LISTEN)
    with jupyterlab([notebook_of(tmp_path, names)], **link) as lab:
        notebook = browser.open(lab.url("frames.ipynb")).run_all()
        for name, cell in zip(names, notebook.cells(".ll-explorer").all(), strict=True):
            for _ in range(2):
                for _ in range(draw.randint(2, 7)):
                    random_move(cell, draw)
                wait_for_silence(notebook.page)
                assert shows_its_controls(cell, EXPLORERS[name]), (name, cell.evaluate(STOPS), cell.text_content())
                expect(cell.get_by_text(SILENCE)).to_be_hidden()


def test_a_first_press_needs_no_kernel_and_a_kernel_that_has_gone_is_announced(browser, tmp_path):
    explorer = EXPLORERS[FIRST]
    browser.context.add_init_script(LISTEN)
    with jupyterlab([notebook_of(tmp_path, [FIRST])]) as lab:
        notebook = browser.open(lab.url("frames.ipynb")).run_all()
        cell = notebook.cells(".ll-explorer")
        notice, handles = cell.get_by_text(SILENCE), cell.locator(".noUi-handle")
        wait_for_silence(notebook.page)
        assert notebook.page.evaluate("traffic.frames") == 1 + 2 * len(explorer.controls)
        expect(notice).to_be_hidden()
        notebook.restart_kernel()
        expect(notice).to_be_visible()

        notebook.run_all()
        cell.get_by_label("Type range B").fill("1.3")
        cell.get_by_label("Type range B").press("Enter")
        expect(cell).to_contain_text("no stop at 1.3, so it is at the nearest: 1.25")
        expect(cell.locator("select").last).to_have_value("1.25")
        wait_for_silence(notebook.page)
        expect(notice).to_be_hidden()
        lab.kill()
        for slider, key, setting in [
            (0, "ArrowRight", "λ: 0.25"),
            (0, "ArrowLeft", "λ: 0.2 (α)"),
            (1, "ArrowLeft", "expert 1: 0.2,"),
            (1, "ArrowRight", "expert 1: 0.25"),
            (2, "End", "range B: 4"),
        ]:
            handles.nth(slider).dispatch_event("keydown", {"key": key})  # a dialog about the server may hold the focus
            expect(cell.locator(".ll-settings")).to_contain_text(setting)
            assert shows_its_controls(cell, explorer)
        expect(notice).to_be_visible()
