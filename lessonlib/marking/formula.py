"""Read a typed formula into a tree, evaluate it in floats, and write it back as TeX. Nothing is executed."""

import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

import lark

from lessonlib.marking.notation import FUNCTIONS, GREEK, NUMBER, Unreadable, comma_readings, tidy, tokens

# A product with no sign has two conventions. Tight: a/bc is a/(bc), and ln 2M is ln(2M). Loose: (a/b)c, and (ln 2)M.
GRAMMAR = r"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply | product "/" signed -> divide {loose}
?signed: run | "-" signed -> negate | "+" signed
?run: factor {tight}
?factor: power | BARE run -> call
?power: atom | atom "^" exponent -> pow
?exponent: power | "-" exponent -> negate | "+" exponent
?atom: LEAF | group | "§" group group -> divide | FUNCTION "(" sum ("," sum)* ")" -> call
?group: "(" sum ")"
FUNCTION: /@\w+/
BARE: /!\w+/
LEAF: /#\S+/
%ignore " "
"""
CONVENTIONS = [
    {"tight": "| power run -> multiply", "loose": ""},
    {"tight": "", "loose": "| product factor -> multiply"},
]


class Operation(NamedTuple):
    apply: Callable[..., float]
    tex: str
    binding: int = 4  # how tightly the result holds together: a sum is 1, a product 2, a power 3
    needs: tuple[int, ...] = (0,)  # the binding below which each operand is bracketed


OPERATIONS = {
    "add": Operation(operator.add, "%s + %s", 1, (0, 2)),
    "subtract": Operation(operator.sub, "%s - %s", 1, (0, 2)),
    "negate": Operation(operator.neg, "-%s", 1, (2,)),
    "multiply": Operation(operator.mul, r"%s \cdot %s", 2, (2, 2)),
    "divide": Operation(operator.truediv, r"\frac{%s}{%s}", 3, (0, 0)),
    "pow": Operation(math.pow, "{%s}^{%s}", 3, (4, 0)),
    "ln": Operation(math.log, r"\ln\left(%s\right)", 3),
    "log": Operation(lambda base, x: math.log(x, base), r"\log_{%s}\left(%s\right)", 3, (0, 0)),
    "exp": Operation(math.exp, r"\exp\left(%s\right)", 3),
    "sqrt": Operation(math.sqrt, r"\sqrt{%s}", 3),
    "abs": Operation(abs, r"\left|%s\right|"),
    "ceil": Operation(math.ceil, r"\left\lceil %s\right\rceil"),
    "floor": Operation(math.floor, r"\left\lfloor %s\right\rfloor"),
    "min": Operation(min, r"\min\left(%s, %s\right)", 3, (0, 0)),
    "max": Operation(max, r"\max\left(%s, %s\right)", 3, (0, 0)),
}


class Expression(NamedTuple):
    """An operation and its operands or, with no operands, a number or a name."""

    head: str
    operands: tuple["Expression", ...] = ()

    def value(self, at: Mapping[str, float]) -> float:
        """Raises ArithmeticError or ValueError where the formula has no value."""
        if not self.operands and not re.fullmatch(NUMBER, self.head):
            return {"e": math.e, "∞": math.inf, **at}[self.head]
        values = [operand.value(at) for operand in self.operands]
        result = float(OPERATIONS[self.head].apply(*values) if values else self.head)
        if math.isnan(result):
            raise ValueError("not a number")
        if math.isinf(result) and all(map(math.isfinite, values)):
            raise OverflowError
        return result

    def tex(self, needs: int = 0) -> str:
        if not self.operands:
            return _leaf_tex(self.head)
        operation = OPERATIONS[self.head]
        text = operation.tex % tuple(map(Expression.tex, self.operands, operation.needs))
        return rf"\left({text}\right)" if operation.binding < needs else text


def readings(typed: str, variables: Collection[str] = ()) -> list[Expression]:
    """Every way to read the text, the likeliest first. Raises Unreadable if there is none."""
    found, complaints = [], []
    for text, parser in product(comma_readings(tidy(typed)), _parsers()):
        try:
            found.append(_parse(parser, tokens(text, variables)))
        except Unreadable as complaint:
            complaints.append(complaint)
    if not found:
        raise complaints[0]
    return list(dict.fromkeys(found))


def evaluate(formula: str, at: Mapping[str, float]) -> float:
    """The value of a formula that a question declares."""
    return _declared(formula, tuple(at)).value(at)


@cache
def _declared(formula: str, variables: tuple[str, ...]) -> Expression:
    return readings(formula, variables)[0]


@cache
def _parsers() -> list[lark.Lark]:
    return [lark.Lark(GRAMMAR.format(**convention), start="sum", parser="lalr") for convention in CONVENTIONS]


def _parse(parser: lark.Lark, words: list[str]) -> Expression:
    try:
        return _expression(parser.parse(" ".join(map(_tagged, words, [*words[1:], ""]))))
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise Unreadable("The formula stops too early: something is missing at the end.") from None
        word = error.token.lstrip("#@!").replace("§", r"\frac")
        raise Unreadable(f"“{word}” is out of place: something is missing before it.") from None


def _tagged(word: str, following: str) -> str:
    """Tell the grammar what a word is: # a number or name, @ a function with brackets, ! one without."""
    if word in FUNCTIONS or word.startswith("log_"):
        return ("@" if following == "(" else "!") + word
    return word if word in "+-*/^(),§" else f"#{word}"


def _expression(node: lark.Tree[lark.Token] | lark.Token) -> Expression:
    if isinstance(node, lark.Token):
        return Expression(node[1:])
    parts = tuple(map(_expression, node.children))
    return _call(parts[0].head, parts[1:]) if node.data == "call" else Expression(str(node.data), parts)


def _call(name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name.startswith("log_") and len(arguments) == 1:
        return Expression("log", (Expression(name[4:]), *arguments))
    if name == "ln" and len(arguments) == 2:
        return Expression("log", arguments[::-1])
    expected = len(OPERATIONS[name].needs) if name in OPERATIONS else 1
    if len(arguments) != expected:
        raise Unreadable(f"{name} takes {'one argument' if expected == 1 else 'two arguments'}.")
    return Expression(name, arguments)


def _leaf_tex(leaf: str) -> str:
    if re.fullmatch(NUMBER, leaf):
        return re.sub(r"(.+)[eE](.+)", r"\\left(\1 \\cdot 10^{\2}\\right)", leaf)
    stem, _, subscript = leaf.partition("_")
    stem = {letter: f"\\{name}" for name, letter in (GREEK | {"infty": "∞"}).items()}.get(stem, stem)
    return f"{stem}_{{{subscript}}}" if subscript else stem
