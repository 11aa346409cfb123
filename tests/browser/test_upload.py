"""The upload form in a real JupyterLab, with the server's default limits."""

import csv

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from jupyterlab_harness import chromium, jupyterlab, scratch_notebook

NAMES = ["$x^2$ or \\(y\\)", "<img src=x>", "W" * 300]
SMALL = f"date,y,{','.join(NAMES)}\n2024-01-01,1,0.75,0.5,\n2024-01-02,0,0.25,NA,0.5\n2024-01-03,1,0.5,0.25,1\n"
NOT_OURS = "noUi-handle", "widget-readout"  # ipywidgets gives these no name


@pytest.fixture(scope="module")
def lab(needs_chromium, tmp_path_factory):
    source = "from lessonlib.lessons.real_forecasts import own_data\nown_data"
    notebook = scratch_notebook(tmp_path_factory.mktemp("form") / "form.ipynb", source)
    with jupyterlab([notebook], theme="JupyterLab Dark") as lab:
        yield lab


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a CSV file").press("Enter")
    chooser.value.set_files(path)


def press(page, name):
    page.locator(".ll-own").get_by_role("button", name=name, exact=True).press("Enter")


def test_from_upload_to_download_by_keyboard_on_a_narrow_dark_page(lab, tmp_path):
    with chromium(width=800) as browser:
        notebook = browser.open(lab.url("form.ipynb")).run_all()
        page, form, path = notebook.page, notebook.page.locator(".ll-own").first, tmp_path / "mine.csv"
        path.write_text(SMALL.replace("0.75", "0.7s"))
        upload(page, path)
        expect(form.get_by_role("alert")).to_contain_text("Line 2, column")
        path.write_text(SMALL)
        upload(page, path)
        expect(form).to_contain_text("3 rounds and 3 experts")
        expect(form.locator(".ll-table")).to_contain_text(NAMES[0])

        form.get_by_label("Lowest possible value").fill("-1")
        form.get_by_label("Highest possible value").fill("1")
        form.get_by_label("Loss", exact=True).press("Space")  # JupyterLab takes the arrow keys until the list is open
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        press(page, "Apply")
        expect(form).to_contain_text("For absolute loss on [-1, 1], α = 0 and B = 2.")
        form.locator(".noUi-handle").press("End")
        expect(form.locator(".ll-settings")).to_contain_text(": 1000")
        press(page, "Save weights and predictions")
        with page.expect_download() as download:
            form.get_by_role("link", name="Download mine-weights").press("Enter")
        rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
        assert float(rows[0]["temperature"]) == pytest.approx(1000 * np.sqrt(8 * np.log(3) / (3 * 4)))
        assert [float(rows[0][f"weight of {name}"]) for name in NAMES] == [0.5, 0.5, 0]

        assert form.locator("mjx-container, img[src=x]").count() == 0
        assert form.evaluate("form => form.scrollWidth <= form.clientWidth + 1")
        found = Axe().run(page, context=".jp-OutputArea-output > .ll-own").response["violations"]
        faults = [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]
        assert [fault for fault in faults if not any(part in fault[1] for part in NOT_OURS)] == []
        form.get_by_role("checkbox", name=NAMES[0]).press("Space")
        press(page, "Apply")
        expect(form).to_contain_text(f"(not chosen): {NAMES[0]}.")
        assert notebook.errors() == []


def test_a_file_too_large_for_the_button_is_explained_and_opens_from_the_folder(lab, browser, tmp_path):
    large, small = tmp_path / "large.csv", tmp_path / "small.csv"
    np.savetxt(
        large, np.random.default_rng(0).random((60_000, 8)), delimiter=",", header="y,a,b,c,d,e,f,g", comments=""
    )
    small.write_text(SMALL)
    assert large.stat().st_size > 10 * 2**20
    page = browser.open(lab.url("form.ipynb")).run_all().page
    form = page.locator(".ll-own").first
    upload(page, large)
    expect(form.get_by_role("alert")).to_contain_text("large.csv has 12.0 MB, too much for this button")
    upload(page, small)
    expect(form).to_contain_text("3 rounds and 3 experts")

    large.rename(lab.root / large.name)
    press(page, "Refresh list")
    expect(form.get_by_label("Or a file beside this notebook")).to_have_value("large.csv")
    press(page, "Open")
    expect(form).to_contain_text("60,000 rounds and 7 experts")
    form.locator(".noUi-handle").press("End")
    expect(form.locator(".ll-settings")).to_contain_text(": 1000")
