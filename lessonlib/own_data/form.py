"""The form that runs the last lesson's explorer on a student's own CSV file."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import count
from math import isfinite
from pathlib import Path
from typing import Any
from urllib.parse import quote

import ipywidgets as widgets
from traitlets import List

from lessonlib.cards.base import row
from lessonlib.cards.markup import CSS, note, plain
from lessonlib.interface.cell_output import HOW_TO_RUN, Live, MimeBundle, Root, close_all, lock
from lessonlib.interface.picture import shortened
from lessonlib.own_data import report
from lessonlib.own_data.cells import marks_that_fit, read_number
from lessonlib.own_data.dataset import Dataset, dataset_of
from lessonlib.own_data.explorer import explorer_of
from lessonlib.own_data.reader import ORDERS, ColumnError, Table, read_forecasts
from lessonlib.own_data.sheet import MAX_BYTES, MAX_CELLS, Sheet

MOST_UPLOAD = 10_000_000  # bytes; by default Jupyter drops the connection at a message of 10 MiB
LARGER = (
    "Add it beside this notebook with Upload Files in JupyterLab's file browser. Then press Refresh list, and Open."
)
INTRODUCTION = '<p class="ll-title">Your own data</p>' + plain(
    f"Upload a CSV file of up to {MOST_UPLOAD / 1e6:g} MB. Is yours larger? {LARGER} "
    f"The limit is then {MAX_BYTES / 1e6:g} MB and {MAX_CELLS / 1e6:g} million cells."
)
WORKING = note("help", "Working.", plain("A large file can take a minute."))
FORM_CSS = """
.ll-own { gap: 0.8em; overflow: visible; }
.ll-own .jupyter-widgets.ll-explorer { margin: 0; }
.ll-own > .widget-box { overflow: visible; }
.ll-own .ll-card.widget-vbox .widget-upload::before { content: "Upload a CSV file" / ""; }
.ll-own .ll-card .ll-field.jupyter-widgets { flex: 1 1 9em; flex-direction: column; align-items: stretch;
  min-width: 0; margin: 0; }
.ll-own .ll-card .ll-field.jupyter-widgets :is(select, input) { flex: none; width: 100%; min-height: 2em;
  font: inherit; }
