"""Filling a template. Every value is escaped but the charts, whose renderer has escaped their text."""

import json
import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from app.reports import formatting
from app.reports.charts.canvas import Chart
from app.reports.charts.fluid import to_markup
from app.reports.charts.history import columns_for
from app.services.provenance import SYNTHETIC


def render_page(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context, svg=_svg)


def _svg(chart: Chart) -> Markup:
    return Markup(to_markup(chart.figure, chart.title, chart.least_width))


def _with_code(message: str) -> Markup:
    """Warnings put the names of settings in backticks."""
    return Markup(re.sub(r"`([\w.-]+)`", r"<code>\1</code>", str(escape(message))))


@cache
def _environment() -> Environment:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.filters.update(
        number=formatting.number,
        error=formatting.error_text,
        percent=formatting.percent,
        decimals=formatting.decimals,
        difference=formatting.difference,
        duration=formatting.duration,
        counted=formatting.counted,
        baseline_meaning=formatting.baseline_meaning,
        fit=formatting.fit_label,
        with_code=_with_code,
        json=lambda value: json.dumps(value, ensure_ascii=False),
    )
    environment.globals.update(MISSING=formatting.MISSING, SYNTHETIC=SYNTHETIC, columns_for=columns_for)
    return environment
