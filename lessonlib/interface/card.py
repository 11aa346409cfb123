"""The question card: a prompt, a place to answer, feedback, and help in steps."""

import inspect
from dataclasses import dataclass

import ipywidgets as widgets

from lessonlib.interface.card_fields import Line, Options
from lessonlib.interface.card_html import listing, note, prose, verdict
from lessonlib.interface.card_view import View, row
from lessonlib.interface.live import Live, MimeBundle, Root
from lessonlib.marking import bank
from lessonlib.marking.exercises import Function, check, source_of
from lessonlib.marking.handin import Attempt, HandIn
from lessonlib.marking.marker import mark
from lessonlib.marking.questions import Choice, Coding, Formula, Number, Prediction, Question, Written, fill


def ask(question_id: str, function: Function | None = None) -> "Card":
    """The card of a question. A coding exercise also takes the student's function, which is checked and saved."""
    question = bank.find(question_id)
    if isinstance(question, Coding) and not callable(function):
        call = f"ll.ask({question_id!r}, {question.model.__name__})"
        raise ValueError(f"Pass your function itself, without calling it: {call}.")
    if function is not None and not isinstance(question, Coding):
        raise ValueError(f"{question_id!r} is answered on its card: ll.ask({question_id!r}).")
    return Card(question, function)


@dataclass
class Card(Live):
    question: Question
    function: Function | None = None

    def build(self) -> Root:
        if isinstance(self.question, Coding) and self.function:
            return CodingCard(self.question, self.function).root
        if isinstance(self.question, Prediction):
            return PredictionCard(self.question).root
        if isinstance(self.question, Choice | Number | Formula):
            return MarkedCard(self.question).root
        return WrittenCard(self.question).root

    def still(self) -> tuple[MimeBundle, MimeBundle]:
        question, given = self.question, self.question.variants[0]
        paragraphs = [f"**{title(question)}.** {fill(question.prompt, given)}"]
        if isinstance(question, Choice):
            paragraphs.append("\n".join(f"- **{letter}.** {option}" for letter, option in question.options.items()))
        if question.write and not isinstance(question, Written):
            paragraphs.append(fill(question.write, given))
        text = "\n\n".join([*paragraphs, "*Run this cell to answer.*"])
        return {"text/markdown": text, "text/plain": text}, {}


def title(question: Question) -> str:
    if isinstance(question, Choice):
        many = question.multiple
        if isinstance(question, Prediction):
            return "Predict all that apply" if many else "Predict"
        return "Choose all that apply" if many else "Choose one"
    return {Number: "Calculate", Formula: "Give a formula", Coding: "Write code"}.get(type(question), "Explain")


class CardView(View):
    """What every card has: the prompt, feedback, hints that lead to the solution, and any written part."""

    def __init__(self, question: Question) -> None:
        super().__init__(about=f"{question.id}.")
        self.question, self.given = question, question.variants[0]
        self.prompt, self.feedback, self.help = widgets.HTMLMath(), widgets.HTMLMath(), widgets.HTMLMath()
        self.help_button = self.button("", self._step_help)
        self.hints_shown, self.solution_shown, self.solved = 0, False, False
        self._latest: dict[str, Attempt] = {}
        self.writing = Writing(self) if question.write else None
        self.root.offstage.append(self.help_button)

    def lay_out(self, *controls: widgets.Widget) -> None:
        self.draw()
        self.open([self.prompt, *controls, self.feedback, *(self.writing.widgets if self.writing else []), self.help])

    def show(self, work: HandIn) -> None:
        """Only a new answer to this question may disturb what is on the card."""
        latest = {attempt.part: attempt for attempt in work.attempts if attempt.question == self.question.id}
        news = [attempt for part, attempt in latest.items() if attempt != self._latest.get(part)]
        self._latest = latest
        for attempt in news:
            if attempt.part != "written":
                self.show_attempt(attempt)
            elif self.writing:
                self.writing.show(attempt)
        self.draw()

    def show_attempt(self, attempt: Attempt) -> None:
        """Show the latest answer, whether it was given here, in another kernel or before a restore."""

    def draw(self) -> None:
        heading = f'<p class="ll-title">{title(self.question)}</p>'
        self.prompt.value = heading + self.text(self.question.prompt)
        hints = enumerate(self.question.hints[: self.hints_shown], 1)
        notes = [note("help", f"Hint {number}.", self.text(hint)) for number, hint in hints]
        self.help.value = "".join(notes) + (self.solution() if self.solution_shown else "")
        self.help_button.description = self._help_label()

    def text(self, markdown: str) -> str:
        return prose(fill(markdown, self.given))

    def solution(self) -> str:
        body = self.text(self.question.solution)
        if self.question.checklist:
            items = "\n".join(f"- {item}" for item in self.question.checklist)
            body += self.text(f"**Check your own argument against this list.**\n\n{items}")
        return note("help", "Model answer." if self.question.write else "Solution.", body)

    def _hint_is_next(self) -> bool:
        return self.hints_shown < len(self.question.hints) and not (self.solved or self.solution_shown)

    def _help_label(self) -> str:
        if self._hint_is_next():
            return f"Hint {self.hints_shown + 1} of {len(self.question.hints)}"
        return "Hide solution" if self.solution_shown else "Show solution"

    def _step_help(self) -> None:
        if self._hint_is_next():
            self.hints_shown += 1
        else:
            self.solution_shown = not self.solution_shown
        self.draw()


