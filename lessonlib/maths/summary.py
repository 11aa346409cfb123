"""How a run shows itself: a heading, a table of the leading experts, and a line for each guarantee."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from lessonlib.maths.run import Run

MOST_ROWS = 8


def as_text(run: Run) -> str:
    rows = _rows(run)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([_heading(run), *lines, *_notes(run)])


def as_html(run: Run) -> str:
    header, *rows = _rows(run)
    body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{_tagged('th', header)}</tr></thead><tbody>{body}</tbody></table>"
    # The classes keep MathJax away from dollar signs in the experts' names.
    content = _tagged("p", [_heading(run)]) + table + _tagged("p", _notes(run))
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def _tagged(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _heading(run: Run) -> str:
    n, M = run.awake.shape
    rate = f"λ = {run.rate:.6g}" if (run.rates == run.rate).all() else f"last λ = {run.rate:.4g}"
    total = _number(run.forecaster_loss.sum())
    return f"{run.rule} with n = {n}, M = {M}, {rate}: the forecaster's total loss is {total}"


def _rows(run: Run) -> list[list[str]]:
    columns = {"prior": run.prior, "last weight": run.weights[-1]}
    if run.game.has_sleepers:
        columns["rounds awake"] = run.awake.sum(axis=0)
    columns |= {"total loss": np.nansum(run.losses, axis=0), "regret": run.regret[-1]}
    columns |= {f"{guarantee.name} bound": guarantee.bound[-1] for guarantee in run.guarantees}
    shown = sorted(np.argsort(-run.regret[-1].round(6), kind="stable")[:MOST_ROWS])
    return [["", *columns], *([run.names[j], *(_number(values[j]) for values in columns.values())] for j in shown)]


def _notes(run: Run) -> list[str]:
    hidden = len(run.names) - MOST_ROWS
    notes = [f"… and {hidden} more, to whom the regret is no larger"] if hidden > 0 else []
    return notes + ([repr(guarantee) for guarantee in run.guarantees] or ["This rule has no guarantee."])


def _number(value: float) -> str:
    """Six digits but at most five decimals, so that rounding noise never shows."""
    return f"{round(float(value), 5) + 0.0:.6g}"
