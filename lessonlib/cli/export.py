"""`lessonlib export`: the saved lessons and the manual as web pages that need no server and no network."""

import re
import shutil
from importlib.resources import files
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell, new_notebook

from lessonlib.cli import course

PAGES = (".ipynb", ".md")
MARKER = ".lessonlib-export"
MATHJAX = str(files("jupyter_server_mathjax") / "static")
UNUSED_BY_TEMPLATE = shutil.ignore_patterns("a11y", "localization", "SVG")


def export(folder: Path) -> None:
    folder = folder.expanduser()
    if folder.is_file() or (any(folder.glob("*")) and not (folder / MARKER).exists()):
        raise ValueError(f"{folder} already holds something else. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    shutil.copytree(MATHJAX, folder / "mathjax", ignore=UNUSED_BY_TEMPLATE, dirs_exist_ok=True)
    (folder / "index.html").write_bytes(render(Path("index.md"), contents()))
    for path in course.files():
        source, target = course.ROOT / path, folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in PAGES:
            target.with_suffix(".html").write_bytes(render(path, source.read_text(encoding="utf-8")))
        else:
            shutil.copyfile(source, target)
    print(f"Open {folder / 'index.html'} in a browser.")


def contents() -> str:
    def listed(suffix: str) -> str:
        pages = [page for page in course.files() if page.suffix == suffix]
        return "\n".join(f"- [{course.title(page)}]({page.as_posix()})" for page in pages)

    note = "These pages show each explorer at its first settings. To move sliders and answer questions, use JupyterLab."
    return f"# Exponential weights\n\n{note}\n\n## Lessons\n\n{listed('.ipynb')}\n\n## Manual\n\n{listed('.md')}"


def render(path: Path, text: str) -> bytes:
    is_lesson = path.suffix == ".ipynb"
    notebook = nbformat.reads(text, as_version=4) if is_lesson else new_notebook(cells=[new_markdown_cell(text)])
    notebook.metadata.pop("widgets", None)  # with no widget state, nbconvert shows each output's still version
    top = "../" * len(path.parent.parts)
    exporter = HTMLExporter(
        template_file=str(Path(__file__).with_name("export.html.j2")),
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=not is_lesson,
    )
    page = BeautifulSoup(exporter.from_notebook_node(notebook, {"top": top})[0], "html.parser")
    if page.title and page.h1:
        page.title.string = page.h1.get_text().removesuffix(exporter.anchor_link_text)
    if not is_lesson:
        _name_headings_as_github_does(page)
    _relink(page, path.parent)
    return page.encode()


def _name_headings_as_github_does(page: BeautifulSoup) -> None:
    for heading in page.select("h1, h2, h3, h4"):
        heading["id"] = re.sub(r"[^\w-]", "", heading.get_text().lower().replace(" ", "-"))


def _relink(page: BeautifulSoup, folder: Path) -> None:
    """Point links at the exported pages. A link to a file that is not exported, such as source code, becomes text."""
    exported = course.files()
    for link in page.select(".jp-Cell a[href]"):
        url = urlsplit(str(link["href"]))
        if url.scheme or not url.path:
            continue
        if Path(normpath(folder / unquote(url.path))) not in exported:
            link.unwrap()
        elif url.path.endswith(PAGES):
            link["href"] = url._replace(path=f"{url.path.rpartition('.')[0]}.html").geturl()
