"""Tables to report on, and a reading of the pages that result."""

from dataclasses import replace
from functools import cache
from html.parser import HTMLParser

import numpy as np

from app.reports.caption import NO_CAPTION
from app.reports.rendering import forecast_file
from app.services.packing import pack_table
from app.services.provenance import labels_of
from app.tables.reading import read_file
from examples import EXAMPLES
from models.core.progress import no_progress
from models.jobs.comparing.comparison import combine, count_parts, run_part
from models.jobs.plan import validate
from models.jobs.training import train
from models.serving.outlook import Outlook
from models.serving.prediction import Predictor
from models.serving.scenarios import forecast
from models.spec import Spec
from tests.support.core import table_of

HOSTILE = ("<script>x</script>", "$x$ and $\\frac{$", "_hidden", "人均收入", '"><g onload="x', "</svg>&amp;")


def growing(rows=14, drivers=("income", "price"), groups=None, target="trips", group="region"):
    """Yearly series whose target follows its first driver."""
    generator, count = np.random.default_rng(7), len(groups or [0])
    walks = np.exp(generator.normal(0.03, 0.04, (len(drivers) + 1, count, rows)).cumsum(axis=2))
    sizes = np.arange(1, count + 1)[:, None] * 100
    columns = {"year": np.tile(np.arange(2024 - rows, 2024), count)}
    columns |= {group: np.repeat(groups, rows)} if groups else {}
    columns |= {name: 50 * walk.ravel() for name, walk in zip(drivers, walks, strict=False)}
    return columns | {target: (sizes * walks[0] ** 0.9 * walks[-1] ** 0.2).ravel()}


def hostile_table():
    return growing(drivers=HOSTILE, groups=HOSTILE, target='汽车 <img src="x">', group="省份")


@cache
def example_table(name):
    return read_file(EXAMPLES[name].read_bytes()).table


def _posed(data, spec):
    table = example_table(data) if isinstance(data, str) else table_of(**data)
    target = EXAMPLES[data].spec["target"] if isinstance(data, str) else list(data)[-1]
    plan, sha256 = (
        validate(table, Spec.model_validate({"target": target, "seed": 1, **spec})),
        pack_table(table).sha256(),
    )
    return replace(plan, warnings=[*labels_of(sha256), *plan.warnings]), sha256


def model_of(data, **spec):
    """`data` is an example's name, or columns of which the last is the target."""
    plan, sha256 = _posed(data, spec)
    return train(plan, data_sha256=sha256)


def comparison_of(data, **spec):
    plan, sha256 = _posed(data, {"kind": "compare", **spec})
    parts = [run_part(plan, index, no_progress) for index in range(count_parts(plan))]
    return combine(plan, parts, data_sha256=sha256)


def file_of(model, format, caption=NO_CAPTION, **fields):
    predictor, outlook = Predictor(model), Outlook.model_validate(fields)
    return forecast_file(predictor, outlook, forecast(predictor, outlook), caption, format)[0]


class Page(HTMLParser):
    """What a reader sees, and the markup behind it."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.chart_texts, self._pieces = [], [], [], []
        self.feed(markup)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        if tag not in ("b", "i", "code"):
            self._pieces.append(" ")

    def handle_data(self, data):
        if self.lasttag == "text" and data.strip():
            self.chart_texts.append(data)
        if self.lasttag != "style":
            self._pieces.append(data)

    def values(self, attribute):
        return [value for name, value in self.attributes if name == attribute]
