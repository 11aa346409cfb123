"""A private JupyterLab and a Chromium to drive it, for tests and benchmarks.

with jupyterlab([path]) as lab, chromium() as browser:
    notebook = browser.open(lab.url(path.name)).run_all()
    notebook.cells(".noUi-handle").first.screenshot(path="explorer.png")
"""

import json
import os
import queue
import secrets
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

import nbformat
import psutil
from playwright.sync_api import BrowserContext, Page, expect, sync_playwright

from lessonlib.cli import course

REPOSITORY = Path(__file__).parents[1]
NOTEBOOKS = [REPOSITORY / lesson for lesson in course.lessons()]
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
# The same tests run in another browser or front end: see docs/contributing.md.
FIREFOX = os.environ.get("TEST_FIREFOX")  # the program's path
APP = os.environ.get("TEST_APP", "jupyterlab")  # or "notebook"
EVERY_PAGE = bool(os.environ.get("TEST_EVERY_PAGE"))  # or else one lesson, and one card of each kind
LOOPBACK = "127.0.0.1"
PATIENCE = 300  # seconds for any one wait: only a failure on a busy machine waits this long
expect.set_options(timeout=PATIENCE * 1000)

# All else is as a student finds it. These two would ask an outside host.
SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False}}


def scratch_notebook(path, *sources):
    """Write a notebook of these code cells."""
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)], metadata=kernel), path)
    return path


def free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up after {PATIENCE} s.")
        time.sleep(0.1)
    return value


def kill_tree(process):
    """End a process that we started, and all that it started. Kernels do not share their server's process group."""
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@contextmanager
def server(command, port, log, **popen_options):
    """Run a command for the length of the block, which starts once the port is open."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **popen_options)
    try:
        wait_for(lambda: _is_open(port) or process.poll() is not None)
        assert process.poll() is None, f"{command} stopped:\n{log.read_text()}"
        yield process
    finally:
        kill_tree(process)


def _is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def private_jupyter(home, settings=None):
    """Environment variables that keep all of Jupyter's own files under `home`."""
    for plugin, values in SETTINGS.items():
        _write_settings(home, plugin, values)
    for plugin, values in (settings or {}).items():
        _write_settings(home, plugin, SETTINGS.get(plugin, {}) | values)
    folders = ["JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME", "JUPYTERLAB_WORKSPACES"]
    return {f"{name}_DIR": str(home / name.lower()) for name in folders} | {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "IPYTHONDIR": str(home / "ipython"),
    }


def _write_settings(home, plugin, values):
    file = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(values))


LAB_OPTIONS = [
    "--allow-root",
    "--LabApp.expose_app_in_browser=True",
    "--JupyterNotebookApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",  # the default one asks PyPI for a list
]


@dataclass
class Lab:
    root: Path  # holds the copies of the notebooks
    answers: Path
    log: Path
    port: int
    token: str
    process: subprocess.Popen

    def url(self, name):
        """Where a notebook opens alone, in a workspace of its own."""
        page = "notebooks" if APP == "notebook" else f"lab/workspaces/{secrets.token_hex(4)}/tree"
        return f"http://{LOOPBACK}:{self.port}/{page}/{quote(name)}?token={self.token}"

    def kill(self):
        """Take the server and its kernels away without warning, as Binder does."""
        kill_tree(self.process)


@contextmanager
def jupyterlab(notebooks, *, theme=None, settings=None, env=None, trusted=False, rtt=0, mbit=0, python=sys.executable):
    """Serve scratch copies of `notebooks`.

    `theme` is a name such as "JupyterLab Dark", and `settings` maps plugin ids to values, like SETTINGS.
    `rtt` (ms) and `mbit` (Mbit/s) put a slow link in front of the server.
    """
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        root, log, port, token = home / "course", home / "server.log", free_port(), secrets.token_hex(16)
        root.mkdir()
        copies = [shutil.copy(notebook, root) for notebook in notebooks]
        themes = {"@jupyterlab/apputils-extension:themes": {"theme": theme}} if theme else {}
        private = private_jupyter(home, themes | (settings or {})) | {"LESSONLIB_ANSWERS": str(home / "answers")}
        env = os.environ | private | {"JUPYTER_TOKEN": token} | (env or {})
        if trusted:
            subprocess.run([python, "-m", "jupyter", "trust", *copies], env=env, check=True, capture_output=True)
        address = [f"--ip={LOOPBACK}", f"--port={port}", "--port-retries=0", "--no-browser"]
        command = [python, "-m", APP, *address, *LAB_OPTIONS]
        process = stack.enter_context(server(command, port, log, cwd=root, env=env))
        if rtt or mbit:
            port = stack.enter_context(slow_link(port, rtt, mbit))
        yield Lab(root, Path(env["LESSONLIB_ANSWERS"]), log, port, token, process)


