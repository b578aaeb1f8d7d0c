"""The small languages of the command line: lists, NAME=VALUE pairs, candidates and scenarios."""

import csv
import json
import math
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

Document = dict[str, Any]

_PLAN = re.compile(r"(?P<number>[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)\s*(?P<percent>%)?\s*(@\s*(?P<time>.+))?")


def split_list(texts: Iterable[str]) -> list[str]:
    """Items between commas. One that holds a comma goes in double quotes, as in a CSV file."""
    rows = csv.reader((" ".join(text.splitlines()) for text in texts), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def split_pair(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator or not name.strip():
        raise click.UsageError(f"Expected NAME=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def parse_value(text: str) -> Any:
    """JSON where it is that, and otherwise text."""
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def read_document(path: Path) -> Document:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"{str(path)!r} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise click.UsageError(f"{str(path)!r} must hold a JSON object.")
    return document


def apply_settings(document: Document, settings: Iterable[str]) -> Document:
    """`swarm.population=30` sets one field and leaves its neighbours. A name with a dot in it takes `\\.`."""
    for setting in settings:
        path, text = split_pair(setting)
        *parents, last = (part.replace("\\.", ".") for part in re.split(r"(?<!\\)\.", path))
        inner = document
        for parent in parents:
            inner = inner.setdefault(parent, {})
            if not isinstance(inner, dict):
                raise click.UsageError(f"Cannot set {path!r}: {parent!r} already has a single value.")
        inner[last] = parse_value(text)
    return document


def parse_candidates(text: str) -> list[Document]:
    """`bp,pso-bp` is two candidates; `pso-bp network.hidden=5` is one with a setting. The two combine."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise click.UsageError(f"Cannot read the candidate {text!r}: {error}.") from None
    settings = [word for word in words if "=" in word]
    methods = split_list(word for word in words if "=" not in word)
    return [apply_settings({"method": method}, settings) for method in methods] or [apply_settings({}, settings)]


def parse_row(text: str) -> Document:
    row = {}
    for name, cell in map(split_pair, split_list([text])):
        if name in row:
            raise click.UsageError(f"The row gives {name!r} twice.")
        number = parse_value(cell)
        is_number = type(number) in (int, float) or _is_loose_decimal(cell)
        row[name] = (number if type(number) is int else float(cell)) if is_number else cell or None
    return row


def _is_loose_decimal(text: str) -> bool:
    """`.5` and `+2` are numbers too, whereas `007` may be a label."""
    return re.fullmatch(r"[-+]?\.\d+|[-+]?\d+\.|\+\d+(\.\d+)?", text) is not None


def parse_scenario(text: str) -> Document:
    """Each driver's plan: `3%` a year, `hold`, a value `600@2030`, or a rate up to a time `6%@2025`."""
    scenario: Document = {}
    for driver, plan in map(split_pair, split_list([text])):
        kind, amount = _parse_plan(driver, plan)
        earlier = scenario.get(driver, {}).get(kind)
        if isinstance(earlier, dict) and isinstance(amount, dict) and earlier.keys().isdisjoint(amount):
            earlier.update(amount)
        elif driver in scenario:
            raise click.UsageError(f"The scenario has two plans for {driver!r}. Only different @TIME points combine.")
        else:
            scenario[driver] = {kind: amount}
    return scenario


def _parse_plan(driver: str, plan: str) -> tuple[str, Any]:
    if plan.lower() == "hold":
        return "hold", True
    match = _PLAN.fullmatch(plan)
    if not match or not (match["percent"] or match["time"]) or not math.isfinite(number := float(match["number"])):
        raise click.UsageError(f"The plan for {driver!r} must look like 3%, hold, 600@2030 or 6%@2025, not {plan!r}.")
    return "growth_pct" if match["percent"] else "values", {match["time"]: number} if match["time"] else number
