"""Numbers and names as a reader wants them."""

import math
import unicodedata
from collections.abc import Iterable

from models.core.table import Cell
from models.data.timeline import DAYS_PER_YEAR, Timeline

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"

_BASELINES = {
    "naive": "repeating the last value",
    "drift": "continuing the average change",
    "last-change": "repeating the last change",
    "seasonal-naive": "repeating the last season",
    "linear": "a least-squares regression",
    "mean": "always guessing the mean",
}


def number(value: float | None, digits: int = 3, *, signed: bool = False) -> str:
    """At least `digits` significant digits, and every digit before the point."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    sign, scientific = "+" if signed else "", f"{value:.{digits - 1}e}"
    power = int(scientific.partition("e")[2])
    style = f",.{max(0, digits - 1 - power)}f" if -6 <= power < 15 else f".{digits - 1}e"
    return format(value, sign + style).replace("-", MINUS)


def error_text(value: float | None, metric: str) -> str:
    """A MAPE in percent; any other error in the target's units."""
    if metric != "mape" or value is None:
        return number(value)
    return f"{100 * value:.2f}%" if value < 0.1 else f"{number(100 * value)}%"


def percent(share: float) -> str:
    return f"{share:.0%}"


def decimals(value: float | None, places: int = 3) -> str:
    """For correlations and R², which are read against 1."""
    return number(value) if value is None or not abs(value) < 10 else f"{value:z.{places}f}".replace("-", MINUS)


def difference(value: float | None, beside: float) -> str:
    """A signed error, to as many places as `number(beside, 4)` has."""
    shown = number(beside, 4)
    if value is None or beside == 0 or "e" in shown or abs(value) >= 1e15:
        return number(value, signed=True)
    return f"{value:+z,.{len(shown.partition('.')[2])}f}".replace("-", MINUS)


def duration(seconds: float) -> str:
    return f"{number(seconds, 2)} s" if seconds >= 1 else f"{number(1000 * seconds, 2)} ms"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(timeline: Timeline, steps: int) -> str:
    """So many steps in the table's own unit of time."""
    if timeline.cycle or timeline.periods:
        noun = "service day" if timeline.frequency == "day" else "period"
        return f"{steps:,} {noun}{'' if steps == 1 else 's'}"
    length = round(steps * timeline.step * {"month": 12, "day": DAYS_PER_YEAR}.get(timeline.unit, 1), 6)
    return f"{length:,g} {timeline.unit}{'' if length == 1 else 's'}"


def joined(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def baseline_meaning(name: str) -> str:
    return _BASELINES.get(name, name)


def width_in_letters(text: str) -> float:
    """Roughly, since the reader's own fonts draw the text. A Chinese character is as wide as two letters."""
    return sum(
        1.9 if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw@%" else 1.3 if letter.isupper() else 1
        for letter in text
    )


def fit_label(label: Cell, letters: float) -> str:
    """One line that XML can hold. A long name loses its middle, because similar names tend to differ at the end."""
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in str(label)).split())
    if width_in_letters(text) <= letters:
        return text
    head, tail = text[: int(letters)], text[-int(letters) :]
    while head and width_in_letters(head + tail) > letters - 2:
        head, tail = (head[:-1], tail) if len(head) > 1.5 * len(tail) else (head, tail[1:])
    return f"{head}\N{HORIZONTAL ELLIPSIS}{tail}"
