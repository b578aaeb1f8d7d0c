import numpy as np
import pytest

from app.reports.formatting import (
    MINUS,
    MISSING,
    decimals,
    difference,
    error_text,
    fit_label,
    number,
    span,
    width_in_letters,
)
from models.data.timeline import Timeline


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.061283, "0.0613"),
        (9.996, "10.0"),
        (-1234567.8, f"{MINUS}1,234,568"),
        (2.5e-9, f"2.50e{MINUS}09"),
        (3e20, "3.00e+20"),
        (None, MISSING),
        (float("inf"), MISSING),
    ],
)
def test_numbers(value, text):
    assert number(value) == text


def test_a_number_reads_back_to_three_digits():
    generator = np.random.default_rng(0)
    for value in generator.normal(size=500) * 10.0 ** generator.integers(-20, 20, 500):
        assert float(number(value).replace(",", "").replace(MINUS, "-")) == pytest.approx(value, rel=0.005, abs=0)


def test_only_mape_is_a_percentage():
    assert [error_text(value, "mape") for value in (0.020111, 0.2345, None)] == ["2.01%", "23.4%", MISSING]
    assert error_text(0.020111, "rmse") == "0.0201"


def test_what_rounds_to_zero_has_no_minus():
    assert decimals(-0.0001, 2) == "0.00"
    assert difference(-0.001, beside=138.6) == "+0.0"
    assert difference(-4.62, beside=138.6) == f"{MINUS}4.6"


@pytest.mark.parametrize("stem", ["disposable_income_per_resident_" * 3, "城镇居民人均可支配收入" * 3, "W" * 500])
def test_long_names_fit_and_keep_the_ends_that_tell_them_apart(stem):
    labels = [fit_label(stem + end, 24) for end in ("2019", "2020")]
    assert [label[-4:] for label in labels] == ["2019", "2020"]
    assert all(label[0] == stem[0] and width_in_letters(label) <= 24 for label in labels)


@pytest.mark.parametrize(
    ("unit", "step", "steps", "text"),
    [
        ("year", 3, 5, "15 years"),
        ("round", 1, 1, "1 round"),
        ("month", 0.25, 1, "3 months"),
        ("day", 7 / 365.25, 2, "14 days"),
    ],
)
def test_steps_are_told_in_the_tables_own_unit(unit, step, steps, text):
    assert span(Timeline(name="time", unit=unit, step=step), steps) == text


def test_a_label_is_one_printable_line():
    assert fit_label("car\nfleet\x01size", 24) == "car fleet size"
