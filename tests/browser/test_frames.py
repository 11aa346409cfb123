"""Frames made ahead, in a real browser: they serve with no kernel, and none for other settings stays on screen."""

import random

import pytest
from playwright.sync_api import expect

from jupyterlab_harness import jupyterlab, scratch_notebook
from lessonlib.interface.controls import Masses
from sweeps import all_explorers

EXPLORERS = all_explorers()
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


class Traffic:
    """Counts the frames that the kernel sends."""

    def __init__(self, context):
        self.messages, self.frames = 0, 0
        context.on("page", lambda page: page.on("websocket", lambda socket: socket.on("framereceived", self.note)))

    def note(self, payload):
        self.messages += 1
        self.frames += isinstance(payload, bytes) and b'class=\\"ll-panels' in payload

    def wait_for_silence(self, page):
        before, busy = None, "() => jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'busy'"
        while before != self.messages or page.evaluate(busy):
            before = self.messages
            page.wait_for_timeout(2000)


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
        page.mouse.move(draw.randint(300, 850), handle.bounding_box()["y"], steps=draw.randint(1, 6))
        page.mouse.up()
    page.wait_for_timeout(draw.choice([0, 0, 30, 150, 500]))


@pytest.mark.parametrize("link", [{}, {"rtt": 100, "mbit": 10}], ids=["local", "slow link"])
def test_after_random_moves_the_picture_is_a_fresh_render_of_the_controls(browser, tmp_path, link):
    names, draw = [FIRST, "choosing_temperature.stress_test", *WITH_MASSES], random.Random(6)
    traffic = Traffic(browser.context)
    with jupyterlab([notebook_of(tmp_path, names)], **link) as lab:
        notebook = browser.open(lab.url("frames.ipynb")).run_all()
        for name, cell in zip(names, notebook.cells(".ll-explorer").all(), strict=True):
            for _ in range(4):
                for _ in range(draw.randint(2, 7)):
                    random_move(cell, draw)
                traffic.wait_for_silence(notebook.page)
                assert shows_its_controls(cell, EXPLORERS[name]), (name, cell.evaluate(STOPS), cell.inner_text())


def test_frames_come_only_after_a_touch_and_then_need_no_server(browser, tmp_path):
    traffic, explorer = Traffic(browser.context), EXPLORERS[FIRST]
    with jupyterlab([notebook_of(tmp_path, [FIRST])]) as lab:
        notebook = browser.open(lab.url("frames.ipynb")).run_all()
        cell = notebook.cells(".ll-explorer")
        traffic.wait_for_silence(notebook.page)
        assert traffic.frames == 1
        handle = cell.locator(".noUi-handle").nth(2)
        handle.press("ArrowRight")
        expect(cell).to_contain_text("range B: 1.25", timeout=60_000)
        traffic.wait_for_silence(notebook.page)
        assert traffic.frames == 1 + len(explorer.controls["B"].stops)
        lab.kill()
        for key, B in ("End", "4"), ("Home", "0.25"):
            handle.dispatch_event("keydown", {"key": key})  # a dialog about the server may hold the focus
            expect(cell).to_contain_text(f"range B: {B}")
            assert shows_its_controls(cell, explorer)
