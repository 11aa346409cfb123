"""The one file format for saved answers, downloads and hand-ins. docs/answers.md describes it."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

FORMAT, VERSION = "lessonlib-answers", 1
MAX_BYTES = 5_000_000
MAX_TEXT = 10_000
MAX_NAME = 100
PARTS = ("answer", "written", "code")

T = TypeVar("T")


class BadFile(ValueError):
    """A file that cannot be used. The message starts with "oversized", "foreign" or "damaged", and says why."""


@dataclass(frozen=True, order=True)
class Attempt:
    """One answer, as it was given. Attempts sort by time, and two are equal if they record the same event."""

    time: datetime
    question: str
    part: str
    text: str
    given: dict[str, float] = field(default_factory=dict, compare=False)
    passed: bool | None = field(default=None, compare=False)  # for code only, and self-reported


@dataclass(frozen=True)
class HandIn:
    student: str
    made: datetime
    attempts: tuple[Attempt, ...]  # oldest first

    def history(self, question: str, part: str) -> list[Attempt]:
        return [attempt for attempt in self.attempts if (attempt.question, attempt.part) == (question, part)]

    def to_bytes(self) -> bytes:
        attempts = [vars(attempt) | {"time": attempt.time.isoformat()} for attempt in self.attempts]
        head = {"format": FORMAT, "version": VERSION, "student": self.student, "made": self.made.isoformat()}
        return _valid_unicode(json.dumps(head | {"attempts": attempts}, ensure_ascii=False, indent=1)).encode()


def parse(content: bytes) -> HandIn:
    """Read and validate a file, or raise BadFile. To refuse a huge one, the first MAX_BYTES + 1 bytes are enough."""
    if len(content) > MAX_BYTES:
        raise BadFile(f"oversized: an answers file has at most {MAX_BYTES // 10**6} MB")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        if content.strip() and FORMAT.encode() not in content:
            raise BadFile("foreign: it is not a lessonlib answers file") from None
        raise BadFile(f"damaged: {error if content.strip() else 'it is empty'}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise BadFile("foreign: it is not a lessonlib answers file")
    if (version := _field(data, "version", int)) != VERSION:
        raise BadFile(f"foreign: it has format version {version}, and this lessonlib reads version {VERSION}")
    attempts = {_attempt(entry) for entry in _field(data, "attempts", list)}
    return HandIn(_text(data, "student", MAX_NAME).strip(), _time(data, "made"), tuple(sorted(attempts)))


def _attempt(entry: Any) -> Attempt:
    if (part := _field(entry, "part", str)) not in PARTS:
        raise BadFile(f"damaged: “part” must be one of {', '.join(PARTS)}")
    given = _field(entry, "given", dict)
    if not all(type(number) in (int, float) and abs(number) < 1e300 for number in given.values()):
        raise BadFile("damaged: “given” must hold finite numbers")
    passed = _field(entry, "passed", bool) if part == "code" else None
    question, text = _text(entry, "question", MAX_NAME), _text(entry, "text", MAX_TEXT)
    return Attempt(_time(entry, "time"), question, part, text, given, passed)


def _field(record: Any, name: str, kind: type[T]) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if type(value) is not kind:
        raise BadFile(f"damaged: “{name}” is missing or has the wrong type")
    return value


def _text(record: Any, name: str, limit: int) -> str:
    if len(text := _field(record, name, str)) > limit:
        raise BadFile(f"oversized: “{name}” has more than {limit:,} characters")
    return _valid_unicode(text)


def _time(record: Any, name: str) -> datetime:
    text = _field(record, name, str)
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = datetime.min
    if time.tzinfo is None or not 1970 <= time.year < 9000:
        raise BadFile(f"damaged: “{name}” must be a time such as 2027-01-31T09:30:00+00:00")
    return time.astimezone(UTC)


def _valid_unicode(text: str) -> str:
    """JSON and browsers can carry half of a surrogate pair, which cannot be written to a file."""
    return text.encode(errors="replace").decode()
