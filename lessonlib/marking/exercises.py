"""Check a student's function against the model solution on generated inputs, and find its source."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from lessonlib.marking.marker import Mark
from lessonlib.marking.questions import Coding, fill

Function = Callable[..., Any]
SIZES = [2] * 8 + [3] * 8 + [4, 5, 6, 8, 12, 20]  # small first, so that the failure shown can be followed by hand


def cases(question: Coding) -> list[tuple[Any, ...]]:
    rng = np.random.default_rng(0)
    return [question.inputs(rng, size) for size in SIZES]


def check(question: Coding, function: Function) -> Mark:
    """An unfinished function, which raises NotImplementedError or returns nothing, is unreadable: not an attempt."""
    inputs = cases(question)
    actual, expected = _results(function, inputs), _results(question.model, inputs)
    if all(result is None or result is ... or isinstance(result, NotImplementedError) for result in actual):
        return Mark("unreadable", "Your function returns nothing yet. Finish it, then run the cell again.")
    agreed = list(map(_same, actual, expected))
    if all(agreed):
        return Mark("right", f"Your function agrees with the model solution on all {len(inputs)} inputs.")
    first = agreed.index(False)
    mistake = _recognise(question, inputs, actual, first)
    detail = _describe(question, inputs[first], expected[first], actual[first])
    return Mark("wrong", fill(mistake, {}) or _symptom(expected[first], actual[first]), mistake=mistake, detail=detail)


def _results(function: Function, inputs: list[tuple[Any, ...]]) -> list[Any]:
    """What the function returns or raises on a copy of each input."""
    results = []
    for arguments in copy.deepcopy(inputs):
        try:
            with np.errstate(all="ignore"):
                results.append(function(*arguments))
        except Exception as error:
            results.append(error)
    return results


def _numbers(result: Any) -> np.ndarray | None:
    try:
        return None if result is None else np.asarray(result, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None


def _same(one: Any, other: Any) -> bool:
    one, other = _numbers(one), _numbers(other)
    if one is None or other is None or one.shape != other.shape:
        return False
    return np.allclose(one, other, rtol=1e-6, atol=1e-9, equal_nan=True)


def _recognise(question: Coding, inputs: list[tuple[Any, ...]], actual: list[Any], failure: int) -> str:
    """The feedback of the usual mistake that gives the same result on the failure, and on most other inputs."""
    scores = {"": len(inputs) // 2}
    for faulty, feedback in question.mistakes.items():
        agreed = list(map(_same, actual, _results(faulty, inputs)))
        if agreed[failure]:
            scores[feedback] = max(sum(agreed), scores.get(feedback, 0))
    return max(scores, key=scores.__getitem__)


def _symptom(expected: Any, actual: Any) -> str:
    if isinstance(actual, Exception):
        return "Your function raised an error on this input."
    if (numbers := _numbers(actual)) is None:
        return "Your function did not return numbers on this input."
    if numbers.shape != np.shape(expected):
        return f"Your result has the shape `{numbers.shape}`, and it should have `{np.shape(expected)}`."
    return "Your result differs on this input. Work it through by hand, or take a hint."


def _describe(question: Coding, arguments: tuple[Any, ...], expected: Any, actual: Any) -> str:
    rows = dict(zip(inspect.signature(question.model).parameters, arguments, strict=False))
    rows |= {"expected": expected, "yours": actual}
    width = max(map(len, rows)) + 2
    return "\n".join(f"{name:<{width}}{_show(value, width)}" for name, value in rows.items())


def _show(value: Any, indent: int) -> str:
    numbers = _numbers(value)
    if numbers is None:
        return repr(value)[:500]
    return np.array2string(numbers, formatter={"float": "{:.6g}".format}, separator=", ", prefix=" " * indent)


def source_of(function: Function) -> str:
    """The function's source, after the helpers, constants and imports that it uses from the same cell."""
    try:
        own = textwrap.dedent(inspect.getsource(function)).rstrip()
        cell = "".join(inspect.findsource(inspect.unwrap(function))[0])
    except (OSError, TypeError):
        return f"# Python kept no source for {getattr(function, '__name__', 'this function')}."
    helpers = _used_by(getattr(function, "__name__", ""), ast.parse(cell).body)
    sources = ["\n".join(cell.split("\n")[_first_line(node) - 1 : node.end_lineno]) for node in helpers]
    return "\n\n".join(dict.fromkeys(sources if own in sources else [*sources, own]))


def _used_by(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that define a name, and those that define the names they use, in their own order."""
    needed, used = {name}, list[ast.stmt]()
    while more := [statement for statement in statements if statement not in used and _defines(statement) & needed]:
        used += more
        needed |= {node.id for statement in more for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return sorted(used, key=_first_line)


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.split(".")[0] for alias in statement.names}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