class Writing:
    """The written part of a card. Leaving the box saves it, so that a draft is not lost."""

    def __init__(self, card: CardView) -> None:
        self.card, self.status = card, widgets.HTML()
        label = fill(card.question.write, card.given)
        self.box = widgets.Textarea(description=label, rows=5, continuous_update=False)
        self.box.observe(card.callback(self._save), "value")
        self.controls = row(card.button("Save and compare", self._compare, primary=True), self.status)
        self.widgets = [self.box, self.controls]
        self._saved = ""

    def show(self, attempt: Attempt) -> None:
        self.box.value = self._saved = attempt.text
        self.status.value = f'<span class="ll-quiet" role="status">Saved {attempt.time:%d %b, %H:%M} UTC</span>'

    def _save(self) -> None:
        if self.box.value != self._saved:
            self.status.value = ""
            self.card.store.record(self.card.question.id, "written", self.box.value)

    def _compare(self) -> None:
        self._save()
        if not self.box.value.strip():
            self.status.value = '<span class="ll-quiet" role="status">Write your argument first.</span>'
            return
        self.card.solution_shown = True
        self.card.draw()


class WrittenCard(CardView):
    def __init__(self, question: Question) -> None:
        super().__init__(question)
        if self.writing:
            compare, status = self.writing.controls.children
            self.writing.controls.children = (compare, self.help_button, status)
        self.lay_out()


class MarkedCard(CardView):
    """A choice, a number or a formula."""

    def __init__(self, question: Choice | Number | Formula) -> None:
        super().__init__(question)
        self.field: Options | Line
        if isinstance(question, Choice):
            self.field = Options(question, self.callback)
        else:
            names = f"a formula in {', '.join(question.variables)}" if isinstance(question, Formula) else ""
            self.field = Line(names or "a number, or an expression such as ln(3)/2", self.callback(self._check))
        others = [self.button("Try other numbers", self._next_variant)] if len(question.variants) > 1 else []
        self.lay_out(self.field.widget, row(self.button("Check", self._check, primary=True), self.help_button, *others))

    def show_attempt(self, attempt: Attempt) -> None:
        if attempt.given in self.question.variants:
            self.given = attempt.given
            if self.field.text != attempt.text:
                self.field.text = attempt.text
            self._mark()

    def _mark(self) -> bool:
        result = mark(self.question.id, self.field.text, self.given)
        self.feedback.value, self.solved = verdict(result), result.verdict == "right"
        self.draw()
        return result.verdict != "unreadable"

    def _check(self) -> None:
        if self._mark():
            self.store.record(self.question.id, "answer", self.field.text, self.given)

    def _next_variant(self) -> None:
        variants = self.question.variants
        self.given = variants[(variants.index(self.given) + 1) % len(variants)]
        self.field.text = self.feedback.value = ""
        self.hints_shown, self.solution_shown, self.solved = 0, False, False
        self.draw()


class PredictionCard(CardView):
    """One button commits the prediction, and afterwards reveals what happens."""

    def __init__(self, question: Prediction) -> None:
        super().__init__(question)
        self.field, self.committed = Options(question, self.callback), ""
        self.action = self.button("Commit my prediction", self._commit_or_reveal, primary=True)
        self.lay_out(self.field.widget, row(self.action))

    def show_attempt(self, attempt: Attempt) -> None:
        if mark(self.question.id, attempt.text).verdict != "unreadable":
            self.field.text = self.committed = attempt.text
            self.field.lock()
            self.feedback.value = note("help", "Committed.", prose("Now try it below, then come back and compare."))
            self.action.description = "Compare with what happens"

    def _commit_or_reveal(self) -> None:
        result = mark(self.question.id, self.field.text)
        if result.verdict == "unreadable":
            self.feedback.value = verdict(result)
        elif self.committed:
            heading = "✓ As you predicted." if result.verdict == "right" else "Not what you predicted."
            self.feedback.value = note(result.verdict, heading, prose(result.feedback))
            self.help.value, self.solution_shown = self.solution(), True
        else:
            self.store.record(self.question.id, "answer", self.field.text)

    def solution(self) -> str:
        return note("help", "What happens.", self.text(self.question.solution))


class CodingCard(CardView):
    """Checks the function as the cell runs. Saved code that differs from the cell's is shown, to be copied back."""

    def __init__(self, question: Coding, function: Function) -> None:
        super().__init__(question)
        self.model, self.source, self.saved = question.model, source_of(function), widgets.HTML()
        result = check(question, function)
        self.feedback.value, self.solved = verdict(result), result.verdict == "right"
        if result.verdict != "unreadable":
            self.callback(lambda: self.store.record(question.id, "code", self.source, passed=self.solved))()
        self.draw()
        self.open([self.prompt, self.feedback, self.saved, row(self.help_button), self.help])

    def show_attempt(self, attempt: Attempt) -> None:
        outcome = "passed" if attempt.passed else "did not pass"
        body = prose(f"It {outcome}. To carry on from it, copy it into the cell.") + listing(attempt.text)
        self.saved.value = "" if attempt.text == self.source else note("help", "Your saved code.", body)

    def solution(self) -> str:
        return note("help", "Solution.", self.text(self.question.solution) + listing(inspect.getsource(self.model)))
