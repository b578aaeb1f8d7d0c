import re

import pytest

from app.reports.charts.canvas import drawing, finish, new_axes
from app.reports.charts.fluid import to_markup
from app.reports.charts.scales import positions
from tests.support.reports import Page


def markup_of(draw):
    with drawing():
        axes = new_axes(1, 200)
        axes.set(xlim=(0, 100), ylim=(0, 10))
        draw(axes)
        return to_markup(finish(axes, "a chart").figure, "a chart", 120)


def test_dots_and_text_stand_at_their_share_of_the_width_and_those_outside_are_left_out():
    page = Page(markup_of(lambda axes: (axes.plot([25, 80, 120], [5, 5, 5], "o"), axes.text(10, 2, "<note>"))))
    assert page.values("cx") == ["25.00%", "80.00%"]
    assert "10.00%" in page.values("x")
    assert "<note>" in page.chart_texts
    assert not page.values("style") + page.values("id")


def test_a_lone_band_stretches_with_the_lines():
    markup = markup_of(lambda axes: axes.fill_between([40, 41], [1, 1], [2, 2], color="#123456"))
    viewport = markup.partition("#123456")[0].rpartition("<svg")[2]
    assert 'preserveAspectRatio="none"' in viewport


def test_every_second_label_names_the_width_that_it_needs():
    markup = markup_of(lambda axes: axes.set_xticks(range(0, 101, 25), [f"2024-0{month}-01" for month in range(1, 6)]))
    thinned = {needs: Page(labels).chart_texts for needs, labels in re.findall(r'"needs-(\d+)">(.*?)</g>', markup)}
    assert thinned == {"400": ["2024-02-01", "2024-04-01"], "200": ["2024-03-01"]}


def test_periods_and_numbered_weeks_have_their_place_in_time():
    assert positions([2026, "2026-04", "2026-Q3", "2026/27-Q2"]).tolist() == [2026, 2026.25, 2026.5, 2026.25]
    last, first = positions([202152, 202201])
    assert first - last == pytest.approx(7 / 365)
