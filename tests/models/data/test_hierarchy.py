import numpy as np
import pytest

from models.data.hierarchy import find_aggregates
from tests.support.core import planned
from tests.support.panels import long_table, walks

A, B, C, D, E = walks(5, 16)


def found(**series):
    panel = planned(long_table(range(2008, 2024), **series), group="mode", method="naive").dataset.panel
    names = panel.group_labels
    return {
        names[each.group]: ("".join(names[part] for part in each.parts), each.bottom_up)
        for each in find_aggregates(panel)
    }


def test_a_sum_is_known_by_its_figures_through_rounding_and_a_typing_error():
    whole = (A + B + C).round()
    whole[4] *= 10
    assert found(a=A.round(), b=B.round(), c=C.round(), England=whole) == {"England": ("abc", True)}


def test_subtotals_and_their_total_all_come_down_to_the_same_parts():
    sums = found(a=A, b=B, c=C, d=D, e=E, rail=A + B, road=C + D + E, UK=A + B + C + D + E)
    assert sums == {"rail": ("ab", True), "road": ("cde", True), "UK": ("abcde", True)}


def test_a_part_may_open_close_or_report_late():
    late, opened, closed = [*B[:-1], None], [None] * 9 + [*C[9:]], [*D[:8]] + [None] * 8
    whole = A + B + C * (np.arange(16) >= 9)
    assert found(a=A, b=late, c=opened, Total=whole) == {"Total": ("abc", True)}
    assert found(a=A, b=B, c=opened, d=closed, Total=whole + D * (np.arange(16) < 8)) == {"Total": ("abc", True)}


def test_a_total_that_holds_more_than_the_table_is_only_kept_out_of_totals():
    assert found(a=A, b=B, **{"All modes": A + B + C / 10}) == {"All modes": ("ab", False)}
    assert found(a=A, b=B, **{"All Saints": C / 2}) == {}


def test_series_in_fixed_proportion_add_up_only_if_one_is_called_a_total():
    assert found(a=A, b=2 * A, c=3 * A) == {}
    assert found(a=A, b=2 * A, Total=3 * A) == {"Total": ("ab", True)}


@pytest.mark.parametrize("count", [3, 6, 30])
def test_unrelated_series_hold_no_sums(count):
    for seed in range(30):
        sizes = np.random.default_rng(seed).lognormal(size=(count, 1))
        series = sizes * walks(count, 16, seed, common=0.7, size=0.02)
        assert found(**{f"line {number}": values for number, values in enumerate(series)}) == {}