.ll-own .ll-card select:focus-visible, .ll-own summary:focus-visible { outline: 2px solid var(--ll-accent) !important; }
.ll-own .ll-card .ll-row { align-items: flex-end; }
.ll-own .ll-card .ll-ticks.jupyter-widgets { max-height: 21em; margin-top: 0.3em; gap: 0.3em; overflow: auto; }
.ll-own .ll-card .ll-ticks code { padding: 0; background: none; font: inherit; }
.ll-own .ll-card .jp-OutputPrompt { display: none; }
.ll-own .ll-card .jp-RenderedHTMLCommon a { text-decoration: underline; }
.ll-own .ll-table td { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
"""


class OwnData(Live):
    def build(self) -> Root:
        return Form(Path.cwd()).root

    def still(self) -> tuple[MimeBundle, MimeBundle]:
        text = f"**Your own data.** This form takes a CSV file of forecasts. {HOW_TO_RUN}"
        return {"text/markdown": text, "text/plain": text}, {}


class Herald(widgets.Valid):
    """Hears a chosen file's name and size, without its content. The file itself may be too large ever to arrive."""

    files: Any = List().tag(sync=True)


class Ticks(widgets.VBox):
    """A checkbox for each column. A list box would need the arrow keys, which JupyterLab keeps for itself."""

    def __init__(self, changed: Callable[..., None]) -> None:
        self._changed = changed
        self._boxes: dict[str, widgets.Checkbox] = {}
        self._row = row().add_class("ll-ticks")
        super().__init__([widgets.HTML(plain("Experts (with none ticked, they are found for you)")), self._row])

    def offer(self, names: list[str]) -> None:
        old = self._row.children
        # MathJax passes over <code>, and the entities hide $ and \ from the label's own search for TeX.
        labels = (escape(shortened(name, 40)).replace("$", "&#36;").replace("\\", "&#92;") for name in names)
        self._row.children = [
            widgets.Checkbox(description=f"<code>{label}</code>", description_allow_html=True, indent=False)
            for label in labels
        ]
        self._boxes = dict(zip(names, self._row.children, strict=True))
        for box in self._row.children:
            box.observe(self._changed, "value")
        close_all(old)

    def tick(self, names: Sequence[str]) -> None:
        for name, box in self._boxes.items():
            box.value = name in names

    @property
    def ticked(self) -> list[str]:
        return [name for name, box in self._boxes.items() if box.value]


class Form:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, ""
        self.source: Path | bytes = b""
        self._last_read: tuple[object, Table] | None = None
        self.files = _field(widgets.Dropdown, "Or a file beside this notebook")
        self.outcome = _field(widgets.Dropdown, "Outcome column")
        self.decimal = _field(widgets.Dropdown, "Decimal mark", options={"automatic": None, "0.5": ".", "0,5": ","})
        self.order = _field(widgets.Dropdown, "Order of rounds", options={"automatic": None} | {o: o for o in ORDERS})
        self.experts = Ticks(outdated := self._guarded(self._outdate))
        self.loss = _field(widgets.Dropdown, "Loss", options=["squared", "absolute", "log"])
        self.low = _field(widgets.Text, "Lowest possible value", placeholder="from the data")
        self.high = _field(widgets.Text, "Highest possible value", placeholder="from the data")
        self.miss = _field(widgets.Text, "Largest possible miss", placeholder="not known")
        reading, scoring = (self.outcome, self.decimal, self.order), (self.loss, self.low, self.high, self.miss)
        for setting in *reading, *scoring:
            setting.observe(outdated, "value")
        self.outcome.observe(lambda _: self.experts.tick([]), "value")
        self.files.observe(self._guarded(self._other_file), "value")
        self.message, self.uploader, self.results = widgets.HTML(), row(), widgets.VBox()
        picker = row(self.files, self._button("Open", self._open), self._button("Refresh list", self._list_files))
        apply = self._button("Apply", self._apply, "ll-primary")
        self.settings = widgets.VBox([row(*reading), self.experts, row(*scoring), row(apply)])
        self.settings.layout.display = "none"
        card = _card(widgets.HTML(INTRODUCTION), self.uploader, picker, self.settings, self.message)
        self.root = Root([card, self.results], "ll-own", CSS + FORM_CSS)
        self.root.add_class("mathjax_ignore")
        self.results.add_class("ll-own")
        self._new_uploader()
        self._guarded(self._list_files)()

    def _guarded(self, action: Callable[[], None], status: widgets.HTML | None = None) -> Callable[..., None]:
        """A callback that runs alone and shows its error on the page."""

        def run(*_event: object) -> None:
            with lock:
                try:
                    action()
                except Exception as error:
                    cause = str(error) if isinstance(error, ValueError | OSError) else repr(error)
                    (status or self.message).value = note("problem", "That did not work.", plain(cause))

        return run

    def _button(
        self, label: str, action: Callable[[], None], look: str = "ll-secondary", **status: Any
    ) -> widgets.Button:
        button = widgets.Button(description=label).add_class(look)
        button.on_click(self._guarded(action, **status))
        return button

    def _new_uploader(self) -> None:
        close_all([self.uploader.children, self.root.offstage])
        upload, herald = widgets.FileUpload(description="Upload a CSV file", icon="", tooltip=""), Herald()
        upload.add_class("ll-primary").observe(self._guarded(lambda: self._receive(upload)), "value")
        herald.observe(self._guarded(lambda: self._expect(herald.files)), "files")
        self.root.offstage[:] = [herald, widgets.jsdlink((upload, "value"), (herald, "files"))]
        self.uploader.children = [upload]

    def _expect(self, files: list[Mapping[str, Any]]) -> None:
        for file in files:
            if file["size"] > MOST_UPLOAD:
                self._forget_file("")
                self._new_uploader()  # the old one would wait for ever for an answer to its message
                raise ValueError(f"{file['name']} has {file['size'] / 1e6:.1f} MB, too much for this button. {LARGER}")

    def _receive(self, upload: widgets.FileUpload) -> None:
        for file in upload.value:
            upload.value = ()  # so that the same file can be sent again once it is corrected
            self._load(file.name, bytes(file.content))

    def _list_files(self) -> None:
        """Newest first, so that the file just added is the one on offer."""
        found = [path for path in self.folder.iterdir() if path.suffix.lower() in (".csv", ".tsv", ".txt")]
        found = sorted(filter(Path.is_file, found), key=lambda path: -path.stat().st_mtime)
        self.files.options = [path.name for path in found]
        self.files.index = 0 if found else None

    def _open(self) -> None:
        if self.files.value is None:
            raise ValueError(f"Your file is not on the list yet. {LARGER}")
        self._load(self.files.value, self.folder / self.files.value)

    def _other_file(self) -> None:
        if self.name:
            self._forget_file(note("help", "Another file.", plain("Press Open to read it.")))

    def _forget_file(self, message: str) -> None:
        self._clear(message)
        self.name, self.source, self._last_read, self.settings.layout.display = "", b"", None, "none"

    def _load(self, name: str, source: Path | bytes) -> None:
        self._forget_file(WORKING)
        columns = Sheet(source).names
        self.experts.offer(columns)
        self.outcome.options = columns
        self.outcome.value = next((column for column in columns if column.casefold() == "y"), None)
        self.decimal.index = self.order.index = 0
        self.low.value = self.high.value = self.miss.value = ""
        self.name, self.source, self.settings.layout.display = name, source, None
        self._apply()

    def _outdate(self) -> None:
        self.low.disabled = self.high.disabled = self.loss.value == "log"
        self.miss.disabled = self.loss.value != "squared"
        if self.results.children:
            self._clear(note("help", "The settings have changed.", plain("Press Apply.")))

    def _clear(self, message: str) -> None:
        """Old results must not pass for new ones, nor stay in memory beside them."""
        self.message.value, old, self.results.children = message, self.results.children, ()
        close_all(old)

    def _table(self) -> Table:
        """A large file is slow to read, so it is read again only if it has changed, or the way to read it has."""
        if self.outcome.value is None:
            raise ValueError(f"{self.name} has no column called y. Choose the outcome column, and press Apply.")
        if self._last_read is None or self._last_read[0] != self._reading():
            self._last_read = None
            experts = [name for name in self.experts.ticked if name != self.outcome.value]
            try:
                table = read_forecasts(self.source, self.outcome.value, experts, self.decimal.value, self.order.value)
            except ColumnError as error:
                self.experts.tick(error.experts)
                raise ValueError(f"{error} Check the ticks above, and press Apply.") from None
            self.experts.tick(table.names)
            self._last_read = self._reading(), table
        return self._last_read[1]

    def _reading(self) -> object:
        changed = self.source.stat().st_mtime_ns if isinstance(self.source, Path) else None
        return changed, self.outcome.value, self.experts.ticked, self.decimal.value, self.order.value

    def _apply(self) -> None:
        self._clear(WORKING)
        table, limits = self._table(), [_limit(box) for box in (self.low, self.high, self.miss) if not box.disabled]
        data = dataset_of(table, self.loss.value, *limits)
        view = explorer_of(data).view()
        self.results.children = [view.root, self._saver(table, data, lambda: view.values["factor"])]
        self.message.value = report.account(self.name, table) + report.recommendation(data, None in limits[:2])

    def _saver(self, table: Table, data: Dataset, factor: Callable[[], float]) -> widgets.VBox:
        # JupyterLab turns a relative link into a download only in an output, not in an HTML widget.
        status, link = widgets.HTML(), widgets.Output()

        def save() -> None:
            rate, link.outputs = factor() * data.recommended.rate, ()
            status.value = note("help", "Writing the file.")
            stem = "-".join([*re.findall(r"\w+", Path(self.name).stem[:40]), f"weights-{rate:.4g}"])
            name = _write_new(self.folder, stem, report.results_csv(table, data, rate))
            settings = f"It is for {self.name}, {report.loss_in_words(data)} and λ = {rate:.4g}."
            status.value = note("right", "Saved beside this notebook.", plain(settings))
            anchor = f'<a href="{quote(name)}" download="{escape(name)}">Download {escape(name)}</a>'
            link.outputs = ({"output_type": "display_data", "data": {"text/html": anchor}, "metadata": {}},)

        return _card(row(self._button("Save weights and predictions", save, "ll-primary", status=status)), status, link)


def _card(*children: widgets.Widget) -> widgets.VBox:
    return widgets.VBox(children).add_class("ll-card")


def _field(kind: type, label: str, **traits: Any) -> Any:
    return kind(description=label, **traits).add_class("ll-field")


def _limit(box: widgets.Text) -> float | None:
    if not box.value.strip():
        return None
    mark = marks_that_fit(box.value) if "," in box.value else "."  # both fit 1,250, so it is refused
    if len(mark) != 1 or not isfinite(value := read_number(box.value, mark)):
        raise ValueError(f"{box.description}: write a number such as -80 or 0.5, not {box.value[:40]!r}.")
    return value


def _write_new(folder: Path, stem: str, content: bytes) -> str:
    """Write under a name that no file has yet."""
    names = (f"{stem}{f'-{copy}' * (copy > 1)}.csv" for copy in count(1))
    name = next(name for name in names if not (folder / name).exists())
    with (folder / name).open("xb") as file:
        file.write(content)
    return name
