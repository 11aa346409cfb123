"""A class on a real JupyterHub on loopback: python tests/benchmarks/hub.py [--students 10]

Needs the `hub` extra, and git, Chromium and configurable-http-proxy on PATH. Each student has a browser, and all take
each step at once. It stops at the first thing that a class could not rely on, and otherwise prints what a seat costs.
"""

import argparse
import json
import os
import secrets
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parents[1]))

import jupyterlab_harness as harness
from course_copies import commit_all, repository_copy, run
from lessonlib.marking.store import Store

LESSON, QUESTION = "notebooks/03_choosing_temperature.ipynb", "four-experts-bound"
NEWS = "Updated by the instructor"
MOVES = 6  # key presses on each slider
harness.PATIENCE = 900  # the browsers share the hub's cores
expect.set_options(timeout=harness.PATIENCE * 1000)


@dataclass
class Hub:
    url: str
    password: str
    homes: Path
    pid: int

    def processes(self, student=None):
        """A student's server and kernels, or with no student the hub and its proxy."""
        hub = psutil.Process(self.pid)
        for process in [hub, *hub.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if process.environ().get("JUPYTERHUB_USER") == student:
                    yield process

    def cost(self, student=None):
        """CPU seconds so far, and resident megabytes now."""
        processes = list(self.processes(student))
        cpu = sum(sum(process.cpu_times()[:4]) for process in processes)
        return cpu, sum(process.memory_info().rss for process in processes) / 1e6


@contextmanager
def jupyterhub(folder):
    port, password = harness.free_port(), secrets.token_hex(16)
    url, private = f"http://{harness.LOOPBACK}:{port}", harness.private_jupyter(folder)
    config = {
        "JupyterHub": {
            "bind_url": url,
            "hub_bind_url": f"http://{harness.LOOPBACK}:{harness.free_port()}",
            "authenticator_class": "dummy",
            "spawner_class": "simple",
        },
        "ConfigurableHTTPProxy": {"api_url": f"http://{harness.LOOPBACK}:{harness.free_port()}"},
        "Authenticator": {"allow_all": True},
        "DummyAuthenticator": {"password": password},
        "SimpleLocalProcessSpawner": {"home_dir_template": str(folder / "homes" / "{username}")},
        "Spawner": {
            "args": harness.LAB_OPTIONS,
            "environment": {"JUPYTERLAB_SETTINGS_DIR": private["JUPYTERLAB_SETTINGS_DIR"]},
            "start_timeout": harness.PATIENCE,
            "http_timeout": harness.PATIENCE,
        },
    }
    (folder / "hub.json").write_text(json.dumps(config))
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    log = folder / "hub.log"
    with harness.server([sys.executable, "-m", "jupyterhub", "-f", "hub.json"], port, log, cwd=folder, env=env) as hub:
        harness.wait_for(lambda: "JupyterHub is now running" in log.read_text())
        yield Hub(url, password, folder / "homes", hub.pid)


class Student:
    """Playwright belongs to the thread that started it, so each student takes every step in one thread."""

    def __init__(self, number, hub, link):
        self.name, self.answer = f"student{number}", f"ln(4)/0.2 + 0*{number}"
        self.hub, self.link = hub, link
        self.thread, self.cleanup = ThreadPoolExecutor(1), ExitStack()

    def follow_the_link(self):
        self.browser = self.cleanup.enter_context(harness.chromium())
        page = self.browser.context.new_page()
        page.goto(self.link)
        page.locator("[name=username]").fill(self.name)
        page.locator("[name=password]").fill(self.hub.password)
        page.keyboard.press("Enter")
        page.wait_for_url("**/lab/**")
        self.notebook = harness.Notebook(page).wait_until_open()

    def run_the_lesson(self):
        self.notebook.run_all()
        assert self.notebook.errors() == []

    def move_every_slider(self):
        for cell in self.notebook.cells(".noUi-handle").all():
            for handle in cell.locator(".noUi-handle").all():
                keys = ["ArrowRight", "ArrowLeft"]
                if handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax"):
                    keys.reverse()
                for key in keys * (MOVES // 2):
                    settings = cell.locator(".ll-settings:visible")
                    before = settings.text_content()
                    handle.press(key)
                    expect(settings).not_to_have_text(before)

    def answer_a_question(self):
        self.card().get_by_role("textbox").fill(self.answer)
        self.card().get_by_role("button", name="Check").click()
        expect(self.card().locator(".ll-right")).to_be_visible()
        assert harness.wait_for(self.saved_answers) == [self.answer]

    def take_the_update(self):
        self.notebook.save().page.close()
        self.notebook = self.browser.open(self.link)
        expect(self.notebook.page.locator(".jp-RenderedMarkdown h1")).to_contain_text(NEWS)
        self.notebook.restart_kernel().run_all()
        expect(self.card().get_by_role("textbox")).to_have_value(self.answer)
        assert self.saved_answers() == [self.answer]
        assert self.browser.outside_requests == []

    def check_privacy(self, classmate):
        def status(owner):
            """Of a link to the folder of answers, followed in this student's browser."""
            page = self.browser.context.new_page()
            return page.goto(f"{self.hub.url}/user/{owner.name}/lab/tree/lessonlib-answers").status

        assert (status(self), status(classmate)) == (200, 403)

    def card(self):
        return self.notebook.cells().filter(has_text=f'ask("{QUESTION}")').locator(".ll-card")

    def saved_answers(self):
        return [attempt.text for attempt in Store(self.hub.homes / self.name / "lessonlib-answers").work().attempts]

    def leave(self):
        self.thread.submit(self.cleanup.close).result()
        self.thread.shutdown()


def all_at_once(step, students, hub):
    """Print a row of the table. Memory is sampled, since it can peak in the middle of a step."""
    started, before = time.monotonic(), [hub.cost(student.name)[0] for student in students]
    futures, peak = [student.thread.submit(step, student) for student in students], 0
    while not all(future.done() for future in futures):
        time.sleep(0.5)
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, *(hub.cost(student.name)[1] for student in students))
    for future in futures:
        future.result()
    cpu = median(hub.cost(student.name)[0] - used for student, used in zip(students, before, strict=True))
    name = step.__name__.replace("_", " ").capitalize()
    print(f"| {name} | {time.monotonic() - started:.0f} | {cpu:.1f} | {peak:.0f} |", flush=True)


def print_sizes(hub, student):
    kernels = [process for process in hub.processes(student) if "ipykernel_launcher" in process.cmdline()]
    kernel = sum(process.memory_info().rss for process in kernels) / 1e6
    disk = sum(path.stat().st_size for path in (hub.homes / student).rglob("*")) / 1e6
    print(f"A seat: server {hub.cost(student)[1] - kernel:.0f} MB, kernel {kernel:.0f} MB, disk {disk:.0f} MB.")
    print(f"Hub and proxy: {hub.cost()[1]:.0f} MB.")


def publish_an_update(repository):
    path = repository / LESSON
    path.write_text(path.read_text(encoding="utf-8").replace('"# ', f'"# {NEWS}: ', 1), encoding="utf-8")
    commit_all(repository, NEWS)


def teach(count, folder):
    repository = repository_copy(folder / "course")
    with jupyterhub(folder) as hub, ExitStack() as classroom:
        links = run(sys.executable, "-m", "lessonlib", "links", repository.as_uri(), "--hub", hub.url).splitlines()
        link = next(line for line in links if Path(LESSON).name in line).rpartition("](")[2].removesuffix(")")
        students = [Student(number, hub, link) for number in range(1, count + 1)]
        for student in students:
            classroom.callback(student.leave)
        print("| Step | Whole class, s | CPU a seat (median), s | Largest seat, MB |\n|---|---|---|---|")
        for step in Student.follow_the_link, Student.run_the_lesson, Student.move_every_slider:
            all_at_once(step, students, hub)
        all_at_once(Student.answer_a_question, students, hub)
        publish_an_update(repository)
        all_at_once(Student.take_the_update, students, hub)
        for student, classmate in zip(students, students[1:] + students[:1], strict=True):
            student.thread.submit(student.check_privacy, classmate).result()
        print(f"\n{count} students on {os.cpu_count()} cores. Each kept their own answer, and saw nobody else's.")
        print_sizes(hub, students[0].name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=10, choices=range(2, 31), metavar="2..30")
    count = parser.parse_args().students
    if not shutil.which("configurable-http-proxy"):
        sys.exit("JupyterHub needs its proxy on PATH: npm install --global configurable-http-proxy")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        teach(count, Path(scratch))
