"""Cards and saved work in a real JupyterLab."""

import re
import shutil

import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from jupyterlab_harness import EVERY_PAGE, FIREFOX, chromium, jupyterlab, scratch_notebook
from lessonlib.lessons import catalogue
from lessonlib.marking.handin import parse
from lessonlib.marking.store import Store

SETUP = "import numpy as np\nimport lessonlib as ll"
EXERCISE = "def range_optimal_rate(prior_mass, n, B):\n    {}\n\nll.ask('range-optimal-rate', range_optimal_rate)"
STUB = EXERCISE.format("raise NotImplementedError")
SOLVED = "def C(mass):\n    return -np.log(mass)\n\n" + EXERCISE.format("return np.sqrt(8 * C(prior_mass) / n) / B")
ARGUMENT = "<img src=x> costs $5, or $6"
# Takes the cells that are out of sight off the page.
WINDOWED = {"@jupyterlab/notebook-extension:tracker": {"windowingMode": "full"}}
EVERY_CELL = {"@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"}}


def write_notebook(path, *sources):
    return scratch_notebook(path, SETUP, *sources)


def write_lesson(path, exercise):
    cards = "ll.ask('four-experts-bound')", "ll.ask('smaller-temperatures')"
    return write_notebook(path, *cards, exercise, "ll.progress('range_bound')")


def card(notebook, index):
    return notebook.cells().nth(index + 1).locator(".ll-card")


def answer(on, text):
    on.get_by_label("Your answer").fill(text)
    on.get_by_label("Your answer").press("Enter")
    expect(on).to_contain_text("Read as")


def expect_work(lesson, number):
    expect(card(lesson, 0).get_by_label("Your answer")).to_have_value(number)
    expect(card(lesson, 1).get_by_role("checkbox").nth(1)).to_be_checked()
    expect(card(lesson, 1).locator("textarea")).to_have_value(ARGUMENT)
    expect(card(lesson, 3).get_by_label("Name or id")).to_have_value("s 1234567")
    expect(lesson.page.locator(".ll-unheard:visible")).to_have_count(0)
    expect(card(lesson, 1).get_by_text("Saved at")).to_be_visible()
    assert lesson.errors() == []


def dismiss_dialogs(page):
    """Unseen and at once: dialogs about a lost server come at any moment, and would take the focus in mid-word."""
    page.add_style_tag(content=".jp-Dialog { display: none !important }")
    accept = "document.querySelector('.jp-Dialog .jp-mod-accept')?.click()"
    page.evaluate(f"() => new MutationObserver(() => {accept}).observe(document.body, {{childList: true}})")


def download_after_the_server_has_gone(lab, notebook, destination):
    lab.kill()
    page = notebook.page
    dismiss_dialogs(page)
    page.wait_for_function("() => jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus !== 'idle'")
    page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 1e6)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my answers").click()
    file = download.value.path()  # Playwright does not know that Firefox keeps the file's own name
    shutil.copy(file.with_name(download.value.suggested_filename) if FIREFOX else file, destination)
    return parse(destination.read_bytes())


