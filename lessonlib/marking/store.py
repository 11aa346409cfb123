"""A student's saved work: a folder with one small file for each answer, written whole or not at all.

The work is the union of the files. So two kernels need no lock, a kill can cost only the answer being written, a
damaged file spoils no other, and restoring is adding one more file.
"""

import os
import threading
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from lessonlib.marking.handin import MAX_BYTES, MAX_NAME, MAX_TEXT, Attempt, BadFile, HandIn, parse
from lessonlib.marking.questions import Given

NAME_FILE = "name.json"


class Refused(ValueError):
    """Something that will not be saved. The message is plain text for the student."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.write_error = ""  # why some work is held only in memory
        self._files: dict[str, HandIn] = {}
        self._stamps: dict[str, tuple[int, int, int]] = {}
        self._unwritten: dict[str, HandIn] = {}
        self._lock = threading.RLock()

    def work(self) -> HandIn:
        """All the work so far, from every kernel, as of now."""
        with self._lock:
            self._write_pending()
            self._read_folder()
            files = self._files | self._unwritten
        student = files[NAME_FILE].student if NAME_FILE in files else ""
        attempts = {attempt for file in files.values() for attempt in file.attempts}
        return HandIn(student, datetime.now(UTC), tuple(sorted(attempts)))

    def record(
        self,
        question: str,
        part: str,
        text: str,
        given: Given | None = None,
        passed: bool | None = None,
        draft: str = "",
    ) -> None:
        """Save an answer, unless it repeats the last one. It replaces any answer saved under the same `draft` key."""
        _within(MAX_TEXT, text)
        with self._lock:
            history = self.work().history(question, part)
            numbers, time = dict(given or {}), datetime.now(UTC)
            if history:
                if (history[-1].text, history[-1].given, history[-1].passed) == (text, numbers, passed):
                    return
                # The last answer may come from a machine whose clock runs ahead.
                time = max(time, history[-1].time + timedelta(microseconds=1))
            self._add(
                f"{question}.{draft or uuid.uuid4().hex}.json", "", Attempt(time, question, part, text, numbers, passed)
            )

    def set_student(self, name: str) -> None:
        _within(MAX_NAME, name)
        if name.strip() != self.work().student:
            self._add(NAME_FILE, name.strip())

    def restore(self, content: bytes) -> int:
        """Merge a downloaded file, and return how many attempts were new. Raises BadFile or Refused."""
        incoming, work = parse(content), self.work()
        if work.student and incoming.student and work.student.casefold() != incoming.student.casefold():
            raise Refused(f"That file carries the name “{incoming.student}”. If it is yours, enter that name first.")
        if new := sorted(set(incoming.attempts) - set(work.attempts)):
            self._add(f"restored.{uuid.uuid4().hex}.json", "", *new)
        self.set_student(work.student or incoming.student)
        return len(new)

    def damaged(self) -> list[Path]:
        """The files that have been set aside. Each one's name starts with the id of its question."""
        return self._list("*.damaged")

    def _add(self, name: str, student: str, *attempts: Attempt) -> None:
        with self._lock:
            self._unwritten[name] = HandIn(student, datetime.now(UTC), attempts)
            self._write_pending()

    def _write_pending(self) -> None:
        try:
            for name, file in list(self._unwritten.items()):
                self._write(name, file.to_bytes())
                del self._unwritten[name]
                self._files.pop(name, None)
            self.write_error = ""
        except OSError as error:
            self.write_error = f"The folder {self.folder} cannot be written ({error.strerror})."

    def _write(self, name: str, content: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (ignore := self.folder / ".gitignore").exists():
            ignore.write_text("*\n")  # On Binder the home folder is the git repository.
        partial = self.folder / f"{name}.{os.getpid()}.partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.folder / name)

    def _read_folder(self) -> None:
        paths = self._list("*.json")
        self._files = {path.name: self._files[path.name] for path in paths if path.name in self._files}
        for path in paths:
            with suppress(OSError):  # Another kernel may just have set it aside.
                self._read(path)

    def _read(self, path: Path) -> None:
        try:
            status = path.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
            if path.name not in self._files or self._stamps[path.name] != stamp:
                with path.open("rb") as file:
                    self._files[path.name] = parse(file.read(MAX_BYTES + 1))
                self._stamps[path.name] = stamp
        except (BadFile, PermissionError, IsADirectoryError):
            path.rename(path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.damaged"))

    def _list(self, pattern: str) -> list[Path]:
        try:
            return sorted(self.folder.glob(pattern))
        except OSError:
            return []


def _within(limit: int, text: str) -> None:
    if len(text) > limit:
        raise Refused(f"That has {len(text):,} characters, and the limit is {limit:,}.")


def current_store() -> Store:
    """The store of this user. It lies outside the course folder, so that copying or updating the course spares it."""
    return _store_at(Path.home() / Path(os.environ.get("LESSONLIB_ANSWERS") or "lessonlib-answers").expanduser())


_store_at = cache(Store)