@contextmanager
def slow_link(port, rtt, mbit):
    """A port that relays to `port`. In each direction, all connections share one line of `mbit` (0: unlimited)."""
    up, down = _Line(rtt / 2000, mbit), _Line(rtt / 2000, mbit)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((LOOPBACK, port)) as upstream:
                replies = _in_background(down.carry, upstream, self.request)
                up.carry(self.request, upstream)
                replies.join()

    class Listener(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Listener((LOOPBACK, 0), Relay) as listener:
        _in_background(listener.serve_forever)
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def _in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class _Line:
    def __init__(self, delay, mbit):
        self.delay = delay
        self.seconds_per_byte = 8e-6 / mbit if mbit else 0
        self.busy_until = 0.0
        self.lock = threading.Lock()

    def carry(self, source, sink):
        in_flight = queue.SimpleQueue()
        delivery = _in_background(self._deliver, in_flight, sink)
        with suppress(OSError):
            while chunk := source.recv(1 << 14):
                with self.lock:
                    self.busy_until = max(self.busy_until, time.monotonic()) + len(chunk) * self.seconds_per_byte
                    in_flight.put((self.busy_until + self.delay, chunk))
        in_flight.put(None)
        delivery.join()

    def _deliver(self, in_flight, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or small writes wait 40 ms more
            for arrival, chunk in iter(in_flight.get, None):
                time.sleep(max(0, arrival - time.monotonic()))
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)


@dataclass
class Browser:
    context: BrowserContext
    outside_requests: list[str] = field(default_factory=list)

    def open(self, url):
        """Open a notebook in a new tab, and wait for its kernel."""
        page = self.context.new_page()
        page.goto(url)
        return Notebook(page).wait_until_open()

    def _note(self, request):
        if urlsplit(request.url).hostname not in (None, LOOPBACK):
            self.outside_requests.append(request.url)


@contextmanager
def chromium(*, width=1280, height=900, dpr=1):
    """A Chromium that can reach only this machine. Playwright allows one at a time in a thread."""
    with sync_playwright() as playwright, _launch(playwright) as process:
        context = process.new_context(viewport={"width": width, "height": height}, device_scale_factor=dpr)
        context.set_default_timeout(PATIENCE * 1000)
        browser = Browser(context)
        context.on("request", browser._note)
        yield browser


def _launch(playwright):
    if FIREFOX:
        offline = {"network.dns.disabled": True, "network.proxy.type": 0}
        return playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=offline)
    flags = [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}", "--no-proxy-server", "--disable-quic"]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=flags, ignore_default_args=["--hide-scrollbars"])


PANEL = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{PANEL}?.sessionContext?.session?.kernel"

# Views are added child by child, so the page counts as drawn once it has stopped growing for three looks.
DRAWN = """looks => {
    const outputs = [...document.querySelectorAll('.jp-OutputArea-output')];
    const waiting = outputs.some(output => output.textContent === 'Loading widget...')
        || [...document.querySelectorAll('.jp-OutputArea img')].some(image => !image.complete);
    looks.push(waiting ? NaN : document.querySelectorAll('.jp-Cell *').length);
    return looks.length >= 3 && looks.slice(-3).every(count => count === looks.at(-1));
}"""


@dataclass
class Notebook:
    page: Page

    def cells(self, holding=None):
        """The code cells, or only those with a match for the CSS selector `holding`."""
        return self.page.locator(f".jp-CodeCell:has({holding})" if holding else ".jp-CodeCell")

    def errors(self):
        """The text of every traceback, warning and widget that failed to display."""
        streams = self.page.locator(".jp-OutputArea-output:is([data-mime-type$='stderr'], [data-mime-type$='.error'])")
        widgets = self.page.locator(".jp-OutputArea-output", has_text="Error displaying widget")
        return streams.or_(widgets).or_(self.page.locator(".jupyter-widgets-error-widget")).all_text_contents()

    def run_all(self):
        self.command("notebook:run-all-cells")
        return self.wait_until_drawn()

    def start(self):
        """Do as a lesson's first lines say."""
        self.page.locator(".jp-NotebookPanel-toolbar [data-command='notebook:restart-run-all']").click()
        self.page.evaluate(f"() => {{ {PANEL}.model.sharedModel.cells.forEach(cell => cell.execution_count = null) }}")
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        last = f"{PANEL}.model.sharedModel.cells.findLast(cell => cell.cell_type === 'code')"
        self.page.wait_for_function(f"() => {last}.execution_count", polling=100)
        return self.wait_until_drawn()

    def switch_to(self, lab, name):
        """Open another notebook in this tab. JupyterLab can do so without loading again."""
        if APP == "notebook":
            self.page.goto(lab.url(name))
        else:
            self.command("docmanager:open", {"path": name})
        return self.wait_until_open()

    def scroll_to(self, part):
        """Bring a cell into the page. JupyterLab 4.4 hides those that are far from the screen."""
        cell = f"{PANEL}.content.widgets.find(cell => cell.node.contains(part))"
        part.evaluate(f"part => {PANEL}.content.scrollToCell({cell}, 'start')")
        part.scroll_into_view_if_needed()
        return part

    def close(self):
        self._finish(f"{PANEL}.sessionContext.shutdown().then(() => {PANEL}.dispose())")

    def run_cell(self, cell):
        """Run one of `cells()` again."""
        cell.locator(".jp-InputPrompt").click()
        self.command("notebook:run-cell")
        return self.wait_until_drawn()

    def restart_kernel(self):
        self._finish(f"{PANEL}.sessionContext.restartKernel()")
        return self._wait_for_kernel()

    def save(self):
        self._finish(f"{PANEL}.context.save()")
        return self

    def reload(self):
        """Reload the page. What was not saved is lost, as it is for a student."""
        self.page.reload()
        return self.wait_until_open()

    def command(self, name, arguments=None):
        """Run a JupyterLab command to its end."""
        self._finish(f"jupyterapp.commands.execute({json.dumps(name)}, {json.dumps(arguments or {})})")

    def wait_until_open(self):
        self._wait_for_kernel()
        self._finish("jupyterapp.restored")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        return self.wait_until_drawn()

    def wait_until_drawn(self):
        self.page.wait_for_function(DRAWN, arg=[], polling=200)
        return self

    def _wait_for_kernel(self):
        self.page.wait_for_function(f"() => {KERNEL}?.connectionStatus === 'connected'", polling=100)
        self._finish(f"{KERNEL}.requestKernelInfo()")
        return self

    def _finish(self, promise):
        # page.evaluate alone would wait for ever on a promise that never settles.
        late = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE * 1000}, new Error('timed out')))"
        self.page.evaluate(f"async () => {{ await Promise.race([{promise}, {late}]); }}")