def test_work_survives_a_reload_a_restart_and_the_loss_of_the_server(browser, tmp_path):
    first = write_lesson(tmp_path / "first.ipynb", SOLVED)
    second = write_notebook(tmp_path / "second.ipynb", "ll.ask('prior-one-eighth')")
    with jupyterlab([first, second], env={"BINDER_REPO_URL": "any"}) as lab:
        lesson = browser.open(lab.url(first.name)).run_all()
        expect(card(lesson, 3)).to_contain_text("You are on Binder")
        answer(card(lesson, 0), "10")
        card(lesson, 1).get_by_role("checkbox").nth(1).check()
        card(lesson, 1).get_by_role("button", name="Check").click()
        card(lesson, 1).locator("textarea").press_sequentially(ARGUMENT, delay=30)
        card(lesson, 3).get_by_label("Name or id").press_sequentially("s 1234567", delay=30)
        expect(card(lesson, 3).get_by_role("link")).to_have_attribute("download", re.compile("s-1234567"))
        expect_work(lesson.save().reload().restart_kernel().run_all(), "10")

        answer(card(browser.open(lab.url(second.name)).run_all(), 0), "ln 8 / λ")
        lesson.page.bring_to_front()
        expect(card(lesson, 3)).to_contain_text("your work on 4 questions")
        handin = download_after_the_server_has_gone(lab, lesson, tmp_path / "download.json")
    assert (handin.student, len(handin.attempts), handin.attempts[-1].text) == ("s 1234567", 5, "ln 8 / λ")

    with jupyterlab([write_lesson(first, STUB)]) as lab:
        lesson = browser.open(lab.url(first.name)).run_all()
        answer(card(lesson, 0), "6.93")
        for added in [5] if FIREFOX else [5, 0]:  # Playwright cannot close Firefox's file dialog, to open it again
            with lesson.page.expect_file_chooser() as chooser:
                lesson.page.get_by_role("button", name="Restore from a file").press("Space")
            chooser.value.set_files(tmp_path / "download.json")
            expect(card(lesson, 3)).to_contain_text(f"{added} answers added")
        expect_work(lesson, "6.93")
        expect(card(lesson, 2).locator("pre")).to_contain_text(SOLVED.split("\n\nll.ask")[0])
        assert len(Store(lab.answers).work().attempts) == 6


def kill_the_kernel(lab, _notebook):
    for kernel in psutil.Process(lab.process.pid).children():
        kernel.kill()


def test_no_save_is_claimed_once_the_kernel_has_gone(browser, tmp_path):
    asks = "ll.ask('range-minimiser')", "ll.ask('predict-takeover')", "ll.progress()"
    path = write_notebook(tmp_path / "lesson.ipynb", *asks)
    ends = kill_the_kernel, lambda _, notebook: notebook.restart_kernel(), lambda lab, _: lab.kill()
    with jupyterlab([path]) as lab:
        lesson = browser.open(lab.url(path.name))
        page = lesson.page
        dismiss_dialogs(page)
        question, prediction, panel = (card(lesson, index) for index in range(3))
        essay, warnings = question.locator("textarea"), page.get_by_text("Copy what you entered").filter(visible=True)
        saved = question.get_by_text("Saved at")
        for turn, end in enumerate(ends):
            lesson.run_all()
            text = f'{turn} "λ" \\ </style>\n😀 {ARGUMENT}'
            essay.fill(text)
            answer(question, f"{turn + 2} C")
            expect(saved).to_be_visible()
            expect(warnings).to_have_count(0)
            end(lab, lesson)
            essay.press_sequentially("!")
            expect(saved).to_be_hidden()
            question.get_by_label("Your answer").fill("n")
            question.get_by_label("Your answer").press("Enter")
            expect(question.locator(".ll-reading")).to_be_hidden()
            prediction.get_by_role("checkbox").first.check()
            panel.get_by_label("Name or id").fill("s1")
            expect(warnings).to_have_count(4)
            assert Store(lab.answers).work().versions("range-minimiser", "written")[-1].text == text
            if end is kill_the_kernel:
                expect(question.locator(".jupyter-widgets-disconnected").first).to_be_attached()


def test_a_large_download_that_is_out_of_sight_outlives_the_server(browser, tmp_path):
    path = write_notebook(tmp_path / "long.ipynb", *["print('\\n' * 30)"] * 15, "ll.progress()", "pass")
    with jupyterlab([path], settings=WINDOWED) as lab:
        store = Store(lab.answers)
        for count in range(300):
            store.record("range-minimiser", "written", f"{count:10000}")
        notebook = browser.open(lab.url(path.name))
        notebook.command("notebook:run-all-cells")
        expect(notebook.page.get_by_text("your work on 1 question")).to_be_attached()
        notebook.page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 0)")
        assert len(download_after_the_server_has_gone(lab, notebook, tmp_path / "download.json").attempts) == 300


