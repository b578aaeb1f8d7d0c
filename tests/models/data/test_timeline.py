import pytest

from models.data.timeline import Timeline
from tests.support.core import table_of


def timeline_of(cells):
    return Timeline.of(table_of(when=cells).columns[0])


@pytest.mark.parametrize(
    ("cells", "following"),
    [
        ([2019, 2020, 2021], 2022),
        ([1966, 1970, 1972, 1975, 1980], 1983),
        ([1, 2, 3], 4),
        (["2023-11-01", "2023-12-01", "2024-01-01"], "2024-02-01"),
        (["2023-11-30", "2023-12-31", "2024-01-31"], "2024-02-29"),
        (["2023-01-15", "2023-04-15", "2023-07-15"], "2023-10-15"),
        (["2021-07-01", "2022-07-01", "2023-07-01"], "2024-07-01"),
        (["2024-02-12", "2024-02-19", "2024-02-26"], "2024-03-04"),
        (["2024-01-06", "2024-02-03", "2024-03-02", "2024-03-30"], "2024-04-27"),
        (["2022-12-28", "2023-01-28", "2023-02-28"], "2023-03-28"),
        (["2023-03-30", "2023-06-30", "2023-09-30"], "2023-12-30"),
    ],
)
def test_times_come_back_as_written_and_the_next_step_follows(cells, following):
    timeline = timeline_of(cells)
    steps = timeline.steps(cells)
    assert [timeline.label(step) for step in steps] == cells
    assert timeline.label(steps[-1] + 1) == following


@pytest.mark.parametrize("days", [("30", "31", "31"), ("15", "15", "15"), ("01", "01", "01")])
def test_a_bare_month_means_the_tables_own_day(days):
    cells = [f"{month}-{day}" for month, day in zip(("2023-11", "2023-12", "2024-01"), days, strict=True)]
    assert timeline_of(cells).steps(["2024-02", "2024-04"]) == pytest.approx([3, 5])
