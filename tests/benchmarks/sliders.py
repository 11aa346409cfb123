"""From a key press on a slider to the new picture, in JupyterLab and Chromium, beside the peers."""

import random
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from jupyterlab_harness import NOTEBOOKS, chromium, jupyterlab, scratch_notebook

PEERS = "bqplot", "ipympl", "interact"
LINKS = {"local": {}, "100 ms, 10 Mbit/s": {"rtt": 100, "mbit": 10}}
PRESSES = 8

# Notes the last key press, the last message from the kernel, and the end of each browser frame with a new picture.
STOPWATCH = """
window.watch = {pressed: 0, heard: 0, painted: []};
let waiting = false;
const afterPaint = new MessageChannel();
afterPaint.port1.onmessage = () => watch.painted.push(performance.now());
function changed() {
    if (!waiting) requestAnimationFrame(() => { waiting = false; afterPaint.port2.postMessage(null); });
    waiting = true;
}
addEventListener('keydown', event => Object.assign(watch, {pressed: event.timeStamp, painted: []}), true);
document.addEventListener('load', event => event.target.tagName === 'IMG' && changed(), true);
const drawn = change => change.target.closest?.(change.type === 'childList' ? '.measure-me' : '.bqplot');
new MutationObserver(changes => changes.some(drawn) && changed())
    .observe(document, {subtree: true, childList: true, attributeFilter: ['d']});
const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...rest) { changed(); return drawImage.apply(this, rest); };
window.WebSocket = new Proxy(WebSocket, {construct(Socket, rest) {
    const socket = new Socket(...rest);
    socket.addEventListener('message', event => { if (event.data.byteLength) watch.heard = performance.now(); });
    return socket;
}});
"""
SETTLED = """quiet => watch.painted.length && performance.now() - Math.max(watch.heard, ...watch.painted) > quiet"""


def press(handle, key, quiet=200):
    """Milliseconds from the key to the last change of the picture that it causes."""
    handle.press(key)
    handle.page.wait_for_function(SETTLED, arg=quiet, polling=50)
    return handle.page.evaluate("watch.painted.at(-1) - watch.pressed")


def latencies(cell):
    """The first press, which no frame made ahead can serve, and the presses after it."""
    handle = cell.locator(".noUi-handle").first
    cell.evaluate("cell => cell.scrollIntoView({block: 'center'})")
    at, last = (float(handle.get_attribute(f"aria-value{part}")) for part in ("now", "max"))
    away, back = ("ArrowRight", "ArrowLeft")[:: 1 if at < last / 2 else -1]
    first = press(handle, away, quiet=600)
    steps = int(min(PRESSES // 2, last // 2 - 1))
    return first, [press(handle, key) for key in [away] * steps + [back] * steps]


def live_frames(cell, refilling):
    """Presses on the third slider just after the first, while the first one's frames are on their way or are in."""
    first, _, third = cell.locator(".noUi-handle").all()
    times, pause = [], random.Random(0)
    for count in range(PRESSES):
        key = ("ArrowLeft", "ArrowRight")[count % 2]
        press(first, key, quiet=0 if refilling else 500)
        cell.page.wait_for_timeout(pause.uniform(200, 700))
        times.append(press(third, key, quiet=500))
    return times


@contextmanager
def course_and_peers(link):
    with tempfile.TemporaryDirectory() as folder:
        peers = [scratch_notebook(Path(folder, f"{peer}.ipynb"), "import peers", f"peers.{peer}()") for peer in PEERS]
        with jupyterlab([*NOTEBOOKS, *peers], **link) as lab, chromium(width=1400) as browser:
            browser.context.add_init_script(STOPWATCH)

            @contextmanager
            def sliders_of(name):
                notebook = browser.open(lab.url(f"{name}.ipynb")).run_all()
                yield notebook.cells(".noUi-handle").all()
                notebook.command("kernelmenu:shutdown")
                notebook.page.close()

            yield sliders_of


def measure(link):
    peers, firsts, explorers, live = {peer: [] for peer in PEERS}, [], [], {}
    with course_and_peers(link) as sliders_of:
        for position, path in enumerate(NOTEBOOKS):
            if position % 5 == 0:  # the peers run between the lessons, so that the machine's drift touches both
                for peer, times in peers.items():
                    with sliders_of(peer) as (cell,):
                        times += latencies(cell)[1]
            with sliders_of(path.stem) as cells:
                for cell in cells:
                    first, later = latencies(cell)
                    firsts.append(first)
                    explorers.append(median(later))
                    print(f"{path.stem}: {explorers[-1]:.0f} ms, first press {first:.0f} ms", file=sys.stderr)
                if path.stem.endswith("choosing_temperature"):
                    live = {refilling: median(live_frames(cells[0], refilling)) for refilling in (False, True)}
    rows = {
        f"median of {len(explorers)} explorers": f"{median(explorers):.0f} ms",
        "slowest explorer": f"{max(explorers):.0f} ms",
    }
    for peer, times in peers.items():
        ms = median(times)
        rows[f"{peer}: its time; against our median, our slowest"] = (
            f"{ms:.0f} ms; {ms / median(explorers):.1f}×, {ms / max(explorers):.1f}×"
        )
    return rows | {
        "first press on a slider, a live frame": f"{median(firsts):.0f} ms",
        "lesson 03, a live frame on an idle link; during a refill": f"{live[False]:.0f} ms; {live[True]:.0f} ms",
    }


def main():
    columns = [measure(link) for link in LINKS.values()]
    print(f"| Key press to picture | {' | '.join(LINKS)} |\n|---|{'---|' * len(LINKS)}")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")