def test_cards_work_with_the_keyboard_alone_on_a_slow_link(browser, tmp_path):
    path = write_lesson(tmp_path / "lesson.ipynb", STUB)
    with jupyterlab([path], rtt=100) as lab:
        lesson = browser.open(lab.url(path.name)).run_all()
        keys = lesson.page.keyboard
        card(lesson, 0).get_by_label("Your answer").focus()
        keys.type("log(4)/0.2\n")
        expect(card(lesson, 0)).to_contain_text("Right")
        for key in "Tab", "Tab", "Tab", "Tab", "Enter":
            keys.press(key)
        expect(card(lesson, 0)).to_contain_text("Solution.")
        card(lesson, 1).get_by_role("checkbox").first.focus()
        for key in "Space", "Tab", "Space", "Tab", "Tab", "Tab", "Space", "Tab", "Tab":
            keys.press(key)
        keys.type(ARGUMENT, delay=40)
        for key in "Tab", "Space":
            keys.press(key)
        expect(card(lesson, 1)).to_contain_text("Model answer")
        expect(card(lesson, 1).locator("textarea")).to_have_value(ARGUMENT)
        chosen = catalogue.find("smaller-temperatures").options["B"]
        texts = [attempt.text for attempt in Store(lab.answers).work().attempts if attempt.part == "answer"]
        assert texts == ["log(4)/0.2", chosen]


OPEN_EVERYTHING = """
from lessonlib.cards.question_card import QuestionCard
from lessonlib.cards.base import _open_cards
for view in _open_cards:
    if isinstance(view, QuestionCard):
        view.hints_shown, view.solution_shown = 99, True
        view.draw()
        feedback = getattr(view.question, "wrong", None) or getattr(view.question, "mistakes", {})
        view.hints.value += "".join(map(view.text, feedback.values()))
"""
VISIBLE_TEXT = """card => {
    const copy = card.cloneNode(true);
    copy.querySelectorAll('mjx-container, style, pre, code').forEach(part => part.remove());
    return copy.textContent;
}"""


def test_every_card_with_all_its_help_is_typeset_accessible_and_fits_800_pixels(needs_chromium, tmp_path):
    questions = list(catalogue.questions().values())
    one_of_each = list({type(question): question for question in questions}.values())
    questions = one_of_each + [question for question in questions if question not in one_of_each and EVERY_PAGE]
    asks = [f"ll.ask({question.id!r}{', lambda *_: 0' * hasattr(question, 'model')})" for question in questions]
    path = write_notebook(tmp_path / "all.ipynb", *asks, "ll.progress('range_bound')", OPEN_EVERYTHING)
    with (
        jupyterlab([path], settings=EVERY_CELL, env={"BINDER_REPO_URL": "any"}) as lab,
        chromium(width=800) as browser,
    ):
        Store(lab.answers).record("prior-one-eighth", "answer", "ln 8 / λ")
        notebook = browser.open(lab.url(path.name)).run_all()
        cards = notebook.page.locator(".ll-card")
        expect(cards).to_have_count(len(asks) + 1)
        expect(cards.nth(len(asks) - 1)).to_contain_text(re.compile(r"Solution\.|Model answer\.|What happens\."))
        notebook.wait_until_drawn()
        assert notebook.errors() == []
        assert re.findall(r".{0,30}[$\\].{0,30}", "\n".join(one.evaluate(VISIBLE_TEXT) for one in cards.all())) == []
        assert cards.locator("mjx-merror").all_text_contents() == []
        too_wide = "all => all.filter(part => part.scrollWidth > part.clientWidth + 2).map(part => part.textContent)"
        assert cards.evaluate_all(too_wide) == []
        # With the sidebar open a card is 330 px wide, so a long formula has to scroll. Without it, each must fit.
        notebook.command("application:toggle-left-area")
        notebook.wait_until_drawn()
        assert cards.locator("mjx-container[display=true]").evaluate_all(too_wide) == []
        sample = "(cards, n) => [...cards.slice(0, n), cards.at(-1)].forEach(card => card.classList.add('sample'))"
        cards.evaluate_all(sample, len(one_of_each))
        for theme in "JupyterLab Light", "JupyterLab Dark":
            notebook.command("apputils:change-theme", {"theme": theme})
            expect(notebook.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
            found = Axe().run(notebook.wait_until_open().page, context=".sample").response["violations"]
            assert [(rule["id"], node["html"][:200]) for rule in found for node in rule["nodes"]] == [], theme
