"""A handout in a real JupyterLab, from a student's id to their mark."""

import math
import re

import nbformat
from playwright.sync_api import expect

from homework_class import Course
from jupyterlab_harness import jupyterlab


def enter(box, text, key="Enter"):
    box.fill(text)
    box.press(key)


def test_a_student_sits_the_example(browser, tmp_path, monkeypatch):
    course = Course(tmp_path, monkeypatch)
    handout = nbformat.read(course.handout, 4)
    challenge = next(cell for cell in handout.cells if cell.source.startswith("def hard_losses"))
    challenge.source = challenge.source.replace(
        "raise NotImplementedError", "return [[1, 0.5]] + [[0, 1], [1, 0]] * 19 + [[0, 1]]"
    )
    nbformat.write(handout, course.handout)
    with jupyterlab([course.handout]) as lab:
        notebook = browser.open(lab.url(course.handout.name)).start()
        top, _, degrees, choice, _, _, proof, code, bottom = (notebook.cells().nth(i) for i in range(1, 10))
        enter(top.get_by_label("Student id"), "s1")
        degrees.scroll_into_view_if_needed()
        expect(degrees).to_contain_text("Outcomes and forecasts")
        prompt = degrees.locator(".ll-title + p").text_content()  # inner_text is empty until the card is painted
        low, high, experts = map(int, re.findall(r"\d+", prompt))
        enter(degrees.get_by_label("Your answer"), f"{2 * (high - low) ** 2 * math.log(experts):.5g}", "Tab")
        expect(degrees.get_by_text("Read as")).to_be_visible()
        for option in "Add", "halve":
            choice.locator("label", has_text=option).filter(has_not_text="to expert").last.click()
        expect(choice.get_by_text("Saved.", exact=True)).to_be_visible()
        enter(proof.get_by_label("Your answer"), "k/2 + 1/(2k)")
        proof.locator("textarea").fill("One term grows by k, and the other shrinks by k.")
        expect(proof.get_by_text("Saved at")).to_be_visible()
        notebook.run_cell(code)
        expect(code).to_contain_text("will be handed in")
        bottom.scroll_into_view_if_needed()
        expect(bottom).to_contain_text("your work on 4 questions")
        with notebook.page.expect_download() as download:
            bottom.get_by_role("link", name="Download my answers").click()
        assert notebook.errors() == []
        row = course.grade({download.value.suggested_filename: download.value.path().read_bytes()})["s1"]
    assert (row["points so far"], row["to mark"]) == ("9.0", "1")
